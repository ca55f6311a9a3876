from ...text.cells import clip
from ..pill import Pill, value
from ..session import Session


def command_pill(session: Session) -> Pill | None:
    """What the user's own command printed when the keeper last ran it."""
    output = session.slow.command_output
    if not output or not session.settings.command_run:
        return None
    return Pill("plain", value(clip(output, 40), tight=clip(output, 20)))
