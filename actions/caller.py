"""Tells whether a person runs this command, or an agent's tool does."""

import math
import os

from ..clients.catalog import client_at, own_profiles
from ..hooks.events import as_relayed
from ..sessions.notes import note_of
from ..sessions.ref import live_sessions
from ..system.process import ClientProcess
from ..text.ids import short_id

_UNKNOWN = "unknown"


def calling_agent() -> str:
    """The id of the session in whose tool this runs, or a word that stands for it. Empty for a person.

    A tool can drop its variables or leave its parent, so either sign is enough.
    """
    running = {ref.key: ref.id for ref in live_sessions()}
    above = (running[pid] for pid in ClientProcess(os.getpid(), math.inf).parent_pids() if pid in running)
    named = (client_at(profile).session_of_tool(os.environ) for profile in own_profiles())
    return next(above, "") or next((each or _UNKNOWN for each in named if each is not None), "")


def as_an_agents(text: str, agent: str) -> str:
    """The text, marked so that neither the model nor our views take it for the person's."""
    name = "" if agent == _UNKNOWN else f"From the session {note_of(agent).nickname or short_id(agent)}:\n"
    return as_relayed(name + text)
