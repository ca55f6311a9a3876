"""What the transcripts of one session share: each request and each call is in it once."""

import re
from collections import Counter

from msgspec import Struct

from ..config.prices import Prices
from ..sources.transcripts.rows import Usage, between
from .edited import ChangedFile
from .records import MAIN, Call, Notice, Stretch
from .requests import Tally, priced, prompt_tokens

# A gateway may give every reply one id. The lines of one reply also share the size of their prompt.
Key = tuple[str, int]
_OUTCOMES = {"completed": "done", "failed": "failed", "killed": "stopped", "stopped": "stopped"}


class Request(Struct):
    model_id: str
    tally: Tally
    stretch: Stretch
    at: float


class Book:
    def __init__(self, prices: Prices) -> None:
        self.prices = prices
        self.requests: dict[Key, Request] = {}
        self.by_minute: dict[int, list[float]] = {}  # Since the epoch: dollars, and guessed dollars.
        self.unpriced_models: set[str] = set()
        self.calls: dict[str, Call] = {}
        self.open_calls: dict[str, Call] = {}  # Those in the background too.
        self.ended_calls: list[Call] = []  # Those with a result, as they were read.
        self.uses = Counter[str]()  # By tool.
        self.edits: list[Call] = []
        self.edited: dict[str, ChangedFile] = {}  # By path.
        self.messages: list[Call] = []
        self.launches: dict[str, Call] = {}  # By the id of the agent or the workflow's run.
        self.teammates: list[Call] = []  # Launches of clients in panes of their own.
        self.notices: dict[str, Notice] = {}  # By task id.
        self._noticed: set[int] = set()

    def charge(self, key: Key, model_id: str, usage: Usage, stretch: Stretch) -> None:
        """Each line of a reply repeats its usage, and other files copy it. The largest counts, once."""
        known = self.requests.get(key)
        owner = known.stretch if known else stretch
        if stretch.agent_id == MAIN and owner.agent_id != MAIN:
            owner = stretch  # The agent's file had only a copy of the conversation's request.
        is_no_larger = known and (usage.output_tokens or 0) <= known.tally.output and not usage.iterations
        if known and is_no_larger and owner is known.stretch:
            return
        tally, unpriced = priced(model_id, usage, self.prices)
        if unpriced:
            self.unpriced_models.update(unpriced)
        at = known.at if known else stretch.last_at
        minute = self.by_minute.setdefault(int(at // 60), [0.0, 0.0])
        if known:
            known.stretch.tally.add(known.tally, -1)
            minute[0] -= known.tally.usd
            minute[1] -= known.tally.guessed_usd
            tally = max(known.tally, tally, key=lambda each: each.tokens)
        owner.tally.add(tally)
        minute[0] += tally.usd
        minute[1] += tally.guessed_usd
        self.requests[key] = Request(model_id, tally, owner, at)

    def rekey(self, old: Key, new: Key) -> None:
        """A reply's prompt can grow while it streams, by what the server's own tools add."""
        if old in self.requests and new not in self.requests:
            self.requests[new] = self.requests.pop(old)

    def notice(self, text: str, at: float) -> None:
        """A notification is written when it is queued, and again when it is delivered."""
        body = between(text, "task-notification")
        head = body.partition("<result>")[0]
        status = _OUTCOMES.get(between(head, "status"))
        if not status or hash(body) in self._noticed:
            return
        self._noticed.add(hash(body))
        code = re.search(r"exit code (-?\d{1,4})\)?$", between(head, "summary"))
        task_id, known = between(head, "task-id"), self.notices.get(between(head, "task-id"))
        if not known or at >= known.at:
            self.notices[task_id] = Notice(at, status, code and int(code[1]), between(head, "output-file"))


def request_key(message_id: str, usage: Usage) -> Key:
    return message_id, prompt_tokens(usage)
