"""A crew as a table: one member for each name, however often it was started, and their messages."""

from dataclasses import dataclass, field

from ..sources.team_files import LEAD, Config, Task
from ..state.holds import Waiter
from .accounts import larger_usd
from .agents import Agent
from .census import Census
from .crew import Crew
from .meter import Meter
from .records import MAIN, Call, Stretch
from .requests import Tally
from .session import Session

# While one of these runs, silence is no sign of trouble.
_LONG_TOOLS = ("Bash", "PowerShell", "Monitor", "Agent", "Task", "TaskOutput", "Workflow")
_FORWARDED_WITHIN_S = 5
AT_WORK = ("working", "waiting", "held", "stuck")


@dataclass(eq=False)
class Member:
    """Its text is as it was written: redact it before it is shown."""

    key: str
    name: str
    kind: str  # lead, teammate, subagent or workflow
    status: str = "ended"  # or working, waiting, held, stuck, idle, done, failed, stopped, absent
    flag: str = ""  # Why an idle one stands still: suspended or limited.
    model_id: str = ""
    type: str = ""
    role: str = ""  # The few words that its starter described it by.
    tally: Tally = field(default_factory=Tally)
    extra_usd: float = 0.0  # What its client was charged beyond the transcripts.
    starts: int = 0
    started_at: float = 0.0
    last_at: float = 0.0
    first: Stretch | None = None  # With what it was asked.
    doing: Call | None = None
    meter: Meter | None = None  # The session that it runs in, or last ran in.
    agent_id: str = MAIN
    pane: str = ""  # Of one that only the team's file tells of.

    @property
    def cost_usd(self) -> float | None:
        """None when nothing that it did has a price."""
        own = self.tally.cost_usd if self.tally.requests else None
        return None if own is None and self.extra_usd < 1e-9 else (own or 0) + self.extra_usd

    @property
    def pid(self) -> int:
        return self.meter.known.pid if self.meter and self.meter.is_alive else 0


@dataclass(frozen=True)
class Message:
    at: float
    sender: str
    recipient: str
    text: str


