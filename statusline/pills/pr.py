from ...text.cells import clip
from ..pill import Pill, detail, label, value
from ..session import Session


def pr_pill(session: Session) -> Pill | None:
    """The branch's pull request, as a link."""
    client = session.client
    if not client.pr_number:
        return None
    state = clip(client.pr_state.replace("_", " "), 20)
    tone = "calm" if state == "approved" else "plain"
    return Pill(tone, label("PR"), value(f"#{client.pr_number:.0f}", link=client.pr_url), detail(state))
