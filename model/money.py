"""A session's cost, and who spent it."""

import os
from dataclasses import dataclass

from ..config.model_names import model_label
from .agents import Agent
from .book import Book, Key
from .cached import Cached
from .conversation import Conversation
from .records import MAIN
from .requests import Tally, total
from .thread import Thread
from .transcripts import Transcripts


@dataclass(frozen=True)
class Money:
    main: Tally
    agents: Tally
    client_usd: float | None  # None when the client has never said.
    unpriced_models: list[str]

    @property
    def recorded_usd(self) -> float:
        return self.main.usd + self.agents.usd

    @property
    def guessed_usd(self) -> float:
        return self.main.guessed_usd + self.agents.guessed_usd

    @property
    def cost_usd(self) -> float | None:
        """The client's total. The transcripts are ahead of it while a dialog keeps it from saying."""
        if self.client_usd is not None:
            return self.recorded_usd if self.recorded_usd > self.client_usd + 1e-9 else self.client_usd
        everything = total((self.main, self.agents))
        return everything.cost_usd if everything.requests else None

    @property
    def unattributed_usd(self) -> float | None:
        """What the client charged for calls that are in no transcript, or that we have no price for."""
        return None if self.client_usd is None else max(0.0, self.client_usd - self.recorded_usd)


def money_of(transcripts: Transcripts, agents: dict[str, Agent], cached: Cached) -> Money:
    main, reported = transcripts.main, cached.live.cost_usd
    own = [*main.stretches, *transcripts.compacting]
    if main.saved_usd is not None:  # It has what the last status line missed, or all if there was none.
        everyone = [*own, *(stretch for agent in agents.values() for stretch in agent.stretches)]
        since = sum(stretch.tally.usd for stretch in everyone if stretch.at > main.saved_at)
        leftover = cached.live.spend.leftover_usd if cached.live.cleared else 0
        reported = max(reported or 0, main.saved_usd - leftover + since)
    return Money(
        total(stretch.tally for stretch in own),
        total(agent.tally for agent in agents.values()),
        reported,
        sorted({model_label(model) or "unnamed" for model in transcripts.book.unpriced_models}),
    )


def copied_requests(main: Conversation) -> set[Key]:
    """The replies that a fork copied. Slow the first time: it reads the sessions that they name.

    After a `/clear`, replies name another session too, but that session does not have them.
    """
    foreign = dict(main.foreign)
    for origin in set(foreign.values()) - main.origins.keys():
        theirs = Book(main.book.prices)
        Thread(
            f"{os.path.dirname(main.lines.path)}/{os.path.basename(origin)}.jsonl", MAIN, theirs
        ).catch_up()
        main.origins[origin] = set(theirs.requests)
    return {key for key, origin in foreign.items() if key in main.origins[origin]}


def inherited_usd(main: Conversation) -> float:
    requests = main.book.requests
    return sum(requests[key].tally.usd for key in copied_requests(main) if key in requests)
