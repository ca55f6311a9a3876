"""A turn is one prompt from the user, with all the work that it set off."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from ...cost.tally import Tally, total
from .agents import Agent
from .records import MAIN, Run, ToolCall
from .tool_calls import ToolCalls

_START = attrgetter("at")


@dataclass(eq=False)
class Turn:
    number: int
    first: Run
    runs: list[Run] = field(default_factory=list[Run])  # With its agents' runs, by their start.
    status: str = "done"  # or running, failed, interrupted

    @cached_property
    def own(self) -> list[Run]:
        """The runs of the main conversation."""
        return [run for run in self.runs if run.agent_id == MAIN]

    @cached_property
    def calls(self) -> list[ToolCall]:
        return sorted((call for run in self.runs for call in run.calls), key=_START)

    @cached_property
    def commands(self) -> list[ToolCall]:
        return sorted((call for run in self.runs for call in run.commands), key=_START)

    @cached_property
    def agent_ids(self) -> list[str]:
        return list(dict.fromkeys(run.agent_id for run in self.runs if run.agent_id))

    @cached_property
    def tally(self) -> Tally:
        return total(run.tally for run in self.runs)

    @cached_property
    def failures(self) -> int:
        return sum(call.status == "failed" for run in self.runs for call in run.calls)

    @property
    def tokens_after(self) -> int | None:
        return next((run.tokens_after for run in reversed(self.own) if run.tokens_after), None)

    @property
    def tokens_added(self) -> int | None:
        """None across a compaction: there is nothing to measure from."""
        measured = [run for run in self.own if run.tokens_after]
        if not measured or any(each.compactions or each.tokens_before is None for each in measured):
            return None
        return sum((each.tokens_after or 0) - (each.tokens_before or 0) for each in measured)

    @cached_property
    def last_at(self) -> float:
        return max(run.last_at for run in self.runs if run.opener != "compaction")

    def elapsed_s(self, now: float) -> float:
        return max(0, (now if self.status == "running" else self.last_at) - self.first.at)


def first_runs(own: list[Run]) -> list[Run]:
    """Those of the conversation's runs that begin a turn. A teammate is only ever sent messages."""
    typed = [run for run in own if run.opener == "person"]
    return typed or [run for run in own if run.opener == "message"] or own[:1]


def assemble(
    own: list[Run], others: list[Run], agents: dict[str, Agent], tool_calls: ToolCalls, is_working: bool
) -> list[Turn]:
    """`own` are the conversation's runs, oldest first; `others` its compactions and unrecorded runs."""
    firsts = first_runs(own)
    turns = [Turn(number, first) for number, first in enumerate(firsts, 1)]
    if not turns:
        return []
    starts, of_run = [first.at for first in firsts], {turn.first: turn for turn in turns}
    last_of_agent: dict[str, Turn] = {}
    everything = [*own, *others, *(run for agent in agents.values() for run in agent.runs)]
    for run in sorted(everything, key=lambda run: run.at):
        agent = agents.get(run.agent_id)
        cause = tool_calls.calls.get(run.returned_call)
        if agent and agent.id not in last_of_agent:
            cause = agent.launch
        turn = (
            of_run.get(run)
            or (cause and of_run.get(cause.run))
            or last_of_agent.get(run.returned_task or (run.agent_id if run.opener == "other" else ""))
            or turns[max(0, bisect_right(starts, run.at) - 1)]
        )
        of_run[run] = turn
        turn.runs.append(run)
        if agent:
            last_of_agent[agent.id] = turn
    conversing = set(own)
    for turn in turns:
        last = next(run for run in reversed(turn.own) if run in conversing)
        turn.status = (last if turn.first.outcome in ("done", "") else turn.first).final_outcome
    for agent_id, turn in last_of_agent.items():
        if agents[agent_id].status == "running":
            turn.status = "running"
    if is_working:
        of_run[own[-1]].status = "running"
    return turns
