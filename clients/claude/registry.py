"""Claude Code's registry of its live sessions."""

from ...state.codec import number, string
from ...system.json_files import read_object
from ...text.clean import summary
from ..facts import RegistryEntry


def read_entry(path: str) -> RegistryEntry | None:
    fields = read_object(path)
    if fields is None:
        return None
    if fields.get("parkedJobId"):  # A client that has sent its turn to the background goes on saying `busy`.
        fields |= {"status": "idle", "statusUpdatedAt": None}
    milliseconds = number(fields.get("statusUpdatedAt")) or number(fields.get("updatedAt")) or 0
    return RegistryEntry(
        summary(string(fields.get("status"))),
        milliseconds / 1000,
        summary(string(fields.get("waitingFor"))),
        int(number(fields.get("pid"), 2**31 - 1) or 0),
        string(fields.get("sessionId")),
        string(fields.get("cwd")),
        string(fields.get("tmux")).rpartition(".")[2],
        (number(fields.get("startedAt")) or 0) / 1000,
        summary(string(fields.get("name")), 60),
        summary(string(fields.get("jobId")), 60) if fields.get("kind") == "bg" else "",
        string(fields.get("procStart")),
    )
