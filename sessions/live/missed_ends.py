"""Finds the turns and agents that ended without a hook to say so."""

from ...state.activity import conversation, running_agents
from ...state.hook_state import HookState
from ...state.keeper_state import KeeperState
from ...state.prompts import JITTER_S
from ..ref import SessionRef


def _has_been_idle(keeper: KeeperState, since: float, now: float) -> bool:
    """Idle flickers between an agent's end and its notification, and a hook may still be on its way."""
    return keeper.is_idle and now - max(keeper.status_at, since) > JITTER_S


def note_turn_end(hooks: HookState, keeper: KeeperState, interrupted_at: float, now: float) -> None:
    """Before 2.1.335, Esc fires no hook. The registry goes idle, and the transcript mostly has a row."""
    if not keeper.is_idle and interrupted_at <= keeper.turn_over_at:
        return
    main, seen_at = conversation(hooks, keeper)
    if main.state != "working":
        return
    if interrupted_at > seen_at:
        keeper.turn_over_at = interrupted_at
    elif keeper.status_at > seen_at - JITTER_S and _has_been_idle(keeper, seen_at, now):
        keeper.turn_over_at = max(keeper.status_at, seen_at + 0.001)


def note_agent_ends(hooks: HookState, keeper: KeeperState, ref: SessionRef, now: float) -> None:
    """An agent that the user stops fires no hook."""
    over_at = {name: at for name, at in (keeper.agents_over_at or {}).items() if name in hooks.agents.by_id}
    if keeper.is_idle:
        keeper.inherited_agents = None
    for name in hooks.agents.by_id.keys() & running_agents(hooks, keeper):
        alive_at = hooks.agents.by_id[name].alive_at
        info = ref.client.agent_info(ref.client.agent_file(ref.transcript, name))
        ended_at = info.written_at if info and (info.finished or info.stopped) else 0
        if keeper.status_at > alive_at and _has_been_idle(keeper, alive_at, now):
            over_at[name] = keeper.status_at
        elif ended_at > alive_at:
            over_at[name] = ended_at
    keeper.agents_over_at = over_at
