"""A session's agents: who started each, what it has cost, and how it stands."""

from dataclasses import dataclass, field

from ...clients.facts import AgentInfo, Workflow, WorkflowStep
from ...cost.tally import Tally, total
from ...state.prompts import JITTER_S
from ..live.watcher import Watcher
from .pending_calls import PendingCalls
from .records import Run, ToolCall
from .transcript_set import TranscriptSet

_STATUS_OF = {"done": "done", "failed": "failed", "interrupted": "stopped"}


@dataclass(eq=False)
class Agent:
    id: str
    meta: AgentInfo
    runs: list[Run]
    parent_id: str | None = None  # None under the main conversation.
    launch: ToolCall | None = None
    model_id: str = ""
    context_tokens: int | None = None
    status: str = "running"  # or idle, done, failed, stopped
    workflow: Workflow | None = None  # The workflow that started the agent,
    step: WorkflowStep | None = None  # and the agent's step in it.
    tally: Tally = field(default_factory=Tally)
    started_at: float = 0.0
    last_at: float = 0.0

    @property
    def type(self) -> str:
        return self.meta.type or ("workflow-subagent" if self.workflow else "agent")

    @property
    def description(self) -> str:
        """Not redacted: redact it before it is shown."""
        told = (self.step and self.step.label) or (self.launch and not self.workflow and self.launch.subject)
        return self.meta.description or told or next((each.prompt for each in self.runs), "") or self.type

    @property
    def phase(self) -> str:
        return self.meta.phase or (self.step.phase if self.step else "")

    @property
    def calls(self) -> list[ToolCall]:
        return [call for run in self.runs for call in run.calls]

    @property
    def current_call(self) -> ToolCall | None:
        """The agent's open tool call, else its last."""
        recent = [call for run in self.runs[-2:] for call in run.calls[-20:]]
        return max(recent, key=lambda call: (call.is_open, call.at), default=None)

    def spans(self, now: float) -> list[tuple[float, float]]:
        """The start and end of each of the agent's runs."""
        spans = [(run.at, run.last_at) for run in self.runs]
        if spans and self.status == "running":
            spans[-1] = (spans[-1][0], max(now, self.last_at))
        return spans

    def elapsed_s(self, now: float) -> float:
        return sum(end - start for start, end in self.spans(now))


def _status(agent: Agent, transcripts: TranscriptSet, watcher: Watcher, alive: bool) -> str:
    """Goes by the latest news of the agent. News older than its last row is about an earlier run."""
    since = agent.last_at - JITTER_S / 4
    own = _STATUS_OF.get(agent.runs[-1].outcome if agent.runs else "", "")
    notice, meta = transcripts.tool_calls.notices.get(agent.id), agent.meta
    hooked = watcher.hooks.agents.by_id.get(agent.id)
    if notice and notice.at >= since and notice.at >= (agent.runs[-1].at if agent.runs else 0):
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
        or watcher.is_of_an_earlier_process(agent.last_at)
        or (watcher.keeper.agents_over_at or {}).get(agent.id, 0) >= agent.last_at > 0
        or (agent.workflow and agent.workflow.status)
        or (agent.step and agent.step.retried)
    )
    if not agent.runs or not agent.runs[-1].ends_in_text:
        return "stopped" if is_over else "running"
    launch = agent.launch  # A warm-up of client 2.0 has none, and no other file or hook either.
    has_returned = launch.ended_at and not launch.task_id if launch else not (meta.written_at or hooked)
    return "done" if is_over or has_returned else "running"


def assemble(
    transcripts: TranscriptSet, pending: PendingCalls, unrecorded: list[Run], watcher: Watcher, alive: bool
) -> dict[str, Agent]:
    """By id, in the order in which they started."""
    tool_calls, agents = transcripts.tool_calls, dict[str, Agent]()
    for agent_id, file in transcripts.agents.items():
        own, workflow = file.transcript, transcripts.workflows.get(file.file.workflow_id)
        agent = agents[agent_id] = Agent(agent_id, file.info, own.runs, model_id=own.model_id)
        agent.context_tokens, agent.workflow = own.tokens, workflow
        agent.step = workflow and workflow.steps.get(agent_id)
    for run in unrecorded:
        if agent_id := run.agent_id:
            agent = agents.setdefault(agent_id, Agent(agent_id, AgentInfo(pending.agent_types[agent_id]), []))
            # The hooks describe the run that the transcript is in, whose time must not count twice.
            run.at = max(run.at, agent.runs[-1].last_at if agent.runs else 0)
            run.last_at = max(run.at, run.last_at)
            agent.runs = [*agent.runs, run]
    for agent in agents.values():
        launch = tool_calls.launches.get(agent.workflow.id if agent.workflow else agent.id)
        agent.launch = launch or tool_calls.calls.get(agent.meta.call_id)
        parent_id = agent.meta.parent_id or (agent.launch and agent.launch.agent_id)
        agent.parent_id = parent_id if parent_id and parent_id in agents and parent_id != agent.id else None
        agent.tally = total(run.tally for run in agent.runs)
        agent.started_at = agent.runs[0].at if agent.runs else agent.meta.written_at
        agent.last_at = agent.runs[-1].last_at if agent.runs else agent.started_at
        agent.status = _status(agent, transcripts, watcher, alive)
    _cut_circles(agents)
    for agent in [agent for agent in agents.values() if agent.status == "running"]:
        while agent.parent_id and (agent := agents[agent.parent_id]).status == "done":
            agent.status = "idle"  # A parent is woken when its agents return.
    return dict(sorted(agents.items(), key=lambda each: (each[1].started_at, each[0])))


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
