"""What each key, click and turn of the wheel does."""

from typing import Protocol

from ..config.errors import CockpitError
from ..state.log import log
from ..text.clean import paragraphs, printable
from .catalog import TABS
from .desk import Desk
from .help import HelpPage
from .line import Span, cells_of, shown
from .page import Question, Sheet
from .view import View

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
    """None if the key is not one that types."""
    if key in ("KEY_BACKSPACE", "KEY_DELETE", "KEY_CTRL_U"):
        return "" if key == "KEY_CTRL_U" else text[:-1]
    return text + (key if key == " " else printable(key)) if len(key) == 1 else None


class Outside(Protocol):
    """What a key can ask of the world around the frame. Each returns what to tell the person."""

    def copy(self, text: str) -> str: ...
    def edit(self, path: str, line: int) -> str: ...
    def leave(self, by_escape: bool) -> None: ...


class Controls:
    def __init__(self, desk: Desk, outside: Outside) -> None:
        self._desk, self._outside = desk, outside

    def press(self, key: str) -> None:
        """`key` is a character, or blessed's name for it."""
        desk = self._desk
        desk.message = Span("")
        try:
            if desk.stack and (question := desk.stack[-1].page.question):
                return self._answer(desk.stack[-1].page, question, key)
            if desk.is_typing and self._type(desk.stack[-1], key):
                return None
            if not self._anywhere(key) and desk.stack and not self._of_page(desk.stack[-1], key):
                self._in_view(desk.stack[-1], _ALIASES.get(key, key))
        except (CockpitError, OSError) as error:
            desk.message = Span(f"✗ {shown(str(error))}", "red")
        except Exception as error:
            log("pane", error)
            desk.message = Span(f"✗ {shown(repr(error))}", "red")

    def _answer(self, page: Sheet, question: Question, key: str) -> None:
        if key == "KEY_ENTER":
            question.answer(question.text)  # If it is refused, the text stays to be mended.
        if key in ("KEY_ENTER", "KEY_ESCAPE"):
            page.question = None
        elif (text := _edited(question.text, key)) is not None:
            question.text = text

    def _type(self, view: View, key: str) -> bool:
        page = view.page
        if key in ("KEY_ENTER", "KEY_ESCAPE"):
            self._desk.is_typing, page.filter = False, page.filter if key == "KEY_ENTER" else ""
        elif (text := _edited(page.filter, key)) is not None:
            page.filter, view.top = text, 0
        else:
            return False
        return True

    def _anywhere(self, key: str) -> bool:
        desk, names = self._desk, list(TABS)
        if key in ("KEY_TAB", "KEY_BTAB"):
            key = str((names.index(desk.tab) + (1 if key == "KEY_TAB" else -1)) % len(names) + 1)
        if key in [str(number) for number in range(1, len(names) + 1)]:
            if desk.tab == names[int(key) - 1]:
                del desk.stack[1:]
            desk.tab, desk.is_typing = names[int(key) - 1], False
        elif key == "q" or (key == "KEY_ESCAPE" and not desk.stack):
            self._outside.leave(key != "q")
        else:
            return False
        return True

    def _of_page(self, view: View, key: str) -> bool:
        own = next((each for each in view.page.own_keys() if each.name == key), None)
        if own:
            chosen = own.act(view.selected)
            view.invalidate()
            view.select(chosen or view.selected)
        if view.page.is_done:
            view.page.is_done = view.is_chosen = False
            self._outside.leave(True)
        return bool(own)

    def _in_view(self, view: View, key: str) -> None:
        desk, page = self._desk, view.page
        if key in ("KEY_DOWN", "KEY_UP"):
            view.step(1 if key == "KEY_DOWN" else -1)
        elif key in ("KEY_PGDOWN", "KEY_PGUP"):
            paged = desk.areas[-1].view if desk.areas and desk.areas[0].view is view else view
            rows = max(1, paged.height - 1) * (1 if key == "KEY_PGDOWN" else -1)
            if paged is view:
                paged.page_by(rows)
            else:
                paged.scroll(rows)
        elif key in ("KEY_HOME", "KEY_END"):
            view.page_by((len(view.rows) + view.height + 1) * (1 if key == "KEY_END" else -1))
        elif key in ("KEY_ENTER", "KEY_RIGHT") and view.target():
            view.select(view.target())
            self._open(view, view.selected)
        elif key in ("KEY_ESCAPE", "KEY_LEFT") or (key == "?" and isinstance(page, HelpPage)):
            self._back(view, key == "KEY_ESCAPE")
        elif key == "?":
            desk.stack.append(View(HelpPage(page)))
        elif key == "/":
            desk.is_typing = True
        elif key == "y":
            text = page.text(view.selected) or view.selected_text()
            desk.message = Span(self._outside.copy("\n".join(paragraphs(text))), "green")
        elif key == "e":
            place = page.file(view.selected)
            desk.message = Span(
                shown(self._outside.edit(*place)) if place else "Select a file first.", "amber"
            )

    def _open(self, view: View, key: str) -> None:
        if page := view.page.open(key):
            self._desk.stack.append(View(page))
        else:
            view.invalidate()  # It may have folded something.

    def _back(self, view: View, by_escape: bool) -> None:
        if by_escape and view.page.filter:
            view.page.filter = ""
        elif len(self._desk.stack) > 1:
            self._desk.stack.pop()
        elif by_escape and view.page.is_table:
            view.is_chosen, view.top = False, 0
            view.invalidate()
            self._outside.leave(True)
        elif by_escape and (view.selected or view.top):
            view.selected, view.top = "", 0
        elif by_escape:
            self._outside.leave(True)

    def click(self, row: int, column: int) -> None:
        desk = self._desk
        area = next((area for area in desk.areas if area.holds(row, column)), None) if desk.stack else None
        left, press = 0, ""
        for span in desk.lines[row] if 0 <= row < len(desk.lines) else ():
            press = span.press if left <= column < left + cells_of(span.text) else press
            left += cells_of(span.text)
        desk.is_typing = False
        if desk.stack:
            desk.stack[-1].page.question = None
        if press.startswith("@") and area:
            self._open(area.view, press[1:])
        elif press:
            self.press(press)
        elif area and area.view is desk.stack[-1] and (key := area.view.key_at(row - area.top)):
            if key == area.view.selected or key.startswith(("folder:", "section:", "built-in:")):
                area.view.selected = key
                self.press("KEY_ENTER")
            else:
                area.view.selected, area.view.is_chosen = key, True

    def wheel(self, row: int, column: int, direction: int) -> None:
        areas = self._desk.areas
        for area in [area for area in areas if area.holds(row, column)] or areas[:1]:
            area.view.scroll(direction * _WHEEL_ROWS)
