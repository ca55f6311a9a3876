"""Claude Code as a `Client`. Each method imports what it needs, since most commands need little."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ...config import paths
from ...state.codec import string
from ...state.files import Stamp, size, stamp
from ...system.jsonl import LineRef
from ...system.listing import entries_in, names_in
from ..client import Client, refuse_flags
from ..edits import EditTexts
from ..records import Cursor, File
from .tool_names import KINDS, PATTERNS
from .transcript import paths as places

if TYPE_CHECKING:
    from collections.abc import Collection, Mapping, Sequence
    from pathlib import Path

    from ...cost.request import Request
    from ...state.codec import Json
    from ...system.git.hunks import Hunk
    from ...system.process import ClientProcess
    from .. import facts
    from ..client import Listing, Reader, Replay, Setup, SideFiles, Worktrees
    from ..dialogs import Answer, Dialog
    from ..records import Record

_STUB_BYTES = 256 << 10  # No stub is larger.
_SESSION_ID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_ONE_SHOT = ("-p", "--print")
_NOT_FOR_A_NEW_SESSION = ("--", "-w", "--worktree", "--tmux", "--session-id", "--bg", "--background")


@lru_cache(256)
def _text_at(ref: LineRef) -> str:
    from .transcript.rows import row_at, text_of

    return text_of(row_at(ref))[:200_000]


@lru_cache(8192)
def _agent_info(path: str, written: Stamp) -> facts.AgentInfo:
    from .meta_file import read_meta

    return read_meta(path, written)


def _fullness(path: str) -> tuple[bool, int]:
    """Of a session's files in several folders, the fullest is its transcript. A stub has no reply."""
    parts = (LineRef(path, at, _STUB_BYTES).read() for at in (0, max(0, size(path) - _STUB_BYTES)))
    return any(b'"usage"' in part for part in parts), size(path)


