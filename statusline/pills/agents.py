from ..pill import Pill, detail, value
from ..session import Session


def agents_pill(session: Session) -> Pill | None:
    """Agents that run now."""
    count = session.activity.agents  # Subagents, workflow agents and in-process teammates.
    if not count:
        return None
    return Pill("agents", value(f"◈ {count}"), detail("agent" if count == 1 else "agents"))
