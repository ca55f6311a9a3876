"""Cuts the records of one transcript, the conversation's or an agent's, into runs."""

import sys
from collections import deque

from ...clients import records
from ...clients.client import Client
from ...clients.records import KEPT_CHARACTERS, Compaction, Input, Place, Record, Reply, RunEnd, SetupNote
from ...cost.request import Request, key_of
from .context_estimate import Weights
from .key_set import KeySet
from .records import MAIN, Run
from .requests import Requests
from .tool_calls import ToolCalls

_LATEST = 5
_LEAN_RUNS = 4


class Transcript:
    """If `lean`, it keeps its first run, which pays for every request, the user's last, and the last few."""

    def __init__(
        self, client: Client, agent_id: str, requests: Requests, tool_calls: ToolCalls, lean: bool = False
    ) -> None:
        self._is_lean = lean
        self._client, self.agent_id, self._requests, self._tool_calls = client, agent_id, requests, tool_calls
        self.runs: list[Run] = []
        self.compactions: list[Compaction] = []
        self.cwd = self.model_id = ""
        self.last_at = 0.0
        self.weights: Weights | None = None
        # Of the last reply.
        self.tokens: int | None = None
        self.output_tokens = 0
        self.tokens_at = 0.0
        self.latest_requests = deque[Request](maxlen=_LATEST)  # For the estimate of the next one.
        self._input_ids = KeySet()

    def add(self, record: Record) -> None:
        if type(record) is Reply:  # These four are nearly all, and this is quicker than `match`.
            self._add_reply(record, self.run_at(record.at))
        elif type(record) is Request:
            self._add_request(record, self.run_at(record.at))
        elif type(record) is records.ToolStart:
            run = self.run_at(record.at)
            run.outcome, run.ends_in_text = "", False
            if call := self._tool_calls.start(record, run, self.cwd):
                call.request_key = self.latest_requests[-1].key if self.latest_requests else 0
                if self.weights:
                    self.weights.add("Tool calls", record.size, call.tool, call.subject, call)
        elif type(record) is not records.ToolEnd:
            self._add_other(record)
        elif call := self._tool_calls.end(record):
            self.run_at(record.at)
            if self.weights:
                self.weights.add("Tool results", record.size, call.tool, call.subject, call)

    def _add_other(self, record: Record) -> None:
        match record:
            case Input():
                self._add_input(record)
            case RunEnd():
                self._end_run(record)
            case records.TaskEnd():
                self._tool_calls.end_task(record)
            case Compaction():
                if self._is_lean:
                    self.compactions.clear()
                self.compactions.append(record)
                if self.runs and not self.runs[-1].outcome and not self.runs[-1].ends_in_text:
                    self.runs[-1].compactions += 1
                self.tokens = None  # The next turn's growth has no sure size to start from.
                self.weights = self.weights and Weights()
            case _:
                self._add_fact(record)

    def _add_fact(self, record: Record) -> None:
        if isinstance(record, Place):
            self.cwd = sys.intern(record.cwd)

    def _open(self, opener: str, at: float) -> Run:
        tokens = self.tokens if self.compactions else self.tokens or 0
        self.runs.append(Run(self._client, self.agent_id, opener, at, at, tokens_before=tokens))
        self.last_at = max(self.last_at, at)
        if self._is_lean and (old := self.runs[1:-_LEAN_RUNS]):
            typed = next((run for run in reversed(self.runs) if run.opener == "person"), None)
            self.runs[1:-_LEAN_RUNS] = [run for run in old if run is typed]
        return self.runs[-1]

    def run_at(self, at: float) -> Run:
        """The present run, extended to `at`."""
        run = self.runs[-1] if self.runs else self._open("other", at)
        if at > run.last_at:
            run.last_at = self.last_at = at
        return run

    def _add_reply(self, reply: Reply, run: Run) -> None:
        run.outcome, run.ends_in_text = "done" if reply.ending == "done" else "", reply.ending == "unsure"
        run.is_unstated = reply.ending in ("unsure", "unstated")
        if reply.ref and not self._is_lean:
            run.said.append(reply.ref)
        if self.weights:
            self.weights.by_category["Replies"] += reply.size

    def charge(self, request: Request, run: Run) -> None:
        self._requests.add(request, self.runs[0] if self._is_lean else run)

    def _add_request(self, request: Request, run: Run) -> None:
        self.charge(request, run)
        if request.context_tokens:
            request.model = sys.intern(request.model)
            self.model_id, self.output_tokens, self.tokens_at = request.model, request.figures[2], request.at
            self.tokens = run.tokens_after = request.context_tokens
            if (latest := self.latest_requests) and latest[-1].key in (request.key, request.replaces):
                latest.pop()
            latest.append(request)

    def _add_input(self, given: Input) -> None:
        if given.kind == "queued":
            self.run_at(given.at).queued.extend([given.ref] if given.ref and not self._is_lean else [])
            return
        if self.weights:
            self.weights.add_input(given)
        opens_run = given.kind in ("person", "return", "message")
        if opens_run and (not given.id or self._input_ids.add(key_of(given.id))):
            run = self._open(given.kind, given.at)
            if not self._is_lean or len(self.runs) == 1:  # The first prompt can be all that names an agent.
                run.prompt = given.text[:KEPT_CHARACTERS]
            run.prompt_ref, run.prompt_id = given.ref, given.prompt_id
            run.returned_task, run.returned_call = given.returned_task, given.returned_call

    def _end_run(self, end: RunEnd) -> None:
        if end.outcome in ("failed", "interrupted"):
            run = self.run_at(end.at)
            run.outcome = end.outcome
            run.error = end.error[:KEPT_CHARACTERS] if end.outcome == "failed" else ""
        elif end.outcome == "done" and self.runs:
            self.runs[-1].outcome = self.runs[-1].outcome or "done"


class MainTranscript(Transcript):
    """Adds the facts about the session that only its main transcript has."""

    def __init__(self, client: Client, requests: Requests, tool_calls: ToolCalls, lean: bool = False) -> None:
        super().__init__(client, MAIN, requests, tool_calls, lean)
        self.weights = None if lean else Weights()
        self.first_cwd = self.title = ""
        self.team = self.name = ""  # Of a teammate in a pane.
        self.saved_usd: float | None = None  # The client's total when it last left the session,
        self.saved_at = 0.0  # and the time of the row before that.
        self.setup_notes: list[SetupNote] = []
        self.origins: set[str] = set()  # The other sessions that its rows name.
        self.continued_in = ""  # The fork that went on with it in the background.
        self.first_request: Request | None = None

    def _add_request(self, request: Request, run: Run) -> None:
        super()._add_request(request, run)
        self.first_request = self.first_request or request

    def _add_fact(self, record: Record) -> None:
        super()._add_fact(record)
        match record:
            case Place():
                self.first_cwd, self.team, self.name = self.first_cwd or self.cwd, record.team, record.name
            case SetupNote() if not self._is_lean:
                same = [note for note in self.setup_notes if note.kind == record.kind] if record.kept else []
                if 0 < record.kept <= len(same):
                    self.setup_notes.remove(same[0])
                self.setup_notes.append(record)
            case records.Total():
                self.saved_usd, self.saved_at = record.usd, self.last_at
            case records.Title():
                self.title = record.text
            case records.Origin():
                self.origins.add(record.session)
            case records.Handover():
                self.continued_in = record.session
            case _:
                pass
