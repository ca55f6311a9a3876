"""Shows a session's files in a scratch folder as they were at one moment, for the tabs to follow."""

import json
import math
import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from ...state import files
from ...state.codec import Json, string
from ...system.json_files import read_object
from ...system.jsonl import Lines, Rewritten, shown_bytes
from ...text.clean import summary
from ..client import Client
from ..decoding import parse_as, time_of
from ..records import File, Input, Place, Record, Reply, ToolEnd, ToolStart
from .agent_files import AgentFolders
from .transcript.paths import meta_path
from .transcript.rows import ROW


class _Tape:
    """Shows a transcript through a link: a copy would hold its secrets."""

    def __init__(self, source: Path, link: Path) -> None:
        self.source, self.link, self.next_at = source, link, 0.0
        self._offset = 0

    def play(self, until: float) -> None:
        self.next_at = math.inf
        with suppress(Rewritten):
            for ref, line in Lines(str(self.source), self._offset, None).new():
                row = parse_as(ROW, line)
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


def _rows_of(records: Sequence[Record]) -> Iterator[tuple[float, Json]]:
    for record in records:
        match record:
            case Place():
                yield record.at, {"cwd": record.cwd}
            case Input():
                yield record.at, {"type": "user", "message": {"content": record.text}}
            case Reply():
                yield record.at, {"type": "assistant", "message": {"stop_reason": "end_turn"}}
            case ToolStart():
                given = {"file_path" if record.kind in ("read", "edit") else "command": record.subject}
                use = {"type": "tool_use", "id": record.id, "name": record.tool, "input": given}
                yield record.at, {"type": "assistant", "message": {"content": [use]}}
            case ToolEnd():
                result = {"type": "tool_result", "tool_use_id": record.id, "content": record.error}
                content = [result | {"is_error": record.status == "failed"}]
                yield record.at, {"type": "user", "message": {"content": content}}
            case _:
                pass


class FileReplay:
    """Plays a session's files forward; it cannot go back."""

    def __init__(self, client: Client, transcript: str, copy: Path, stand_in: Sequence[Record]) -> None:
        source = Path(transcript)
        self._copy, self._rows = copy, deque(sorted(_rows_of(stand_in), key=lambda row: row[0]))
        self._theirs, self._ours = source.with_suffix(""), copy.with_suffix("")
        found = (*self._theirs.glob("subagents/**/agent-*.jsonl"), *self._theirs.glob("subagents/*/*.record"))
        self._tapes = [_Tape(source, copy)]
        self._tapes += [_Tape(path, self._ours / path.relative_to(self._theirs)) for path in found]
        for file in AgentFolders(client, File("main", transcript, source.stem)).beside_the_session():
            self._tapes.append(_Tape(path := Path(file.path), self._ours / "subagents" / path.name))

    def play(self, until: float) -> None:
        for tape in [each for each in self._tapes if each.next_at <= until]:
            tape.play(until)
            if tape.link.exists() and os.path.exists(meta_path(str(tape.source))):
                self._describe(tape, until)
        while self._rows and self._rows[0][0] <= until:
            at, row = self._rows.popleft()
            row["timestamp"] = datetime.fromtimestamp(at, UTC).isoformat()
            files.append(str(self._copy), json.dumps(row).encode() + b"\n")

    def _describe(self, agent: _Tape, until: float) -> None:
        """What an agent's other files say of its end is kept back until the replay gets there."""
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
                    ending = f"workflows/{run.name}.json"
                    _link(self._ours / ending, self._theirs / ending)
                else:
                    lines = (run / journal.name).read_bytes().splitlines(keepends=True)
                    journal.write_bytes(b"".join(line for line in lines if b'"started"' in line))

    def close(self) -> None:
        for tape in self._tapes:
            shown_bytes.pop(str(tape.link), None)
