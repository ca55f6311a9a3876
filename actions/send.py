"""Sends a prompt to a session through its link. The draft and an open dialog stay as they are."""

import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from ..config.errors import CockpitError
from ..sessions.ref import SessionRef
from ..state.codec import Json, string
from ..state.keeper_state import IN_A_MENU
from .caller import as_an_agents, calling_agent
from .letters import post

MAX_CHARACTERS = 100_000
_TAKEN_WITHIN_S = 0.7
_STARTS_WITHIN_S, _REFUSED_WITHIN_S = 0.5, 0.05
_AT_ONCE = 32
_STOPPED = "its turn was interrupted, and its client then takes only a prompt that is typed there"


class Delivery(NamedTuple):
    state: str  # delivered, queued or failed
    why: str = ""  # Why it is queued, or has failed.


def as_prompt(text: str, agent: str) -> str:
    """The text as a session gets it. `agent` is the session whose tool sends it; empty for a person."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")).strip("\n").rstrip()
    if not text.strip():
        raise CockpitError("the prompt is empty")
    if len(text) > MAX_CHARACTERS:
        raise CockpitError(f"a prompt has at most {MAX_CHARACTERS:,} characters; name a file in it instead")
    if re.search("[\0\udc80-\udcff]", text):
        raise CockpitError("the prompt is not UTF-8 text")
    if agent:
        return as_an_agents(text, agent)
    if path := re.match(r"\s*(/[^\s/]*/\S*)", text):  # The client would take it for a command.
        return f"`{path[1]}`{text[path.end() :]}"
    if text.lstrip().startswith("/"):
        raise CockpitError("a text that begins with / is a command, which has to be typed in the session")
    return text


def _deliver(ref: SessionRef, prompt: str, is_persons: bool) -> Delivery:
    entry = ref.entry()
    status = ("menu" if entry.waiting_for == IN_A_MENU else entry.status) if entry else ""
    patience_s = (
        _REFUSED_WITHIN_S if status == "waiting" else _STARTS_WITHIN_S / (2 if status == "busy" else 1)
    )
    try:
        letter: Json = {"kind": "prompt", "text": prompt, "isPersons": is_persons}
        reply = post(ref, letter, _TAKEN_WITHIN_S, patience_s)
    except (CockpitError, OSError) as error:
        return Delivery("failed", str(error))
    if reply.get("isGone"):
        return Delivery("failed", "it has ended, and another session runs in its place")
    if drop := string(reply.get("drop")):
        return Delivery("failed", _STOPPED if "was stopped" in drop else f"its client refused: {drop}")
    if ref.is_held(time.time()):
        return Delivery("queued", "it is held, and works on it once it may go on")
    if not reply.get("isLate"):
        return Delivery("delivered")
    whens = {
        "menu": "its menu is closed",
        "waiting": "its dialog is answered and its turn has ended",
        "busy": "its turn has ended",
    }
    return Delivery("queued", f"it gets it when {whens.get(status, 'it is ready')}")


def send(refs: Sequence[SessionRef], text: str) -> list[Delivery]:
    """What came of it, for each session."""
    prompt = as_prompt(text, agent := calling_agent())
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(partial(_deliver, prompt=prompt, is_persons=not agent), refs))
