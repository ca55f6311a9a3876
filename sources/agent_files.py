"""The `.meta.json` beside each agent's transcript, which tells of ends that fire no hook."""

from ..config.paths import file_name
from ..state.files import modified_at
from .json_files import read_object


def ended_at(transcript: str, agent_id: str) -> float | None:
    """When the agent finished, failed or was stopped by the user. None if it has not, or we cannot tell."""
    path = f"{transcript.removesuffix('.jsonl')}/subagents/agent-{file_name(agent_id)}.meta.json"
    at = modified_at(path)  # Taken first: if the agent restarts meanwhile, this is too early to count.
    meta = read_object(path) or {}
    return at if meta.get("finished") is True or meta.get("stoppedByUser") is True else None
