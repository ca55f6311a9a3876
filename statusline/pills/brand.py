from ..pill import Part, Pill, label, value
from ..session import Session


def brand_pill(session: Session) -> Pill:
    """Our mark. It also says when config.toml has a mistake, which would otherwise pass unseen."""
    if session.settings.problems:
        return Pill("warning", value("▲"), label("config.toml: run cockpit doctor", "config"))
    return Pill("brand", value("✦"), Part(("cockpit", None, None, None), soft=False))
