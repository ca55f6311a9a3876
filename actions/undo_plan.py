"""Works out what an undo, a redo or a putting back would do to the files. Nothing is written here."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial

from ..changes.collisions import name_of_session
from ..changes.fragments import Fragments
from ..changes.log import Version
from ..changes.overwritten import lost_in
from ..changes.patch import Patch, is_same
from ..changes.review import Review, Undo, mark_of, redo_copies, standing_hunks
from ..changes.steps import EDGE_S, Step
from ..changes.work import Work, present
from ..changes.writers import real_place
from ..config.errors import CockpitError
from ..sessions.detail.records import ToolCall
from ..sessions.detail.turns import Turn
from ..sessions.ref import SessionRef
from ..system.contents import Content
from ..text.clean import summary
from ..text.folders import relative, with_relative_paths
from ..text.numbers import counted, listed

NO_COPY = "no copy of it was kept"
_ORIGINS = {
    "older": "it may have been moved here or been ignored before, and so be the only copy",
    "git": "git changed it, in a checkout, a pull, a merge or a reset",
}
_MIDWAY = "it changed midway through a command that does not name it, so you may have saved it"


@dataclass
class Plan:
    ref: SessionRef
    root: str  # Through no link.
    what: str  # Such as `turn 3`.
    verb: str = "Undo"  # or Redo, Put back
    now: dict[str, Content | None] = field(default_factory=dict[str, Content | None])  # By real path.
    then: dict[str, Content | None] = field(default_factory=dict[str, Content | None])
    clashes: list[str] = field(default_factory=list[str])  # With any, nothing is changed.
    left: list[str] = field(default_factory=list[str])  # What it cannot take back, and why.
    warnings: list[str] = field(default_factory=list[str])  # What to check before a yes.
    has_midway: bool = False  # It leaves files that `takes_midway` would take back.
    marks: list[str] = field(default_factory=list[str])
    cleared: list[str] = field(default_factory=list[str])  # The files in which the session has nothing left.
    redone: Undo | None = None

    @property
    def changed(self) -> list[str]:
        return sorted(path for path in self.then if self.then[path] != self.now[path])

    def name(self, real: str) -> str:
        return relative(real, self.root)

    def read(self, real: str) -> Content | None:
        """The file as the plan leaves it so far. Raises OSError."""
        if real not in self.now:
            if real_place(real) != real:
                raise OSError(0, "A folder above it is now a link")
            self.now[real] = self.then[real] = present(real)
        return self.then[real]

    def clash(self, real: str, lines: Collection[int]) -> None:
        numbers = sorted(set(filter(None, lines)))
        if numbers:
            where = f"line{'s' * bool(numbers[1:])} {listed(list(map(str, numbers)))}"
            self.clashes.append(f"{self.name(real)} has been changed since, at {where}")
        else:
            since = "changed" if self.then[real] else "removed or renamed"
            self.clashes.append(f"{self.name(real)} has been {since} since")

    def unreadable(self, real: str, error: OSError) -> None:
        reason, real = error.strerror or str(error), error.filename or real
        self.clashes.append(f"{self.name(real)} cannot be changed: {reason[:1].lower()}{reason[1:]}")


def doubt_of(step: Step, calls: Collection[ToolCall] | None = None, takes_midway: bool = False) -> str:
    """Why the step may not be wholly the work of the session, or of these calls. Empty if it is."""
    if step.others:
        return f"it cannot be told from the work of {' and '.join(map(name_of_session, step.others))}"
    if step.is_mixed:
        return "it cannot be told from a change made outside the session"
    if step.origin:
        return _ORIGINS[step.origin]
    if calls is not None and any(call not in calls for call in step.calls):
        return "it cannot be told from the work of another turn"
    return _MIDWAY if step.is_midway and not takes_midway else ""


class _Unwinding:
    """Takes steps back, each file's latest first."""

    def __init__(self, plan: Plan, steps: list[Step], undone: Collection[str]) -> None:
        self._plan, self._undone = plan, undone
        self._stacks = defaultdict[str, list[Step]](list)
        for step in sorted(steps, key=lambda step: step.at):
            self._stacks[step.real].append(step)
        for real in list(self._stacks):
            try:
                self._unwind(real, None)
            except OSError as error:
                plan.unreadable(real, error)

    def _unwind(self, real: str, until: Step | None) -> None:
        plan, stack = self._plan, self._stacks[real]
        while stack and (step := stack.pop()) is not until:
            if step.twin:
                self._unwind(step.twin.real, step.twin)
                self._move_back(*((step, step.twin) if step.letter == "R" else (step.twin, step)))
            elif step.patch:
                standing = standing_hunks(step, self._undone)
                only = standing if len(standing) < len(step.hunks) else None
                plan.then[real], _, clashes = step.patch.apply(plan.read(real), only, back=True)
                if clashes:
                    plan.clash(real, clashes)
                    stack.clear()

    def _move_back(self, new: Step, old: Step) -> None:
        """Later edits move along."""
        plan = self._plan
        moved, there = plan.read(new.real), plan.read(old.real)
        if moved and not there:
            plan.then[old.real], plan.then[new.real] = moved, None
        elif moved or not (isinstance(old.patch, Patch) and is_same(there, old.patch.before)):
            plan.clash(old.real if there else new.real, ())


