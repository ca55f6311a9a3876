"""Gemini CLI as a `Client`, for the history."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, ClassVar

from msgspec.structs import replace

from ...config import paths
from ...system.listing import entries_in, stamp_of
from ..client import Client, sessions_among_files
from ..records import Cursor, File, ToolKind

if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

    from ..client import Reader

_ENDINGS = (".jsonl", ".json")


class GeminiCli(Client):
    name, title, variables = "gemini", "Gemini CLI", ("GEMINI_CLI_HOME",)
    tool_kinds: ClassVar[Mapping[str, ToolKind]] = {
        "run_shell_command": "command",
        **dict.fromkeys(("read_file", "read_many_files"), "read"),
        **dict.fromkeys(("glob", "grep_search", "search_file_content", "list_directory"), "search"),
        **dict.fromkeys(("write_file", "replace"), "edit"),
        **dict.fromkeys(("web_fetch", "google_web_search"), "web"),
        "invoke_agent": "agent",
        "ask_user": "question",
    }

    def own_folder(self) -> str:
        return f"{paths.env('GEMINI_CLI_HOME') or paths.home()}/.gemini"

    def files(self, only: Collection[str] = ()) -> list[File]:
        found: list[File] = []
        for project in entries_in(f"{self.folder}/tmp"):
            for entry in entries_in(f"{project.path}/chats"):
                if entry.name.startswith("session-") and entry.name.endswith(_ENDINGS):
                    found.append(File("main", entry.path, "", "", "", *stamp_of(entry)))
                else:  # A folder with a session's id has its agents.
                    agents = (each for each in entries_in(entry.path) if each.name.endswith(_ENDINGS))
                    found += (
                        File(
                            "agent",
                            each.path,
                            entry.name,
                            os.path.splitext(each.name)[0],
                            "",
                            *stamp_of(each),
                        )
                        for each in agents
                    )
        # The name of a session's file ends in the start of its id.
        return [file for file in found if not only or any(each[:8] in file.path for each in only)]

    def identified(self, file: File) -> File:
        from .reader import session_in

        return file if file.session else replace(file, session=session_in(file.path))

    def sessions(self) -> list[File]:
        return sessions_among_files(self)

    def read(self, file: File, cursor: Cursor, depth: int) -> Reader:
        from .reader import ChatReader

        return ChatReader(file, cursor, depth, self.tool_kinds)

    def resume_arguments(self, session_id: str) -> list[str]:
        return ["--resume", session_id]

    def environment(self) -> dict[str, str | None]:
        home = os.path.dirname(self.folder)
        return {"GEMINI_CLI_HOME": None if home == os.path.abspath(paths.home()) else home}
