"""Sends a letter to a client's link, and returns the reply. A letter takes effect once, or this raises."""

import fcntl
import json
import os
import select
import time
import uuid
from contextlib import ExitStack

from ..config.errors import CockpitError
from ..sessions.ref import SessionRef
from ..state import codec, files
from ..state.codec import Json, string
from ..state.inbox import open_inbox
from ..state.steps import links_dir
from ..system.threads import polling

_TAKEN_REPLY_S = 3.0  # How much longer the link may take, once it has taken the letter.


def why_no_letters(ref: SessionRef) -> str:
    """Empty unless the session's client can never have the link."""
    why = f"{ref.client.title} takes prompts and answers only in its own pane. `cockpit jump` goes there"
    return why * ("link" not in ref.client.capabilities)


def _why_no_link(ref: SessionRef) -> str:
    if not ref.is_alive(time.time()):
        return "it has ended"
    if why := why_no_letters(ref):
        return why
    if (process := ref.process()) and ref.client.is_one_shot(process):
        return "it is a `claude -p`, which takes no prompts or answers"
    return "it has not loaded our plugin. Restart it after `cockpit install`"


def _write(inbox: int, line: bytes, deadline: float) -> None:
    for _ in polling(deadline - time.monotonic(), 0.002):
        try:
            fcntl.lockf(inbox, fcntl.LOCK_EX | fcntl.LOCK_NB)
            while line and select.select([], [inbox], [], max(0, deadline - time.monotonic()))[1]:
                line = line[os.write(inbox, line) :]
            return
        except (BlockingIOError, PermissionError):
            continue  # Another sender is writing.
        except BrokenPipeError:
            return


def _read(replies: int, reply: bytearray, deadline: float) -> bool:
    """Returns whether the reply is whole."""
    while not reply.endswith(b"\n"):
        if not select.select([replies], [], [], max(0, deadline - time.monotonic()))[0]:
            return False
        reply += os.read(replies, 1 << 16)
    return True


def post(ref: SessionRef, letter: Json, within_s: float, patience_s: float = 0.0) -> Json:
    """The link must take the letter `within_s`. It then waits up to `patience_s` for what comes of it."""
    if (process := ref.process()) and process.is_suspended():
        raise CockpitError("it is suspended. To go on: fg, in its terminal")
    if not ref.is_alive(time.time()) or (inbox := open_inbox(ref.pid)) is None:
        raise CockpitError(_why_no_link(ref))
    name, deadline, reply = uuid.uuid4().hex, time.monotonic() + within_s, bytearray()
    claim, pipe = f"{links_dir()}/{name}.claim", f"{links_dir()}/{name}.reply"
    with ExitStack() as stack:
        stack.callback(os.close, inbox)
        stack.callback(files.remove, claim)
        stack.callback(files.remove, pipe)
        files.touch(claim)
        os.mkfifo(pipe, 0o600)
        stack.callback(os.close, replies := os.open(pipe, os.O_RDWR))
        fields = letter | {"id": name, "session": ref.id, "patienceMs": round(patience_s * 1000)}
        # The first newline ends whatever a sender that was killed has left.
        _write(inbox, f"\n{json.dumps(fields)}\n".encode(), deadline)
        fcntl.lockf(inbox, fcntl.LOCK_UN)
        if not _read(replies, reply, deadline):
            try:
                os.unlink(claim)
                raise CockpitError(f"its client did not respond within {within_s:g} s")
            except FileNotFoundError:
                if not _read(replies, reply, deadline + patience_s + _TAKEN_REPLY_S):
                    return {"isLate": True}
    found = codec.loads(bytes(reply))
    if "error" in found:
        raise CockpitError(f"its client refused: {string(found['error'])}")
    return found
