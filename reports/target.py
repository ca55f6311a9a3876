"""What a TARGET means: a session or a team, which may be left only in a saved report."""

from collections.abc import Iterator

from ..sessions.lookup import Names
from ..sessions.ref import SessionRef


def _titles() -> Iterator[tuple[str, str]]:
    from ..history.health import stored_titles  # Slow, and most names are found before this.

    yield from stored_titles()


def find(target: str) -> SessionRef:
    from .snapshots import snapshots  # Slow, and a side pane needs none.

    saved = snapshots()
    ids = [(name, report.id) for report in saved for name in (report.id, *report.session_ids)]
    return Names(ids, [(report.team, report.id) for report in reversed(saved)], _titles()).find(
        target, "team or session", or_its_group=True
    )


def find_session(text: str) -> SessionRef:
    return Names(titles=_titles()).find(text)
