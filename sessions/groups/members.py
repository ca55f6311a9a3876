"""A session group as a table: one member for each name, however often it was started, and the messages."""

from dataclasses import dataclass, field

from ...clients.facts import LEAD, Task, TeamConfig
from ...cost.tally import Tally
from ...state.holds import Waiter
from ...text.ids import short_id
from ..detail.agents import Agent
from ..detail.records import MAIN, Run, ToolCall
from ..detail.session import SessionDetail
from ..spend.counter import SpendCounter
from ..spend.store import larger_usd
from .group import SessionGroup
from .tracker import GroupTracker

# While one of these runs, silence is no sign of trouble.
_LONG_TOOLS = ("command", "agent", "wait")
_FORWARDED_WITHIN_S = 5
_WITHOUT_A_TEAM = "main"  # What the conversation is called then.
AT_WORK = ("working", "waiting", "held", "stuck")


@dataclass(eq=False)
class Member:
    """The text is as it was written: redact it before it is shown."""

    key: str
    name: str
    kind: str  # lead, teammate, subagent or workflow
    status: str = "ended"  # or working, waiting, held, stuck, idle, done, failed, stopped, absent
    flag: str = ""  # Why an idle member stands still: suspended or limited.
    model_id: str = ""
    type: str = ""
    role: str = ""  # The short description that it was started with.
    tally: Tally = field(default_factory=Tally)
    extra_usd: float = 0.0  # What its client was charged beyond the transcripts.
    starts: int = 0
    started_at: float = 0.0
    last_at: float = 0.0
    first: Run | None = None  # Its first run, which has its task.
    current_call: ToolCall | None = None
    counter: SpendCounter | None = None  # The session that it runs in, or last ran in.
    agent_id: str = MAIN
    pane: str = ""  # Of a teammate that only the team's file lists.

    @property
    def cost_usd(self) -> float | None:
        """None when none of the member's requests has a price."""
        own = self.tally.cost_usd if self.tally.requests else None
        return None if own is None and self.extra_usd < 1e-9 else (own or 0) + self.extra_usd

    @property
    def pid(self) -> int:
        return self.counter.ref.key if self.counter and self.counter.is_alive else 0


@dataclass(frozen=True)
class Message:
    at: float
    sender: str
    recipient: str
    text: str


