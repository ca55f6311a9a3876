"""All that one session has changed: its edits, by its transcripts, and what its commands did, by its log."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from msgspec import Struct

from ..sessions.detail.changed_files import ChangedFile, as_the_session_spells, edited_files
from ..sessions.detail.records import ToolCall
from ..sessions.detail.session import SessionDetail
from ..sessions.live.command_effects import runs_on
from ..state import presence
from ..system.contents import Content, read_content
from ..system.threads import polling
from . import log
from .log import Change
from .steps import Step, edit_step, file_of, pair_renames, patch_by_transcript, split
from .versions import read_sides
from .writers import HOOK, may_write

LOGGED_WITHIN_S = 4.0  # After a call's end, as a rule.
_CLOCK_S = 0.02
_LATEST_CALLS = 50
MAX_UNDONE_BYTES = 32 << 20


class Findings(Struct, frozen=True):
    """What the log adds to the transcripts. It never changes, so any thread can read it."""

    by_commands: dict[str, list[Step]] = {}  # By path: all steps of a file that a command has changed.
    by_others: dict[str, list[tuple[float, str]]] = {}  # By real path: when, and which session.
    watched: frozenset[str] = frozenset()
    unwatched: frozenset[str] = frozenset()


def present(real: str) -> Content | None:
    """The file as it is now. Raises OSError if it cannot be read."""
    return read_content(real, MAX_UNDONE_BYTES)


class Work:
    def __init__(self, session: SessionDetail, root: str) -> None:
        self.session, self.root, self._real_root = session, root.rstrip("/"), os.path.realpath(root)
        self.tool_calls, self.found = session.transcripts.tool_calls, Findings()
        self._offset, self._lock = 0, threading.RLock()
        self._roots: dict[Change, str] = {}
        self._changes = defaultdict[str, list[Change]](list)  # By real path.
        self._split: dict[Change, list[Step]] = {}
        self._surprising: set[Change] = (
            set()
        )  # Edits alone were logged, and a hook turned out to have a part.
        self._reals: dict[str, str] = {}
        self._edits: dict[ToolCall, Step] = {}
        self._may_write: dict[ToolCall, bool] = {}

    @property
    def surprises(self) -> int:
        """Rises when `steps` has found more than the last `refresh` did."""
        return len(self._surprising)

    def spelled(self, real: str) -> str:
        return as_the_session_spells(real, self.root, self._real_root)

    def real_of(self, path: str) -> str:
        """An edit goes through a link, and a command's change is logged where it was seen."""
        if path not in self._reals:
            steps = self.found.by_commands.get(path)
            self._reals[path] = steps[0].real if steps else os.path.realpath(path)
        return self._reals[path]

    def refresh(self) -> Findings:
        """Reads what is new in the log. This can take a while, and can run git."""
        with self._lock:
            entries, self._offset = log.read(self.session.id, self._offset)
            by_others = {path: list(each) for path, each in self.found.by_others.items()}
            for entry in entries:
                for change in entry.changes:
                    by_others.setdefault(change.path, []).extend((change.at, each) for each in change.others)
                    if change.calls:
                        self._roots[change] = entry.root
                        self._changes[change.path].append(change)
            reals = [real for real, changes in self._changes.items() if any(map(self._has_command, changes))]
            self._split_up(reals)
            steps = {path: found for path in map(self.spelled, reals) if (found := self._assembled(path))}
            by_commands = {path: each for path, each in steps.items() if not all(one.is_edit for one in each)}
            pair_renames([step for each in by_commands.values() for step in each])
            watched = self.found.watched.union(*(entry.watched for entry in entries))
            unwatched = self.found.unwatched.union(*(entry.unwatched for entry in entries))
            self.found = Findings(by_commands, {k: v for k, v in by_others.items() if v}, watched, unwatched)
            return self.found

    def catch_up(self) -> Findings:
        """Like `refresh`, but first gives the keeper time for the calls that have just ended."""
        for _ in polling(LOGGED_WITHIN_S):
            self.session.refresh(time.time())
            self.refresh()
            # The client says that it is idle before it writes the end of the call that was interrupted.
            cut = self.session.open_calls() if self.session.watcher.is_idle else []
            latest = (*self.tool_calls.ended_calls[-_LATEST_CALLS:], *cut)
            if not any(self.is_awaited(call, time.time()) for call in latest):
                break
        return self.found

    def _has_command(self, change: Change) -> bool:
        """Or anything else that the transcript does not show."""
        calls = filter(None, map(self.tool_calls.calls.get, change.calls))
        is_hooked = any(name.startswith(HOOK) for name in change.calls)
        return is_hooked or any(call.kind != "edit" for call in calls) or change in self._surprising

    def _split_up(self, reals: Iterable[str]) -> None:
        """Splits each change once the transcript has its calls, and the results of its edits."""
        ready: dict[Change, list[ToolCall]] = {}
        for change in (each for real in reals for each in self._changes.get(real, ())):
            calls = [call for call in map(self.tool_calls.calls.get, change.calls) if call]
            is_open = len(calls) < sum(not name.startswith(HOOK) for name in change.calls) or any(
                each.kind == "edit" and each.is_open for each in calls
            )
            if change not in self._split and not (is_open and abs(time.time() - change.at) < LOGGED_WITHIN_S):
                ready[change] = calls
        sides = read_sides({change: self._roots[change] for change in ready})
        for change in sorted(ready, key=lambda each: each.at):
            known = (step for each in self._changes[change.path] for step in self._split.get(each, ()))
            placed = {
                call
                for step in known
                if not step.is_by_hook
                for call in step.calls
                if call.change or change not in sides
            }
            calls = [
                call
                for call in ready[change]
                if (call.change or call.kind != "edit")
                and call not in placed
                and not (call.id in change.early and call.at > change.at + _CLOCK_S)
            ]
            names = (name.removeprefix(HOOK) for name in change.calls if name.startswith(HOOK))
            hooked = [call for call in map(self.tool_calls.calls.get, names) if call]
            if ready[change] or hooked:
                steps = split(change, sides.get(change), calls, hooked, self.spelled(change.path))
                self._split[change] = steps
                self._surprising.update([change] * any(step.is_by_hook for step in steps))

    def _assembled(self, path: str) -> list[Step]:
        place = as_the_session_spells(path, self._real_root, self.root)
        changes = sorted(
            self._changes.get(place) or self._changes.get(self.real_of(path), []), key=lambda c: c.at
        )
        seen = [step for change in changes for step in self._split.get(change, ()) if step.path == path]
        placed = {call for step in seen if not step.is_by_hook for call in step.calls}
        file = self.tool_calls.edited.get(path)
        unseen = (self._edit(call) for call in list(file.edits if file else ()) if call not in placed)
        return sorted([*seen, *unseen], key=lambda step: step.at)

    def _edit(self, call: ToolCall) -> Step:
        return self._edits.get(call) or self._edits.setdefault(call, edit_step(call, self.real_of(call.path)))

    def shown_steps(self, path: str) -> list[Step]:
        """Quick, and enough to draw. An edit's patch may be missing."""
        steps, file = self.found.by_commands.get(path, []), self.tool_calls.edited.get(path)
        known = {call for step in steps for call in step.calls}
        return [*steps, *(self._edit(call) for call in (file.edits if file else ()) if call not in known)]

    def steps(self, path: str) -> list[Step]:
        """Oldest first, each with its patch if that can be known. This can run git."""
        with self._lock:
            self._split_up([self.real_of(path)])
            steps, like = self._assembled(path), None
            with suppress(OSError):
                like = present(self.real_of(path))
            for step in steps:
                if step.is_edit and not step.patch:
                    step.patch = patch_by_transcript(step, like)
            return steps

    def files(self, calls: Collection[ToolCall] | None = None) -> dict[str, ChangedFile]:
        """Those that these calls have changed, or that any has."""
        own = set(calls or ())
        found = dict(self.tool_calls.edited) if calls is None else edited_files(c for c in calls if c.change)
        for path in self.found.by_commands:
            steps = [
                each for each in self.shown_steps(path) if calls is None or not own.isdisjoint(each.calls)
            ]
            if steps and not all(step.twin and step.letter == "D" for step in steps):
                found[path] = file_of(path, steps)
        return found

    def may_write(self, call: ToolCall) -> bool:
        if call.kind == "edit":
            return bool(call.change)
        if call not in self._may_write:
            self._may_write[call] = may_write(call.kind, call.subject)
        return self._may_write[call]

    def is_awaited(self, call: ToolCall, now: float) -> bool:
        """Whether the keeper is about to log it. An old client says `denied` of an interrupted call too."""
        if call.id in self.found.watched or call.id in self.found.unwatched:
            return False
        is_recent = call.is_open or abs(now - (call.ended_at or call.at)) < LOGGED_WITHIN_S
        return (
            is_recent
            and self.may_write(call)
            and self.session.watcher.has_keeper_state
            and presence.keeper_runs()
        )

    def unknown(self, calls: list[ToolCall], now: float, most: int) -> list[ToolCall]:
        """The latest commands that may have changed files that nobody saw."""

        def each() -> Iterator[ToolCall]:
            for call in reversed(calls):
                is_seen = call.id in self.found.watched and not (call.task_id or runs_on(call.subject))
                may_have = call.kind == "command" and not is_seen and call.status != "denied"
                if may_have and self.may_write(call) and not self.is_awaited(call, now):
                    yield call

        return list(islice(each(), most))
