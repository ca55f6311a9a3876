"""What a workflow's run writes: its script at the start, a journal as it goes, a summary at the end."""

import glob
import re
from dataclasses import dataclass, field

from ..state import files
from ..state.codec import items, string, table
from .json_files import read_object
from .transcripts.lines import Lines, Ref, Rewritten
from .transcripts.rows import decoded

_SCRIPT_HEAD_BYTES = 16 << 10


@dataclass
class Step:
    """One agent of a run."""

    label: str
    phase: str
    result: Ref | None = None
    retried: bool = False  # Another agent took its task over.


@dataclass
class Run:
    id: str
    name: str = ""
    phases: list[str] = field(default_factory=list[str])
    steps: dict[str, Step] = field(default_factory=dict[str, Step])  # by agent id
    status: str = ""  # Empty until it has ended.


class RunFiles:
    def __init__(self, transcript: str, run_id: str) -> None:
        self._home = transcript.removesuffix(".jsonl")
        self.folder = f"{self._home}/subagents/workflows/{run_id}"
        self.run = Run(run_id)
        self._journal = Lines(f"{self.folder}/journal.jsonl")
        self._by_key: dict[str, Step] = {}
        self._summary_path = f"{self._home}/workflows/{run_id}.json"
        self._summary_stamp: files.Stamp | None = None  # Of the last that was taken in.

    def catch_up(self) -> bool:
        """Returns whether anything is new."""
        run, changed = self.run, self._journal.has_changed()
        if changed:
            try:
                self._read_journal()
            except Rewritten:
                self._journal, self._by_key, run.steps = Lines(self._journal.path), {}, {}
                self._summary_stamp = None
                self._read_journal()
            if not run.name:
                self._read_script()
        return (bool(changed or not run.status) and self._read_summary()) or changed

    def _read_journal(self) -> None:
        for ref, line in self._journal.new():
            entry = table(decoded(line))
            agent_id, key = string(entry.get("agentId")), string(entry.get("key"))
            if entry.get("type") == "started":
                if earlier := self._by_key.get(key):
                    earlier.retried = not earlier.result
                step = Step(string(entry.get("label")), string(entry.get("phase")))
                self.run.steps[agent_id] = self._by_key[key or agent_id] = step
                self.run.status = ""  # A run can be resumed.
            elif entry.get("type") == "result" and agent_id in self.run.steps:
                self.run.steps[agent_id].result = ref

    def _read_script(self) -> None:
        """The phases that it plans, as far as its `meta` spells them out."""
        ending = f"-{self.run.id}.js"
        for path in glob.glob(f"{glob.escape(self._home)}/workflows/scripts/*{glob.escape(ending)}"):
            self.run.name = path.rpartition("/")[2].removesuffix(ending)
            script = Ref(path, 0, _SCRIPT_HEAD_BYTES).read().decode(errors="replace")
            planned = script.partition("phases:")[2].partition("]")[0]
            self.run.phases = [title for _, title in re.findall(r"""title:\s*(['"`])(.*?)\1""", planned)]

    def _read_summary(self) -> bool:
        """Each is taken in once: that of a resumed run stays on disk until its next end."""
        stamp, run = files.stamp(self._summary_path), self.run
        summary = read_object(self._summary_path) if stamp != self._summary_stamp else None
        if not summary or not string(summary.get("status")):
            return False
        run.name, run.status = string(summary.get("workflowName")) or run.name, string(summary.get("status"))
        run.phases = [string(table(phase).get("title")) for phase in items(summary.get("phases"))]
        self._summary_stamp = stamp
        return True
