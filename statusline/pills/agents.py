from ..pill import Pill, extra, value
from ..session import Session


def agents_pill(session: Session) -> Pill | None:
    """Subagents, workflow agents and in-process teammates that are running now."""
    count = session.activity.agents
    if not count:
        return None
    return Pill("agents", value(f"◈ {count}"), extra("agent" if count == 1 else "agents"))
