"""How full a session's context is."""

from ...state.context import Context, context_of
from ...state.hook_state import HookState
from ...state.keeper_state import KeeperState
from ...state.statusline_state import StatuslineState
from ..live.watcher import Watcher
from .runs import MainTranscript


def context_now(main: MainTranscript, watcher: Watcher) -> Context | None:
    """The pill's figures. If the transcript is ahead of the status line, they are worked out from it."""
    statusline, compaction = watcher.statusline, main.compactions[-1] if main.compactions else None
    pills = context_of(statusline, watcher.hooks, watcher.keeper, watcher.variable)
    recorded_at = max(main.tokens_at, compaction.at if compaction else 0)
    if not recorded_at or (pills and (pills.tokens == main.tokens or watcher.hooks.tokens_at >= recorded_at)):
        return pills
    last = main.latest_requests[-1].context_tokens if main.latest_requests else None
    window = watcher.setup.context_window(main.model_id, last or 0, watcher.variable)
    recorded = StatuslineState(
        context_tokens=last,
        output_tokens=main.output_tokens,
        model_id=statusline.model_id or main.model_id,
        context_size=statusline.context_size or window,
        compaction_window=statusline.compaction_window,
    )
    keeper = KeeperState()
    keeper.settings = watcher.keeper.settings
    if compaction:
        keeper.compacted_at, keeper.compacted_to_tokens = compaction.at, compaction.tokens_after
    return context_of(recorded, HookState(tokens_at=main.tokens_at), keeper, watcher.variable)