class MemberList:
    def __init__(self, tracker: GroupTracker, group: SessionGroup, waiters: list[Waiter]) -> None:
        self.group, self._tracker = group, tracker
        self._members: dict[str, Member] = {}
        self._of_agent: dict[str, Member] = {}
        self._of_session: dict[str, Member] = {}
        for chain in group.chains:
            self._add_client(chain)
        for config in filter(None, (tracker.configs.get(counter.id) for counter in group.running)):
            self._add_absent(config)
        self._note_forwarded_questions()
        held = {(waiter.pid, waiter.agent_id) for waiter in waiters}
        for member in self._members.values():
            if (member.pid, member.agent_id) in held and member.status != "absent":
                member.status = "held"
        if all(member.kind != "teammate" for member in self._members.values()):
            for lead in (member for member in self._members.values() if member.kind == "lead"):
                lead.name = _WITHOUT_A_TEAM
        rank = {"lead": 0, "teammate": 1}
        self.members = sorted(self._members.values(), key=lambda one: (rank.get(one.kind, 2), one.started_at))

    def _member(self, key: str, name: str, kind: str, at: float) -> Member:
        member = self._members.setdefault(key, Member(key, name, kind, started_at=at))
        member.starts += 1
        return member

    def _add_client(self, chain: list[SpendCounter]) -> None:
        account = chain[0].account
        name = (account.name or short_id(account.id)) if account.team else LEAD
        member = self._member(f"@{name}", name, "teammate" if account.team else "lead", account.started_at)
        recorded_usd = 0.0
        for counter in chain:
            self._of_session[counter.id] = member
            if session := counter.session:
                recorded_usd += session.cost.recorded_usd
                self._add_conversation(member, counter, session)
                for agent in session.agents.values():
                    self._add_agent(agent, counter, session)
        member.extra_usd += max(0.0, larger_usd(counter.account.total for counter in chain) - recorded_usd)

    def _add_conversation(self, member: Member, counter: SpendCounter, session: SessionDetail) -> None:
        main = session.transcripts.main
        member.tally.add(session.cost.main)
        member.first = member.first or next(iter(main.runs), None)
        member.model_id = main.model_id or session.watcher.statusline.model_id or member.model_id
        from_hooks = (run.last_at for run in session.unrecorded if run.agent_id == MAIN)
        member.last_at = max(member.last_at, main.last_at, *from_hooks)
        if session.alive or not member.pid:
            own = (call for call in reversed(session.open_calls()) if call.agent_id == MAIN)
            member.current_call = next((call for call in own if call.status == "running"), None)
            member.counter = counter
            questions = session.watcher.hooks.open_questions()
            is_asking = session.activity.state == "waiting" and (MAIN in questions or not questions)
            if not session.alive:
                member.status = "ended"
            elif session.activity.state in ("suspended", "limited"):
                member.status, member.flag = "idle", session.activity.state
            elif is_asking:
                member.status = "waiting"
            else:
                member.status = "working" if session.is_working else "idle"

    def _add_agent(self, agent: Agent, counter: SpendCounter, session: SessionDetail) -> None:
        member = self._of_agent.get(agent.id)  # An agent can run on through a `/clear`.
        if member is None:
            kind = "teammate" if agent.meta.teammate else "workflow" if agent.workflow else "subagent"
            key = f"@{agent.meta.name}" if agent.meta.name else agent.id
            member = self._member(key, agent.meta.name or agent.description, kind, agent.started_at)
            member.type, member.first = agent.type, member.first or next(iter(agent.runs), None)
            member.role, self._of_agent[agent.id] = member.role or agent.meta.description, member
        member.tally.add(agent.tally)
        member.model_id = agent.model_id or member.model_id or agent.meta.model
        if member.status in AT_WORK and member.agent_id != agent.id and agent.status != "running":
            return  # Another start of that name is still at work.
        member.counter, member.agent_id = counter, agent.id
        member.last_at = max(member.last_at, agent.last_at)
        member.status, member.current_call = agent.status, None
        if agent.status == "running" and session.activity.state == "suspended":
            member.status, member.flag = "idle", "suspended"
        elif agent.status == "running":
            call = agent.current_call
            member.current_call = call if call and call.is_open else None
            is_asking = agent.id in session.watcher.hooks.open_questions()
            member.status = "waiting" if is_asking and session.activity.state == "waiting" else "working"

    def _note_forwarded_questions(self) -> None:
        """A teammate in a pane asks in its lead's dialog, and none of the teammate's hooks says so."""
        session = self.group.lead.session
        if session and session.activity.state == "waiting" and not session.watcher.hooks.open_questions():
            for member in self._members.values():
                if member.kind == "teammate" and member.agent_id == MAIN and member.current_call:
                    is_before = member.current_call.at < session.activity.since - _FORWARDED_WITHIN_S
                    member.status = member.status if is_before else "waiting"

    def _add_absent(self, config: TeamConfig) -> None:
        for listed in config.members:
            if f"@{listed.name}" not in self._members:
                member = self._member(f"@{listed.name}", listed.name, "teammate", float("inf"))
                member.status, member.model_id, member.pane = "absent", listed.model, listed.pane
                member.counter = self.group.lead

    def tasks(self) -> list[Task]:
        names = [*self.group.teams, *(counter.id for counter in self.group.chains[0])]
        return [task for name in names for task in self.group.lead.ref.client.tasks(name)]

    def messages(self) -> list[Message]:
        """Oldest first, from the senders' own calls: an inbox is emptied on delivery."""
        found = [
            Message(call.at, sender.name, recipient.name if recipient else call.target, call.subject)
            for counter in self.group.counters
            if counter.session
            for call in counter.session.transcripts.tool_calls.messages
            for sender in [self._of_agent.get(call.agent_id) or self._of_session[counter.id]]
            for recipient in [self._of_agent.get(call.target)]
        ]
        return sorted(found, key=lambda message: message.at)


def status_at(member: Member, now: float, stuck_after_s: float) -> str:
    """The member's status, which can become `stuck` with time alone."""
    is_excused = member.current_call and member.current_call.kind in _LONG_TOOLS
    is_silent = member.status == "working" and member.last_at and now - member.last_at > stuck_after_s
    return "stuck" if is_silent and not is_excused else member.status
