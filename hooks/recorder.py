"""What Claude Code runs on each event. It never prints or fails: either would show in the conversation."""

from ..state import fold, journal, presence
from ..state.codec import Json, string
from ..state.log import log
from ..state.stdin import BadInput, read_payload
from .events import add_place, event_of

MAX_BYTES = 64 << 20
PATIENCE_S = 3.0


def is_our_command(prompt: str) -> bool:
    return prompt.partition(" ")[0] in ("/cockpit", "/cockpit:cockpit")


def record(payload: Json) -> None:
    session_id = string(payload.get("session_id"))
    event = event_of(payload, presence.client_pid())
    if not session_id or not event.event:
        raise BadInput("stdin has no session_id or no hook_event_name")
    if event.event == "UserPromptSubmit" and is_our_command(event.text):
        return  # It starts no turn.
    try:
        live = fold.current(session_id)
        if event.event == "SessionStart" or live.env is None or live.pid != event.pid:
            add_place(event, payload)
    finally:  # Whatever is wrong with the cache, the event is kept.
        journal.append(session_id, event)
    fold.advance(session_id)
    presence.announce(session_id)


def main() -> None:
    try:
        record(read_payload(MAX_BYTES, PATIENCE_S))
    except BadInput as error:
        log("hook", str(error))
    except Exception as error:
        log("hook", error)
