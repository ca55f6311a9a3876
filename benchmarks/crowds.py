"""Sessions with many agents and long transcripts, in rows of the shape and size that the client writes."""

import json
import random
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import TextIO

_CALLS_IN_A_TURN = 20
_CODE = [f"    total = price_of(item_{number}) * quantity  # A line of code." for number in range(25)]
_WORDS = """the a of to in and that it is now I will check how test tests cart total price fails passes
function returns rounding `price_of` module change first then read file value should so with this""".split()  # noqa: SIM905


def prose(seed: str, count: int) -> str:
    """No two replies are alike."""
    words = random.Random(seed).choices(_WORDS, k=count)
    return " ".join(f"{' '.join(words[at : at + 12]).capitalize()}." for at in range(0, count, 12))


class _File:
    def __init__(self, file: TextIO, project: Path, at: float, is_dense: bool) -> None:
        self.file, self.project, self.at, self.calls, self.is_dense = file, project, at, 0, is_dense
        if not is_dense:
            self.row("attachment", attachment={"type": "prompt_snapshot", "systemPrompt": _CODE * 18})
            self.row("attachment", attachment={"type": "skill_listing", "content": " ".join(_CODE * 8)})
            self.copy("api-request-shape", _CODE * 11)

    def copy(self, kind: str, content: object) -> None:
        """The client also writes down each request that it sends."""
        if not self.is_dense:
            self.file.write(json.dumps({"type": kind, "content": content}, separators=(",", ":")) + "\n")

    def row(self, kind: str, **fields: object) -> None:
        self.at += 0.5
        ids = {name: str(uuid.uuid4()) for name in ("parentUuid", "uuid")}
        common = {
            "timestamp": f"{datetime.fromtimestamp(self.at, UTC):%Y-%m-%dT%H:%M:%S.%f}"[:-3] + "Z",
            "cwd": str(self.project),
        }
        common |= {"userType": "external", "entrypoint": "cli", "version": "2.1.358", "gitBranch": "main"}
        self.file.write(json.dumps({**ids, "type": kind, **fields, **common}, separators=(",", ":")) + "\n")

    def reply(self, *blocks: dict[str, object]) -> None:
        written = {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": 1100}
        usage = {
            "input_tokens": 3,
            "output_tokens": 140,
            "cache_creation_input_tokens": 1100,
            "cache_creation": written,
        }
        usage |= {
            "cache_read_input_tokens": 20_000 + self.calls % 300 * 1000,
            "iterations": [],
            "speed": "standard",
        }
        ending = "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn"
        message = {
            "id": f"msg_{uuid.uuid4().hex}",
            "model": "claude-sonnet-4-6",
            "usage": usage,
            "stop_reason": ending,
        }
        for block in blocks:
            self.row("assistant", message={**message, "content": [block]}, requestId=f"req{message['id']}")

    def call(self, tool: str, given: dict[str, object], told: str, kept: dict[str, object]) -> None:
        self.calls += 1
        call_id = f"toolu_{uuid.uuid4().hex[:24]}"
        self.reply(
            {"type": "text", "text": prose(call_id, 8 + self.calls % 4 * 8)},
            {"type": "tool_use", "id": call_id, "name": tool, "input": given},
        )
        result = {"type": "tool_result", "tool_use_id": call_id, "content": told}
        self.row("user", message={"role": "user", "content": [result]}, toolUseResult=kept)
        self.copy("api-request-blob", given)
        self.copy("api-request-blob", result)
        self.copy("api-request", _CODE[:18])

    def work(self) -> None:
        number, text = (self.calls + int(self.at)) % 4000, "\n".join(_CODE)
        path = f"{self.project}/package{number % 80}/module{number}.py"
        if self.calls % 4 == 0:
            self.call(
                "Bash", {"command": f"grep -n VALUE {path} | head -{self.calls % 90}"}, text, {"stdout": text}
            )
        elif self.calls % 4 == 1:
            lines = [*(f" {line}" for line in _CODE[:6]), f"-{_CODE[6]}", f"+{_CODE[7]}"]
            kept = {"originalFile": text, "structuredPatch": [{"oldStart": 1, "newStart": 1, "lines": lines}]}
            self.call(
                "Edit", {"file_path": path, "old_string": _CODE[6], "new_string": _CODE[7]}, "Done.", kept
            )
        else:
            self.call("Read", {"file_path": path}, text, {"file": {"content": text}})


def write_crowd(
    transcript: Path, project: Path, size: int, agents: int, is_dense: bool = False, began: float = 0.0
) -> None:
    """A quarter of the bytes are the conversation's, in turns of twenty calls. The rest are the agents'.

    A dense one has only the rows that we must read, and so more calls in as many bytes.
    """
    folder = transcript.with_suffix("") / "subagents"
    folder.mkdir(parents=True)
    own, started = size // 4, 0
    with open(transcript, "w") as file:
        main = _File(file, project, began or time.time() - size / 4000 - 3600, is_dense)
        while file.tell() < own:
            main.row(
                "user", message={"role": "user", "content": f"Step {main.calls}"}, origin={"kind": "human"}
            )
            for _ in range(_CALLS_IN_A_TURN):
                main.work()
            while started < agents * min(1, file.tell() / own):
                started += 1
                agent_id, task = f"a{started:016x}", f"Task number {started}"
                main.call(
                    "Agent",
                    {"description": task},
                    "Started.",
                    {"status": "async_launched", "agentId": agent_id},
                )
                meta = {"agentType": "Explore", "description": task, "isBuiltIn": True, "finished": True}
                (folder / f"agent-{agent_id}.meta.json").write_text(json.dumps(meta))
                with open(folder / f"agent-{agent_id}.jsonl", "w") as theirs:
                    agent = _File(theirs, project, main.at - 100, is_dense)
                    agent.row("user", message={"role": "user", "content": task})
                    while theirs.tell() < (size - own) / agents:
                        agent.work()
                    agent.reply({"type": "text", "text": prose(agent_id, 300)})
            main.reply({"type": "text", "text": prose(str(main.at), 150)})
