"""`cockpit-pane`: a tab in this terminal, or the controller of the side panes."""

import os
import shutil
import signal
import sys
import time
from contextlib import suppress
from functools import partial

import click

from ..config.errors import CockpitError
from ..config.reader import read_settings
from ..config.settings import TABS
from ..state.running import note_running
from ..tmux.server import Tmux, TmuxError
from ..tmux.side_panes import Controller
from . import upkeep
from .completion import completing
from .errors import plain_errors
from .output import can_show_a_screen, print_json

ACTIONS = ("open", "toggle", "close")


def tab_named(word: str, more: tuple[str, ...] = ()) -> str:
    """By its name, the start of it, or its number."""
    word, names = word.strip().lower(), (*TABS, *more)
    matches = [
        name
        for number, name in enumerate(names, 1)
        if name.startswith(word) or (word == str(number) and name in TABS)
    ]
    if word in names or len(matches) == 1:
        return word if word in names else matches[0]
    if word == "all":
        raise CockpitError("`cockpit-pane open all` opens a window with every tab")
    if word and matches:
        raise CockpitError(f"{word!r} could be {' or '.join(matches)}")
    raise CockpitError(f"there is no tab {word!r}; choose from {', '.join(names)}")


def control(
    action: str,
    word: str | None,
    pane: str | None,
    new: bool = False,
    popup: bool = False,
    session: str | None = None,
) -> None:
    tab = tab_named(word, ("all",)) if word else None
    settings, tmux = read_settings(), Tmux.required(outside=bool(pane))
    pane = pane or os.environ.get("TMUX_PANE") or "".join(tmux.run(["display-message", "-p", "#{pane_id}"]))
    if session:
        from ..model.finder import by_id

        session = by_id(session).id
    controller = Controller(tmux, pane, settings.pane_width, session)
    if tab == "all":
        actions = {
            "open": controller.open_all,
            "toggle": controller.toggle_all,
            "close": controller.close_all,
        }
        actions[action]()
    elif popup:
        if action == "close":
            controller.close_popup()
        else:
            controller.popup(tab or settings.pane_tab)
    elif action == "close":
        controller.close(tab)
    else:
        (controller.open if action == "open" else controller.toggle)(tab, settings.pane_tab, new)


@click.command("cockpit-pane", context_settings={"help_option_names": ["-h", "--help"]})
@click.argument(
    "first", metavar="[TAB|open|toggle|close]", required=False, shell_complete=completing(*TABS, *ACTIONS)
)
@click.argument("second", metavar="[TAB|all]", required=False, shell_complete=completing(*TABS, "all"))
@click.option(
    "--session", metavar="ID", help="Or its start.  [default: this window's, this folder's, the newest]"
)
@click.option("--once", is_flag=True, help="Print one frame and exit.")
@click.option("--json", "as_json", is_flag=True, help="Print the tab's data and exit.")
@click.option(
    "--source", type=click.Choice(["session", "turn", "git"], case_sensitive=False), help="Of the diffs."
)
@click.option("--pane", metavar="%N", help="Act on the window of this tmux pane.  [default: this one]")
@click.option("--new", is_flag=True, help="Give the tab a pane of its own.")
@click.option("--popup", is_flag=True, help="Float it over the window.")
@click.option("--role", type=click.Choice(["side", "wall", "popup"]), hidden=True)
@click.option("--from-key", is_flag=True, hidden=True)
def cockpit_pane(
    first: str | None,
    second: str | None,
    session: str | None,
    once: bool,
    as_json: bool,
    source: str | None,
    pane: str | None,
    new: bool,
    popup: bool,
    role: str | None,
    from_key: bool,
) -> None:
    """Show a session's agents, diffs, context, turns, tree, inventory or team; or all sessions.

    With a tab, it runs in this terminal. `open`, `toggle` and `close` act on the side pane of this tmux
    window; `all` is a window with a pane for each of the first six. In a tab, ? lists the keys.

    \b
    Examples:
      cockpit-pane turns --once
      cockpit-pane open diffs
    """
    upkeep.prepare()
    with plain_errors():
        if first and first.lower() in ACTIONS:
            if once or as_json or source:
                raise click.UsageError(f"--once, --json and --source go with a tab, not with {first}")
            try:
                control(first.lower(), second, pane, new, popup, session)
            except CockpitError as error:
                if not from_key:
                    raise
                with suppress(TmuxError):  # What a bound command prints would cover the pane.
                    Tmux.required().say(f"cockpit: {error}", pane or "")
        elif second or new or popup:
            raise click.UsageError(f"did you mean `cockpit-pane open {first or ''}`?")
        else:
            tab = tab_named(first) if first else read_settings().pane_tab
            _show(tab, session, pane, role, source, once, as_json)


def _show(
    tab: str,
    session: str | None,
    pane: str | None,
    role: str | None,
    source: str | None,
    once: bool,
    as_json: bool,
) -> None:
    from ..panes import printing
    from ..panes.desk import Desk
    from ..panes.host import Host

    desk, host = Desk(tab, source or "session"), Host(tab, session, pane, role)
    find = partial(host.session, None, time.time())
    if as_json:
        print_json(printing.data(desk, find))
    elif once or not can_show_a_screen():
        size = shutil.get_terminal_size((100, 0))
        click.echo(printing.frame(desk, find, size.columns, sys.stdout.isatty()))
    else:
        from ..panes.app import App

        if session and not role:
            host.session(None, time.time())  # A wrong id is better said on the command line.
        if not role:  # An uninstall closes the others.
            note_running("cockpit-pane")
        try:
            App(desk, host).run()
        except SystemExit as ending:
            if ending.code != 128 + signal.SIGHUP:  # Then the pane is gone, or is our successor's.
                host.close()
            raise
        host.close()


if __name__ == "__main__":
    cockpit_pane(prog_name="cockpit-pane")
