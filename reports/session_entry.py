"""One session as every list shows it, and its place in the list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..alerts.cooling import Cooling
from ..alerts.looping import PricedLoop
from ..alerts.names import ShownNames, is_default_name, without_repeats
from ..alerts.origin import Origin
from ..alerts.reasons import AlertReason, subject
from ..clients.catalog import kind_of_tool
from ..sessions.live.watcher import Watcher
from ..sessions.ref import SessionRef
from ..state.codec import Json
from ..state.context import Context
from ..state.journal import Event
from ..state.keeper_state import Overlap
from ..text.clean import summary
from ..text.ids import short_id
from ..text.times import iso

ORDER = (
    *("waiting", "asks", "held", "looping", "error", "finished"),
    *("limited", "suspended", "working", "idle", "ended"),
)


class Action(NamedTuple):
    text: str
    agent: str
    since: float


@dataclass
class Entry:
    key: str  # The session's id, made unique if the session is open in two terminals.
    origin: Origin
    state: str  # waiting, held, working, idle or ended
    since: float
    title: str  # The client's name for the session.
    prompt: str = ""  # The user's last prompt.
    reason: AlertReason | None = None
    is_seen: bool = False
    action: Action | None = None
    agents: int = 0
    context: Context | None = None
    cost_usd: float | None = None
    waited_s: float = 0.0
    remedy: str = ""  # The command that releases or resumes the session.
    word: str = ""  # The state, or `asks`, `suspended`, `limited` or `looping`.
    flags: Sequence[str] = ()
    resumes_at: float = 0.0
    is_forwarded: bool = False  # The session is a teammate whose dialog shows in its lead's pane.
    loops: Sequence[PricedLoop] = ()
    held_for: str = ""
    collisions: Sequence[Overlap] = ()
    conflicts: Sequence[Overlap] = ()
    said: str = ""  # The end of the reply with which its latest turn ended.
    request_id: str = ""  # The id of the tool call that its open dialog is for.
    teammates: tuple[SessionRef, ...] = ()  # Those of its team that run in panes of their own.
    lead: Origin | None = None  # Of a teammate in a pane.
    cooling: Cooling | None = None
    limit_points: float | None = None  # Its estimated part of the present 5-hour limit.

    @property
    def needs_a_raise(self) -> bool:
        return self.state == "held" and self.remedy.startswith("cockpit budget")

    @property
    def id(self) -> str:
        return self.origin.ref.id

    @property
    def name(self) -> str:
        return self.origin.name or self.title

    @property
    def names(self) -> ShownNames:
        origin = self.origin
        is_default = any(is_default_name(self.title, each) for each in (origin.ref.project, origin.worktree))
        return without_repeats(
            origin.project, origin.branch, origin.name or ("" if is_default else self.title)
        )

    @property
    def who(self) -> str:
        """The shortest name by which the user knows the session."""
        return (
            self.origin.name or self.origin.worktree or f"{self.origin.project} {summary(short_id(self.id))}"
        )

    @property
    def takes_prompts(self) -> bool:
        """Whether a prompt to all is meant for it. A teammate takes its work from its lead."""
        is_users = self.origin.ref.attended or self.origin.job_id
        return bool(is_users) and self.state != "ended" and not self.lead

    @property
    def waits(self) -> bool:
        """Whether the user is to answer here: a dialog, or the question that ends its reply."""
        return self.shown_state in ("waiting", "asks") and not self.is_forwarded

    @property
    def shown_state(self) -> str:
        """The state; for an idle session, `finished` or `error` until the user has seen the turn's end."""
        word = self.word or self.state
        return self.reason.kind if word == "idle" and self.reason and not self.is_seen else word

    def data(self) -> Json:
        """What both the Sessions tab's JSON and the city say of a session."""
        context = self.context
        return {
            "client": self.origin.ref.client.name,
            "status": self.state,
            "flags": list(self.flags),
            "resumes_at": iso(self.resumes_at),
            "since": iso(self.since),
            "branch": self.origin.branch or None,
            "pane": summary(self.origin.pane) or None,
            "context_tokens": context and context.tokens,
            "context_percent": context and context.percent,
            "cost_usd": self.cost_usd,
            "command": summary(self.remedy, 2000) or None,
            "said": self.said or None,
            "held_for": summary(self.held_for, 400) or None,
            "loops": [each.data() for each in self.loops],
            "collisions": [each.data() for each in self.collisions],
        }


def open_call(watcher: Watcher, agents: list[str] | None = None) -> tuple[Event, float] | None:
    """The call that has run longest, and its start. A call that only waits for an agent comes last."""
    calls = watcher.calls_at_work(agents)
    return min(calls, key=lambda each: (kind_of_tool(each[0].tool) == "agent", each[0].t), default=None)


def action_of(watcher: Watcher) -> Action | None:
    if not (found := open_call(watcher)):
        return None
    call, since = found
    return Action(subject(watcher, call), summary(call.agent_type, 40) if call.agent_id else "", since)


def rank(entry: Entry) -> tuple[int, float, str]:
    """The longest wait comes first. Working sessions keep their places."""
    if entry.shown_state in ("waiting", "asks"):
        at = entry.since
    else:
        at = entry.origin.ref.since if entry.state == "working" else -entry.since
    return ORDER.index(entry.shown_state), at, entry.id
