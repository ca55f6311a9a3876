"""What an undo would change, and the key that does it."""

from collections.abc import Callable

from ...actions.undo import carry_out
from ...actions.undo_plan import Plan
from ...reports.undoing import previews, why_nothing
from ...system.git.hunks import cut_to
from ...text.clean import capitalized
from ...text.numbers import counted
from ..page_data import PageData
from ..rows.file_tree import title_row
from ..rows.hunk import MAX_LINES, hunk_rows
from ..ui.line import Span, shown, soft
from ..ui.page import BLANK, Key, Page, Row
from ..ui.syntax import colorer_for
from ..ui.widgets import note

_MAX_FILE_LINES = 300


class UndoPage(Page):
    has_filter = False

    def __init__(self, data: PageData, plan: Plan, with_midway: Callable[[], Plan] | None = None) -> None:
        self._data, self._with_midway, self.title = data, with_midway, plan.verb
        self._show(plan)

    def _show(self, plan: Plan) -> None:
        self._plan, self._files = plan, [] if plan.clashes else previews(plan)
        self._can = not plan.clashes and bool(self._files or plan.redone)

    def rows(self, width: int) -> list[Row]:
        plan, room = self._plan, MAX_LINES
        rows = note(shown(f"{plan.verb} {plan.what}{'?' * self._can}"), width, "bold")
        for text in plan.left:
            rows += note(f"▲ Left as it is: {shown(text)}", width, "amber")
        if plan.has_midway:
            rows += note("If you saved nothing then, a adds that.", width)
        for text in plan.warnings if self._can else ():
            rows += note(f"? {shown(text)}", width, "amber")
        for text in plan.clashes:
            rows += note(f"✗ {shown(text)}", width, "red")
        if not self._can:
            why = "so nothing is changed" if plan.clashes else why_nothing(plan)
            return [*rows, BLANK, *note(shown(f"{capitalized(why)}."), width)]
        for file in self._files:
            rows += [BLANK, title_row(file.letter, file.name, *file.counts, width)]
            rows += note(file.remark and shown(f"({file.remark})"), width) if file.remark else []
            hunks, left_out = cut_to(file.hunks, min(room, _MAX_FILE_LINES))
            room -= sum(len(hunk.lines) for hunk in hunks)
            drawn = hunk_rows(hunks, file.path, colorer_for(file.path) if hunks else None, width, 0)
            rows += [Row(row.content) for row in drawn]
            rows += note(f"… {counted(left_out, 'more line')}", width) if left_out else []
        return rows

    def own_keys(self) -> list[Key]:
        def close(_selected: str) -> None:
            self.is_closed = True

        keys = [Key("y", f"yes, {self._plan.verb.lower()}", self._go_ahead), Key("n", "no", close)]
        return keys * self._can + [Key("a", "add what is left", self._add_midway)] * self._plan.has_midway

    def _add_midway(self, _selected: str) -> None:
        if planner := self._with_midway:
            self._show(planner())

    def _go_ahead(self, _selected: str) -> None:
        self.message, self.pending = soft("Writing…"), self._carry_out

    def _carry_out(self) -> None:
        self.message, self.is_closed = Span(f"✓ {shown(carry_out(self._plan))}", "green"), True
        self._data.refreshes += 1
