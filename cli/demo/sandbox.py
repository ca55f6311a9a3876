"""A scratch home in which we play Claude Code's part: the registered commands run as they do for it."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...clients.claude.client import ClaudeCode
from ...clients.claude.transcript.paths import agents_folder
from ...config import paths
from ...install import launchers
from ...keeper.control import stop_keeper
from ...state import files
from ...system import subprocesses
from .transcript_writer import TranscriptWriter

SESSION_ID = "demo"
_KEPT = ("PATH", "TERM", "NO_COLOR", "COLORFGBG", "LANG", "LC_ALL", "LC_CTYPE", "VISUAL", "EDITOR", "TZ")
_MODEL = "claude-opus-5-6"
_WINDOW = 400_000
_SIDE_CALL_USD = 0.012  # For a title or a suggestion, which is in no transcript.


@contextmanager
def scratch_home() -> Generator[Path]:
    """While it lasts, this process and its children have none of the user's files or variables."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="cockpit-demo-") as home:
        kept = {name: before[name] for name in _KEPT if name in before}
        os.environ.clear()
        # A package that was installed with `pip --user` is found through the real home.
        user_base = before.get("PYTHONUSERBASE") or f"{before.get('HOME', home)}/.local"
        os.environ.update(
            kept, HOME=home, TMUX_TMPDIR=home, CLAUDE_PID=str(os.getpid()), PYTHONUSERBASE=user_base
        )
        try:
            yield Path(home)
        finally:
            stop_keeper()
            os.environ.clear()
            os.environ.update(before)


class Sandbox:
    def __init__(self, home: Path, name: str = "shop", session_id: str = SESSION_ID, pid: int = 0) -> None:
        self.project, self._session_id, self._pid = home / name, session_id, pid or os.getpid()
        self.project.mkdir()
        self.cost_usd, self.tokens, self.five_hour_percent = 0.0, 0, 31
        transcript = Path(paths.profile(), "projects", name, f"{session_id}.jsonl")
        self.writer = TranscriptWriter(transcript, self.project, _MODEL)
        self.agents_folder = Path(agents_folder(str(self.writer.path)))
        self._prompt_id, self._began = "", time.time()
        self.replied_at = 0.0
        launchers.write()

    def git(self, *arguments: str) -> None:
        identity = ("-c", "user.name=Demo", "-c", "user.email=demo@example.com")
        with suppress(FileNotFoundError):  # Without git, the pill shows the folder.
            subprocesses.run(["git", *identity, *arguments], str(self.project), 30)

    def _run(self, launcher: str, payload: dict[str, object], **env: str) -> str:
        places = {"cwd": str(self.project), "transcript_path": str(self.writer.path)}
        prompt = {"prompt_id": self._prompt_id} if self._prompt_id else {}
        return subprocess.run(
            ["/bin/sh", "-c", launchers.command(launcher)],
            input=json.dumps({"session_id": self._session_id} | places | prompt | payload),
            env={**os.environ, "CLAUDE_PID": str(self._pid), **env},
            start_new_session=True,  # Ctrl+C should reach only the demo.
            stdout=subprocess.PIPE,
            encoding="utf-8",
            check=True,
        ).stdout

    def hook(self, event: str, **fields: object) -> None:
        self._run("hook", {"hook_event_name": event, **fields})

    def status(self, status: str, waiting_for: str = "") -> None:
        entry = {"status": status, "waitingFor": waiting_for, "statusUpdatedAt": time.time() * 1000}
        files.replace(ClaudeCode().registry_path(self._pid), json.dumps(entry).encode())

    def prompt(self, text: str) -> None:
        self.writer.prompt(text)
        self._prompt_id = self.writer.prompt_id
        self.hook("UserPromptSubmit", prompt=text)
        self.status("busy")
        self.line(80, color=False)  # The turn's cost counts from here.
        self.cost_usd += _SIDE_CALL_USD

    def rest(self) -> None:
        self.hook("Stop", background_tasks=[])
        self.status("idle")
        self.line(80, color=False)

    def line(self, columns: int, color: bool) -> str:
        payload: dict[str, object] = {
            "model": {"id": _MODEL, "display_name": "Opus 5.6"},
            "effort": {"level": "high"},
            "cost": {"total_cost_usd": self.cost_usd},
            "context_window": {
                "context_window_size": 1_000_000,
                "total_input_tokens": self.tokens,
                "used_percentage": round(self.tokens * 100 / _WINDOW) if self.tokens else None,
                "current_usage": {"cache_read_input_tokens": int(self.tokens * 0.93)},
            },
        }
        if self.replied_at:
            payload["prompt_cache"] = {"warm": True, "expires_at": int(self.replied_at) + 300}
            limit = {"used_percentage": self.five_hour_percent, "resets_at": int(self._began) + 7740}
            payload["rate_limits"] = {"five_hour": limit}
        drawn = self._run("statusline", payload, COLUMNS=str(columns), NO_COLOR="" if color else "1")
        return drawn.rstrip("\n")
