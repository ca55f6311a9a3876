"""An event as the page gets it, whether from a live journal or from the history."""

from ..history.deeds import Deed
from ..history.index.records import MAIN
from ..state.codec import Json
from ..text.times import iso
from .buildings import Zoning


def inhabitant_id(session: str, actor: int) -> str:
    return f"{session}/{actor}" if actor else session


def split_id(inhabitant: str) -> tuple[str, int]:
    session, _, actor = inhabitant.rpartition("/")
    return (session, int(actor)) if session and actor.isdecimal() and len(actor) < 11 else (inhabitant, 0)


def data(deed: Deed, zoning: Zoning) -> Json:
    return {
        "id": f"{deed.key:x}",
        "time": iso(deed.at),
        "inhabitant": inhabitant_id(deed.session, deed.actor),
        "session_id": deed.session,
        "project": deed.project or None,
        "agent": None if deed.agent == MAIN else deed.agent,
        "kind": deed.kind,
        "tool": deed.tool or None,
        "text": deed.subject,
        "duration_s": deed.seconds,
        "building": zoning.of(deed.kind, deed.tool),
    }
