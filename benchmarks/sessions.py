"""The sessions that are measured: their repository, transcripts, journals and payloads."""

import json
import os
import subprocess
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

from agent_cockpit.clients.claude.client import ClaudeCode
from agent_cockpit.config import paths
from agent_cockpit.install import launchers
from agent_cockpit.state import files, fold, journal


def make_repository(folder: Path, count: int = 4000) -> Path:
    for number in range(count):
        path = folder / f"package{number % 80}" / f"module{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"VALUE = {number}\n" * 20)
        os.utime(path, (time.time() - 3600,) * 2)  # Git reads a file again if it is as new as the index.
    git = ["git", "-C", folder, "-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    for arguments in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], check=True)
    return folder


class Session:
    def __init__(self, project: Path) -> None:
        self.id, self.project, self.began = str(uuid.uuid4()), project, int(time.time())
        self.process = subprocess.Popen(["sleep", "3600"])  # Stands for the client's.
        self.env = {**os.environ, "CLAUDE_PID": str(self.process.pid), "COLUMNS": "120"}
        self.transcript = Path(paths.profile(), "projects", "shop", f"{self.id}.jsonl")
        self.prompt_id, self.replies = str(uuid.uuid4()), 0
        self.register("idle")

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        self.transcript.unlink(missing_ok=True)

    def register(self, status: str) -> None:
        entry = {"sessionId": self.id, "status": status, "statusUpdatedAt": time.time() * 1000}
        files.replace(ClaudeCode().registry_path(self.process.pid), json.dumps(entry).encode())

    def write_transcript(self, size: int) -> None:
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        usage = {"input_tokens": 4, "output_tokens": 300, "cache_read_input_tokens": 132_000}
        usage["cache_creation_input_tokens"] = 8996
        common = {"sessionId": self.id, "cwd": str(self.project), "timestamp": datetime.now(UTC).isoformat()}
        with open(self.transcript, "w") as file:
            while file.tell() < size:
                key = uuid.uuid4().hex
                result = {"role": "user", "content": [{"type": "tool_result", "content": "line\n" * 1500}]}
                reply = {
                    "id": f"msg_{key}",
                    "role": "assistant",
                    "model": "claude-sonnet-4-6",
                    "usage": usage,
                }
                for kind, message in (("user", result), ("assistant", reply)):
                    row = {"type": kind, "uuid": kind + key, "requestId": key, "message": message, **common}
                    file.write(json.dumps(row, separators=(",", ":")) + "\n")

    def write_journal(self, count: int) -> None:
        """Turns of 100 events, each with an agent, one second apart and ending now."""
        kinds = [
            "UserPromptSubmit",
            "SubagentStart",
            *["PreToolUse", "PostToolUse"] * 48,
            "SubagentStop",
            "Stop",
        ]
        for number in range(count):
            kind = kinds[number % 100]
            event = journal.Event(
                t=time.time() - count + number, event=kind, prompt_id=f"p{number // 100:035}"
            )
            if "Subagent" in kind:
                event.agent_id, event.agent_type = f"a{number // 100:016}", "Explore"
            elif "Tool" in kind:
                event.tool, event.call_id, event.text = "Bash", f"toolu_{number // 2:024}", "npm test"
            journal.append(self.id, event)
        while fold.advance(self.id):
            pass

    def _payload(self, fields: dict[str, object]) -> bytes:
        common = {"session_id": self.id, "transcript_path": str(self.transcript), "cwd": str(self.project)}
        return (
            json.dumps({**common, "prompt_id": self.prompt_id, **fields}, separators=(",", ":")).encode()
            + b"\n"
        )

    def event(self, kind: str, **fields: object) -> bytes:
        return self._payload({"hook_event_name": kind, **fields})

    def call(self, kind: str = "PreToolUse", command: str = "npm test", **fields: object) -> bytes:
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": uuid.uuid4().hex}
        return self.event(kind, **call, **fields)

    def status(self, replies: int = 0) -> bytes:
        """With every default pill to draw, and the fields and the spacing of the real client's."""
        usage = {"input_tokens": 4, "output_tokens": 300, "cache_creation_input_tokens": 8996 + replies}
        cost = {"total_cost_usd": 4.18 + replies / 100, "total_duration_ms": int(time.monotonic() * 1000)}
        cost |= {"total_api_duration_ms": 4438, "total_lines_added": 6, "total_lines_removed": 3}
        cache = {"warm": True, "caching_observed": True, "ttl": "1h", "expires_at": self.began + 3600}
        cache |= {"requests": 17, "misses": 0, "expected_rebuilds": 0, "hit_ratio": 0.9322284480034295}
        cache |= {"cache_write_tokens": 49226, "miss_recache_tokens": 0, "last_miss_at": None}
        cache |= {"last_miss_cause": None, "miss_causes": {}, "recache_tokens_if_cold": 141_000}
        return self._payload(
            {
                "version": "2.1.358",
                "model": {"id": "claude-sonnet-4-6", "display_name": "Sonnet 4.6"},
                "effort": {"level": "high"},
                "workspace": {"current_dir": str(self.project), "project_dir": str(self.project)},
                "output_style": {"name": "default"},
                "cost": cost,
                "context_window": {
                    "total_input_tokens": 141_000 + replies,
                    "total_output_tokens": 300,
                    "context_window_size": 1_000_000,
                    "used_percentage": 35,
                    "remaining_percentage": 65,
                    "current_usage": {**usage, "cache_read_input_tokens": 132_000},
                },
                "exceeds_200k_tokens": False,
                "prompt_cache": cache,
                "fast_mode": False,
                "thinking": {"enabled": True},
                "rate_limits": {
                    "five_hour": {"used_percentage": 38, "resets_at": self.began + 7740},
                    "seven_day": {"used_percentage": 21, "resets_at": self.began + 280_000},
                },
            }
        )

    def run(self, launcher: str, payload: bytes) -> str:
        command = ["/bin/sh", "-c", launchers.command(launcher)]
        env = {**self.env, "COLUMNS": "400", "NO_COLOR": "1"}
        return subprocess.run(
            command, input=payload, env=env, capture_output=True, check=True
        ).stdout.decode()

    def seconds_until(self, text: str) -> float:
        """Until a render would show `text`."""
        began = time.monotonic()
        while text not in self.run("statusline", self.status()):
            if time.monotonic() - began > 30:
                raise TimeoutError(f"the line never showed {text!r}")
            time.sleep(0.02)
        return time.monotonic() - began
