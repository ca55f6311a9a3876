"""What a workflow writes: its script at the start, a journal as it goes, a summary at the end."""

import glob
import re

from ...state import files
from ...state.codec import items, string, table
from ...system.json_files import read_object
from ...system.jsonl import LineRef, Lines, Rewritten
from ..decoding import fields_in
from ..facts import Workflow, WorkflowStep

_SCRIPT_HEAD_BYTES = 16 << 10


class WorkflowFiles:
    def __init__(self, transcript: str, run_id: str) -> None:
        self._home = transcript.removesuffix(".jsonl")
        self.folder = f"{self._home}/subagents/workflows/{run_id}"
        self.workflow = Workflow(run_id)
        self._journal = Lines(f"{self.folder}/journal.jsonl")
        self._by_key: dict[str, WorkflowStep] = {}
        self._summary_path = f"{self._home}/workflows/{run_id}.json"
        self._summary_stamp: files.Stamp | None = None  # Of the last summary that was read.

    def catch_up(self) -> bool:
        """Returns whether anything is new."""
        workflow, changed = self.workflow, self._journal.has_changed()
        if changed:
            try:
                self._read_journal()
            except Rewritten:
                self._journal, self._by_key, workflow.steps = Lines(self._journal.path), {}, {}
                self._summary_stamp = None
                self._read_journal()
            if not workflow.name:
                self._read_script()
        return (bool(changed or not workflow.status) and self._read_summary()) or changed

    def _read_journal(self) -> None:
        for ref, line in self._journal.new():
            entry = fields_in(line)
            agent_id, key = string(entry.get("agentId")), string(entry.get("key"))
            if entry.get("type") == "started":
                if earlier := self._by_key.get(key):
                    earlier.retried = not earlier.result
                step = WorkflowStep(string(entry.get("label")), string(entry.get("phase")))
                self.workflow.steps[agent_id] = self._by_key[key or agent_id] = step
                self.workflow.status = ""  # A workflow can be resumed.
            elif entry.get("type") == "result" and agent_id in self.workflow.steps:
                self.workflow.steps[agent_id].result = ref

    def _read_script(self) -> None:
        """Reads the planned phases, as far as the script's `meta` spells them out."""
        ending = f"-{self.workflow.id}.js"
        for path in glob.glob(f"{glob.escape(self._home)}/workflows/scripts/*{glob.escape(ending)}"):
            self.workflow.name = path.rpartition("/")[2].removesuffix(ending)
            script = LineRef(path, 0, _SCRIPT_HEAD_BYTES).read().decode(errors="replace")
            planned = script.partition("phases:")[2].partition("]")[0]
            self.workflow.phases = [title for _, title in re.findall(r"""title:\s*(['"`])(.*?)\1""", planned)]

    def _read_summary(self) -> bool:
        """Reads each summary once: a resumed workflow's old summary stays on disk until its next end."""
        stamp, workflow = files.stamp(self._summary_path), self.workflow
        summary = read_object(self._summary_path) if stamp != self._summary_stamp else None
        if not summary or not string(summary.get("status")):
            return False
        workflow.name = string(summary.get("workflowName")) or workflow.name
        workflow.status = string(summary.get("status"))
        workflow.phases = [string(table(phase).get("title")) for phase in items(summary.get("phases"))]
        self._summary_stamp = stamp
        return True
