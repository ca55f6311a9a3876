"""What each key, click and turn of the wheel does."""

import re
from collections.abc import Generator
from contextlib import contextmanager
from typing import Protocol

from msgspec import Struct

from ..config.errors import CockpitError
from ..config.features import TABS
from ..state.log import log
from ..text.clean import paragraphs, printable
from .frame import Frame
from .help import HelpPage
from .ui.line import Span, failure, shown
from .ui.page import Page, Question
from .ui.viewport import Viewport

_WHEEL_ROWS = 3
_ALIASES = {
    "j": "KEY_DOWN",
    "k": "KEY_UP",
    " ": "KEY_PGDOWN",
    "b": "KEY_PGUP",
    "G": "KEY_END",
    "v": "KEY_LEFT",
    "KEY_CTRL_D": "KEY_PGDOWN",
    "KEY_CTRL_U": "KEY_PGUP",
    "KEY_BACKSPACE": "KEY_LEFT",
}


def _edited(text: str, key: str) -> str | None:
    """The text after the key; None if the key does not edit text."""
    if key == "KEY_CTRL_W":
        return re.sub(r"\S*\s*$", "", text, count=1)
    if key in ("KEY_BACKSPACE", "KEY_DELETE", "KEY_CTRL_U"):
        return "" if key == "KEY_CTRL_U" else text[:-1]
    return text + (key if key == " " else printable(key)) if len(key) == 1 else None


class Effects(Protocol):
    """What a key can do outside the frame. `copy` and `edit` return a message for the footer."""

    def copy(self, text: str) -> str: ...
    def edit(self, path: str, line: int) -> str: ...
    def leave(self, by_escape: bool) -> None: ...


