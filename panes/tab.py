"""The base classes of the pages that show one session: its tabs and their details."""

from ..sessions.detail.tool_calls import ToolCalls
from ..state.codec import Json
from .page_data import PageData
from .ui.page import Page


class SessionPage(Page):
    def __init__(self, data: PageData) -> None:
        self.data, self.session = data, data.session

    @property
    def tool_calls(self) -> ToolCalls:
        return self.session.transcripts.tool_calls

    def stamp(self) -> object:
        return self.session.version


class Tab(SessionPage):
    color = "blue"
    filters_itself = True
    shows_all = False  # For a tab that shortens its lists until the user asks for everything.

    def toggle_all(self, _selected: str) -> None:
        self.shows_all = not self.shows_all

    def read_again(self, _selected: str) -> None:
        self.data.refreshes += 1

    def to_json(self) -> Json:
        """What `--json` prints."""
        raise NotImplementedError
