"""OpenCode as a `Client`, for the history."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, ClassVar

from ...config import paths
from ...system.listing import names_in
from ..client import Client, sessions_among_files
from ..records import Cursor, File, ToolKind

if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

    from ..client import Reader


class OpenCode(Client):
    name, title, variables = "opencode", "OpenCode", ("XDG_DATA_HOME", "OPENCODE_DB")
    tool_kinds: ClassVar[Mapping[str, ToolKind]] = {
        "bash": "command",
        "read": "read",
        **dict.fromkeys(("grep", "glob", "list"), "search"),
        **dict.fromkeys(("edit", "write", "multiedit", "apply_patch"), "edit"),
        **dict.fromkeys(("webfetch", "websearch"), "web"),
        "task": "agent",
        "question": "question",
    }

    def own_folder(self) -> str:
        """Or the one database that OPENCODE_DB names."""
        data = paths.env("XDG_DATA_HOME") or f"{paths.home()}/.local/share"
        return os.path.join(data, "opencode", paths.env("OPENCODE_DB"))

    def files(self, only: Collection[str] = ()) -> list[File]:
        from .database import files_in

        names = (
            name for name in names_in(self.folder) if name.startswith("opencode") and name.endswith(".db")
        )
        databases = [f"{self.folder}/{name}" for name in names]
        if not databases:  # The folder of an old client stands for a database that cannot be read.
            databases = [
                *filter(os.path.isfile, [self.folder]),
                *filter(os.path.isdir, [f"{self.folder}/storage/message"]),
            ]
        return [file for path in databases for file in files_in(path) if not only or file.session in only]

    def sessions(self) -> list[File]:
        return sessions_among_files(self)

    def read(self, file: File, cursor: Cursor, depth: int) -> Reader:
        from .reader import SessionReader

        return SessionReader(file, cursor, depth, self.tool_kinds)

    def resume_arguments(self, session_id: str) -> list[str]:
        return ["--session", session_id]

    def environment(self) -> dict[str, str | None]:
        if os.path.isfile(self.folder):
            return {"OPENCODE_DB": self.folder}
        data = os.path.dirname(self.folder)
        return {"XDG_DATA_HOME": None if data == os.path.abspath(f"{paths.home()}/.local/share") else data}
