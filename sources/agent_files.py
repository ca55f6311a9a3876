"""An agent's transcript, and the `.meta.json` beside it, which also tells of ends that fire no hook."""

import os
from contextlib import suppress

from msgspec import Struct

from ..config.paths import file_name
from ..state.codec import string
from ..state.files import modified_at
from .json_files import read_object


class Meta(Struct, frozen=True):
    type: str = ""
    name: str = ""  # What others address it by.
    description: str = ""
    model: str = ""  # An alias, an id or `inherit`.
    call_id: str = ""  # Of the call that started it.
    parent_id: str = ""
    phase: str = ""
    team: str = ""
    built_in: bool = False
    teammate: bool = False
    finished: bool = False  # Well or badly.
    stopped: bool = False
    written_at: float = 0.0


def agents_folder(transcript: str) -> str:
    return f"{transcript.removesuffix('.jsonl')}/subagents"


def meta_path(agent_transcript: str) -> str:
    return f"{agent_transcript.removesuffix('.jsonl')}.meta.json"


def meta_path_of(transcript: str, agent_id: str) -> str:
    """`transcript` is the session's."""
    return meta_path(f"{agents_folder(transcript)}/agent-{file_name(agent_id)}.jsonl")


def agent_transcripts(folder: str) -> dict[str, str]:
    """By agent id. A `.meta.json` with no transcript is left over from before a `/clear`."""
    with suppress(OSError, ValueError):
        names = (name for name in os.listdir(folder) if name.startswith("agent-") and name.endswith(".jsonl"))
        return {name[len("agent-") : -len(".jsonl")]: f"{folder}/{name}" for name in names}
    return {}


def read_meta(path: str) -> Meta:
    at = modified_at(path)  # Taken first: if the agent restarts meanwhile, this is too early to count.
    meta = read_object(path) or {}
    teammate = meta.get("taskKind") == "in_process_teammate"
    return Meta(
        # A teammate's `agentType` is its name.
        type=(string(meta.get("spawnedAgentType")) or "teammate")
        if teammate
        else string(meta.get("agentType")),
        name=string(meta.get("name")),
        description=string(meta.get("description")),
        model=string(meta.get("model")),
        call_id=string(meta.get("toolUseId")),
        parent_id=string(meta.get("parentAgentId")),
        phase=string(meta.get("workflowPhase")),
        team=string(meta.get("teamName")),
        built_in=meta.get("isBuiltIn") is True,
        teammate=teammate,
        finished=meta.get("finished") is True,
        stopped=meta.get("stoppedByUser") is True,
        written_at=at,
    )


def ended_at(transcript: str, agent_id: str) -> float | None:
    """When the agent finished, failed or was stopped by the user. None if it has not, or we cannot tell."""
    meta = read_meta(meta_path_of(transcript, agent_id))
    return meta.written_at if meta.finished or meta.stopped else None
