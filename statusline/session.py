"""All that the pills are drawn from."""

from ..config.settings import Settings
from ..state.activity import activity
from ..state.client import Client
from ..state.context import context_of
from ..state.limits import Limit, as_reported
from ..state.live import Live
from ..state.slow import Slow


class Session:
    def __init__(
        self,
        settings: Settings,
        client: Client,
        live: Live,
        slow: Slow,
        now: float,
        limits: dict[str, Limit] | None = None,
        keeper_runs: bool = False,
    ) -> None:
        self.settings = settings
        self.client = client
        self.live = live
        self.slow = slow
        self.now = now
        self.limits = limits or as_reported(client.limits or {}, now)
        self.activity = activity(live, client, slow, keeper_runs, now)
        self.context = context_of(client, live, slow)
        self.duration_s: float | None = None
