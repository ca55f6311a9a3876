"""What the page's buttons do. An action accepts only a session or a project that the city shows."""

import os
import time

from msgspec import Struct

from ..config.errors import CockpitError
from ..reports.jump_target import jump_to
from ..reports.session_list import SessionList
from ..sessions import notes
from ..state.codec import Json, items, table
from . import openers

ACTIONS = ("jump", "folder", "editor", "nickname", "forget")


class ActionRequest(Struct):
    session_id: str = ""
    project: str = ""
    nickname: str = ""


class Actions(Struct):
    """A method for each of ACTIONS, which returns what the page then says."""

    session_list: SessionList
    state: Json
    request: ActionRequest

    def _checked(self, key: str) -> str:
        given: str = getattr(self.request, key)
        rows = (*items(self.state["inhabitants"]), *items(self.state["projects"]))
        if not given or not any(table(row).get(key) == given for row in rows):
            raise CockpitError(f"the city knows no such {key.removesuffix('_id')}: {given!r}")
        return given

    def _folder(self) -> tuple[str, dict[str, str]]:
        """The folder, and an environment with the sessions' display variables, which the keeper lacks."""
        folder = self._checked("project")
        if not (os.path.isabs(folder) and os.path.isdir(folder)):
            raise CockpitError(f"{folder} is not a folder on this machine")
        displays = (each.origin.display for each in self.session_list.entries)
        return folder, {**dict(next(filter(None, displays), ())), **os.environ}

    def jump(self) -> str:
        entry = self.session_list.entry(self._checked("session_id"))
        if not entry or entry.state == "ended":
            raise CockpitError("that session has ended")
        self.session_list.locate()
        return jump_to(self.session_list, entry) or "tmux shows it now."

    def folder(self) -> str:
        openers.show(*self._folder())
        return "The folder is open."

    def editor(self) -> str:
        openers.edit(*self._folder(), self.session_list.settings)
        return "The editor is open."

    def nickname(self) -> str:
        name = notes.set_nickname(self._checked("session_id"), self.request.nickname)
        return f"It is now called {name}." if name else "It has no nickname now."

    def forget(self) -> str:
        notes.hide(self._checked("session_id"), time.time())
        return "It has left the city, until it works again. Its history stays."
