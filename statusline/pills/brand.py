from ..pill import Part, Pill, label, value
from ..session import Session


def brand_pill(session: Session) -> Pill:
    """Our name; it warns of a mistake in config.toml."""
    if session.settings.problems:  # The mistake would otherwise pass unseen.
        return Pill("warning", value("▲"), label("config.toml: run cockpit doctor", "config"))
    return Pill("brand", value("✦"), Part(("cockpit", None, None, None), soft=False))
