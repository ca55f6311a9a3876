"""The keeper's side of the links' notes: which requests wait, which are under way, and what they used."""

from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from ..clients.catalog import client_at
from ..cost.request import Request
from ..state import codec, files, journal, steps
from ..state.codec import number, string, table
from ..state.steps import DONE, GRANTED, Grant, Step

# A request stays reserved for this long after its end, since its transcript may be the higher count.
_COUNTED_WITHIN_S = 1.0
_LONGEST_S = 3 * 3600  # No request takes longer.


class StepNote(Struct):
    name: str
    step: Step
    grant: Grant | None = None  # None while it waits.
    done_at: float = 0.0

    @property
    def path(self) -> str:
        return f"{steps.steps_dir()}/{self.name}"


class StepNotes:
    def __init__(self, on_used: Callable[[StepNote, Request | None], None]) -> None:
        self._notes: dict[str, StepNote] = {}
        self._on_used = on_used
        self._billed: dict[int, tuple[str, float]] = {}  # By client: the last total that was journalled.

    @property
    def waiting(self) -> list[StepNote]:
        """The oldest first."""
        return [note for note in self._notes.values() if not note.grant]

    @property
    def reserved(self) -> list[StepNote]:
        return [note for note in self._notes.values() if note.grant]

    def catch_up(self, now: float) -> None:
        """Call this before counting the spend, which it adds the clients' own totals to."""
        folder, names = steps.steps_dir(), set(files.names(steps.steps_dir()))
        new = [
            (name, Step.load(f"{folder}/{name}")) for name in names - self._notes.keys() if "." not in name
        ]
        for name, step in sorted(
            ((name, step) for name, step in new if step), key=lambda pair: pair[1].since
        ):
            self._notes[name] = StepNote(name, step, Grant.load(f"{folder}/{name}{GRANTED}"))
            self._bill(step.pid, step.session_id, step.total_usd)
        for note in list(self._notes.values()):
            if note.name + DONE in names and not note.done_at:
                self._finish(note, now)
            if self._is_over(note, now):
                del self._notes[note.name]
        for name in names:
            if name.partition(".")[0] not in self._notes:
                with suppress(OSError):
                    files.remove(f"{folder}/{name}")
        self._billed = {pid: last for pid, last in self._billed.items() if steps.is_running(pid)}

    def _is_over(self, note: StepNote, now: float) -> bool:
        if not note.grant:
            return not files.is_locked(note.path)  # Its turn was interrupted.
        if not (note.done_at or steps.is_running(note.step.pid)):
            note.done_at = now
        if note.done_at:
            return abs(now - note.done_at) > _COUNTED_WITHIN_S
        return abs(now - note.grant.at) > _LONGEST_S

    def _finish(self, note: StepNote, now: float) -> None:
        try:
            done = codec.loads(files.read(note.path + DONE))
        except (OSError, ValueError):
            note.done_at = now if abs(now - files.modified_at(note.path + DONE)) > _COUNTED_WITHIN_S else 0.0
            return  # The link is still writing it, or the disk is full.
        step, note.done_at = note.step, now
        self._bill(step.pid, string(done.get("session")), number(done.get("usd")))
        usage, at = table(done.get("usage")), note.grant.at if note.grant else now
        self._on_used(note, client_at(step.profile).request_from_link(usage, at) if usage else None)

    def _bill(self, pid: int, session_id: str, total_usd: float | None) -> None:
        last = self._billed.get(pid, ("", 0.0))
        if session_id and total_usd is not None and (session_id != last[0] or total_usd > last[1]):
            with suppress(OSError):  # The transcripts count the request a moment later.
                journal.append(session_id, journal.Event(event=journal.BILLED, pid=pid, usd=total_usd))
                self._billed[pid] = (session_id, total_usd)

    def grant(self, note: StepNote, usd: float, now: float) -> None:
        note.grant = Grant(usd=usd, at=now)
        note.grant.save(note.path + GRANTED)
        if not files.stamp(note.path + GRANTED):  # The disk is full. A step with no note goes on too.
            with suppress(OSError):
                files.remove(note.path)
