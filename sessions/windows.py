"""The tmux window that a session was last seen in, so that `reopen` can bring it back."""

from msgspec import Struct

from ..config import paths
from ..system.versioned_json import read_document, write_document

VERSION = 1


class SavedWindow(Struct, frozen=True):
    v: int = VERSION
    id: str = ""  # With its server's pid. Sessions that shared a window have the same.
    tmux_session: str = ""
    index: int = 0
    name: str = ""  # Empty if tmux named it after its program.
    pane_index: int = 0
    tabs: tuple[str, ...] = ()  # Of its side panes, from the top.
    side_width: int = 0
    from_up: bool = False  # The session had its hooks from `cockpit up`.

    @property
    def order(self) -> tuple[str, int]:
        return self.tmux_session, self.index


def _path(session_id: str) -> str:
    return paths.session_part(session_id, "window.json")


def window_of(session_id: str) -> SavedWindow | None:
    return read_document(_path(session_id), SavedWindow, VERSION, "window", "is passed over")


def save_window(session_id: str, window: SavedWindow) -> None:
    write_document(_path(session_id), window, VERSION)
