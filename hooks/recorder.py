"""What Claude Code runs on each event. It never prints or fails: either would show in the conversation."""

from ..state import fold, journal, presence
from ..state.codec import Json, string
from ..state.log import log
from ..state.stdin import BadInput, read_payload
from .events import add_place, event_of, rejections_in

MAX_BYTES = 64 << 20
PATIENCE_S = 3.0


def is_our_command(prompt: str) -> bool:
    return prompt.partition(" ")[0] in ("/cockpit", "/cockpit:cockpit")


def record(payload: Json, other_profile: str = "") -> None:
    """`other_profile` is that of a client whose hooks run apart from the session's process."""
    session_id = string(payload.get("session_id"))
    event = event_of(payload, 0 if other_profile else presence.client_pid())
    if not session_id or not event.event:
        raise BadInput("stdin has no session_id or no hook_event_name")
    if event.event == "UserPromptSubmit" and is_our_command(event.text) and not other_profile:
        return  # `/cockpit` starts no turn.
    try:
        hooks = fold.current(session_id)
        if (
            event.event == "SessionStart"
            or hooks.env is None
            or (hooks.pid != event.pid and not other_profile)
        ):
            add_place(event, payload, other_profile)
    finally:  # Whatever is wrong with the cache, the event is kept.
        journal.append(session_id, event)
    if event.event == journal.TOOLS_END:
        for rejection in rejections_in(payload, event.pid):
            rejection.t = event.t
            journal.append(session_id, rejection)
    fold.advance(session_id)
    presence.announce(session_id)
    if event.is_users_prompt:  # The keeper has until the first tool call to see what the user has changed.
        presence.wake_keeper(session_id)


def main() -> None:
    try:
        record(read_payload(MAX_BYTES, PATIENCE_S))
    except BadInput as error:
        log("hook", str(error))
    except Exception as error:
        log("hook", error)
