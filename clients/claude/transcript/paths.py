"""Where a profile's transcripts are. Every report on the history lists them, so this is kept lean."""

import os
import re
from collections.abc import Collection

from ....system.listing import entries_in, stamp_of
from ...records import File

COMPACTIONS = "calls.jsonl.record"


def folder_name(cwd: str) -> str:
    """The start of the name of a project's folder of transcripts. Several projects can share a folder."""
    return re.sub(r"[^A-Za-z0-9]", "-", cwd)[:200]


def agents_folder(transcript: str) -> str:
    return f"{transcript.removesuffix('.jsonl')}/subagents"


def side_file(entry: os.DirEntry[str], session: str, workflow_id: str = "") -> File | None:
    """An agent's transcript or a file of compactions, if the entry is one."""
    name = entry.name
    if name.startswith("agent-") and name.endswith(".jsonl"):
        kind = "compactions" if name.startswith("agent-acompact-") else "agent"  # Of clients near 2.1.30.
        agent_id = name[len("agent-") : -len(".jsonl")]
        return File(kind, entry.path, session, agent_id, workflow_id, *stamp_of(entry))
    return File("compactions", entry.path, session, "", "", *stamp_of(entry)) if name == COMPACTIONS else None


def _add_side_files(found: list[File], folder: str, session: str, workflow_id: str = "") -> None:
    for entry in entries_in(folder):
        if file := side_file(entry, session, workflow_id):
            found.append(file)
        elif entry.is_dir(follow_symlinks=False):
            own_id = entry.name if folder.endswith("/workflows") else workflow_id
            _add_side_files(found, entry.path, session, own_id)


def list_files(profile: str, only: Collection[str] = (), with_agents: bool = True) -> list[File]:
    found: list[File] = []
    for project in entries_in(f"{profile}/projects"):
        for entry in entries_in(project.path):
            session = entry.name.removesuffix(".jsonl")
            if only and session not in only:
                continue
            if session == entry.name:
                if with_agents:
                    _add_side_files(found, f"{entry.path}/subagents", session)
            elif not session.startswith("agent-"):
                found.append(File("main", entry.path, session, "", "", *stamp_of(entry)))
            elif with_agents and (file := side_file(entry, "")):  # Client 2.0 keeps agents here.
                found.append(file)
    return found


def meta_path(agent_file: str) -> str:
    return f"{agent_file.removesuffix('.jsonl')}.meta.json"
