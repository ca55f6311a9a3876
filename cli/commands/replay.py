"""`cockpit replay`."""

import shutil
import sys
import tempfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import click

from ...config import paths
from ...config.features import SESSION_TABS
from ...config.typed import minutes_of_day
from ...history.dates import Period
from ...history.index.store import Store
from ...history.queries.filters import session_named
from ...history.timeline import Timeline
from ...panes import printing
from ...panes.background import Background
from ...panes.frame import Frame
from ...panes.replay import SPEEDS, Player, ReplayApp
from ...state import files
from ..indexing import date_argument, from_history, project_in, project_option
from ..options import flag, parsed_by, session_option
from ..views.output import can_show_a_screen


def _time_of_day(text: str) -> time:
    if (minutes := minutes_of_day(text)) is None or minutes >= 24 * 60:
        raise ValueError(f"{text!r} is no time of day; write it as 14:30 or 14:30:05")
    return (datetime.min + timedelta(seconds=round(minutes * 60))).time()


@click.command()
@date_argument
@session_option("Only this one is played: with no date, all of it.")
@project_option
@click.option("--at", "moment", callback=parsed_by(_time_of_day), metavar="TIME", help="Begin here, paused.")
@click.option("--speed", type=click.Choice(SPEEDS), default=SPEEDS[1], show_default=True)
@click.option(
    "--tab", type=click.Choice(SESSION_TABS, case_sensitive=False), default="turns", show_default=True
)
@flag("--once", help="Print the frame of --at, or the last, and exit.")
def replay(
    which: date | None,
    session: str | None,
    project: str | None,
    moment: time | None,
    speed: int,
    tab: str,
    once: bool,
) -> None:
    """Play a day, or a session, through the tabs. Long pauses are skipped.

    Space pauses, + and - choose 1×, 10× or 60×, and , . < > seek.

    \b
    Example:
      cockpit replay today --once
    """
    which = which or (date.today() if session is None else None)

    def work(store: Store) -> Timeline:
        one = None if session is None else session_named(store.db, session)
        return Timeline(store.db, Period(which, which), one, project_in(store, project))

    timeline, frame = from_history(work), Frame(tab)
    frame.lacking = {"team": "A team is not replayed. `cockpit report` sums it up."}
    files.make_folder(scratch := f"{paths.cache_dir()}/replays")
    for left in Path(scratch).iterdir():  # Folders left by a replay that was killed.
        if not files.is_locked(str(left / "lock")):
            shutil.rmtree(left, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        files.try_lock(f"{folder}/lock")
        player = Player(timeline, Path(folder), frame, speed, is_paused=moment is not None)
        if moment:
            day = which or date.fromtimestamp(timeline.time_at(0))
            player.move(timeline.position_of(datetime.combine(day, moment).timestamp()))
        if once or not can_show_a_screen():
            width, player.is_paused = shutil.get_terminal_size((100, 0)).columns, True
            player.move(0 if moment else timeline.length_s)
            player.show(Background())
            frame.banner = [line for index, line in enumerate(player.banner(width)) if index != 1]
            click.echo(printing.painted(frame, width, sys.stdout.isatty()))
        else:
            ReplayApp(frame, player).run()
