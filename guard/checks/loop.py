"""The check that holds an agent whose call keeps failing the same way. The other agents go on."""

from collections.abc import Iterator

from ...sessions.groups.group import SessionGroup
from ...state.holds import Hold
from ..hold_reason import HoldReason, session_flag
from ..rules import LOOP, Rules
from ..saved_state import SavedState


def check(rules: Rules, groups: list[SessionGroup], now: float, saved: SavedState) -> Iterator[HoldReason]:
    for counter in (counter for group in groups for counter in group.running) if rules.loop else ():
        resumed_at = rules.loops_resumed.get(counter.id, 0)
        for loop in counter.session.watcher.loops(rules.loop, resumed_at) if counter.session else ():
            who = f"its {loop.agent_type} agent" if loop.agent_id else "it"
            yield HoldReason(
                rule_id=LOOP,
                action="pause",
                reason=f"{who} is looping: {loop.words()}",
                brief=f"{'an agent is ' if loop.agent_id else ''}looping: {loop.words()}",
                release=f"cockpit resume {session_flag(counter.id)}",
                typed="/cockpit-resume",
                clients=[counter],
                hold=Hold(agent_ids=[loop.agent_id]),
                alerts=True,
            )
