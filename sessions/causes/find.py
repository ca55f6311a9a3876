"""Why a session cost what it did. The order here decides which cause gets a dollar that several could."""

import math
from collections import defaultdict

from msgspec import Struct

from ...config.prices import Prices
from ...text.clean import summary
from ..detail.records import MAIN
from ..detail.session import SessionDetail
from .bills import conversations_of
from .carried import carried_results, heavy_setup
from .cause import Cause
from .misses import cache_misses
from .models import dearer_models
from .retries import loops


class Finding(Struct):
    """The causes of one habit. Its turn and its words are those of the dearest."""

    kind: str
    habit: str
    usd: float
    turn: int
    what: str
    advice: str
    is_estimated: bool
    session_id: str
    count: int = 1


def findings_of(
    session: SessionDetail, prices: Prices, start: float = 0, end: float = math.inf
) -> list[Finding]:
    """The dearest first."""
    conversations, causes = conversations_of(session, prices, start, end), list[Cause]()
    for conversation in conversations:
        causes += [
            *loops(conversation),
            *cache_misses(conversation),
            *carried_results(conversation, session.project),
        ]
        if conversation.agent_id == MAIN and "cache" in session.setup.client.capabilities:
            weights = session.setup.weights(session.transcripts.main.setup_notes)
            causes += heavy_setup(conversation, weights, session.project)
    causes += dearer_models(conversations, session.agents, prices)
    alike = defaultdict[str, list[Cause]](list)
    for cause in sorted((each for each in causes if each.usd > 0), key=lambda each: -each.usd):
        alike[cause.habit].append(cause)
    turns, found = {run: turn.number for turn in session.turns for run in turn.runs}, list[Finding]()
    for first, *others in alike.values():
        usd = first.usd + sum(each.usd for each in others)
        agent = first.kind != "dearer_model" and session.agents.get(first.run.agent_id)
        what = first.what + (f" (the agent “{summary(agent.description, 40)}”)" if agent else "")
        words = (what, first.advice, first.is_estimated, session.id, 1 + len(others))
        found.append(Finding(first.kind, first.habit, usd, turns.get(first.run, 1), *words))
    return sorted(found, key=lambda each: -each.usd)
