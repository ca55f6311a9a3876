"""What the commands of the history share: a cost in words, the settings, and how they wait for the index."""

import sys
import time
from collections.abc import Callable
from typing import TypeVar

from ..config import paths
from ..config.settings import Settings
from ..history.index.database import EVENTS, MONEY
from ..history.index.store import Store
from ..history.usage import Line
from ..history.using import with_history
from ..state import files
from ..text.clean import summary
from ..text.numbers import dollars
from .output import echo, shortened

T = TypeVar("T")
_SHOWN_AFTER_S = 0.3
_TITLES = {MONEY: "Reading the transcripts", EVENTS: "Reading what was done"}


def cost_of(line: Line) -> str:
    if (usd := line.amounts.cost_usd) is None:
        return "unpriced"
    return f"≥{dollars(usd)}" if line.amounts.unpriced_models else dollars(usd)


def user_settings() -> Settings:
    if not files.stamp(paths.config_file()):
        return Settings()
    from ..config.reader import read_settings  # Slow.

    settings = read_settings()
    for problem in settings.problems[:3]:
        echo(f"config.toml: {summary(problem, 400)}", err=True)
    return settings


class _Bar:
    def __init__(self) -> None:
        self._is_shown, self._drawn_at = False, time.monotonic() + _SHOWN_AFTER_S

    def draw(self, reader: str, done: int, total: int) -> None:
        if sys.stderr.isatty() and (not total or time.monotonic() > self._drawn_at):
            self._is_shown, self._drawn_at = True, time.monotonic() + 0.1
            filled = min(10, done * 10 // (total or 1))
            text = (
                f"{_TITLES.get(reader)} {'▰' * filled}{'▱' * (10 - filled)} "
                f"{min(100, done * 100 // (total or 1))}%"
            )
            echo(f"\r{text if total else 'Waiting for another report…'}\x1b[K", nl=False, err=True)

    def erase(self) -> None:
        if self._is_shown:
            echo("\r\x1b[K", nl=False, err=True)
            self._is_shown = False


def from_history(
    work: Callable[[Store], T], settings: Settings, with_events: bool = False, with_words: bool = False
) -> T:
    bar = _Bar()

    def after_the_bar(store: Store) -> T:
        bar.erase()
        return work(store)

    try:
        return with_history(
            after_the_bar,
            settings,
            with_events,
            bar.draw,
            lambda text: echo(shortened(text), err=True),
            with_words=with_words,
        )
    except KeyboardInterrupt:
        bar.erase()
        echo("Stopped. The next run goes on from here.", err=True)
        raise SystemExit(130) from None
