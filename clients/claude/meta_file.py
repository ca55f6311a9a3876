"""The `.meta.json` beside an agent's transcript."""

from ...state import files
from ...state.codec import string
from ...system.json_files import read_object
from ..facts import AgentInfo


def read_meta(path: str, stamp: files.Stamp) -> AgentInfo:
    """The file also tells of ends that fire no hook. Old clients write none."""
    meta = read_object(path) or {}
    teammate = meta.get("taskKind") == "in_process_teammate"
    # A teammate's `agentType` is its name.
    kind = (string(meta.get("spawnedAgentType")) or "teammate") if teammate else string(meta.get("agentType"))
    return AgentInfo(
        type=kind,
        name=string(meta.get("name")),
        description=string(meta.get("description")),
        model=string(meta.get("model")).replace("inherit", ""),
        call_id=string(meta.get("toolUseId")),
        parent_id=string(meta.get("parentAgentId")),
        phase=string(meta.get("workflowPhase")),
        team=string(meta.get("teamName")),
        built_in=meta.get("isBuiltIn") is True,
        teammate=teammate,
        finished=meta.get("finished") is True,
        stopped=meta.get("stoppedByUser") is True,
        written_at=stamp[0] / 1e9,
    )
