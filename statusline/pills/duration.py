from ...text.numbers import DURATION_CELLS, duration
from ..pill import Pill, label, value
from ..session import Session


def duration_pill(session: Session) -> Pill | None:
    """How long the session has been open."""
    if session.duration_s is None:
        return None
    return Pill("plain", label("session", "up"), value(duration(session.duration_s), DURATION_CELLS))
