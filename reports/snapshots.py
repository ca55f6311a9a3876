"""Saved reports. They outlast the transcripts, which the client deletes after a while."""

from ..config import paths
from ..system.listing import names_in
from ..system.versioned_json import read_document, write_document
from .report import VERSION, Report


def save_snapshot(report: Report) -> bool:
    """Replaces the team's last snapshot. A forgotten session gets none, as that would keep its prompts."""
    from ..history.health import was_forgotten

    if was_forgotten(report.session_ids):
        return False
    write_document(f"{paths.snapshots_dir()}/{paths.file_name(report.id)}.json", report, VERSION)
    return True


def _read(path: str) -> Report | None:
    return read_document(path, Report, VERSION, "snapshot", "is left as it is")


def snapshot_of(group_id: str) -> Report | None:
    return _read(f"{paths.snapshots_dir()}/{paths.file_name(group_id)}.json")


def snapshots() -> list[Report]:
    """The latest first."""
    found = (
        _read(f"{paths.snapshots_dir()}/{name}")
        for name in names_in(paths.snapshots_dir())
        if name.endswith(".json")
    )
    return sorted(filter(None, found), key=lambda report: -report.last_at)
