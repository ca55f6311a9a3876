from ..pill import Pill, label, value
from ..session import Session


def lines_pill(session: Session) -> Pill | None:
    """Lines that the session added and removed."""
    added, removed = session.client.lines_added, session.client.lines_removed
    if not added and not removed:
        return None
    counts = [f"{sign}{count:.0f}" for sign, count in (("+", added), ("−", removed)) if count is not None]
    return Pill("plain", label("lines"), value(" ".join(counts)))
