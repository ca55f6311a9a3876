"""The check that holds the sessions which the user has paused."""

from collections.abc import Iterator

from ...sessions.groups.family import FamilyTree
from ...sessions.groups.group import SessionGroup
from ...state.holds import Hold
from ..hold_reason import HoldReason, session_flag
from ..rules import PAUSED, PAUSED_BY_YOU, Rules
from ..saved_state import SavedState


def check(rules: Rules, groups: list[SessionGroup], now: float, saved: SavedState) -> Iterator[HoldReason]:
    tree = FamilyTree(groups)
    for pause in rules.pauses:
        flag = session_flag(pause.session) if pause.session else "--all"
        spared = list(filter(None, map(tree.under, pause.spared)))
        held = list(filter(None, [tree.under(pause.session)])) if pause.session else groups
        held = [group for group in held if not any(each.has(group.id) for each in spared)]
        yield HoldReason(
            rule_id=pause.id,
            action=pause.action,
            reason=PAUSED_BY_YOU if pause.session else f"all sessions are {PAUSED_BY_YOU}",
            brief=PAUSED,
            release="cockpit resume" if len(rules.pauses) == 1 else f"cockpit resume {flag}",
            typed="/cockpit-resume",
            clients=[counter for group in held for counter in group.running],
            hold=Hold(spared=[counter.ref.key for group in spared for counter in group.running]),
            holds_new_sessions=not pause.session,
            alerts=True,
        )
