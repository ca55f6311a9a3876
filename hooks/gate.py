"""The one hook that Claude Code waits for. `sh` starts it only while a flag is set; it returns on release."""

import _signal  # pyright: ignore[reportMissingImports]  # `signal` would import `enum`.
import posix
import time

from ..config import paths
from ..state import files, holds, journal, presence, steps
from ..state.codec import Json, string
from ..state.log import log
from ..state.stdin import BadInput, read_payload
from .recorder import MAX_BYTES, PATIENCE_S, is_our_command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

TIMEOUT_S = 86400
# The client restarts a workflow's agent that makes no progress for 600 s, except inside a tool's call.
WORKFLOW_PASSES_S = 540
_FIRST_LOOK_S, _LOOK_S = 0.001, 0.15
_CHECK_S = 2.0
_UPGRADE_S = 30  # How long the package may be missing before it counts as removed.
_signals: "Any" = _signal


class _Interrupted(Exception):
    pass


def _interrupt(_number: int, _frame: object) -> None:
    raise _Interrupted


def polling_while_held() -> "Iterator[None]":
    """Yields at once, then ever less often, and keeps a keeper running, which alone can release a hold.

    Ends when the client is gone, or the package that could release it is.
    """
    parent, pause_s = posix.getppid(), _FIRST_LOOK_S
    seen_at = time.monotonic()
    checked_at = seen_at - _CHECK_S
    while True:
        yield
        if (now := time.monotonic()) - checked_at >= _CHECK_S:
            checked_at, seen_at = now, now if files.stamp(__file__) else seen_at
            if posix.getppid() != parent or now - seen_at > _UPGRADE_S:
                return
            try:
                presence.start_keeper()
            except OSError as error:
                log("gate", error)
        time.sleep(pause_s)
        pause_s = min(_LOOK_S, pause_s * 1.2)


def _wait(pid: int, agent_id: str, longest_s: float) -> None:
    until = time.monotonic() + longest_s
    for _ in polling_while_held():
        if not holds.is_held(pid, paths.profile(), time.time(), agent_id) or time.monotonic() >= until:
            return


def hold(payload: Json) -> None:
    pid, began = presence.client_pid() or posix.getppid(), time.time()
    event, agent_id = string(payload.get("hook_event_name")), string(payload.get("agent_id"))[:120]
    if is_our_command(string(payload.get("prompt"))) or not holds.is_held(
        pid, paths.profile(), began, agent_id
    ):
        return
    if event != "PreToolUse" and steps.has_link(pid):
        return  # The link holds the request that follows, and can do that for longer.
    session_id = string(payload.get("session_id"))
    call_id = string(payload.get("tool_use_id"))[:120] if event == "PreToolUse" else ""
    waiter = holds.Waiter(pid=pid, agent_id=agent_id, event=event[:40], call_id=call_id, since=began)
    note = holds.begin_waiting(waiter)
    is_workflows = payload.get("agent_type") == "workflow-subagent" and event != "PreToolUse"
    try:
        _signals.signal(_signals.SIGTERM, _interrupt)
        _wait(pid, agent_id, WORKFLOW_PASSES_S if is_workflows else float("inf"))
    except _Interrupted:
        # Esc puts a held prompt back into the input box, and no hook reports that its turn never began.
        if event == "UserPromptSubmit" and session_id and time.time() - began < TIMEOUT_S - 1:
            prompt_id = string(payload.get("prompt_id"))[:120]
            journal.append(session_id, journal.Event(event=journal.INTERRUPT, pid=pid, prompt_id=prompt_id))
    finally:
        holds.end_waiting(note)
        if call_id and files.stamp(paths.journal(session_id)):
            journal.append(
                session_id, journal.Event(event=journal.RELEASED, agent_id=agent_id, call_id=call_id)
            )


def main() -> None:
    payload: Json = {}
    try:
        payload = read_payload(MAX_BYTES, PATIENCE_S)
    except (BadInput, OSError) as error:
        log("gate", str(error))
    try:
        hold(payload)
    except Exception as error:
        log("gate", error)
