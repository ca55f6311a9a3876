"""A session's agents: who started each, what it has cost, and how it stands."""

from dataclasses import dataclass, field

from ..sources.agent_files import Meta
from ..sources.workflow_files import Run, Step
from ..state.prompts import JITTER_S
from .cached import Cached, is_of_an_earlier_process
from .heard import Heard
from .records import Call, Stretch
from .requests import Tally, total
from .transcripts import Transcripts

_STATUS_OF = {"done": "done", "failed": "failed", "interrupted": "stopped"}


@dataclass(eq=False)
class Agent:
    id: str
    meta: Meta
    stretches: list[Stretch]
    parent_id: str | None = None  # None under the main conversation.
    launch: Call | None = None
    model_id: str = ""
    context_tokens: int | None = None
    status: str = "running"  # or idle, done, failed, stopped
    run: Run | None = None  # Of its workflow,
    step: Step | None = None  # and its part in that.
    tally: Tally = field(default_factory=Tally)
    started_at: float = 0.0
    last_at: float = 0.0

    @property
    def type(self) -> str:
        return self.meta.type or ("workflow-subagent" if self.run else "agent")

    @property
    def description(self) -> str:
        """As it was written: redact it before it is shown."""
        told = (self.step and self.step.label) or (self.launch and not self.run and self.launch.subject)
        return (
            self.meta.description or told or next((each.prompt for each in self.stretches), "") or self.type
        )

    @property
    def phase(self) -> str:
        return self.meta.phase or (self.step.phase if self.step else "")

    @property
    def calls(self) -> list[Call]:
        return [call for stretch in self.stretches for call in stretch.calls]

    @property
    def doing(self) -> Call | None:
        """Its open call, else its last."""
        recent = [call for stretch in self.stretches[-2:] for call in stretch.calls[-20:]]
        return max(
            recent, key=lambda call: (call.status == "running" and not call.task_id, call.at), default=None
        )

    def spans(self, now: float) -> list[tuple[float, float]]:
        """When it worked. Between these it rested."""
        spans = [(stretch.at, stretch.last_at) for stretch in self.stretches]
        if spans and self.status == "running":
            spans[-1] = (spans[-1][0], max(now, self.last_at))
        return spans

    def elapsed_s(self, now: float) -> float:
        return sum(end - start for start, end in self.spans(now))


def _status(agent: Agent, transcripts: Transcripts, cached: Cached, alive: bool) -> str:
    """By the last word on it. What was said before its own last row is about an earlier run."""
    since = agent.last_at - JITTER_S / 4
    own = _STATUS_OF.get(agent.stretches[-1].outcome if agent.stretches else "", "")
    notice, meta = transcripts.book.notices.get(agent.id), agent.meta
    hooked = cached.live.agents.by_id.get(agent.id)
    if notice and notice.at >= since and notice.at >= (agent.stretches[-1].at if agent.stretches else 0):
        return notice.status
    if meta.stopped and meta.written_at >= since:
        return "stopped"
    if agent.step and agent.step.result:
        return "done"
    if own and not (hooked and hooked.started_at > max(agent.last_at, hooked.ended_at) and alive):
        return "idle" if own == "done" and meta.teammate and alive else own
    if (meta.finished and meta.written_at >= since) or (hooked and hooked.ended_at >= agent.last_at):
        return "idle" if meta.teammate and alive else "done"
    is_over = (
        not alive
        or is_of_an_earlier_process(agent.last_at, cached)
        or (cached.slow.agents_over_at or {}).get(agent.id, 0) >= agent.last_at > 0
        or (agent.run and agent.run.status)
        or (agent.step and agent.step.retried)
    )
    return "stopped" if is_over else "running"


def assemble(
    transcripts: Transcripts, heard: Heard, unrecorded: list[Stretch], cached: Cached, alive: bool
) -> dict[str, Agent]:
    """By id, in the order in which they started."""
    book, agents = transcripts.book, dict[str, Agent]()
    for agent_id, file in transcripts.agents.items():
        thread, run = file.thread, transcripts.runs.get(file.run_id)
        agent = agents[agent_id] = Agent(agent_id, file.meta, thread.stretches, model_id=thread.model_id)
        agent.context_tokens = thread.tokens
        if run:
            agent.run, agent.step = run.run, run.run.steps.get(agent_id)
    for stretch in unrecorded:
        if agent_id := stretch.agent_id:
            agent = agents.setdefault(agent_id, Agent(agent_id, Meta(heard.agent_types[agent_id]), []))
            # Its hooks speak of the stretch that its transcript is in, and must not count that time again.
            stretch.at = max(stretch.at, agent.stretches[-1].last_at if agent.stretches else 0)
            stretch.last_at = max(stretch.at, stretch.last_at)
            agent.stretches = [*agent.stretches, stretch]
    for agent in agents.values():
        agent.launch = book.launches.get(agent.run.id if agent.run else agent.id) or book.calls.get(
            agent.meta.call_id
        )
        parent_id = agent.meta.parent_id or (agent.launch and agent.launch.agent_id)
        agent.parent_id = parent_id if parent_id and parent_id in agents and parent_id != agent.id else None
        agent.tally = total(stretch.tally for stretch in agent.stretches)
        agent.started_at = agent.stretches[0].at if agent.stretches else agent.meta.written_at
        agent.last_at = agent.stretches[-1].last_at if agent.stretches else agent.started_at
        agent.status = _status(agent, transcripts, cached, alive)
    _cut_circles(agents)
    for agent in [agent for agent in agents.values() if agent.status == "running"]:
        while agent.parent_id and (agent := agents[agent.parent_id]).status == "done":
            agent.status = "idle"  # It is woken when its own agents return.
    return {
        agent.id: agent for agent in sorted(agents.values(), key=lambda agent: (agent.started_at, agent.id))
    }


def _cut_circles(agents: dict[str, Agent]) -> None:
    rooted: set[str] = set()
    for agent in agents.values():
        path = {agent.id}
        while agent.parent_id and agent.parent_id not in rooted:
            if agent.parent_id in path:
                agent.parent_id = None
            else:
                agent = agents[agent.parent_id]
                path.add(agent.id)
        rooted |= path
