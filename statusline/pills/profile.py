from ...text.cells import clip
from ...text.clean import summary
from ..pill import Pill, label, value
from ..session import Session


def profile_pill(session: Session) -> Pill | None:
    """Which Claude Code profile this is."""
    folder = summary(session.statusline.profile.rpartition("/")[2])
    if not folder:
        return None
    name = folder.lstrip(".").removeprefix("claude").strip("-_.") or "default"  # `~/.claude-work` is `work`.
    return Pill("plain", label("profile"), value(clip(name, 20)))
