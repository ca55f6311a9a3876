"""Finds the detail page that a row's key opens, on any page.

A key is `KIND:SECTION:ID`, because one agent or tool call can appear in several sections of a page.
"""

from ..page_data import PageData
from ..tab import Tab
from ..ui.page import Page
from .agent import AgentDetail
from .call import CallDetail
from .transcript_text import Detail, kind_and_name, text_of
from .turn import TurnDetail


def opened(key: str, data: PageData) -> Page | None:
    kind, name = kind_and_name(key)
    detail: type[Detail] | None = {"agent": AgentDetail, "turn": TurnDetail, "call": CallDetail}.get(kind)
    return detail and detail(data, name, opened)


class RoutingTab(Tab):
    """A tab whose rows open agents, turns or tool calls."""

    def open(self, key: str) -> Page | None:
        return opened(key, self.data)

    def text(self, key: str) -> str:
        return text_of(key, self.data)
