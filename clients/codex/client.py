"""Codex CLI as a `Client`. Each method imports what it needs, since most commands need little."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING

from ...config import paths
from ..client import Client, refuse_flags, sessions_among_files
from .tool_names import KINDS

if TYPE_CHECKING:
    from collections.abc import Collection, Mapping, Sequence

    from ...cost.request import Request
    from ...state.codec import Json
    from ...system.git.hunks import Hunk
    from ...system.jsonl import LineRef
    from ...system.process import ClientProcess
    from .. import facts
    from ..client import Listing, Reader, Setup, SideFiles
    from ..edits import EditTexts
    from ..records import Cursor, File
    from .registry import Registry

_NOT_FOR_A_NEW_SESSION = (
    "--",
    "--worktree",
    "-C",
    "--cd",
    "--cloud",
    "--remote",
    "-V",
    "--version",
    "-h",
    "--help",
)


def folder_in(environment: Mapping[str, str]) -> str:
    return os.path.realpath(
        environment.get("CODEX_HOME") or f"{environment.get('HOME') or paths.home()}/.codex"
    )


class Codex(Client):
    name, title, tool_kinds, variables = "codex", "Codex", KINDS, ("CODEX_HOME",)
    capabilities = frozenset(("live", "hold", "shared"))
    interrupting_choice = "› 1. Cancel task"
    prompt_file = r"/\.tmp\w+\.md$"

    def own_folder(self) -> str:
        return folder_in(os.environ)

    def environment(self) -> dict[str, str | None]:
        return {"CODEX_HOME": None if self.folder == folder_in({}) else self.folder}

    def resume_arguments(self, session_id: str) -> list[str]:
        return ["resume", session_id]

    def start_arguments(self, session_id: str, given: Sequence[str]) -> list[str]:
        refuse_flags(given, _NOT_FOR_A_NEW_SESSION)
        return list(given)

    def files(self, only: Collection[str] = ()) -> list[File]:
        from . import rollouts

        every, first_at = rollouts.list_files(self.folder), min(map(rollouts.began_at, only), default=0)
        if not only:
            return every
        if not any(file.session in only for file in every):
            return []
        later = (file for file in every if rollouts.began_at(file.session) >= first_at)
        return [file for file in map(self.identified, later) if file.session in only]

    def identified(self, file: File) -> File:
        from .rollouts import identified

        return identified(self.folder, file)

    def sessions(self) -> list[File]:
        return sessions_among_files(self)

    def transcript_of(self, session_id: str, named: str = "") -> str:
        from .rollouts import path_of

        return named if os.path.exists(named) else path_of(self.folder, session_id)

    def read(self, file: File, cursor: Cursor, depth: int) -> Reader:
        from .reader import RolloutReader

        return RolloutReader(self.folder, file, cursor, depth)

    def side_files(self, main: File) -> SideFiles:
        from .rollouts import AgentRollouts

        return AgentRollouts(self.folder, main)

    def agent_file(self, transcript: str, agent_id: str) -> str:
        from .rollouts import path_of

        return path_of(self.folder, agent_id, thorough=False)

    def agent_info(self, agent_file: str) -> facts.AgentInfo | None:
        from .rollouts import agent_info

        return agent_info(agent_file)

    def text_at(self, ref: LineRef, as_typed: bool = False) -> str:
        from .tools import text_at, typed_part

        return (typed_part(text_at(ref)) if as_typed else text_at(ref))[:200_000]

    def input_at(self, ref: LineRef | None, call_id: str) -> facts.ToolInput:
        from .tools import input_at

        return input_at(ref)

    def output_at(self, ref: LineRef | None, call_id: str) -> tuple[str, str]:
        from .tools import fields_at, output_of

        return output_of(fields_at(ref))[0], ""

    def hunks_at(self, start: LineRef | None, end: LineRef | None, call_id: str) -> list[Hunk]:
        from .tools import change_at, hunks_of

        return hunks_of(change_at(end, call_id))

    def texts_at(self, start: LineRef | None, end: LineRef | None, call_id: str) -> EditTexts:
        from .tools import change_at, texts_of

        return texts_of(change_at(end, call_id))

    @cached_property
    def _registry(self) -> Registry:
        from .registry import Registry

        return Registry(self.folder)

    def registered(self) -> list[Listing]:
        return list(self._registry.entries())

    def registry_stamp(self, listing: Listing | None = None) -> object:
        return self.registered() if listing is None else self.registry_entry(listing)

    def registry_entry(self, listing: Listing) -> facts.RegistryEntry | None:
        return self._registry.entries().get(str(listing))

    def request_from_link(self, usage: Json, at: float) -> Request | None:
        from ...state.codec import dumps, string
        from ..decoding import parse_as
        from .requests import USAGE, Context, RequestMaker, Spent

        maker, known = RequestMaker(Context(at, string(usage.get("model")))), parse_as(USAGE, dumps(usage))
        return known and next(iter(maker.of_one(Spent(known))), None)

    def session_of_tool(self, environment: Mapping[str, str]) -> str | None:
        return environment.get("CODEX_SESSION_ID") or environment.get("CODEX_THREAD_ID") or None

    def started_by(self, process: ClientProcess) -> str:
        return self.session_of_tool(process.environment() or {}) or "" if process.has("exec", "e") else ""

    def setup(self, project: str, process: ClientProcess | None = None) -> Setup:
        from .settings import CodexSetup

        return CodexSetup(self, project, process)
