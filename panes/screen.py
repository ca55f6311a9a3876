"""The terminal: taken over while the tabs show, and given back however that ends."""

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
_MOUSE = (1000, 1006)
_ENDINGS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)


def _terminal() -> Terminal:
    no_color = os.environ.pop("NO_COLOR", None)  # blessed would not even move the cursor.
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
            for each in _ENDINGS:  # A second one must not cut short the giving back.
                signal.signal(each, signal.SIG_IGN)
            sys.exit(128 + number)
        self._signals.add(number)

    def _take(self) -> None:
        term = self._term
        for mode in (term.cbreak(), term.fullscreen(), term.hidden_cursor()):
            self._taken.enter_context(mode)
        self.write("\x1b[?7l")  # A line that a terminal measures differently must not wrap.
        # `mouse_enabled` waits for the terminal to confirm these modes, and tmux never does.
        term._dec_mode_set_enabled(*_MOUSE)  # pyright: ignore[reportPrivateUsage]
        self._taken.callback(self.write, "\x1b[0m\x1b[?7h" + "".join(f"\x1b[?{mode}l" for mode in _MOUSE))
        self._painted = []

    def _give_back(self) -> None:
        with suppress(Exception):  # The terminal may be gone.
            self._taken.close()

    @contextmanager
    def lent(self) -> Generator[None]:
        """To another program, whose Ctrl+C is not ours."""
        self._give_back()
        handlers = {
            number: signal.signal(number, lambda _number, _frame: None)
            for number in (signal.SIGINT, signal.SIGQUIT)
        }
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
        """Only the lines that differ, in one write, and with nothing cleared first: so nothing flickers."""
        before, self._painted = self._painted, lines
        changed = [row for row, line in enumerate(lines) if row >= len(before) or before[row] != line]
        if changed:
            self.write("".join(self._term.move_yx(row, 0) + lines[row] for row in changed))

    def wake(self) -> None:
        """From any thread."""
        with suppress(BlockingIOError):
            os.write(self._waker, b"\0")

    def wait(self, timeout_s: float) -> tuple[bool, bool]:
        """Returns whether it was woken, and whether that was by a resize."""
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

    def typed(self) -> Iterator[Keystroke]:
        """Those that have been typed."""
        if self.has_keys():
            if not (key := self._term.inkey(0, _ESCAPE_S)) and not os.isatty(0):  # It has hung up.
                raise EOFError
            while key:
                yield key
                key = self._term.inkey(0, _ESCAPE_S)
