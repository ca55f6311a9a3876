"""Tells the person what the guard has done, without making the guard wait."""

import time
from collections.abc import Iterable
from dataclasses import replace

from ..config.reader import read_settings
from ..model.known import live_sessions
from ..model.session import Session
from ..text.folders import labels_of
from .alert import Alert, origin_of_session
from .channels import Delivery, chosen, is_quiet
from .memory import recall
from .needs import Need
from .servers import Servers
from .threads import in_thread


def tell(text: str, sessions: Iterable[Session], on_desktop: bool, rings: bool = True) -> None:
    """Always in a tmux message. What the person has just asked for themselves need not ring."""
    origins, now = list(map(origin_of_session, sessions)), time.time()

    def deliver() -> None:
        settings, first = read_settings(), origins[0]
        servers = Servers([*(origin.socket for origin in origins), *recall().servers])
        overview = servers.overviews.get(first.socket)
        display = tuple(pair for origin in origins for pair in origin.display)
        labels = labels_of(filter(None, (each.project for each in live_sessions())))
        first = replace(first, display=display, label=labels.get(first.known.project, ""))
        alert = Alert(Need("budget", "", now, text), first, now, first.spot_in(overview))
        may_ring = rings and "budget" in settings.alerts_kinds and not is_quiet(settings, now)
        viewer = overview and overview.watching(first.pane)
        is_watched = viewer and now - viewer.active_at < settings.alerts_away_s
        wanted = {"command"} if is_watched else {"command", "bell"}
        others = wanted.intersection(chosen(settings)) if may_ring else ()
        desktop = ["desktop"] if on_desktop else []
        Delivery([alert], servers, settings).start(["message", *desktop, *others])

    if origins:
        in_thread("alerts", deliver)
