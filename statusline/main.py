"""What Claude Code runs to draw the pills. Whatever is wrong, it prints a line and exits 0."""

import posix
import sys
import time

from ..config import paths
from ..state import files, presence, steps
from ..state.codec import Json
from ..state.log import log
from ..state.stdin import BadInput, Input
from . import frames
from .render import Render

MAX_BYTES = 1 << 20
_PATIENCE_S = 0.4  # Well within the second after which a client may start the next run.
_USAGE = """\
Usage: cockpit-statusline < STATUS.json

  Draws the pills for the JSON that Claude Code gives a status line.
  Run `cockpit install` to use it, or `cockpit preview` to see it.
"""


def _print(text: str) -> None:
    posix.write(1, text.encode(errors="replace"))


def _leave_a_child_for_updates(pid: int, render: Render) -> None:
    if posix.fork():
        return
    try:
        posix.closerange(0, 1024)  # The client waits for the end of our output.
        from .updates import send_until_the_next_run

        send_until_the_next_run(pid, render)
    except Exception as error:
        log("status line", error)
    finally:
        posix._exit(0)  # pyright: ignore[reportPrivateUsage]


def _render() -> None:
    payload, given = Json(), Input(MAX_BYTES)
    try:
        if "--begun" in sys.argv:  # By `line.sh`, which got no line from the drawer.
            frames.drop_requests()
            given.take_all(3)
        payload = given.read(_PATIENCE_S)
    except (BadInput, OSError) as error:
        log("status line", str(error))
    render = Render(payload, time.time(), {})
    try:
        _print(render.line + "\n")
    finally:
        render.finish()
    frames.note_client(pid := presence.client_pid(), bool(payload) and given.is_one_line)
    # Its own link may not listen yet.
    if pid and render.session_id and paths.env("COCKPIT_LINE") and files.stamp(steps.links_dir()):
        _leave_a_child_for_updates(pid, render)


def main() -> None:
    if "--help" in sys.argv or "-h" in sys.argv:
        return _print(_USAGE)
    try:
        _render()
    except OSError as error:  # Such as when the client no longer reads our output.
        log("status line", error)
    except Exception as error:
        log("status line", error)
        _print("cockpit: run `cockpit doctor`\n")
