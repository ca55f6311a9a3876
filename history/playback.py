"""Shows a session's files in a scratch folder as they were at one moment, for the tabs to follow."""

import json
import math
import os
import shutil
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from ..model.known import Known
from ..sources.agent_files import meta_path
from ..sources.json_files import read_object
from ..sources.transcripts.lines import Lines, Rewritten, shown_bytes
from ..sources.transcripts.rows import parse_row, time_of
from ..state import files
from ..state.codec import Json, string
from ..text.clean import summary
from .index.records import ACTIONS
from .timeline import Part


class _Tape:
    """Shows a transcript through a link: a copy would hold its secrets."""

    def __init__(self, source: Path, link: Path) -> None:
        self.source, self.link, self.next_at = source, link, 0.0
        self._offset = 0

    def play(self, until: float) -> None:
        self.next_at = math.inf
        with suppress(Rewritten):
            for ref, line in Lines.from_offset(str(self.source), self._offset).new():
                row = parse_row(line)
                if row and (at := time_of(row.timestamp, 0)) > until:
                    self.next_at = at
                    break
                self._offset = ref.offset + ref.size
        if self._offset:
            shown_bytes[str(self.link)] = self._offset
            _link(self.link, self.source)


def _link(link: Path, target: Path) -> None:
    if not link.is_symlink():
        link.unlink(missing_ok=True)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target)


def _rows_of(part: Part) -> deque[tuple[float, Json]]:
    """Of a session whose transcript is gone: its prompts and calls, as far as the history has them."""
    errors = {deed.call: deed.text for deed in part.deeds if deed.kind == "failure"}
    rows = list[tuple[float, Json]]()
    for deed in part.deeds:
        name = f"call{deed.key}"
        if deed.kind == "prompt":
            rows.append((deed.at, {"type": "user", "message": {"content": deed.text or "…"}}))
        elif deed.kind == "answer" and deed.agent == "main":
            rows.append((deed.at, {"type": "assistant", "message": {"stop_reason": "end_turn"}}))
        elif deed.kind in ACTIONS:
            field = "file_path" if deed.kind == "edit" or deed.tool == "Read" else "command"
            use = {"type": "tool_use", "id": name, "name": deed.tool, "input": {field: deed.text}}
            result = {
                "type": "tool_result",
                "tool_use_id": name,
                "content": errors.get(deed.key, ""),
                "is_error": deed.key in errors,
            }
            rows.append((deed.at, {"type": "assistant", "message": {"content": [use]}}))
            rows.append((deed.at + (deed.seconds or 0), {"type": "user", "message": {"content": [result]}}))
    return deque(sorted(rows, key=lambda row: row[0]))


class Playback:
    """It only goes forward."""

    def __init__(self, part: Part, folder: Path) -> None:
        self.at, self._part, self._folder = 0.0, part, folder
        name = f"replay-{os.path.basename(folder)}"  # No journal has it, and no account.
        self._copy, self._source = folder / f"{name}.jsonl", Path(part.transcript or "/nothing")
        # It seems to run in this process, since to the tabs it is live.
        self.known = Known(name, part.profile, str(self._copy), part.project, os.getpid(), heard_at=math.inf)
        self.is_whole = self._source.is_file()
        self._rows = deque[tuple[float, Json]]() if self.is_whole else _rows_of(part)
        self._theirs, self._ours = self._source.with_suffix(""), self._copy.with_suffix("")
        found = (*self._theirs.glob("subagents/**/agent-*.jsonl"), *self._theirs.glob("subagents/*/*.record"))
        self._tapes = [_Tape(self._source, self._copy)]
        self._tapes += [_Tape(path, self._ours / path.relative_to(self._theirs)) for path in found]
        folder.mkdir(parents=True)

    def play(self, until: float) -> None:
        self.at = until
        for tape in [each for each in self._tapes if each.next_at <= until]:
            tape.play(until)
            if tape.link.name.startswith("agent-") and tape.link.exists():
                self._describe(tape, until)
        while self._rows and self._rows[0][0] <= until:
            at, row = self._rows.popleft()
            row |= {"timestamp": datetime.fromtimestamp(at, UTC).isoformat(), "cwd": self._part.project}
            files.append(str(self._copy), json.dumps(row).encode() + b"\n")

    def _describe(self, agent: _Tape, until: float) -> None:
        """What its other files say of its end is kept back until then."""
        meta, path = read_object(meta_path(str(agent.source))) or {}, Path(meta_path(str(agent.link)))
        ends = () if agent.next_at == math.inf else ("finished", "stoppedByUser")
        meta = {key: value for key, value in meta.items() if key not in ends}
        path.write_text(json.dumps(meta | {"description": summary(string(meta.get("description")))}))
        os.utime(path, (until, until))
        run = agent.source.parent
        if run.parent.name == "workflows":
            with suppress(OSError):
                journal = agent.link.parent / "journal.jsonl"
                _link(self._ours / "workflows/scripts", self._theirs / "workflows/scripts")
                if all(each.next_at == math.inf for each in self._tapes if each.source.parent == run):
                    _link(journal, run / journal.name)
                    _link(
                        self._ours / f"workflows/{run.name}.json", self._theirs / f"workflows/{run.name}.json"
                    )
                else:
                    lines = (run / journal.name).read_bytes().splitlines(keepends=True)
                    journal.write_bytes(b"".join(line for line in lines if b'"started"' in line))

    def close(self) -> None:
        for tape in self._tapes:
            shown_bytes.pop(str(tape.link), None)
        shutil.rmtree(self._folder, ignore_errors=True)
