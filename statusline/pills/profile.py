from ...text.cells import clip
from ...text.clean import summary
from ..pill import Pill, label, value
from ..session import Session


def profile_pill(session: Session) -> Pill | None:
    """Which `CLAUDE_CONFIG_DIR` this is: `~/.claude-work` reads `work`."""
    folder = summary(session.client.profile.rpartition("/")[2])
    if not folder:
        return None
    name = folder.lstrip(".").removeprefix("claude").strip("-_.") or "default"
    return Pill("plain", label("profile"), value(clip(name, 20)))
