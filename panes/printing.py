"""A tab for a pipe or a program: one frame, or its data."""

import time
from collections.abc import Callable

from ..model.known import Known
from ..reports.board import Board
from ..state.codec import Json
from .background import Background
from .desk import Desk
from .line import plain, shown
from .page import Tab
from .scene import palette_for, scene_of

MIN_WIDTH = 20


def _counted_board() -> Board:
    board = Board()
    board.refresh(time.time())
    board.recount()
    board.locate()
    return board


def frame(desk: Desk, find: Callable[[], Known], width: int, styled: bool) -> str:
    """`find` gives the session, for a tab that is of one."""
    if desk.tab == "sessions":
        desk.show_board(_counted_board(), Background())
    else:
        desk.show(scene_of(find(), Background()))
    return painted(desk, width, styled)


def painted(desk: Desk, width: int, styled: bool) -> str:
    palette, lines = palette_for(desk.scene), desk.frame(max(MIN_WIDTH, width), None)
    texts = (palette.paint(line) if styled else palette.spelled(plain(line)).rstrip() for line in lines)
    return "\n".join(texts).rstrip("\n")


def data(desk: Desk, find: Callable[[], Known]) -> Json:
    if desk.tab == "sessions":
        board = _counted_board()
        return {
            **board.data(),
            "problems": [shown(f"config.toml: {each}") for each in board.settings.problems],
        }
    scene = scene_of(known := find(), Background())
    desk.show(scene)
    tab = desk.stack[0].page
    assert isinstance(tab, Tab)
    problems = [*scene.session.problems, *(f"config.toml: {each}" for each in scene.settings.problems)]
    return {
        "session_id": known.id,
        "project": scene.root or None,
        **tab.data(),
        "problems": list(map(shown, problems)),
    }
