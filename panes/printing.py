"""A tab's output for a pipe or a program: one frame as text, or its data as JSON."""

from collections.abc import Callable, Iterable

from ..config.settings import Settings
from ..reports.session_list import SessionList, read_session_list
from ..sessions.ref import SessionRef
from ..state.codec import Json
from .background import Background
from .frame import Frame
from .page_data import load_page_data, palette_for
from .tab import Tab
from .ui.line import shown

MIN_WIDTH = 20


def _counted_session_list() -> SessionList:
    session_list = read_session_list().count_today().count_shares()
    session_list.locate()
    return session_list


def frame(frame: Frame, find: Callable[[], SessionRef], width: int, styled: bool) -> str:
    """`find` gives the session, and is called only for a tab that shows a single session."""
    if frame.tab == "sessions":
        frame.show_session_list(_counted_session_list(), Background())
    else:
        frame.show(load_page_data(find(), Background()))
    return painted(frame, width, styled)


def painted(frame: Frame, width: int, styled: bool) -> str:
    palette, lines = palette_for(frame.data), frame.render(max(MIN_WIDTH, width), None)
    return palette.printed(lines, styled).rstrip("\n")


def data(frame: Frame, find: Callable[[], SessionRef]) -> Json:
    if frame.tab == "sessions":
        session_list = _counted_session_list()
        return session_list.data() | _problems([], session_list.settings)
    frame.show(page_data := load_page_data(ref := find(), Background()))
    tab = frame.stack[0].page
    assert isinstance(tab, Tab)
    problems = _problems(page_data.session.problems, page_data.settings)
    return {"session_id": ref.id, "project": page_data.root or None, **tab.to_json(), **problems}


def _problems(of_session: Iterable[str], settings: Settings) -> Json:
    of_settings = (f"config.toml: {each}" for each in settings.problems)
    return {"problems": [shown(each) for each in (*of_session, *of_settings)]}
