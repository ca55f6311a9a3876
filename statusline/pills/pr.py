from ...text.cells import clip
from ..pill import Pill, detail, label, value
from ..session import Session


def pr_pill(session: Session) -> Pill | None:
    """The branch's pull request."""
    statusline = session.statusline
    if not statusline.pr_number:
        return None
    state = clip(statusline.pr_state.replace("_", " "), 20)
    tone = "calm" if state == "approved" else "plain"
    number = value(f"#{statusline.pr_number:.0f}", link=statusline.pr_url)
    return Pill(tone, label("PR"), number, detail(state))
