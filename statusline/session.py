"""All that the pills are drawn from."""

from ..config.settings import Settings
from ..state.activity import activity
from ..state.context import context_of
from ..state.hook_state import HookState
from ..state.keeper_state import KeeperState
from ..state.limits import Limit, as_reported
from ..state.statusline_state import StatuslineState


class Session:
    def __init__(
        self,
        settings: Settings,
        statusline: StatuslineState,
        hooks: HookState,
        keeper: KeeperState,
        now: float,
        limits: dict[str, Limit] | None = None,
        keeper_runs: bool = False,
    ) -> None:
        self.settings = settings
        self.statusline = statusline
        self.hooks = hooks
        self.keeper = keeper
        self.now, self.keeper_runs = now, keeper_runs
        self.limits = limits or as_reported(statusline.limits or {}, now)
        self.activity = activity(hooks, statusline, keeper, keeper_runs, now)
        self.loop = keeper.loop if keeper_runs else None  # Only the keeper sees a loop end.
        self.collisions = keeper.collisions if keeper_runs else []
        self.context = context_of(statusline, hooks, keeper)
        self.duration_s: float | None = None

    def at(self, now: float) -> "Session":
        later = Session(
            self.settings, self.statusline, self.hooks, self.keeper, now, self.limits, self.keeper_runs
        )
        later.duration_s = self.duration_s
        return later
