"""Writes a transcript as Claude Code does, as far as we read it."""

import difflib
import json
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from ...state.codec import Json
from ...system.git.hunks import lines_of, parse_unified


def use(tool: str, **given: object) -> Json:
    return {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": tool, "input": given}


def patch(old: str, new: str) -> list[Json]:
    diff = "\n".join(difflib.unified_diff(lines_of(old), lines_of(new), lineterm=""))
    return [
        {"oldStart": each.old_start, "newStart": each.new_start, "lines": each.lines}
        for each in parse_unified(diff)
    ]


class TranscriptWriter:
    def __init__(self, path: Path, cwd: Path, model: str, clock: Callable[[], float] = time.time) -> None:
        self.path, self.cwd, self.model, self.clock = path, cwd, model, clock
        self.prompt_id = ""
        path.parent.mkdir(parents=True, exist_ok=True)

    def row(self, kind: str, **fields: object) -> None:
        stamp = datetime.fromtimestamp(self.clock(), UTC).isoformat().replace("+00:00", "Z")
        row = {"type": kind, "uuid": str(uuid.uuid4()), "timestamp": stamp, "cwd": str(self.cwd), **fields}
        with open(self.path, "a", encoding="utf-8") as file:
            file.write(json.dumps(row, separators=(",", ":")) + "\n")

    def prompt(self, text: str, origin: str | None = "human") -> None:
        self.prompt_id = str(uuid.uuid4())
        message = {"role": "user", "content": text}
        self.row("user", message=message, promptId=self.prompt_id, origin=origin and {"kind": origin})

    def reply(self, *blocks: str | Json, context: int = 1000, output: int = 100, **usage: object) -> Json:
        """Nine tenths of `context` come from the cache. Returns the usage."""
        content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
        read = context * 9 // 10
        used: Json = {"cache_read_input_tokens": read, "cache_creation_input_tokens": context - read}
        used |= {"input_tokens": 0, "output_tokens": output, **usage}
        ending = "tool_use" if any(block["type"] == "tool_use" for block in content) else "end_turn"
        message = {"id": f"msg_{uuid.uuid4().hex[:24]}", "model": self.model, "stop_reason": ending}
        for block in content:
            self.row("assistant", message={**message, "usage": used, "content": [block]})
        return used

    def result(self, call: Json, text: str = "", failed: bool = False, **kept: object) -> None:
        block = {"type": "tool_result", "tool_use_id": call["id"], "content": text, "is_error": failed}
        self.row("user", message={"role": "user", "content": [block]}, toolUseResult=kept or None)

    def notify(self, task_id: str, call: Json, status: str, summary: str) -> None:
        tags = {"task-id": task_id, "tool-use-id": call["id"], "status": status, "summary": summary}
        body = "".join(f"<{tag}>{value}</{tag}>\n" for tag, value in tags.items())
        self.prompt(f"<task-notification>\n{body}</task-notification>", "task-notification")

    def attach(self, kind: str, **fields: object) -> None:
        self.row("attachment", attachment={"type": kind, **fields})

    def agent(self, folder: Path, agent_id: str, model: str, task: str, **meta: object) -> "TranscriptWriter":
        """The writer of a new agent's transcript, whose files are in `folder`."""
        writer = TranscriptWriter(folder / f"agent-{agent_id}.jsonl", self.cwd, model, self.clock)
        (folder / f"agent-{agent_id}.meta.json").write_text(json.dumps(meta))
        writer.prompt(task, None)
        return writer
