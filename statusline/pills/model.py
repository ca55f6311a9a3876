from ...text.cells import clip
from ..pill import Pill, detail, label, value
from ..session import Session


def model_pill(session: Session) -> Pill | None:
    """The model, its effort, and fast mode, which multiplies the price."""
    client = session.client
    name = client.model or client.model_id
    if not name:
        return None
    if name.startswith("arn:"):  # It holds the number of the account.
        name = name.rpartition(":")[2].rpartition("/")[2]
    parts = [value(clip(name, 28), tight=clip(name.partition(" (")[0], 14))]
    if client.effort:
        parts += [detail(clip(client.effort, 10)), label("effort")]
    return Pill("model", *parts, value("fast" if client.fast else ""))
