"""`cockpit replay`."""

import shutil
import sys
import tempfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import click

from ..config import paths
from ..config.settings import SESSION_TABS
from ..config.typed import minutes_of_day
from ..history.choosing import project_named, session_named
from ..history.dates import Period
from ..history.index.store import Store
from ..history.timeline import Timeline
from ..panes import printing
from ..panes.background import Background
from ..panes.desk import Desk
from ..panes.replay import SPEEDS, Player, ReplayApp
from ..state import files
from .history_options import project_option, read_day
from .indexing import from_history, user_settings
from .output import can_show_a_screen


def _time_of_day(_context: click.Context, _parameter: click.Parameter, text: str | None) -> time | None:
    if text is None:
        return None
    if (minutes := minutes_of_day(text)) is None or minutes >= 24 * 60:
        raise click.BadParameter(f"{text!r} is no time of day; write it as 14:30 or 14:30:05")
    return (datetime.min + timedelta(seconds=round(minutes * 60))).time()


@click.command()
@click.argument("which", metavar="[DATE]", callback=read_day, required=False)
@click.option("--session", metavar="ID", help="Only this one, or its start. With no date, all of it.")
@project_option
@click.option("--at", "moment", callback=_time_of_day, metavar="TIME", help="Begin here, paused.")
@click.option("--speed", type=click.Choice(SPEEDS), default=SPEEDS[1], show_default=True)
@click.option(
    "--tab", type=click.Choice(SESSION_TABS, case_sensitive=False), default="turns", show_default=True
)
@click.option("--once", is_flag=True, help="Print the frame of --at, or the last, and exit.")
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
        return Timeline(
            store.db, Period(which, which), one, None if project is None else project_named(store.db, project)
        )

    timeline, desk = from_history(work, user_settings(), with_events=True), Desk(tab)
    desk.lacking = {"team": "A team is not replayed. `cockpit report` sums it up."}
    files.make_folder(scratch := f"{paths.cache_dir()}/replays")
    for left in Path(scratch).iterdir():  # By a replay that was killed.
        if not files.is_locked(str(left / "lock")):
            shutil.rmtree(left, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        files.try_lock(f"{folder}/lock")
        player = Player(timeline, Path(folder), desk)
        player.speed, player.is_paused = speed, moment is not None
        if moment:
            day = which or date.fromtimestamp(timeline.time_at(0))
            player.move(timeline.position_of(datetime.combine(day, moment).timestamp()))
        if once or not can_show_a_screen():
            width, player.is_paused = shutil.get_terminal_size((100, 0)).columns, True
            player.move(0 if moment else timeline.length_s)
            player.show(Background())
            desk.banner = [line for index, line in enumerate(player.banner(width)) if index != 1]
            click.echo(printing.painted(desk, width, sys.stdout.isatty()))
        else:
            ReplayApp(desk, player).run()
