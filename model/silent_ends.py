"""Finds the turns and agents that ended without a hook to say so."""

from ..sources import agent_files
from ..state.activity import conversation, running_agents
from ..state.live import Live
from ..state.prompts import JITTER_S
from ..state.slow import Slow


def _has_been_idle(slow: Slow, since: float, now: float) -> bool:
    """Idle flickers between an agent's end and its notification, and a hook may still be on its way."""
    return slow.is_idle and now - max(slow.status_at, since) > JITTER_S


def note_turn_end(live: Live, slow: Slow, interrupted_at: float, now: float) -> None:
    """Older clients have no hook for Esc. The registry goes idle, and the transcript mostly has a line."""
    main, heard_at = conversation(live, slow)
    if main.state != "working":
        return
    if interrupted_at > heard_at:
        slow.turn_over_at = interrupted_at
    elif slow.status_at > heard_at - JITTER_S and _has_been_idle(slow, heard_at, now):
        slow.turn_over_at = max(slow.status_at, heard_at + 0.001)


def note_agent_ends(live: Live, slow: Slow, transcript: str, now: float) -> None:
    """An agent that the user stops fires no hook."""
    over_at = {name: at for name, at in (slow.agents_over_at or {}).items() if name in live.agents.by_id}
    if slow.is_idle:
        slow.inherited_agents = None
    for name in live.agents.by_id.keys() & running_agents(live, slow):
        alive_at = live.agents.by_id[name].alive_at
        ended_at = agent_files.ended_at(transcript, name) or 0
        if slow.status_at > alive_at and _has_been_idle(slow, alive_at, now):
            over_at[name] = slow.status_at
        elif ended_at > alive_at:
            over_at[name] = ended_at
    slow.agents_over_at = over_at
