"""Where the user is on the setup screen, and what each key does there."""

from msgspec import Struct

from ..samples import STATES
from .choices import Choices
from .pages import PAGES, Field

_NAMES = list(PAGES)
_MOVES = {
    **dict.fromkeys(("KEY_UP", "k", "MOUSE_SCROLL_UP"), -1),
    **dict.fromkeys(("KEY_DOWN", "j", "MOUSE_SCROLL_DOWN"), 1),
    "KEY_PGUP": -10,
    "KEY_PGDOWN": 10,
    "KEY_HOME": -100,
    "KEY_END": 100,
}
_CARRIES = {"K": -1, "KEY_SUP": -1, "KEY_SR": -1, "J": 1, "KEY_SDOWN": 1, "KEY_SF": 1}
_TURNS = {" ": 1, "KEY_RIGHT": 1, "l": 1, "KEY_LEFT": -1, "h": -1}
_TURNS_PAGE = {"KEY_TAB": 1, "KEY_ENTER": 1, "KEY_BTAB": -1, "b": -1}
_LONGEST_AMOUNT, _LONGEST_TEXT = 10, 4096


class Form(Struct):
    choices: Choices
    page: str = _NAMES[0]
    row: int = 0
    scrolled: int = 0  # How many lines the page is moved up past its last field.
    ending: str = ""  # done or left
    _state: str = "working"
    _is_state_chosen: bool = False

    @property
    def fields(self) -> list[Field]:
        return PAGES[self.page](self.choices)

    @property
    def state(self) -> str:
        """The state of the made-up session in the preview."""
        return self._state if self._is_state_chosen else self.fields[self.row].state or self._state

    def open(self, page: str) -> None:
        """Opens a page, unless the present page has a mistake: then the cursor goes to that mistake."""
        if wrong := [row for row, field in enumerate(self.fields) if field.problem]:
            self.row = wrong[0]
        else:
            self.page, self.row, self.scrolled, self._is_state_chosen = page, 0, 0, False

    def click(self, row: int) -> None:
        was, self.row = self.row, row
        if (was == row and not self.fields[row].retype) or isinstance(self.fields[row].value, bool):
            self.press(" ")

    def press(self, key: str) -> None:
        field, number = self.fields[self.row], _NAMES.index(self.page)
        if field.retype and field.takes_words and len(key) == 1 and key.isprintable():
            field.retype(f"{field.value}{key}"[:_LONGEST_TEXT])
        elif field.retype and len(key) == 1 and key in "0123456789.,":
            field.retype(f"{field.value}{key}"[:_LONGEST_AMOUNT])
        elif field.retype and key in ("KEY_BACKSPACE", "KEY_DELETE"):
            field.retype(str(field.value)[:-1])
        elif key in _MOVES:
            place = max(0, self.row + self.scrolled + _MOVES[key])
            self.row, self._is_state_chosen = min(len(self.fields) - 1, place), False
            self.scrolled = place - self.row
        elif key in _CARRIES and self.page == "Pills":
            self.row = self.choices.move(self.row, _CARRIES[key])
        elif key in _TURNS and field.turn:
            field.turn(_TURNS[key])
        elif key == "KEY_ENTER" and self.page == _NAMES[-1]:
            self.ending = "done"
        elif key in _TURNS_PAGE:
            self.open(_NAMES[(number + _TURNS_PAGE[key]) % len(_NAMES)])
        elif key == "p":
            states = list(STATES)
            self._state, self._is_state_chosen = states[(states.index(self.state) + 1) % len(states)], True
        elif key in ("q", "KEY_ESCAPE"):
            self.ending = "left"
