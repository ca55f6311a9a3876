from ...text.cells import clip
from ..pill import Pill, detail, value
from ..session import Session


def command_pill(session: Session, name: str = "command") -> Pill | None:
    """The output of your own `command.run`."""
    output = (session.keeper.outputs or {}).get(name)
    if not output or name not in session.settings.commands:
        return None
    title = [detail(name)] * (name != "command")
    return Pill("plain", *title, value(clip(output, 40), tight=clip(output, 20)))
