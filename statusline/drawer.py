"""The drawer: a Python that has started already, and draws the line for `line.sh`.

The keeper starts it, and it ends with the keeper. It is a process of its own, so that no work of the keeper's
delays a line, and so that it can take on each client's environment and run the very code of a full render.
"""

import gc
import posix
import select
import time

from ..config import paths
from ..state import codec, files, presence, steps
from ..state.codec import Json, items, string, table
from ..state.log import log
from ..text.redact import redact
from . import frames
from .known import Known
from .render import Render
from .updates import Updates

_SEPARATOR = frames.SEPARATOR.encode()
_CLOCK_S = 0.02  # A file's time can be this far behind the clock.
_DURATION = b'"total_duration_ms":'
_SWEEP_S = 60


def _pattern(data: bytes, payload: Json, shows_duration: bool) -> tuple[bytes, bytes, bytes]:
    """The payloads that draw the same: the text before the duration, a pattern for that, and the rest."""
    milliseconds = table(payload.get("cost")).get("total_duration_ms")
    head, _, rest = data.partition(_DURATION)
    digits, tail = str(milliseconds).encode(), rest.lstrip(b" ")
    if shows_duration or not digits.isdigit() or not tail.startswith(digits) or _DURATION in rest:
        return data, b"", b""
    pattern = b"[1-9]" + b"[0-9]" * (len(digits) - 1) if digits[1:] else b"[0-9]"
    return head + _DURATION + rest[: len(rest) - len(tail)], pattern, tail[len(digits) :]


def _send(path: str, data: bytes) -> None:
    """Raises OSError if nobody reads. The pipe is not kept open, because its end is the shell's deadline."""
    pipe = posix.open(path, posix.O_WRONLY | posix.O_NONBLOCK)
    try:
        posix.write(pipe, data)
    finally:
        posix.close(pipe)


def _has_a_secret(value: object) -> bool:
    if isinstance(value, str):
        return redact(value) != value
    return any(map(_has_a_secret, (*table(value).values(), *items(value))))


class Drawer:
    def __init__(self) -> None:
        self._folder = frames.folder()
        self._last: dict[int, int] = {}  # By client: a hash of its last request and answer.
        self._harmless: dict[int, int] = {}  # By client: a hash of a payload that holds no secret.
        self._stored: dict[int, int] = {}  # By client: a hash of the text of its frame.
        self._sessions: dict[str, Known] = {}
        self._updates, self._swept_at = Updates(), 0.0

    def serve(self) -> None:
        """Until stdin ends."""
        files.make_folder(self._folder)
        for name in ("requests", *(f"reply{number}" for number in range(frames.SLOTS))):
            files.remove(path := f"{self._folder}/{name}")
            posix.mkfifo(path, 0o600)
        requests, rest = posix.open(f"{self._folder}/requests", posix.O_RDWR | posix.O_NONBLOCK), b""
        frames.remove_frames()
        files.replace(f"{self._folder}/drawer", f"{posix.getpid()}\n".encode())
        try:
            while 0 not in (ready := select.select([0, requests], [], [], self._updates.wait_s())[0]):
                try:
                    *lines, rest = (rest + (posix.read(requests, 1 << 16) if ready else b"")).split(b"\n")
                except BlockingIOError:  # A render that waited too long has taken it back.
                    continue
                for line in lines:
                    self._take(line)
                rest = rest[-(1 << 16) :]
                try:
                    self._updates.send_due(self._sessions)
                except Exception as error:  # The clients' own runs go on.
                    log("drawer", error)
        finally:
            files.remove(f"{self._folder}/drawer")
            frames.remove_frames()

    def _take(self, line: bytes) -> None:
        try:
            asker, size, *values, data = line.split(_SEPARATOR, len(frames.VARIABLES) + 2)
            replies = f"{self._folder}/reply{int(asker) % frames.SLOTS}"
            _send(replies, b"")  # If the shell has given up or was killed, its payload may be out of date.
        except (ValueError, OSError):
            return
        render, frame, began_at = None, b"", time.time()
        try:
            is_whole = str(len(line) - len(asker) - len(size) - 1).encode() == size
            if is_whole and (render := self._render(values, data)):
                frame = frames.escaped(render.line)
        except Exception as error:  # With no frame, the shell runs Python, which says what is wrong.
            log("drawer", error)
        try:
            _send(replies, b"%s %d\n%s\n" % (asker, len(frame), frame))
        except OSError:
            return  # The shell has just gone.
        try:
            if render:
                render.finish()
                self._keep(render, _SEPARATOR.join([b"", *values, b""]), data, began_at)
                if known := self._sessions.get(render.session_id):
                    known.prepare()
                self._updates.note_run(presence.client_pid(), render, values)
            if abs(began_at - self._swept_at) > _SWEEP_S:
                self._sweep()
        except OSError as error:
            log("drawer", error)

    def _render(self, values: list[bytes], data: bytes) -> Render | None:
        """None for what only the client's own process can draw, such as the first of several lines."""
        try:
            payload = codec.loads(data)
            frames.take_on(values)
        except ValueError:
            return None
        is_placed = paths.env("CLAUDE_CONFIG_DIR")[:1] in ("", "/") and string(payload.get("session_id"))
        return Render(payload, time.time(), self._sessions) if is_placed else None

    def _keep(self, render: Render, variables: bytes, data: bytes, began_at: float) -> None:
        """Stores the frame once it has been drawn twice running, with the time for which it will hold."""
        pid, session = presence.client_pid(), paths.file_name(render.session_id)
        pattern = _pattern(data, render.payload, "duration" in render.settings.statusline_pills)
        before, self._last[pid] = self._last.get(pid), hash((variables, pattern, render.line))
        frame = f"{self._folder}/{pid}.frame"
        if before != self._last[pid] or not render.may_be_kept:
            if self._stored.pop(pid, None):
                frames.remove(frame)
            return
        if self._harmless.get(pid) != hash(pattern):
            if _has_a_secret(render.payload) or _has_a_secret(data.decode(errors="replace")):
                return
            self._harmless[pid] = hash(pattern)
        if not (holds_s := render.holds_s()):
            return
        text = frames.stored_text(session, (variables + pattern[0], *pattern[1:]), render.line)
        if self._stored.get(pid) != hash(text) or not files.stamp(frame):
            frames.store(frame, text)
            self._stored[pid] = hash(text)
        frames.renew(frame, began_at - _CLOCK_S, render.now + holds_s - _CLOCK_S)

    def _sweep(self) -> None:
        """Removes what is left of clients that have ended."""
        self._swept_at, self._sessions = time.time(), {}
        for name in filter(str.isdecimal, files.names(self._folder)):
            if not steps.is_running(int(name)):
                frames.remove_with_draft(f"{self._folder}/{name}.frame")
                files.remove(f"{self._folder}/{name}")
                self._updates.forget(int(name))
                for known in (self._last, self._harmless, self._stored):
                    known.pop(int(name), None)
        gc.collect()


def main() -> None:
    try:
        Drawer().serve()
    except Exception as error:
        log("drawer", error)
