from ...text.cells import clip
from ..pill import Pill, label, value
from ..session import Session


def vim_pill(session: Session) -> Pill | None:
    """The prompt's vim mode."""
    mode = session.statusline.vim_mode
    return Pill("plain", label("vim"), value(clip(mode, 12))) if mode else None
