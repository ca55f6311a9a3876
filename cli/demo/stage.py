"""A scratch home in which we play Claude Code's part: the registered commands run as they do for it."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...config import paths
from ...install import launchers
from ...keeper.control import stop_keeper
from ...sources.registry import entry_path
from ...state import files

SESSION_ID = "demo"
_WINDOW = 400_000


@contextmanager
def scratch_home() -> Generator[Path]:
    """Within it, this process and its children have none of the user's files or variables."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="cockpit-demo-") as home:
        kept = {name: before[name] for name in ("PATH", "TERM", "NO_COLOR", "COLORFGBG") if name in before}
        os.environ.clear()
        # A package that was installed with `pip --user` is found through the real home.
        user_base = before.get("PYTHONUSERBASE") or f"{before.get('HOME', home)}/.local"
        os.environ.update(kept, HOME=home, CLAUDE_PID=str(os.getpid()), PYTHONUSERBASE=user_base)
        try:
            yield Path(home)
        finally:
            stop_keeper()
            os.environ.clear()
            os.environ.update(before)


class Stage:
    def __init__(self, home: Path) -> None:
        self.project = home / "shop"
        self.project.mkdir()
        self.cost_usd, self.tokens, self.five_hour_percent = 0.0, 0, 31
        self._prompts, self._calls, self._began = 0, 0, time.time()
        self._replied_at = 0.0
        launchers.write()

    def git(self, *arguments: str) -> None:
        identity = ("-c", "user.name=Demo", "-c", "user.email=demo@example.com")
        with suppress(FileNotFoundError):  # Without git, the pill shows the folder.
            subprocess.run(["git", *identity, *arguments], cwd=self.project, capture_output=True, check=False)

    def _run(self, launcher: str, payload: dict[str, object], **env: str) -> str:
        common = {"session_id": SESSION_ID, "cwd": str(self.project)}
        prompt = {"prompt_id": f"prompt-{self._prompts}"} if self._prompts else {}
        return subprocess.run(
            ["/bin/sh", "-c", launchers.command(launcher)],
            input=json.dumps(common | prompt | payload),
            env={**os.environ, **env},
            stdout=subprocess.PIPE,
            encoding="utf-8",
            check=True,
        ).stdout

    def hook(self, event: str, **fields: object) -> None:
        self._run("hook", {"hook_event_name": event, **fields})

    def status(self, status: str, waiting_for: str = "") -> None:
        entry = {"status": status, "waitingFor": waiting_for, "statusUpdatedAt": time.time() * 1000}
        files.replace(entry_path(paths.profile(), os.getpid()), json.dumps(entry).encode())

    def prompt(self, text: str) -> None:
        self._prompts += 1
        self.hook("UserPromptSubmit", prompt=text)
        self.status("busy")

    def reply(self, tokens: int, usd: float) -> None:
        self.tokens, self.cost_usd, self._replied_at = tokens, self.cost_usd + usd, time.time()

    def tool(self, name: str, **given: str) -> None:
        self._calls += 1
        for event in ("PreToolUse", "PostToolUse"):
            self.hook(event, tool_name=name, tool_input=given, tool_use_id=f"call-{self._calls}")

    def line(self, columns: int, color: bool) -> str:
        payload: dict[str, object] = {
            "model": {"id": "claude-opus-5-6", "display_name": "Opus 5.6"},
            "effort": {"level": "high"},
            "cost": {"total_cost_usd": self.cost_usd},
            "context_window": {
                "context_window_size": 1_000_000,
                "total_input_tokens": self.tokens,
                "used_percentage": round(self.tokens * 100 / _WINDOW) if self.tokens else None,
                "current_usage": {"cache_read_input_tokens": int(self.tokens * 0.93)},
            },
        }
        if self._replied_at:
            payload["prompt_cache"] = {"warm": True, "expires_at": int(self._replied_at) + 300}
            limit = {"used_percentage": self.five_hour_percent, "resets_at": int(self._began) + 7740}
            payload["rate_limits"] = {"five_hour": limit}
        return self._run("statusline", payload, COLUMNS=str(columns), NO_COLOR="" if color else "1").rstrip(
            "\n"
        )