def _plan_of(work: Work, what: str) -> Plan:
    return Plan(work.session.watcher.ref, os.path.realpath(work.root), what)


def _undoing(plan: Plan, work: Work, review: Review, steps: list[Step], doubt: Callable[[Step], str]) -> Plan:
    undone = set(review.undone)
    steps = [each for each in dict.fromkeys(steps) if standing_hunks(each, undone)]
    reasons = {each.real: why for each in steps if (why := doubt(each) or NO_COPY * (not each.patch))}
    reasons |= {
        each.real: reasons[each.twin.real] for each in steps if each.twin and each.twin.real in reasons
    }
    plan.left += [f"{plan.name(real)}: {why}" for real, why in sorted(reasons.items())]
    plan.has_midway = _MIDWAY in reasons.values()
    steps = [each for each in steps if each.real not in reasons]
    _Unwinding(plan, steps, undone)
    plan.marks = [mark_of(step) for step in steps]
    _warn(plan, work, steps)
    _note_cleared(plan, work, review, {step.path for step in steps})
    return plan


def _command(call: ToolCall, work: Work) -> str:
    return f"`{summary(with_relative_paths(call.subject, work.root) or call.tool, 40)}`"


def _warn(plan: Plan, work: Work, steps: list[Step]) -> None:
    during, now = defaultdict[ToolCall, list[str]](list), time.time()
    for step in steps:
        is_long = (work.session.elapsed_s(step.call, now) or 0) > 2 * EDGE_S
        if is_long and not (step.is_named or step.is_by_hook):
            during[step.call].append(plan.name(step.real))
    for call, names in during.items():
        changed = f"{listed(list(dict.fromkeys(names)))} changed while {_command(call, work)} ran"
        plan.warnings.append(f"{changed}. If you saved a change then, it is undone too")
    if guessed := list(dict.fromkeys(plan.name(step.real) for step in steps if step.is_guessed)):
        rebuilt = "from the transcript, which does not keep line ends, nor the tabs of a large file"
        plan.warnings.append(f"With no copy, {listed(guessed)} is rebuilt {rebuilt}")


def _note_cleared(plan: Plan, work: Work, review: Review, paths: Collection[str]) -> None:
    undone = {*review.undone, *plan.marks}
    for path in paths:
        if not any(standing_hunks(step, undone) for step in work.steps(path)):
            plan.cleared.append(work.real_of(path))


def _note_unknown(plan: Plan, work: Work, calls: list[ToolCall], now: float) -> None:
    unseen = (call for call in calls if call.kind == "command" and work.is_awaited(call, now))
    if found := [*work.unknown(calls, now, len(calls)), *unseen]:
        commands = listed(list(dict.fromkeys(_command(call, work) for call in found)))
        plan.left.append(f"any change by {commands} that was not seen")


def plan_files(work: Work, review: Review, paths: list[str], takes_midway: bool = False) -> Plan:
    """All of the session's changes to these files, also under their earlier names."""
    names, steps = list(paths), list[Step]()
    for path in names:
        for step in work.steps(path):
            steps.append(step)
            if step.twin and step.twin.path not in names:
                names.append(step.twin.path)
    what = relative(paths[0], work.root) if len(paths) == 1 else counted(len(paths), "file")
    doubt = partial(doubt_of, takes_midway=takes_midway)
    plan = _undoing(_plan_of(work, f"the changes to {what}"), work, review, steps, doubt)
    bases = {os.path.basename(path) for path in paths}
    naming = [
        call
        for call in work.tool_calls.ended_calls
        if call.kind == "command" and any(each in call.subject for each in bases)
    ]
    _note_unknown(plan, work, naming, time.time())
    return plan