class Roster:
    def __init__(self, census: Census, crew: Crew, waiters: list[Waiter]) -> None:
        self.crew, self._census = crew, census
        self._members: dict[str, Member] = {}
        self._of_agent: dict[str, Member] = {}
        self._of_session: dict[str, Member] = {}
        for chain in crew.chains:
            self._add_client(chain)
        for config in filter(None, (census.configs.get(meter.id) for meter in crew.live)):
            self._add_absent(config)
        self._note_forwarded_questions()
        held = {(waiter.pid, waiter.agent_id) for waiter in waiters}
        for member in self._members.values():
            if (member.pid, member.agent_id) in held and member.status != "absent":
                member.status = "held"
        order = {"lead": 0, "teammate": 1}
        self.members = sorted(
            self._members.values(), key=lambda each: (order.get(each.kind, 2), each.started_at)
        )

    def _member(self, key: str, name: str, kind: str, at: float) -> Member:
        member = self._members.setdefault(key, Member(key, name, kind, started_at=at))
        member.starts += 1
        return member

    def _add_client(self, chain: list[Meter]) -> None:
        account = chain[0].account
        name = (account.name or account.id[:8]) if account.team else LEAD
        member = self._member(f"@{name}", name, "teammate" if account.team else "lead", account.started_at)
        recorded_usd = 0.0
        for meter in chain:
            self._of_session[meter.id] = member
            if session := meter.session:
                recorded_usd += session.money.recorded_usd
                self._add_conversation(member, meter, session)
                for agent in session.agents.values():
                    self._add_agent(agent, meter, session)
        member.extra_usd += max(0.0, larger_usd(meter.account.total for meter in chain) - recorded_usd)

    def _add_conversation(self, member: Member, meter: Meter, session: Session) -> None:
        main = session.transcripts.main
        member.tally.add(session.money.main)
        member.first = member.first or next(iter(main.stretches), None)
        member.model_id = main.model_id or session.cached.client.model_id or member.model_id
        heard = (stretch.last_at for stretch in session.unrecorded if stretch.agent_id == MAIN)
        member.last_at = max(member.last_at, main.last_at, *heard)
        if session.alive or not member.pid:
            open_calls = [
                call for call in session.open_calls() if call.agent_id == MAIN and call.status == "running"
            ]
            member.meter, member.doing = meter, next(reversed(open_calls), None)
            questions = session.cached.live.open_questions()
            is_asking = session.activity.state == "waiting" and (MAIN in questions or not questions)
            if not session.alive:
                member.status = "ended"
            elif session.activity.state in ("suspended", "limited"):
                member.status, member.flag = "idle", session.activity.state
            elif is_asking:
                member.status = "waiting"
            else:
                member.status = "working" if session.is_working else "idle"

    def _add_agent(self, agent: Agent, meter: Meter, session: Session) -> None:
        member = self._of_agent.get(agent.id)  # It ran on through a `/clear`.
        if member is None:
            kind = "teammate" if agent.meta.teammate else "workflow" if agent.run else "subagent"
            key = f"@{agent.meta.name}" if agent.meta.name else agent.id
            member = self._member(key, agent.meta.name or agent.description, kind, agent.started_at)
            member.type, member.first = agent.type, member.first or next(iter(agent.stretches), None)
            member.role, self._of_agent[agent.id] = member.role or agent.meta.description, member
        member.tally.add(agent.tally)
        member.model_id = agent.model_id or member.model_id or agent.meta.model.replace("inherit", "")
        if member.status in AT_WORK and member.agent_id != agent.id and agent.status != "running":
            return  # Another start of that name is still at work.
        member.meter, member.agent_id, member.last_at = meter, agent.id, max(member.last_at, agent.last_at)
        member.status, member.doing = agent.status, None
        if agent.status == "running" and session.activity.state == "suspended":
            member.status, member.flag = "idle", "suspended"
        elif agent.status == "running":
            doing = agent.doing
            member.doing = doing if doing and doing.status == "running" and not doing.task_id else None
            is_asking = (
                session.activity.state == "waiting" and agent.id in session.cached.live.open_questions()
            )
            member.status = "waiting" if is_asking else "working"

    def _note_forwarded_questions(self) -> None:
        """A teammate in a pane asks in its lead's dialog, and no hook of its own tells of that."""
        session = self.crew.lead.session
        if session and session.activity.state == "waiting" and not session.cached.live.open_questions():
            for member in self._members.values():
                if member.kind == "teammate" and member.agent_id == MAIN and member.doing:
                    is_before = member.doing.at < session.activity.since - _FORWARDED_WITHIN_S
                    member.status = member.status if is_before else "waiting"

    def _add_absent(self, config: Config) -> None:
        for listed in config.members:
            if f"@{listed.name}" not in self._members:
                member = self._member(f"@{listed.name}", listed.name, "teammate", float("inf"))
                member.status, member.model_id, member.pane = "absent", listed.model, listed.pane
                member.meter = self.crew.lead

    def tasks(self) -> list[Task]:
        files, profile = self._census.kin.team_files, self.crew.lead.account.profile
        names = [*self.crew.teams, *(meter.id for meter in self.crew.chains[0])]
        return [task for name in names for task in files.tasks(profile, name)]

    def messages(self) -> list[Message]:
        """Oldest first, from the senders' own calls: an inbox is emptied on delivery."""
        found = [
            Message(call.at, sender.name, recipient.name if recipient else call.target, call.subject)
            for meter in self.crew.meters
            if meter.session
            for call in meter.session.transcripts.book.messages
            for sender in [self._of_agent.get(call.agent_id) or self._of_session[meter.id]]
            for recipient in [self._of_agent.get(call.target)]
        ]
        return sorted(found, key=lambda message: message.at)


def status_at(member: Member, now: float, stuck_after_s: float) -> str:
    """`stuck` comes with time alone."""
    is_excused = member.doing and member.doing.tool in _LONG_TOOLS
    is_silent = member.status == "working" and member.last_at and now - member.last_at > stuck_after_s
    return "stuck" if is_silent and not is_excused else member.status
