"""The terminal: taken over while the tabs show, and restored however the program ends."""

import os
import select
import signal
import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType

from blessed import Terminal
from blessed.keyboard import Keystroke

_ESCAPE_S = 0.02
_MODES = (1000, 1006, 2004)  # The mouse, and marks around pasted text.
_PASTE_START, _PASTE_END, _PASTE_S = "\x1b[200~", "\x1b[201~", 1.0
_ENDINGS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)


def _terminal() -> Terminal:
    no_color = os.environ.pop("NO_COLOR", None)  # With NO_COLOR, blessed would not even move the cursor.
    try:
        return Terminal(force_styling=True)
    finally:
        os.environ.update({"NO_COLOR": no_color} if no_color is not None else {})


class Screen:
    def __init__(self) -> None:
        self._term = _terminal()
        self._taken = ExitStack()
        self._painted: list[str] = []
        self._woken, self._waker = os.pipe()
        self._signals: set[int] = set()
        os.set_blocking(self._waker, False)

    def __enter__(self) -> "Screen":
        signal.set_wakeup_fd(self._waker, warn_on_full_buffer=False)
        for number in (*_ENDINGS, signal.SIGWINCH, signal.SIGTSTP, signal.SIGCONT):
            signal.signal(number, self._note)
        self._take()
        return self

    def __exit__(self, *_: object) -> None:
        self._give_back()

    def _note(self, number: int, _frame: FrameType | None) -> None:
        if number in _ENDINGS:
            for each in _ENDINGS:  # A second signal must not interrupt restoring the terminal.
                signal.signal(each, signal.SIG_IGN)
            sys.exit(128 + number)
        self._signals.add(number)

    def _take(self) -> None:
        term = self._term
        for mode in (term.cbreak(), term.fullscreen(), term.hidden_cursor()):
            self._taken.enter_context(mode)
        self.write("\x1b[?7l")  # A line that a terminal measures differently must not wrap.
        # `mouse_enabled` waits for the terminal to confirm these modes, and tmux never does.
        term._dec_mode_set_enabled(*_MODES)  # pyright: ignore[reportPrivateUsage]
        self._taken.callback(self.write, "\x1b[0m\x1b[?7h" + "".join(f"\x1b[?{mode}l" for mode in _MODES))
        self._painted = []

    def _give_back(self) -> None:
        with suppress(Exception):  # The terminal may be gone.
            self._taken.close()

    @contextmanager
    def lent(self) -> Generator[None]:
        """Lends the terminal to another program. Ctrl+C meanwhile is meant for that program."""
        self._give_back()
        interrupts = (signal.SIGINT, signal.SIGQUIT)
        handlers = {number: signal.signal(number, lambda _number, _frame: None) for number in interrupts}
        handlers[signal.SIGTSTP] = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        try:
            yield
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
            self._take()

    @property
    def size(self) -> tuple[int, int]:
        return self._term.width, self._term.height

    def write(self, text: str) -> None:
        sys.stdout.buffer.write(text.encode(errors="replace"))
        sys.stdout.buffer.flush()

    def paint(self, lines: list[str]) -> None:
        """Writes only the changed lines, at once and without clearing first, so that nothing flickers."""
        before, self._painted = self._painted, lines
        changed = [row for row, line in enumerate(lines) if row >= len(before) or before[row] != line]
        if changed:
            self.write("".join(self._term.move_yx(row, 0) + lines[row] for row in changed))

    def wake(self) -> None:
        """Ends a `wait`. Safe to call from any thread."""
        with suppress(BlockingIOError):
            os.write(self._waker, b"\0")

    def wait(self, timeout_s: float) -> tuple[bool, bool]:
        """Returns whether anything ended the wait early, and whether the terminal was resized."""
        ready = select.select([0, self._woken], [], [], 0 if self._signals else timeout_s)[0]
        if self._woken in ready:
            os.read(self._woken, 4096)
        signals, self._signals = self._signals, set()
        if signal.SIGTSTP in signals:
            with self.lent():
                os.kill(os.getpid(), signal.SIGTSTP)
        if signals:
            self._painted = []
        return bool(ready or signals), signal.SIGWINCH in signals

    def has_keys(self) -> bool:
        return bool(select.select([0], [], [], 0)[0])

    def _whole(self, key: Keystroke) -> Keystroke:
        """blessed takes a paste that has not all arrived for keys."""
        if key not in ("\x1b", "\x1b["):
            return key
        text = key + self._term.flushinp()
        if not text.startswith(_PASTE_START):
            self._term.ungetch(text[len(key) :])
            return key
        while _PASTE_END not in text:
            text += self._term.flushinp() if self._term.kbhit(_PASTE_S) else _PASTE_END
        self._term.ungetch(text)
        return self._term.inkey(0, _ESCAPE_S)

    def typed(self) -> Iterator[Keystroke]:
        """The keys that are waiting to be read."""
        if self.has_keys():
            if not (key := self._term.inkey(0, _ESCAPE_S)) and not os.isatty(0):  # The terminal hung up.
                raise EOFError
            while key:
                yield self._whole(key)
                key = self._term.inkey(0, _ESCAPE_S)
