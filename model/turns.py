"""A turn is one prompt of the person's, with all the work that it set off."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from .agents import Agent
from .book import Book
from .records import MAIN, Call, Stretch
from .requests import Tally, total

_START = attrgetter("at")


@dataclass(eq=False)
class Turn:
    number: int
    first: Stretch
    stretches: list[Stretch] = field(default_factory=list[Stretch])  # Its agents' too, by their start.
    status: str = "done"  # or running, failed, interrupted

    @cached_property
    def own(self) -> list[Stretch]:
        """Those of the conversation."""
        return [stretch for stretch in self.stretches if stretch.agent_id == MAIN]

    @cached_property
    def calls(self) -> list[Call]:
        return sorted((call for stretch in self.stretches for call in stretch.calls), key=_START)

    @cached_property
    def commands(self) -> list[Call]:
        return sorted((call for stretch in self.stretches for call in stretch.commands), key=_START)

    @cached_property
    def agent_ids(self) -> list[str]:
        return list(dict.fromkeys(stretch.agent_id for stretch in self.stretches if stretch.agent_id))

    @cached_property
    def tally(self) -> Tally:
        return total(stretch.tally for stretch in self.stretches)

    @cached_property
    def failures(self) -> int:
        return sum(call.status == "failed" for stretch in self.stretches for call in stretch.calls)

    @property
    def tokens_after(self) -> int | None:
        return next((stretch.tokens_after for stretch in reversed(self.own) if stretch.tokens_after), None)

    @property
    def tokens_added(self) -> int | None:
        """None across a compaction: there is nothing to measure from."""
        measured = [stretch for stretch in self.own if stretch.tokens_after]
        if not measured or any(each.compactions or each.tokens_before is None for each in measured):
            return None
        return sum((each.tokens_after or 0) - (each.tokens_before or 0) for each in measured)

    @cached_property
    def last_at(self) -> float:
        return max(stretch.last_at for stretch in self.stretches if stretch.opener != "compaction")

    def elapsed_s(self, now: float) -> float:
        return max(0, (now if self.status == "running" else self.last_at) - self.first.at)


def assemble(
    own: list[Stretch], others: list[Stretch], agents: dict[str, Agent], book: Book, is_working: bool
) -> list[Turn]:
    """`own` are the conversation's stretches in order; `others` its compactions and what only hooks know."""
    firsts = [stretch for stretch in own if stretch.opener == "person"]
    if not firsts:  # A teammate is only ever sent messages.
        firsts = [stretch for stretch in own if stretch.opener == "message"] or own[:1]
    turns = [Turn(number, first) for number, first in enumerate(firsts, 1)]
    if not turns:
        return []
    starts, of_stretch = [first.at for first in firsts], {turn.first: turn for turn in turns}
    last_of_agent: dict[str, Turn] = {}
    everything = [*own, *others, *(stretch for agent in agents.values() for stretch in agent.stretches)]
    for stretch in sorted(everything, key=lambda stretch: stretch.at):
        agent = agents.get(stretch.agent_id)
        cause = book.calls.get(stretch.returned_call)
        if agent and agent.id not in last_of_agent:
            cause = agent.launch
        turn = (
            of_stretch.get(stretch)
            or (cause and of_stretch.get(cause.stretch))
            or last_of_agent.get(
                stretch.returned_task or (stretch.agent_id if stretch.opener == "other" else "")
            )
            or turns[max(0, bisect_right(starts, stretch.at) - 1)]
        )
        of_stretch[stretch] = turn
        turn.stretches.append(stretch)
        if agent:
            last_of_agent[agent.id] = turn
    conversing = set(own)
    for turn in turns:
        last = next(stretch for stretch in reversed(turn.own) if stretch in conversing)
        turn.status = (last if turn.first.outcome in ("done", "") else turn.first).outcome or "interrupted"
    for agent_id, turn in last_of_agent.items():
        if agents[agent_id].status == "running":
            turn.status = "running"
    if is_working:
        of_stretch[own[-1]].status = "running"
    return turns
