from ..pill import Pill, detail, value
from ..session import Session


def agents_pill(session: Session) -> Pill | None:
    """Subagents, workflow agents and in-process teammates that are running now."""
    count = session.activity.agents
    if not count:
        return None
    return Pill("agents", value(f"◈ {count}"), detail("agent" if count == 1 else "agents"))
