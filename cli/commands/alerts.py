"""`cockpit alerts`."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import click

from ...alerts.alert import Alert
from ...alerts.channels.desktop import notifier
from ...alerts.channels.dispatch import Delivery, chosen, is_quiet
from ...alerts.channels.tmux import Servers
from ...alerts.origin import Origin, origin_in
from ...alerts.reasons import AlertReason
from ...alerts.sent_log import load_sent_log
from ...config import paths
from ...config.errors import CockpitError
from ...config.reader import read_settings
from ...sessions.ref import SessionRef
from ...state import presence
from ...text.clean import summary
from ...tmux.marks import marks_of, set_marks
from ...tmux.server import Tmux
from ...tmux.status_bar import window_mark
from ..errors import Group
from ..views.output import hanging, say, say_problems, styled

_MARKED_S = 1.5
_NOWHERE = {
    "message": "no terminal is attached to tmux",
    "mark": "this is not a tmux pane",
    "bell": "there is no terminal to ring",
    "desktop": "there is no notify-send, and no terminal to ask instead",
}
_COLORS = {"sent": "green", "FAIL": "red", "none": "yellow"}


@click.group(cls=Group)
def alerts() -> None:
    """Try the ways in which you are told that a session needs you.

    \b
    Example:
      cockpit config get alerts.kinds
    """


def _origin(now: float) -> Origin:
    terminals = [each for each in (sys.stdout, sys.stdin) if each.isatty()]
    tty = os.ttyname(terminals[0].fileno()) if terminals and not paths.env("TMUX") else ""
    return origin_in(SessionRef("", paths.profile(), project=os.getcwd(), since=now), paths.env, tty)


def _mark(delivery: Delivery) -> list[str]:
    alert = delivery.alerts[0]
    if not alert.spot:
        return []
    tmux, window = Tmux(alert.origin.socket), alert.spot.window
    before, mark = marks_of(tmux), window_mark("waiting", delivery.settings.statusline_style == "ascii")
    try:
        set_marks(tmux, before | {window: mark})
        time.sleep(_MARKED_S)
    finally:
        set_marks(tmux, marks_of(tmux) | {window: before.get(window, "")})
    return ["this window, for a moment"]


def _tried(name: str, delivery: Delivery) -> tuple[str, str]:
    try:
        reached: list[str] = _mark(delivery) if name == "mark" else getattr(delivery, name)()
    except (CockpitError, OSError) as error:
        return "FAIL", summary(str(error), 400)
    return ("sent", f"to {', '.join(reached)}") if reached else ("none", _NOWHERE[name])


@alerts.command()
def test() -> None:
    """Send a test alert on each channel that is on. Exits 1 if one fails.

    \b
    Example:
      cockpit alerts test
    """
    settings, now = read_settings(), time.time()
    origin, kept = _origin(now), presence.keeper_env()
    for name in os.environb.keys() - {*kept, b"NO_COLOR", b"TERM"}:
        del os.environb[name]  # The test must work in the keeper's environment, which sends real alerts.
    servers = Servers([origin.socket, *load_sent_log().servers], patience_s=2)
    reason = AlertReason("permission", "", now, "wants to run Bash: echo this is a test")
    delivery = Delivery([Alert(reason, origin, now).located(servers.overviews)], servers, settings)
    names = ("mark", "message", "bell", "desktop", "command")
    is_on = [*chosen(settings), "mark"] if settings.alerts_mark else [*chosen(settings)]
    with ThreadPoolExecutor(len(names)) as pool:
        tries = {name: pool.submit(_tried, name, delivery) for name in names if name in is_on}
        for name in names:
            result, detail = (
                tries[name].result() if name in tries else ("off", f"`alerts.{name}` turns it on")
            )
            hanging(f"{styled(f'{result:4}', fg=_COLORS.get(result), bold=True)}  {name:<9}", detail)
    if "desktop" in tries and notifier() == "osascript":
        say(
            "macOS drops these notifications in silence until Script Editor may send them. If you saw none, "
            "allow it in System Settings > Notifications > Script Editor. If it is not listed there, open "
            'Script Editor and run `display notification "test"` once.'
        )
    say_problems(settings.problems)
    if is_quiet(settings, now):
        say(
            f"These are quiet hours ({settings.alerts_quiet_hours}): a real alert would only mark its window."
        )
    if any(each.result()[0] == "FAIL" for each in tries.values()):
        raise SystemExit(1)