class ClaudeCode(Client):
    name, title, tool_kinds, variables = "claude", "Claude Code", KINDS, ("CLAUDE_CONFIG_DIR",)
    capabilities = frozenset(("live", "hold", "link", "count", "statusline", "cache", "teams"))
    tool_patterns, worktrees_folder = PATTERNS, ".claude/worktrees"
    screenless_flags = (*_ONE_SHOT, *Client.screenless_flags)
    prompt_file = r"claude-prompt-[0-9a-f-]+\.md"

    def __init__(self, profile: str = "") -> None:
        self.profile = self.folder = profile or self.own_folder()

    def own_folder(self) -> str:
        return paths.profile()

    def sessions(self) -> list[File]:
        found: dict[str, File] = {}
        for file in places.list_files(self.profile, with_agents=False):
            if (other := found.setdefault(file.session, file)) is not file:
                found[file.session] = max(other, file, key=lambda each: _fullness(each.path))
        return sorted(found.values(), key=lambda file: -file.written_at)

    def read(self, file: File, cursor: Cursor, depth: int) -> Reader:
        from .transcript.reader import TranscriptReader

        return TranscriptReader(file, cursor, depth)

    def resume_arguments(self, session_id: str) -> list[str]:
        return ["--resume", session_id]

    def attach_arguments(self, job_id: str) -> list[str]:
        return ["attach", job_id]

    def start_arguments(self, session_id: str, given: Sequence[str]) -> list[str]:
        refuse_flags(given, (*_NOT_FOR_A_NEW_SESSION, *self.screenless_flags))
        return ["--session-id", session_id, *given]

    def worktrees(self) -> Worktrees:
        from .worktrees import ClaudeWorktrees

        return ClaudeWorktrees(self)

    def environment(self) -> dict[str, str | None]:
        return {"CLAUDE_CONFIG_DIR": None if self.profile == paths.default_profile() else self.profile}

    def files(self, only: Collection[str] = ()) -> list[File]:
        return places.list_files(self.profile, only)

    def identified(self, file: File) -> File:
        if file.session:
            return file
        place = self.place_of(file.path)
        return replace(file, session=(place and place.session) or f"agent-{file.agent_id}")

    def transcript_of(self, session_id: str, named: str = "") -> str:
        if size(named) > _STUB_BYTES:
            return named
        name = f"{os.path.basename(session_id)}.jsonl"
        found = (f"{each.path}/{name}" for each in entries_in(f"{self.profile}/projects"))
        files = list(filter(os.path.lexists, dict.fromkeys((named, *found)))) or [named]
        return max(files, key=_fullness) if files[1:] else files[0]

    def may_be_of(self, transcript: str, folder: str) -> bool:
        return os.path.basename(os.path.dirname(transcript)).startswith(places.folder_name(folder))

    def side_files(self, main: File) -> SideFiles:
        from .agent_files import AgentFolders

        return AgentFolders(self, main)

    def agent_file(self, transcript: str, agent_id: str) -> str:
        return f"{places.agents_folder(transcript)}/agent-{paths.file_name(agent_id)}.jsonl"

    def agent_info(self, agent_file: str) -> facts.AgentInfo | None:
        # The stamp is taken first: if the agent restarts meanwhile, its time is too early to count.
        written = stamp(path := places.meta_path(agent_file))
        return written and _agent_info(path, written)

    def replay(self, transcript: str, copy: Path, stand_in: Sequence[Record]) -> Replay:
        from .replay import FileReplay

        return FileReplay(self, transcript, copy, stand_in)

    def text_at(self, ref: LineRef, as_typed: bool = False) -> str:
        from .transcript import inputs

        return inputs.as_typed(_text_at(ref)) if as_typed else _text_at(ref)

    def input_at(self, ref: LineRef | None, call_id: str) -> facts.ToolInput:
        from ..facts import ToolInput
        from .transcript.tools import input_at

        given, names = input_at(ref, call_id), ("command", "description", "prompt", "name", "subagent_type")
        return ToolInput(given, *(string(given.get(name)) for name in names))

    def output_at(self, ref: LineRef | None, call_id: str) -> tuple[str, str]:
        from .transcript.tools import result_at

        told, kept = result_at(ref, call_id)
        mentioned = re.search(r"written to: (/.*?\.output)", told)
        return told, string(kept.get("backgroundOutputPath")) or (mentioned[1] if mentioned else "")

    def hunks_at(self, start: LineRef | None, end: LineRef | None, call_id: str) -> list[Hunk]:
        from .transcript.tools import edit_hunks, input_at, result_at

        return edit_hunks(result_at(end, call_id)[1], lambda: input_at(start, call_id))

    def texts_at(self, start: LineRef | None, end: LineRef | None, call_id: str) -> EditTexts:
        from .transcript.tools import edit_texts, input_at, result_at

        return edit_texts(result_at(end, call_id)[1] or input_at(start, call_id))

    def registry_path(self, listing: Listing | None = None) -> str:
        return f"{self.profile}/sessions" + ("" if listing is None else f"/{listing}.json")

    def registered(self) -> list[Listing]:
        names = names_in(self.registry_path())
        return [int(name[:-5]) for name in names if re.fullmatch(r"[0-9]+\.json", name)]

    def registry_stamp(self, listing: Listing | None = None) -> object:
        return stamp(self.registry_path(listing))

    def registry_entry(self, listing: Listing) -> facts.RegistryEntry | None:
        from .registry import read_entry

        return read_entry(self.registry_path(listing))

    def request_from_link(self, usage: Json, at: float) -> Request | None:
        from .transcript.usage import reported_request

        return reported_request(usage, at)

    def dialog_of(self, reported: Json) -> Dialog:
        from .dialogs import dialog_of

        return dialog_of(reported)

    def verdict_of(self, dialog: Dialog, answer: Answer) -> Json:
        from .dialogs import verdict_of

        return verdict_of(dialog, answer)

    def has_taken(self, dialog: Dialog, answer: Answer, outcome: Json) -> bool:
        from .dialogs import has_taken

        return has_taken(dialog, answer, outcome)

    def session_of_tool(self, environment: Mapping[str, str]) -> str | None:
        named = environment.get("CLAUDE_CODE_SESSION_ID", "")
        # An editor's extension sets CLAUDECODE in the person's own terminal too, together with its port.
        is_tool = named or (environment.get("CLAUDECODE") and "CLAUDE_CODE_SSE_PORT" not in environment)
        return (named if re.fullmatch(_SESSION_ID, named) else "") if is_tool else None

    def shows_an_agent(self, screen: list[str]) -> bool:
        below_the_prompt = re.split(r"\n─{8,}[^\n]*", "\n".join(screen))[-1]
        return "◯ main" in below_the_prompt or any(
            re.match(r"\W*Viewing @.* esc to", line) for line in screen
        )

    def is_one_shot(self, process: ClientProcess) -> bool:
        return process.has(*_ONE_SHOT)

    def keeps_no_transcript(self, process: ClientProcess) -> bool:
        return process.has("--no-session-persistence")

    def teammate_of(self, process: ClientProcess) -> tuple[str, str]:
        name, _, team = process.option("--agent-id").partition("@")
        return name, team

    def teammate_under(self, pid: int, name: str, team: str) -> int:
        from ...system.process import started_with

        return started_with(pid, "--agent-id", f"{name}@{team}")

    def forked_from(self, process: ClientProcess) -> str:
        named = (process.option("--resume") or process.option("-r")) if process.has("--fork-session") else ""
        return named if re.fullmatch(_SESSION_ID, named) else ""

    def started_by(self, process: ClientProcess) -> str:
        """Only for `claude -p`: a tmux server that an agent once started hands this to every later pane."""
        env = (process.environment() or {}) if self.is_one_shot(process) else {}
        return self.session_of_tool(env) or ""

    def stop_job(self, job_id: str, process: ClientProcess) -> None:
        from .jobs import stop

        stop(job_id, process)

    def teams(self) -> list[facts.TeamConfig]:
        from .team_files import read_teams

        return read_teams(self.profile)

    def tasks(self, team: str) -> list[facts.Task]:
        from .team_files import read_tasks

        return read_tasks(self.profile, team)

    def setup(self, project: str, process: ClientProcess | None = None) -> Setup:
        from .settings import ClaudeSetup

        return ClaudeSetup(self, project, process)
