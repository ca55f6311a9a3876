"""A team at one moment: what the team tab, `watch`, `report` and `reuse` show, and what a snapshot stores.

All its text is redacted and free of control characters.
"""

from msgspec import Struct

from ..sessions.groups.members import AT_WORK
from ..state.codec import Json
from ..text.ids import short_id
from ..text.times import iso

VERSION = 1


class AgentLine(Struct):
    key: str
    name: str
    kind: str  # lead, teammate, subagent or workflow
    status: str
    model: str = ""
    type: str = ""
    role: str = ""  # The short description that the agent was started with.
    asked: str = ""  # The whole first prompt. Read only for a report that is printed or saved.
    cost_usd: float | None = None
    unpriced: int = 0  # How many requests have no price.
    tokens: int = 0
    starts: int = 1
    last_at: float = 0.0
    doing: str = ""
    flag: str = ""  # Why an idle agent cannot go on: suspended or limited.

    @property
    def word(self) -> str:
        return self.flag or self.status


class TaskLine(Struct):
    id: str
    subject: str
    status: str  # pending, in_progress or completed
    owner: str = ""
    blocked_by: list[str] = []  # Only the blocking tasks that are not completed.


class MessageLine(Struct):
    at: float
    sender: str
    recipient: str
    text: str


class Alert(Struct, frozen=True):
    at: float
    kind: str  # stuck, failed, unpriced, or an action from the guard's audit log
    text: str


class BudgetLine(Struct):
    title: str
    used: float
    amount: float
    is_share: bool = False  # The figures are percentages of a plan's limit, not dollars.


class Report(Struct):
    id: str  # The id of the group's first session.
    session_id: str  # The id of the lead's latest session.
    team: str
    v: int = VERSION
    is_team: bool = False
    is_live: bool = False
    session_ids: list[str] = []
    project: str = ""
    title: str = ""
    taken_at: float = 0.0
    started_at: float = 0.0
    last_at: float = 0.0
    cost_usd: float | None = None
    burn_usd_per_hour: float | None = None
    budget: BudgetLine | None = None
    held_for: str = ""
    release: str = ""  # The command that ends the hold.
    passes: bool = False  # The hold has no effect, because the lead runs no gate.
    agents: list[AgentLine] = []
    tasks: list[TaskLine] = []
    messages: list[MessageLine] = []
    earlier_messages: int = 0  # How many older messages are left out.
    alerts: list[Alert] = []

    @property
    def name(self) -> str:
        return self.team if self.is_team else short_id(self.session_id)

    @property
    def tokens(self) -> int:
        return sum(agent.tokens for agent in self.agents)

    @property
    def elapsed_s(self) -> float:
        end = self.taken_at if self.is_live else self.last_at
        return max(0.0, end - self.started_at) if self.started_at else 0.0

    @property
    def spent_in_s(self) -> float | None:
        """The time until the budget runs out, at this team's present pace."""
        budget, burn = self.budget, self.burn_usd_per_hour
        if not budget or not burn or budget.is_share or self.release or budget.used >= budget.amount:
            return None
        return (budget.amount - budget.used) * 3600 / burn

    def end(self) -> None:
        """Marks as ended a snapshot that was taken while the team still ran."""
        self.is_live, self.burn_usd_per_hour = False, None
        self.held_for, self.release, self.passes = "", "", False
        for agent in self.agents:
            if agent.status in (*AT_WORK, "idle"):
                agent.status, agent.doing, agent.flag = "ended", "", ""


def data(report: Report) -> Json:
    """What `--json` prints."""
    budget = report.budget
    hold = {"reason": report.held_for, "release": report.release, "passes": report.passes}
    return {
        "team": report.team if report.is_team else None,
        "session_id": report.session_id,
        "session_ids": report.session_ids,
        "project": report.project or None,
        "title": report.title or None,
        "live": report.is_live,
        "started_at": iso(report.started_at),
        "last_activity_at": iso(report.last_at),
        "cost_usd": report.cost_usd,
        "tokens": report.tokens,
        "burn_usd_per_hour": report.burn_usd_per_hour,
        "budget": budget
        and {
            "unit": "percent" if budget.is_share else "usd",
            "spent": budget.used,
            "amount": budget.amount,
            "spent_in_s": report.spent_in_s,
        },
        "hold": hold if report.release else None,
        "agents": [
            {
                "name": agent.name,
                "kind": agent.kind,
                "type": agent.type or None,
                "model": agent.model or None,
                "status": agent.status,
                "flags": [agent.flag] if agent.flag else [],
                "doing": agent.doing or None,
                "last_activity_at": iso(agent.last_at),
                "starts": agent.starts,
                "tokens": agent.tokens,
                "cost_usd": agent.cost_usd,
                "unpriced_requests": agent.unpriced,
            }
            for agent in report.agents
        ],
        "tasks": [
            {
                "id": task.id,
                "subject": task.subject,
                "status": task.status,
                "owner": task.owner or None,
                "blocked_by": task.blocked_by,
            }
            for task in report.tasks
        ],
        "messages": [
            {"time": iso(each.at), "from": each.sender, "to": each.recipient, "text": each.text}
            for each in report.messages
        ],
        "earlier_messages": report.earlier_messages,
        "alerts": [{"time": iso(each.at), "kind": each.kind, "text": each.text} for each in report.alerts],
    }
