"""The prompts and tool calls that the journal has and no transcript has yet.

A reply reaches its transcript only when it has ended, and its first tools may be done by then.
"""

from ...clients.catalog import kind_of_tool
from ...clients.client import Client
from ...state import journal
from ...state.journal import Event
from ...state.prompts import JITTER_S, OUTCOMES
from ..live.open_calls import CallPairs, HookCall, OpenCalls
from .records import MAIN, Run, ToolCall
from .runs import Transcript
from .tool_calls import ToolCalls

_NEVER_RECORDED_S = 5  # A tool call that is missing from a transcript this long after it never arrives.
_LEAN_RUNS = 4


class PendingCalls(OpenCalls):
    recalled_bytes = (256 << 10, 256 << 10)

    def __init__(self, client: Client) -> None:
        super().__init__()
        self.agent_types: dict[str, str] = {}
        self._client, self._calls = client, dict[str, ToolCall]()
        self._runs: dict[tuple[str, str], Run] = {}  # By agent and prompt.

    def _run(self, event: Event) -> Run:
        key = (event.agent_id, "" if event.agent_id else event.prompt_id)
        run = self._runs.setdefault(key, Run(self._client, event.agent_id, "other", event.t, event.t))
        run.at, run.last_at, run.prompt_id = min(run.at, event.t), max(run.last_at, event.t), key[1]
        return run

    def _add(self, event: Event, call: HookCall | None) -> None:
        super()._add(event, call)
        kind = event.event
        if event.agent_id and not event.agent_type:
            return  # One of the client's own side requests, which is no agent.
        if event.agent_id:
            self.agent_types[event.agent_id] = event.agent_type
        if event.is_users_prompt:
            run = self._run(event)
            run.opener, run.prompt = "person", run.prompt or event.text
        elif kind in (*OUTCOMES, journal.AGENT_START, journal.AGENT_END):
            self._run(event).outcome = OUTCOMES.get(kind) or ("done" if kind == journal.AGENT_END else "")
        elif call and event.call_id and kind != journal.RELEASED:
            run = self._run(event)
            if not (own := self._calls.get(event.call_id)):
                own = ToolCall(event.t, event.call_id, event.tool, kind_of_tool(event.tool), "", run=run)
                run.calls.append(self._calls.setdefault(own.id, own))
            own.subject, own.at = own.subject or event.text, min(own.at, event.t)
            if call.end:
                own.status = "done" if call.end.event == journal.TOOL_END else "failed"
                own.ended_at = call.end.t

    def unrecorded(self, tool_calls: ToolCalls, transcripts: dict[str, Transcript], cwd: str) -> list[Run]:
        """Forgets what the transcripts have caught up with, and returns the rest."""
        prompts = {run.prompt_id: run for run in transcripts[MAIN].runs}
        for key, run in list(self._runs.items()):
            transcript = transcripts.get(run.agent_id)
            recorded_at = transcript.last_at if transcript else 0.0
            for call in run.calls:
                call.cwd = call.cwd or cwd
                if tool_calls.has(call.id) or call.at < recorded_at - _NEVER_RECORDED_S:
                    del self._calls[call.id]
            run.calls = [call for call in run.calls if call.id in self._calls]
            run.commands = [call for call in run.calls if call.kind == "command"]
            recorded = prompts.get(run.prompt_id) if run.prompt_id else None
            if recorded and run.outcome == "interrupted" and not recorded.outcome:
                # Esc before any output leaves no row.
                recorded.outcome, recorded.last_at = "interrupted", max(recorded.last_at, run.last_at)
            if run.prompt_id in prompts or run.at < recorded_at + JITTER_S / 4:
                run.opener = "other"
            if recorded_at and not run.calls and run.opener == "other":
                del self._runs[key]
        return list(self._runs.values())


class LeanPendingCalls(PendingCalls):
    """Keeps only the open calls and the last few prompts, even if no transcript ever has the rest."""

    recalled_bytes = OpenCalls.recalled_bytes

    def unrecorded(self, tool_calls: ToolCalls, transcripts: dict[str, Transcript], cwd: str) -> list[Run]:
        # Once a transcript has a call, that tells a repeated hook from a new call.
        pairs = self._pairs.items()
        self._pairs = CallPairs(
            {name: each for name, each in pairs if not (each.end and tool_calls.has(name))}
        )
        for run in super().unrecorded(tool_calls, transcripts, cwd):
            run.calls = [call for call in run.calls if not call.ended_at]
            run.commands = [call for call in run.commands if not call.ended_at]
        prompts = sorted((run.at, key) for key, run in self._runs.items() if run.agent_id == MAIN)
        for _, key in prompts[:-_LEAN_RUNS]:
            del self._runs[key]
        self._calls = {call.id: call for run in self._runs.values() for call in run.calls}
        return list(self._runs.values())
