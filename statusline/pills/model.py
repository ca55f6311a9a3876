from ...text.cells import clip
from ..pill import Pill, detail, label, value
from ..session import Session


def model_pill(session: Session) -> Pill | None:
    """Model and effort."""
    statusline = session.statusline
    name = statusline.model or statusline.model_id
    if not name:
        return None
    if name.startswith("arn:"):  # It holds the number of the account.
        name = name.rpartition(":")[2].rpartition("/")[2]
    parts = [value(clip(name, 28), tight=clip(name.partition(" (")[0], 14))]
    if statusline.effort:
        parts += [detail(clip(statusline.effort, 10)), label("effort")]
    return Pill("model", *parts, value("fast" if statusline.fast else ""))  # Fast mode multiplies the price.
