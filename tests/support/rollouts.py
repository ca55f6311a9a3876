"""Codex's rollouts: recorded ones, and ones that a test writes in the shape of 0.177."""

import json
import shutil
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

RECORDED = Path(__file__).parent.parent / "recordings" / "codex"


def restore(version, folder=None):
    """Returns the rollouts, the oldest first."""
    day = (folder or Path.home() / ".codex") / "sessions/2026/12/31"
    return sorted(shutil.copytree(RECORDED / version, day, dirs_exist_ok=True).iterdir())


def timed_id(at):
    return str(uuid.UUID(f"{int(at * 1000):012x}7{uuid.uuid4().hex[13:]}"))


class Rollout:
    def __init__(self, cwd="/work/shop", at=None, folder=None, model="gpt-6.3-astra", **heading):
        self.at, self.model, self.cwd = at or time.time() - 600, model, str(cwd)
        self.id, self.turn, self._rows, self._total = timed_id(self.at), "", 0, {}
        name = time.strftime(f"%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S-{self.id}.jsonl", time.localtime(self.at))
        self.path = (folder or Path.home() / ".codex") / "sessions" / name
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.row("session_meta", id=self.id, cwd=self.cwd, git={"branch": "main"}, **heading)

    def row(self, kind, /, **payload):
        self.at += 0.25
        stamp = datetime.fromtimestamp(self.at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        row = {"timestamp": stamp, "ordinal": self._rows, "type": kind, "payload": payload}
        with self.path.open("a") as file:
            file.write(json.dumps(row, separators=(",", ":")) + "\n")
        self._rows += 1

    def item(self, kind, /, **fields):
        item = {"type": kind, "id": str(uuid.uuid4()), **fields}
        self.row("event_msg", type="item_completed", thread_id=self.id, turn_id=self.turn, item=item)

    def prompt(self, words, tier="default"):
        self.turn = timed_id(self.at)
        self.row("event_msg", type="task_started", turn_id=self.turn)
        self.row("turn_context", turn_id=self.turn, cwd=self.cwd, model=self.model)
        settings = {"model": self.model, "service_tier": tier}
        self.row("event_msg", type="thread_settings_applied", thread_settings=settings)
        self.row(
            "response_item", type="message", role="user", content=[{"type": "input_text", "text": words}]
        )
        self.item("UserMessage", content=[{"type": "text", "text": words}])
        return self

    def request(self, given=1000, output=100, cached=0, written=0):
        """`given` includes the next two."""
        usage = {
            "input_tokens": given,
            "cached_input_tokens": cached,
            "cache_write_input_tokens": written,
            "output_tokens": output,
            "reasoning_output_tokens": output // 2,
            "total_tokens": given + output,
        }
        total = self._total = {name: self._total.get(name, 0) + count for name, count in usage.items()}
        ids = {"thread_id": self.id, "turn_id": self.turn, "response_id": f"resp_{uuid.uuid4().hex}"}
        self.row(
            "token_usage_record",
            **ids,
            model=self.model,
            usage=usage,
            turn_token_usage=total,
            thread_token_usage=total,
        )
        info = {"total_token_usage": total, "last_token_usage": usage, "model_context_window": 258_400}
        limits = {"limit_id": "codex", "primary": {"used_percent": 12.5, "window_minutes": 300}}
        self.row("event_msg", type="token_count", info=info, rate_limits=limits)
        return self

    def command(self, line, output="", code=0):
        call = f"call_{uuid.uuid4().hex}"
        self.row("response_item", type="custom_tool_call", call_id=call, name="exec", input=json.dumps(line))
        status = "failed" if code else "completed"
        self.item(
            "CommandExecution",
            command=["/bin/bash", "-lc", line],
            status=status,
            aggregated_output=output,
            exit_code=code,
        )
        self.row("response_item", type="custom_tool_call_output", call_id=call, output=output)
        return self

    def answer(self, words):
        self.item("AgentMessage", content=[{"type": "Text", "text": words}], phase="final_answer")
        self.row(
            "response_item",
            type="message",
            role="assistant",
            content=[{"type": "output_text", "text": words}],
        )
        self.row("event_msg", type="task_complete", turn_id=self.turn, last_agent_message=words)
        return self