def plan_turn(work: Work, review: Review, turn: Turn, now: float, takes_midway: bool = False) -> Plan:
    calls = set(turn.calls)
    paths = {*work.files(turn.calls), *work.found.by_commands}
    steps = [step for path in sorted(paths) for step in work.steps(path) if not calls.isdisjoint(step.calls)]
    doubt = partial(doubt_of, calls=calls, takes_midway=takes_midway)
    plan = _undoing(_plan_of(work, f"turn {turn.number}"), work, review, steps, doubt)
    _note_unknown(plan, work, turn.calls, now)
    return plan


def _one_hunk(plan: Plan, real: str, patch: Patch | Fragments | None, hunk: int) -> Plan:
    try:
        if patch is None:
            plan.left.append(f"{plan.name(real)}: {NO_COPY}")
        else:
            plan.then[real], _, clashes = patch.apply(plan.read(real), {hunk}, back=True)
            if clashes:
                plan.clash(real, clashes)
    except OSError as error:
        plan.unreadable(real, error)
    return plan


def _hunk_words(name: str, line: int) -> str:
    return f"the change to {name}" + (f" at line {line}" if line else "")


def plan_hunk(work: Work, review: Review, path: str, step_key: str, hunk: int) -> Plan:
    """The user has picked it, so it is taken back even if it may not be the session's work."""
    step = next((each for each in work.steps(path) if each.key == step_key), None)
    if step is None or hunk not in standing_hunks(step, review.undone):
        raise CockpitError("that has been undone already")
    what = _hunk_words(relative(path, work.root), step.hunks[hunk].first_changed if step.hunks else 0)
    plan = _one_hunk(_plan_of(work, what), step.real, step.patch, hunk)
    plan.marks = [mark_of(step, hunk)]
    _note_cleared(plan, work, review, [path])
    return plan


def plan_line(work: Work, review: Review, path: str, line: int) -> Plan:
    """The session's latest hunk that has changed this line of the file as it is now."""
    for step in work.steps(path)[::-1]:
        for hunk in standing_hunks(step, review.undone) if step.patch and step.hunks else ():
            plan = plan_hunk(work, review, path, step.key, hunk)
            blocks = Patch(plan.then.get(step.real), plan.now.get(step.real)).hunks
            shown = blocks or step.hunks[hunk : hunk + 1] * bool(plan.clashes)
            if any(each.first_changed <= line <= each.last_changed for each in shown):
                return plan
    raise CockpitError(f"the session has not changed line {line} of {relative(path, work.root)}")


def plan_git_hunk(work: Work, real: str, patch: Patch, hunk: int, line: int) -> Plan:
    """A hunk of what git sees, whoever has made it."""
    plan = _plan_of(work, "")
    plan.what = _hunk_words(plan.name(real), line)
    return _one_hunk(plan, real, patch, hunk)


def plan_put_back(work: Work, review: Review, path: str) -> Plan:
    lost, real = lost_in(work, path, set(review.undone)), work.real_of(path)
    if not lost.hunks:
        raise CockpitError(f"nothing of this session's is missing from {relative(path, work.root)}")
    plan = _plan_of(work, f"the overwritten lines of {relative(path, work.root)}")
    plan.verb, plan.now[real], plan.then[real] = "Put back", lost.now, lost.mended
    if lost.clashes:
        plan.clash(real, lost.clashes)
    return plan


def plan_redo(ref: SessionRef, review: Review) -> Plan:
    """Takes back the session's last undo."""
    if not review.undos:
        raise CockpitError("there is no undo to redo. One is kept for 7 days")
    undo, copies = review.undos[-1], redo_copies(ref.id)
    plan = Plan(ref, undo.root, undo.what, "Redo", redone=undo)

    def content(version: Version | None) -> Content | None:
        if version and (data := copies.get(version.copy)) is not None:
            return Content(data, version.mode)
        if version:
            raise OSError(0, "Its copy has been removed")
        return None

    for real, before, after in undo.files:
        try:
            plan.then[real], _, clashes = Patch(content(after), content(before)).apply(plan.read(real))
            if clashes:
                plan.clash(real, clashes)
        except OSError as error:
            plan.unreadable(real, error)
    return plan
