from ..pill import Part, Pill, value
from ..session import Session


def brand_pill(session: Session) -> Pill:
    """Our mark. It also says when config.toml has a mistake, which would otherwise pass unseen."""
    if session.settings.problems:
        return Pill(
            "warning", value("▲"), Part(("config.toml: run cockpit doctor", "config", "config"), soft=False)
        )
    return Pill("brand", value("✦"), Part(("cockpit", None, None), soft=False))