class Controls(Struct):
    _frame: Frame
    _effects: Effects

    def press(self, key: str) -> None:
        """`key` is a character, or blessed's name for it."""
        frame = self._frame
        with self._reporting():
            if frame.stack and (question := frame.stack[-1].page.question):
                self._answer(frame.stack[-1].page, question, key)
                return
            if frame.is_typing and self._type(frame.stack[-1], key):
                return
            is_taken = (frame.stack and self._of_page(frame.stack[-1], key)) or self._anywhere(key)
            if frame.stack and not is_taken:
                self._in_view(frame.stack[-1], _ALIASES.get(key, key))

    def do_pending(self) -> None:
        """Does the slow work that a key asked for. No key is read meanwhile, so `q` cannot cut it short."""
        page = self._frame.stack[-1].page
        work, page.pending = page.pending, None
        with self._reporting():
            if work:
                work()
            self._turn_page(page)

    @contextmanager
    def _reporting(self) -> Generator[None]:
        self._frame.message = None
        try:
            yield
        except (CockpitError, OSError) as error:
            self._frame.message = failure(str(error))
        except Exception as error:
            log("pane", error)
            self._frame.message = failure(repr(error))

    def _answer(self, page: Page, question: Question, key: str) -> None:
        if key == "KEY_ENTER" and question.text.endswith("\\"):  # A new line, as in Claude Code.
            question.text = question.text[:-1] + "\n"
        elif key == "KEY_ENTER":
            question.answer(question.text)  # If this raises, the text stays, to be corrected.
            page.question = None if page.question is question else page.question
            self._turn_page(page)
        elif key == "KEY_ESCAPE":
            page.question = None
        elif (text := _edited(question.text, key)) is not None:
            question.text = text

    def paste(self, text: str) -> None:
        """Pasted text is never taken for keys."""
        frame = self._frame
        page = frame.stack[-1].page if frame.stack else None
        if page and page.question:
            page.question.text, frame.message = page.question.text + re.sub(r"\r\n?", "\n", text), None
        elif page and frame.is_typing:
            page.filter += printable(text)

    def _turn_page(self, page: Page) -> None:
        if page.wanted_top is not None:
            self._frame.stack[-1].top, page.wanted_top = page.wanted_top, None
        if page.opened:
            self._frame.stack.append(Viewport(page.opened))
            page.opened = None
        elif page.is_closed:
            self._frame.stack.pop()
            self._frame.message = page.message

    def _type(self, view: Viewport, key: str) -> bool:
        page = view.page
        if key in ("KEY_ENTER", "KEY_ESCAPE"):
            self._frame.is_typing, page.filter = False, page.filter if key == "KEY_ENTER" else ""
        elif (text := _edited(page.filter, key)) is not None:
            page.filter, view.top = text, 0
        else:
            return False
        return True

    def _anywhere(self, key: str) -> bool:
        frame, by_key = self._frame, {str(number): name for number, name in enumerate(TABS, 1)}
        for name, step in (("KEY_TAB", 1), ("KEY_BTAB", -1)):
            by_key[name] = TABS[(TABS.index(frame.tab) + step) % len(TABS)]
        if tab := by_key.get(key):
            if frame.tab == tab:
                del frame.stack[1:]
            elif frame.tab == "sessions":
                frame.follow_selected(only_if_chosen=not key.isdecimal())
            frame.tab, frame.is_typing = tab, False
        elif key == "0":
            frame.follow(None)
        elif key == "q" or (key == "KEY_ESCAPE" and not frame.stack):
            self._effects.leave(key != "q")
        else:
            return False
        return True

    def _of_page(self, view: Viewport, key: str) -> bool:
        own = next((each for each in view.page.own_keys() if each.name == key), None)
        if own:
            chosen = own.act(view.selected)
            view.invalidate()
            view.select(chosen or view.selected)
            self._turn_page(view.page)
        if view.page.is_done:
            view.page.is_done = view.is_chosen = False
            self._effects.leave(True)
        return bool(own)

    def _in_view(self, view: Viewport, key: str) -> None:
        frame, page = self._frame, view.page
        if key in ("KEY_DOWN", "KEY_UP"):
            view.step(1 if key == "KEY_DOWN" else -1)
        elif key in ("KEY_PGDOWN", "KEY_PGUP"):
            paged = frame.areas[-1].view if frame.areas and frame.areas[0].view is view else view
            rows = max(1, paged.height - 1) * (1 if key == "KEY_PGDOWN" else -1)
            (view.page_by if paged is view else paged.scroll)(rows)
        elif key in ("KEY_HOME", "KEY_END"):
            view.page_by((len(view.rows) + view.height + 1) * (1 if key == "KEY_END" else -1))
        elif key in ("KEY_ENTER", "KEY_RIGHT") and view.target():
            view.select(view.target())
            self._open(view, view.selected)
        elif key in ("KEY_ESCAPE", "KEY_LEFT") or (key == "?" and isinstance(page, HelpPage)):
            self._back(view, key == "KEY_ESCAPE")
        elif key == "?":
            frame.stack.append(Viewport(HelpPage(page)))
        elif key == "/":
            frame.is_typing = page.has_filter
        elif key == "y":
            text = page.text(view.selected) or view.selected_text()
            frame.message = Span(self._effects.copy("\n".join(paragraphs(text))), "green")
        elif key == "e":
            place = page.file(view.selected)
            message = shown(self._effects.edit(*place)) if place else "Select a file first."
            frame.message = Span(message, "amber")

    def _open(self, view: Viewport, key: str) -> None:
        if page := view.page.open(key):
            self._frame.stack.append(Viewport(page))
        else:
            view.invalidate()  # The page may have folded or unfolded a row.

    def _back(self, view: Viewport, by_escape: bool) -> None:
        if by_escape and view.page.filter:
            view.page.filter = ""
        elif len(self._frame.stack) > 1:
            self._frame.stack.pop()
        elif by_escape and view.page.is_table:
            view.is_chosen, view.top = False, 0
            view.invalidate()
            self._effects.leave(True)
        elif by_escape and (view.selected or view.top):
            view.selected, view.top = "", 0
        elif by_escape:
            self._effects.leave(True)

    def click(self, row: int, column: int) -> None:
        frame = self._frame
        area = next((area for area in frame.areas if area.holds(row, column)), None) if frame.stack else None
        press, frame.is_typing = frame.press_at(row, column), False
        if frame.stack:
            frame.stack[-1].page.question = None
        if press.startswith("@") and area:
            self._open(area.view, press[1:])
        elif press.isdecimal() and not area:  # A tab's name, though the page may have a use for that digit.
            with self._reporting():
                self._anywhere(press)
        elif press:
            self.press(press)
        elif area and area.view is frame.stack[-1] and (key := area.view.key_at(row - area.top)):
            if key == area.view.selected or key.startswith(("folder:", "section:", "built-in:")):
                area.view.selected = key
                self.press("KEY_ENTER")
            else:
                area.view.selected, area.view.is_chosen = key, True

    def wheel(self, row: int, column: int, direction: int) -> None:
        areas = self._frame.areas
        for area in [area for area in areas if area.holds(row, column)] or areas[:1]:
            area.view.scroll(direction * _WHEEL_ROWS)
