"""What the page's buttons do. Each takes only a session or a project that the city knows."""

import os
import time
from collections.abc import Callable

from msgspec import Struct

from ..config.errors import CockpitError
from ..model import notes
from ..reports.jumping import jump_to
from ..state.codec import Json, items, table
from . import openers
from .town import Town


class Order(Struct):
    session_id: str = ""
    project: str = ""
    nickname: str = ""


def _known(state: Json, key: str, given: str) -> str:
    rows = (*items(state["inhabitants"]), *items(state["projects"]))
    if not given or not any(table(row).get(key) == given for row in rows):
        raise CockpitError(f"the city knows no such {key.removesuffix('_id')}: {given!r}")
    return given


def _folder(town: Town, state: Json, order: Order) -> tuple[str, dict[str, str]]:
    """With the desktop that the sessions are on: the keeper has none of its own."""
    folder = _known(state, "project", order.project)
    if not (os.path.isabs(folder) and os.path.isdir(folder)):
        raise CockpitError(f"{folder} is not a folder on this machine")
    displays = (each.origin.display for each in town.board.entries)
    return folder, {**dict(next(filter(None, displays), ())), **os.environ}


def jump(town: Town, state: Json, order: Order) -> str:
    entry = town.board.entry(_known(state, "session_id", order.session_id))
    if not entry or entry.state == "ended":
        raise CockpitError("that session has ended")
    town.board.locate()
    return jump_to(town.board, entry) or "tmux shows it now."


def folder(town: Town, state: Json, order: Order) -> str:
    openers.show(*_folder(town, state, order))
    return "The folder is open."


def editor(town: Town, state: Json, order: Order) -> str:
    path, env = _folder(town, state, order)
    openers.edit(path, town.board.settings, env)
    return "The editor is open."


def nickname(_town: Town, state: Json, order: Order) -> str:
    name = notes.set_nickname(_known(state, "session_id", order.session_id), order.nickname)
    return f"It is now called {name}." if name else "It has no nickname now."


def forget(_town: Town, state: Json, order: Order) -> str:
    notes.hide(_known(state, "session_id", order.session_id), time.time())
    return "It has left the city, until it works again. Its history stays."


ACTIONS: dict[str, Callable[[Town, Json, Order], str]] = {
    action.__name__: action for action in (jump, folder, editor, nickname, forget)
}
