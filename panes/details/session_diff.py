"""What a session did to one file, call by call."""

from collections.abc import Callable

from ...actions.undo_plan import Plan, doubt_of, plan_hunk
from ...changes.overwritten import Lost, lost_in
from ...changes.patch import Patch
from ...changes.review import Review, fingerprint, standing_hunks
from ...changes.steps import Step, file_of
from ...changes.work import Work
from ...reports.undoing import remark_on
from ...sessions.detail.changed_files import ChangedFile
from ...sessions.detail.records import ToolCall
from ...system.git.hunks import Hunk
from ...text.clean import capitalized
from ...text.folders import with_relative_paths
from ...text.numbers import clock, counted
from ..page_data import PageData
from ..rows.calls import tool_name, who
from ..rows.hunk import Spot
from ..ui.line import Span, shown, soft
from ..ui.page import Key, Row
from ..ui.widgets import heading, note, placeholder
from .diff import DiffPage

_MAX_STEPS = 60


class EditsPage(DiffPage):
    def __init__(
        self, data: PageData, path: str, calls: Callable[[], list[ToolCall] | None], is_part: bool = False
    ) -> None:
        """`calls` gives those whose changes are shown, or None for all of the session's."""
        super().__init__(data, path)
        self._calls, self.is_part = calls, is_part
        self._steps: list[Step] = []

    def _lost(self) -> Lost:
        data, work, path = self.data, self.data.work, self.path
        if self.is_part:
            return Lost()
        undone = set(data.review.undone)
        signature = (
            data.findings().serial,
            len(self.tool_calls.edits),
            fingerprint(work.real_of(path)),
            undone,
        )
        found = data.background.get(
            "lost", (path, signature), lambda _: (path, lost_in(work, path, undone))
        ).value
        # A file can change before the transcript tells of the call that changes it.
        is_busy = any(work.is_awaited(call, data.now) for call in self.session.open_calls())
        return found[1] if found and found[0] == path and (found[1].by or not is_busy) else Lost()

    def stamp(self) -> object:
        lost = self._lost()
        return (
            super().stamp(),
            self.data.findings().serial,
            self.data.work,
            len(self.tool_calls.edits),
            lost[:2],
        )

    def own_keys(self) -> list[Key]:
        put_back = Key("P", "put back", self._put_back, bool(self._lost().hunks))
        return [put_back, *super().own_keys()]

    def _put_back(self, _selected: str) -> None:
        self._reviewing.put_back(self.path)

    def _plan(self, work: Work, review: Review, spot: Spot, hunk: Hunk) -> Plan:
        return plan_hunk(work, review, self.path, self._steps[spot.section].key, spot.hunk)

    def _body(self, width: int) -> tuple[ChangedFile | None, list[Row]]:
        work, calls = self.data.work, self._calls()
        own = None if calls is None else set(calls)
        steps = self._steps = [
            each for each in work.shown_steps(self.path) if own is None or own & {*each.calls}
        ]
        if not steps:
            return None, placeholder("This file has no changes here.", width)
        older, lost, rows = max(0, len(steps) - _MAX_STEPS), self._lost(), list[Row]()
        if older:
            rows += note(f"… {counted(older, 'earlier change')}", width)
        for number, step in list(enumerate(steps))[older:]:
            rows += self._heading(step, number, len(steps), width)[not rows :]
            rows += self._step_rows(step, number, doubt_of(step, own), lost, width)
        return file_of(self.path, steps), rows

    def _heading(self, step: Step, number: int, count: int, width: int) -> list[Row]:
        call, data = step.call, self.data
        if count == 1 and step.is_edit and not call.agent_id:
            return []
        by = f"{who(call.agent_id, data)[:30]} · " if call.agent_id else ""
        title = ("Your hooks" if step.is_by_hook else tool_name(call.tool)) + (
            f" {number + 1} of {count}" if count > 1 else ""
        )
        rows = heading(title, width, by + clock(call.at, data.now))
        if not (step.is_edit or step.is_by_hook) and call.subject:
            command = Span(shown(with_relative_paths(call.subject, data.root)), "cyan")
            rows.append(Row([soft("$ " if step.is_named else "while it ran: "), command]))
        return rows

    def _step_rows(self, step: Step, number: int, doubt: str, lost: Lost, width: int) -> list[Row]:
        rows = note(shown(f"? {capitalized(doubt)}."), width, "amber") if doubt else []
        standing = standing_hunks(step, self.data.review.undone)
        gone = f"▲ Overwritten by {lost.by}." if lost.by else "▲ No longer in the file."
        labels = {
            each: Span(f"{shown(gone)} P puts it back.", "red") for key, each in lost.hunks if key == step.key
        }
        labels |= {
            each: Span("↶ Undone.", "cyan") for each in range(len(step.hunks) or 1) if each not in standing
        }
        if remark := self._remark(step):
            rows += note(shown(remark), width)
        if step.hunks:
            return rows + self._drawn(step.hunks, width, number, labels)
        return rows + [row for label in labels.values() for row in note(label.text, width, label.style)]

    def _remark(self, step: Step) -> str:
        if step.twin:
            return f"Renamed {'from' if step.letter == 'R' else 'to'} {self.data.relative(step.twin.path)}"
        if not step.is_edit and not isinstance(step.patch, Patch):
            return "No copy shows how it changed: it is ignored, large or secret, or the copy is gone."
        remark = (
            remark_on(step.patch.before, step.patch.after)
            if isinstance(step.patch, Patch) and not step.is_edit
            else ""
        )
        return f"{capitalized(remark)}." if remark else "" if step.hunks else "No line changed."
