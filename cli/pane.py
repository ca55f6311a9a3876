"""`cockpit-pane`: a tab in this terminal, or the controller of the side panes."""

import gc
import os
import shutil
import signal
import sys
import time
from contextlib import suppress
from functools import partial

import click

from ..config.errors import CockpitError
from ..config.features import TABS
from ..config.reader import read_settings
from ..config.spelling import did_you_mean
from ..state.running import note_running
from ..tmux.server import Tmux
from . import upkeep
from .errors import plain_errors
from .options import completing, flag, session_option
from .tmux_key import answering
from .views.output import can_show_a_screen, print_json

ACTIONS = ("open", "toggle", "close")


def tab_named(word: str, more: tuple[str, ...] = ()) -> str:
    """Finds a tab by its name, the start of its name, or its number."""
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
    raise CockpitError(f"there is no tab {word!r}{did_you_mean(word, names)}; choose from {', '.join(names)}")


def control(
    action: str,
    word: str | None,
    pane: str | None,
    new: bool = False,
    popup: bool = False,
    session: str | None = None,
) -> None:
    from ..tmux.controller import Controller  # Imports libtmux, which a tab does not need.

    tab = tab_named(word, ("all",)) if word else None
    settings, tmux = read_settings(), Tmux.required(outside=bool(pane))
    if session:
        from ..reports.target import find_session

        session = find_session(session).id
    controller = Controller(tmux, pane or os.environ.get("TMUX_PANE", ""), settings.pane_width, session)
    if tab == "all":
        acts = {"open": controller.open_all, "toggle": controller.toggle_all, "close": controller.close_all}
        acts[action]()
    elif popup and action == "close":
        controller.close_popup()
    elif popup:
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
@session_option()
@flag("--once", help="Print one frame and exit.")
@flag("--json", "as_json", help="Print the tab's data and exit.")
@click.option(
    "--source",
    type=click.Choice(["session", "turn", "git", "branch"], case_sensitive=False),
    help="Of the diffs.",
)
@click.option("--base", metavar="REF", help="For the diffs of the branch.  [default: the main branch]")
@click.option("--pane", metavar="%N", help="Act on the window of this tmux pane.  [default: this one]")
@flag("--new", help="Give the tab a pane of its own.")
@flag("--popup", help="Float it over the window.")
@click.option("--role", type=click.Choice(["side", "wall", "popup"]), hidden=True)
@flag("--from-key", hidden=True)
def cockpit_pane(
    first: str | None,
    second: str | None,
    session: str | None,
    once: bool,
    as_json: bool,
    source: str | None,
    base: str | None,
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
    gc.set_threshold(200_000)  # Collections take a tenth of the time of the imports.
    upkeep.prepare()
    with plain_errors():
        if first and first.lower() in ACTIONS:
            if once or as_json or source or base:
                raise click.UsageError(f"--once, --json, --source and --base go with a tab, not with {first}")
            with answering(pane if from_key else None):
                control(first.lower(), second, pane, new, popup, session)
            return
        if second or new or popup:
            raise click.UsageError(f"did you mean `cockpit-pane open {first or ''}`?")
        from ..panes.session_source import SessionSource

        tab = tab_named(first) if first else read_settings().pane_tab
        if base and source not in (None, "branch"):
            raise click.UsageError("--base goes with --source branch")
        source, base = source or ("branch" if base else "session"), (base or "").strip()
        sessions = SessionSource(tab, session, pane, role)
        find = partial(sessions.session, None, time.time())
        if (tab, source) == ("diffs", "branch"):
            from ..panes.head_start import begin_reading

            with suppress(CockpitError, OSError):
                begin_reading(find(), base)
        from ..panes import printing
        from ..panes.frame import Frame

        frame = Frame(tab, source, base=base)
        if as_json:
            print_json(printing.data(frame, find))
        elif once or not can_show_a_screen():
            size = shutil.get_terminal_size((100, 0))
            click.echo(printing.frame(frame, find, size.columns, sys.stdout.isatty()))
        else:
            from ..panes.app import App
            from ..tmux.own_pane import mark_own_pane

            if session and not role:
                find()  # Report a wrong id before the screen opens.
            if not role:  # An uninstall closes the panes that have a role.
                note_running("cockpit-pane")
            elif role != "popup" and pane:
                mark_own_pane(role, tab, pane)
            try:
                App(frame, sessions).run()
            except SystemExit as ending:
                if ending.code != 128 + signal.SIGHUP:  # After SIGHUP the pane is gone, or runs a new tab.
                    sessions.close()
                raise
            sessions.close()


if __name__ == "__main__":
    cockpit_pane(prog_name="cockpit-pane")
