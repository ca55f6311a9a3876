"""Tells the user what the guard has done, without making the guard wait."""

import time
from collections.abc import Iterable

from ..config.reader import read_settings
from ..sessions.detail.session import SessionDetail
from ..sessions.ref import live_sessions
from ..system.threads import in_thread
from .alert import Alert
from .channels.dispatch import Delivery, chosen, is_quiet
from .channels.tmux import Servers
from .names import project_labels
from .origin import origin_of_session
from .reasons import AlertReason
from .sent_log import load_sent_log


def send_budget_alert(
    text: str, sessions: Iterable[SessionDetail], on_desktop: bool, rings: bool = True
) -> None:
    """Always shows a tmux message. Pass `rings=False` for something that the user has just asked for."""
    origins, now = list(map(origin_of_session, sessions)), time.time()

    def deliver() -> None:
        settings, first = read_settings(), origins[0]
        servers = Servers([*(origin.socket for origin in origins), *load_sent_log().servers])
        overview = servers.overviews.get(first.socket)
        display = tuple(pair for origin in origins for pair in origin.display)
        labels = project_labels(each.project for each in live_sessions())
        first = first._replace(display=display, label=labels.get(first.ref.project, ""))
        alert = Alert(AlertReason("budget", "", now, text), first, now).located(servers.overviews)
        may_alert = rings and "budget" in settings.alerts_kinds and not is_quiet(settings, now)
        viewer = overview and overview.watching(first.pane)
        is_watched = viewer and now - viewer.active_at < settings.alerts_away_s
        wanted = {"command"} if is_watched else {"command", "bell"}
        others = wanted.intersection(chosen(settings)) if may_alert else ()
        desktop = ["desktop"] if on_desktop else []
        Delivery([alert], servers, settings).start(["message", *desktop, *others])

    if origins:
        in_thread("alerts", deliver)
