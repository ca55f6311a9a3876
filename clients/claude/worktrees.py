"""Claude Code's `--worktree`, which keeps a session from writing to the main checkout."""

import mmap
import os
import re
from contextlib import suppress
from functools import lru_cache

from ...state import codec
from ...state.codec import string, table
from ...state.files import Stamp, stamp
from ...system.json_files import read_object
from ..client import Worktrees
from .settings import ClaudeSetup, state_file


@lru_cache(256)
def _launch_folder(transcript: str, _: Stamp | None) -> str:
    with (
        suppress(OSError, ValueError),
        open(transcript, "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as rows,
    ):
        if (at := rows.rfind(b'"type":"worktree-state"')) >= 0:
            row = codec.loads(rows[rows.rfind(b"\n", 0, at) + 1 : rows.find(b"\n", at) + 1])
            return string(table(row.get("worktreeSession")).get("originalCwd"))
    return ""


class ClaudeWorktrees(Worktrees):
    include_file = ".worktreeinclude"

    def isolating_arguments(self, main: str, name: str) -> list[str]:
        """The flag takes over a worktree that exists.

        In a repository that is not trusted yet it fails instead of asking, and a hook would make another.
        """
        folder = f"{main}/{self.folder}"
        if not os.path.isdir(f"{main}/.git") or os.path.realpath(folder) != folder:
            return []  # It might look for the worktree elsewhere.
        projects = table((read_object(state_file(self.client.profile)) or {}).get("projects"))
        layers = ClaudeSetup(self.client, main, None).layers().values()
        has_hook = any(table(layer.get("hooks")).get("WorktreeCreate") for layer in layers)
        is_trusted = table(projects.get(main)).get("hasTrustDialogAccepted") is True
        return ["--worktree", name] if is_trusted and not has_hook else []

    def locking_pid(self, reason: str) -> int:
        found = re.fullmatch(r"claude .*\(pid (\d{1,9})\b.*\)", reason)
        return int(found[1]) if found else 0

    def resume_folder(self, session_id: str, project: str) -> str:
        """Resumed from inside its worktree, an isolated session is put out of it."""
        if f"/{self.folder}/" not in project:
            return project
        transcript = self.client.transcript_of(session_id)
        return _launch_folder(transcript, stamp(transcript)) or project
