"""Which agents are running. Their start and stop events do not always come in pairs."""

from .journal import Event
from .prompts import JITTER_S
from .stored import Field, Stored

_ENDED_KEPT = 32  # Ended agents are kept only so that their late hooks do not revive them.


class Agent(Stored):
    type: str = ""
    started_at: float = 0.0  # One id starts and stops many times: these are the latest of each.
    worked_at: float = 0.0
    ended_at: float = 0.0

    @property
    def alive_at(self) -> float:
        """The last moment at which the agent surely ran."""
        return max(self.started_at, self.worked_at - JITTER_S)


class Agents(Stored):
    listed_at: float = 0.0  # When the conversation last listed what runs in the background.

    def __init__(self, **fields: Field) -> None:
        self.listed: dict[str, str] = {}  # id: type
        super().__init__(**fields)
        self.by_id = {name: Agent(**agent) for name, agent in fields.get("by_id", {}).items()}

    def add(self, event: Event) -> None:
        kind, at = event.event, event.t
        # Compaction and other side calls pose as agents that have no type.
        if event.agent_id and event.agent_type and kind in ("SubagentStart", "PreToolUse"):
            agent = self.by_id.setdefault(event.agent_id, Agent())
            agent.type = event.agent_type
            if kind == "SubagentStart":
                agent.started_at = max(agent.started_at, at)
            else:
                agent.worked_at = max(agent.worked_at, at)
        if ended := event.agent_id if kind in ("SubagentStop", "StopFailure") else event.ended_agent:
            agent = self.by_id.setdefault(ended, Agent())
            agent.ended_at = max(agent.ended_at, at)
        if event.tasks is not None and at >= self.listed_at:
            self.listed_at, self.listed = at, event.tasks

    def running(self, since: float) -> dict[str, Agent]:
        """The agents that ran after `since` and are not known to have ended."""
        return {
            name: agent
            for name, agent in self.by_id.items()
            if (alive_at := agent.alive_at) > agent.ended_at
            and alive_at > since
            and not self._is_unlisted(name, agent)
        }

    def _is_unlisted(self, name: str, agent: Agent) -> bool:
        """A failed or killed agent sends no SubagentStop, but the next list of background tasks lacks it."""
        if agent.alive_at > self.listed_at or name in self.listed:
            return False
        # Workflows and teammates are listed under ids of their own, and a teammate's agents not at all.
        stand_in = "workflow" if agent.type == "workflow-subagent" else "teammate"
        return stand_in not in self.listed.values()

    def prune(self, since: float) -> None:
        if len(self.by_id) > _ENDED_KEPT:
            running = self.running(since)
            ended = sorted(
                (max(a.ended_at, a.alive_at), name) for name, a in self.by_id.items() if name not in running
            )
            for _, name in ended[:-_ENDED_KEPT]:
                del self.by_id[name]
