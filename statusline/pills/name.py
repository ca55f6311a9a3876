from ...text.cells import clip
from ..pill import Pill, value
from ..session import Session


def name_pill(session: Session) -> Pill | None:
    """The session's title."""
    name = session.statusline.name
    return Pill("plain", value(clip(name, 32), tight=clip(name, 16))) if name else None
