"""What the commands of the history share: options, a cost in words, and how they wait for the index."""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import click

from ..config.settings import Settings
from ..history.access import with_history
from ..history.dates import day_named, moment_named
from ..history.health import skipped_lines
from ..history.index.database import EVENTS, MONEY
from ..history.index.store import Store
from ..history.queries.filters import project_named
from ..history.queries.usage import Line
from ..system.jsonl import CR_ALONE
from ..text.numbers import cost_label, gauge
from .options import parsed_by
from .settings import user_settings
from .views.output import shortened

T = TypeVar("T")
_SHOWN_AFTER_S = 0.3
_TITLES = {MONEY: "Reading the transcripts", EVENTS: "Reading what was done"}


date_argument = click.argument("which", metavar="[DATE]", callback=parsed_by(day_named), required=False)
moment_option = partial(click.option, metavar="DATE", callback=parsed_by(moment_named))
since_option = moment_option("--since", help="From this day or time: 2026-03-11, Mar 11, 7d or 90m.")
until_option = moment_option("--until", help="Up to and including this day.")
project_option = click.option(
    "--project", metavar="DIR", help="Only this one: its folder, or that folder's name."
)


def project_in(store: Store, project: str | None) -> str | None:
    return None if project is None else project_named(store.db, project)


def cost_of(line: Line) -> str:
    return cost_label(line.tally.cost_usd, len(line.tally.unpriced_models))


class _Bar:
    def __init__(self) -> None:
        self._is_shown, self._drawn_at = False, time.monotonic() + _SHOWN_AFTER_S

    def draw(self, reader: str, done: int, total: int) -> None:
        if sys.stderr.isatty() and (not total or time.monotonic() > self._drawn_at):
            self._is_shown, self._drawn_at = True, time.monotonic() + 0.1
            share = min(100, done * 100 // (total or 1))
            text = f"{_TITLES.get(reader)} {gauge(share, 10)} {share}%"
            click.echo(f"\r{text if total else 'Waiting for another report…'}\x1b[K", nl=False, err=True)

    def erase(self) -> None:
        if self._is_shown:
            click.echo("\r\x1b[K", nl=False, err=True)
            self._is_shown = False


def from_history(
    work: Callable[[Store], T],
    settings: Settings | None = None,
    with_events: bool = True,
    with_words: bool = False,
) -> T:
    bar = _Bar()

    def after_the_bar(store: Store) -> T:
        bar.erase()
        for fault in [fault for fault, _ in skipped_lines(store.db) if fault.endswith(CR_ALONE)][:1]:
            click.echo(shortened(f"Not read: {fault}."), err=True)
        return work(store)

    try:
        return with_history(
            after_the_bar,
            settings or user_settings(),
            with_events,
            bar.draw,
            lambda text: click.echo(shortened(text), err=True),
            with_words=with_words,
        )
    except KeyboardInterrupt:
        bar.erase()
        click.echo("Stopped. The next run goes on from here.", err=True)
        raise SystemExit(130) from None
