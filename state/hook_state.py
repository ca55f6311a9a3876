"""What a session's hooks say is going on now. Unlike the journal, this state does not grow."""

from .agents import Agents
from .journal import READING, Event
from .prompts import JITTER_S, OUTCOMES, Prompt
from .spend import Spend
from .stored import Field, Stored

_PROMPTS_KEPT = 4
_ANSWERS_KEPT = 32
_READ_ONLY_TOOLS = ("Read", "Grep", "Glob", "WebFetch", "WebSearch", "ToolSearch", "SendMessage")
_TOOL_ENDS = ("PostToolUse", "PostToolUseFailure")
_QUEUE_STARTS_WITHIN_S = 2.0
_LAST_REPLY_SHOWS_WITHIN_S = 0.7


class HookState(Stored):
    offset: int = 0  # How many bytes of the journal have been folded.
    journal_inode: int = 0
    # The client's process, and where it runs.
    pid: int = 0
    pid_at: float = 0.0
    cwd: str = ""
    transcript: str = ""
    env: dict[str, str] | None = None
    # The session's start and end. The same id starts again each time that it is resumed.
    started_at: float = 0.0
    started_by: str = ""
    ended_at: float = 0.0
    ended_by: str = ""
    ended_pid: int = 0
    cleared: bool = False  # The session was started by `/clear`.
    compacted_at: float = 0.0
    wrote_at: float = 0.0  # The last end of a tool that may have changed files.
    has_called: bool = False  # At least one tool call has ended.
    # The last reading that had the size of the context, and a key by which a repeated reading is known.
    tokens: float | None = None
    percent: float | None = None
    tokens_at: float = 0.0
    last_reading: str = ""

    def __init__(self, **fields: Field) -> None:
        super().__init__(**fields)
        self.prompts = {name: Prompt(**prompt) for name, prompt in fields.get("prompts", {}).items()}
        self.agents = Agents(**fields.get("agents", {}))
        self.spend = Spend(**fields.get("spend", {}))
        # By agent id, or "" for the conversation: its last permission request. By id and tool: the last end.
        self.asked: dict[str, tuple[float, str]] = fields.get("asked", {})
        self.answered: dict[str, float] = fields.get("answered", {})

    @property
    def valid_from(self) -> float:
        """Whatever was left open before this time belongs to a process that is gone."""
        return max(self.ended_at, self.started_at - JITTER_S / 2)

    @property
    def cost_usd(self) -> float | None:
        """The session's cost, without the total that some clients carry over from before a `/clear`."""
        total = self.spend.total_usd
        return total - self.spend.leftover_usd if total is not None and self.cleared else total

    def add(self, event: Event) -> None:
        kind, at = event.event, event.t
        if event.env is not None and at >= self.pid_at:
            self.pid, self.pid_at, self.env = event.pid, at, event.env
            self.cwd, self.transcript = event.cwd, event.transcript
        if kind == READING:
            self._add_reading(event)
        elif kind == "SessionEnd":
            ended = max((self.ended_at, self.ended_by, self.ended_pid), (at, event.cause, event.pid))
            self.ended_at, self.ended_by, self.ended_pid = ended
        elif kind == "SessionStart":
            self._add_start(event)
        else:
            self.agents.add(event)
            self._add_question(event)
            if kind in _TOOL_ENDS:
                self._add_call_end(event)
            if not event.agent_id and (prompt := self._prompt_of(event)):
                prompt.add(event)

    def _add_start(self, event: Event) -> None:
        if event.cause == "compact":
            self.compacted_at = max(self.compacted_at, event.t)
        elif event.t >= self.started_at:
            self.started_at, self.started_by = event.t, event.cause
        self.cleared = self.cleared or event.cause == "clear"

    def _add_reading(self, reading: Event) -> None:
        before = max(self.prompts.values(), key=lambda prompt: prompt.first_at, default=None)
        is_new = reading.prompt_id not in self.prompts
        prompt = self._prompt_of(reading) if reading.prompt_id else None
        self.spend.add(reading)
        if reading.tokens and reading.tokens != self.tokens:
            self.tokens_at = reading.t
        if reading.tokens or self.tokens is None:
            self.tokens, self.percent = reading.tokens, reading.percent
        self.last_reading = reading_key(reading)
        # The status line runs 0.3 s after a reply, when a queued prompt has already begun.
        end = before and before.left_text_queued and before.end
        if prompt and is_new and end and reading.t - end[0] < _LAST_REPLY_SHOWS_WITHIN_S:
            prompt.usd, prompt.tokens, prompt.tokens_at = self.spend.total_usd, self.tokens, self.tokens_at

    def _prompt_of(self, event: Event) -> Prompt | None:
        kind, at, name = event.event, event.t, event.prompt_id
        opens = kind == "UserPromptSubmit" or (kind == "PreToolUse" and not name)
        if not name:  # A teammate in a pane has no prompt ids.
            name = max(self.prompts, key=lambda known: self.prompts[known].first_at, default="-")
        prompt = self.prompts.get(name)
        end = prompt and prompt.end
        if (
            prompt
            and end
            and opens
            and at > end[0]
            and not event.returned
            and (prompt.active_at or at > end[0] + JITTER_S)
        ):
            prompt = None  # A new turn under an old id.
        if prompt is None:
            if kind not in (READING, "UserPromptSubmit", "PreToolUse", "PostToolBatch", *OUTCOMES):
                return None
            prompt = Prompt(
                first_at=at, usd=self.spend.total_usd, tokens=self.tokens, tokens_at=self.tokens_at
            )
            self.prompts[name] = prompt
        prompt.first_at = min(prompt.first_at, at)
        return prompt

    def _add_question(self, event: Event) -> None:
        kind, at, asker = event.event, event.t, event.agent_id
        if kind == "PermissionRequest":
            if at >= self.asked.get(asker, (0.0,))[0]:
                self.asked[asker] = (at, event.tool)
        elif kind in ("PostToolBatch", "SubagentStop", *OUTCOMES, *_TOOL_ENDS):
            # A permission request has no call id. Among parallel calls, only one of the same tool ends it.
            key = f"{asker} {event.tool if kind in _TOOL_ENDS else ''}"
            self.answered[key] = max(self.answered.get(key, 0), at)

    def open_questions(self) -> dict[str, tuple[float, str]]:
        """By asker: when it asked, and for which tool."""
        answered = self.answered
        return {
            asker: (at, tool)
            for asker, (at, tool) in self.asked.items()
            if at > max(answered.get(f"{asker} ", 0), answered.get(f"{asker} {tool}", 0), self.valid_from)
        }

    def _add_call_end(self, event: Event) -> None:
        if event.tool not in _READ_ONLY_TOOLS:
            self.wrote_at = max(self.wrote_at, event.t)
        self.has_called = True

    def turns(self) -> list[tuple[Prompt, bool]]:
        """The prompts that the conversation worked on, oldest first, each with whether the user typed it."""
        turns: list[tuple[Prompt, bool]] = []
        for prompt in sorted(self.prompts.values(), key=lambda prompt: prompt.first_at):
            end = turns[-1][0].end if turns and turns[-1][0].left_text_queued else None
            was_queued = bool(end and prompt.first_at - end[0] < _QUEUE_STARTS_WITHIN_S)
            if prompt.active_at or prompt.ends or was_queued:
                is_return = 0 < prompt.returned_at < (prompt.typed_at or prompt.first_at + JITTER_S)
                turns.append((prompt, not is_return))
        return turns

    def last_turn(self) -> Prompt | None:
        """The user's last prompt. Notifications from agents since then belong to its turn."""
        return next((prompt for prompt, is_persons in reversed(self.turns()) if is_persons), None)

    def stopped_at(self) -> float:
        """When the last prompt ended normally; 0 if it has not ended, or was cut short."""
        turns = self.turns()
        end = turns[-1][0].end if turns else None
        return end[0] if end and end[1] == "done" else 0.0

    def last_turn_usd(self) -> float | None:
        """How much the client's total has risen since the user's last prompt."""
        turn, total_usd = self.last_turn(), self.spend.total_usd
        return None if not turn or turn.usd is None or total_usd is None else total_usd - turn.usd

    def prune(self) -> None:
        """Forgets what is over, before the state is saved."""
        self.agents.prune(self.valid_from)
        if len(self.prompts) > _PROMPTS_KEPT:
            turns = self.turns()
            kept = sorted(self.prompts.values(), key=lambda prompt: prompt.first_at)[-_PROMPTS_KEPT:]
            kept += [self.last_turn(), *(prompt for prompt, _ in turns[-2:])]
            self.prompts = {name: prompt for name, prompt in self.prompts.items() if prompt in kept}
        self.asked = self.open_questions()
        for key in sorted(self.answered, key=self.answered.__getitem__)[:-_ANSWERS_KEPT]:
            del self.answered[key]


def reading_key(reading: Event) -> str:
    return f"{reading.pid} {reading.prompt_id} {reading.usd} {reading.tokens} {reading.percent}"
