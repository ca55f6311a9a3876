from ..pill import Pill, label, value
from ..session import Session


def lines_pill(session: Session) -> Pill | None:
    """Lines added and removed."""
    added, removed = session.statusline.lines_added, session.statusline.lines_removed
    if not added and not removed:
        return None
    counts = [f"{sign}{count:.0f}" for sign, count in (("+", added), ("−", removed)) if count is not None]
    return Pill("plain", label("lines"), value(" ".join(counts)))
