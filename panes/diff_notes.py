"""What the Diffs tab says beside its files: what may be missing, and what stands out about each."""

from typing import NamedTuple

from ..actions.undo_plan import doubt_of
from ..changes.overwritten import lost_in
from ..changes.review import fingerprint, standing_hunks
from ..changes.work import Work
from ..changes.writers import written_by
from ..sessions.detail.records import ToolCall
from ..sessions.live.command_effects import runs_on
from ..text.cells import clip
from ..text.folders import relative, with_relative_paths
from .background import Outcome
from .page_data import PageData
from .ui.line import shown

_NAMED = 3
_RECENT_CALLS = 20


class Notes(NamedTuple):
    missing: tuple[str, ...] = ()  # Sentences on the changes that may not be listed.
    is_awaited: bool = False  # The keeper is about to log more.
    may_have_written: bool = False  # Any call could have changed a file.
    unsure: frozenset[str] = frozenset()  # The files whose changes may be another's.
    undone: frozenset[str] = frozenset()
    overwritten: tuple[tuple[str, str], ...] = ()  # Each file, and by whom.


def _listed(names: list[str], has_more: bool) -> str:
    return ", ".join(names) + " and others" * has_more


def _missing(work: Work, calls: list[ToolCall], now: float) -> list[str]:
    unknown, said = work.unknown(calls, now, 2 * _NAMED + 1), list[str]()
    detached = [call for call in unknown if call.task_id or runs_on(call.subject)]
    for group, why in (
        ([call for call in unknown if call not in detached], "ran while nothing watched the files"),
        (detached, "ran in the background"),
    ):
        if group:
            texts = (clip(shown(with_relative_paths(call.subject, work.root)), 30) for call in group[:_NAMED])
            written = (path for call in group for path in written_by(call.subject, call.cwd))
            names = list(dict.fromkeys(shown(relative(work.spelled(path), work.root)) for path in written))
            commands = _listed(
                [f"`{text}`" for text in texts], bool(group[_NAMED:]) or len(unknown) > 2 * _NAMED
            )
            named = f" It may have changed {_listed(names[:_NAMED], bool(names[_NAMED:]))}." * bool(names)
            said.append(f"Not known: what {commands} changed, which {why}.{named}")
    return said


def _notes(work: Work, own: list[ToolCall] | None, undone: set[str], now: float) -> Notes:
    calls = list(work.tool_calls.calls.values()) if own is None else own
    within, files = None if own is None else set(own), work.files(own)
    shown_steps = {
        path: [step for step in work.shown_steps(path) if within is None or not within.isdisjoint(step.calls)]
        for path in (files if undone else files.keys() & work.found.by_commands.keys())
    }
    contested = (
        path for path in files if work.found.by_others and work.real_of(path) in work.found.by_others
    )
    lost = {path: lost_in(work, path, undone) for path in contested}
    marked = {mark.partition(" ")[0] for mark in undone}
    return Notes(
        tuple(_missing(work, calls, now)),
        any(work.is_awaited(call, now) for call in calls[-_RECENT_CALLS:]),
        any(map(work.may_write, reversed(calls))),
        frozenset(
            path for path, steps in shown_steps.items() if any(doubt_of(each, within) for each in steps)
        ),
        frozenset(
            path
            for path, steps in shown_steps.items()
            if all(each.call.id in marked and not standing_hunks(each, undone) for each in steps)
        ),
        tuple((path, each.by) for path, each in lost.items() if each.hunks),
    )


def notes_on(data: PageData, turn_number: int, calls: list[ToolCall] | None) -> Notes | None:
    """Of the session, or of the turn with these calls. None while they are being worked out."""
    work, undone, now = data.work, set(data.review.undone), data.now
    last_at = max((call.ended_at or now for call in work.tool_calls.ended_calls[-1:]), default=0)
    signature = (
        (turn_number, data.findings().serial, undone, len(work.tool_calls.calls), len(calls or ())),
        (list(map(fingerprint, work.found.by_others)), int(now) if now - last_at < 6 else 0),
    )

    def read(before: tuple[int, Notes] | None) -> tuple[int, Notes]:
        found = (turn_number, _notes(work, calls, undone, now))
        return before if before and before == found else found

    found: Outcome[tuple[int, Notes]] = data.background.get("diff notes", signature, read)
    is_ready = found.value and found.value[0] == turn_number and data.findings().value
    return found.value[1] if found.value and is_ready else None
