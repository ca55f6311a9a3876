"""What Claude Code runs to draw the pills. Whatever is wrong, it prints a line and exits 0."""

import posix
import sys
import time

from ..config import paths
from ..config.settings import Settings
from ..state import files, presence
from ..state.client import Client
from ..state.codec import Json, string
from ..state.live import Live
from ..state.log import log
from ..state.settings_cache import load_settings
from ..state.slow import Slow
from ..state.stdin import BadInput, read_payload
from .draw import draw
from .payload import client_of, duration_s, mistyped
from .session import Session
from .update import keep_payload, unguarded_gauge, updated_session

MAX_BYTES = 1 << 20
_PATIENCE_S = 0.4  # Well within the second after which the client starts the next run.
_UNKNOWN_COLUMNS = 80
_USAGE = """\
Usage: cockpit-statusline < STATUS.json

  Draws the pills for the JSON that Claude Code gives a status line.
  Run `cockpit install` to use it, or `cockpit preview` to see it.
"""


def _drawn(session: Session) -> str:
    given = paths.env("COLUMNS").strip()
    columns = (int(given) if given.isdecimal() and len(given) < 6 else 0) or _UNKNOWN_COLUMNS
    return draw(session, columns, color=not paths.env("NO_COLOR"), colorfgbg=paths.env("COLORFGBG"))


def _line(session_id: str, payload: Json, client: Client | None, settings: Settings) -> str:
    now = time.time()
    if session_id:
        try:
            session = updated_session(session_id, client, settings, now)
            session.duration_s = duration_s(payload)
            return _drawn(session)
        except Exception as error:  # A part of the cache that parsed, and is wrong all the same.
            log("status line", error)
            _forget_cache(session_id)
    # From the input alone.
    client = client or Client(cwd=paths.env("CLAUDE_PROJECT_DIR"))
    slow = Slow(budget=unguarded_gauge(session_id, presence.keeper_runs(), now))
    return _drawn(Session(settings, client, Live(), slow, now))


def _forget_cache(session_id: str) -> None:
    try:
        for part in ("live.json", "client.json", "slow.json"):
            files.remove(paths.session_part(session_id, part))
    except OSError as error:
        log("status line", error)


def _print(text: str) -> None:
    posix.write(1, text.encode(errors="replace"))


def _render() -> None:
    payload: Json = {}
    try:
        payload = read_payload(MAX_BYTES, _PATIENCE_S)
    except (BadInput, OSError) as error:
        log("status line", str(error))
    session_id = string(payload.get("session_id"))
    if payload and not session_id:
        log("status line", "stdin has no session_id")
    if wrong := mistyped(payload):
        log("status line", f"stdin has the wrong type in {', '.join(wrong)}")
    session_id = session_id or paths.env("CLAUDE_CODE_SESSION_ID")
    client = client_of(payload, presence.client_pid()) if payload else None
    settings = load_settings()
    _print(_line(session_id, payload, client, settings) + "\n")
    if session_id:
        try:
            if client and settings.command_run:
                keep_payload(session_id, payload, client)
            presence.announce(session_id)
        except OSError as error:
            log("status line", error)


def main() -> None:
    if "--help" in sys.argv or "-h" in sys.argv:
        return _print(_USAGE)
    try:
        _render()
    except OSError as error:  # Nobody is reading.
        log("status line", error)
    except Exception as error:
        log("status line", error)
        _print("cockpit: run `cockpit doctor`\n")
