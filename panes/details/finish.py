"""What finishing a session would do, and the key that does it."""

from ...actions.finish import finish
from ...actions.finish_review import Review
from ...config import paths
from ...config.errors import CockpitError
from ...reports.finishing import LABEL_CELLS, facts_of, plan_of
from ..ui.line import Span, shown, soft, wrapped
from ..ui.page import BLANK, Key, Page, Row
from ..ui.widgets import note


class FinishPage(Page):
    title = "Finish"
    has_filter = False

    def __init__(self, found: Review) -> None:
        """The review includes a merge. The key says so, if there is anything to merge."""
        self._found = found

    def rows(self, width: int) -> list[Row]:
        rows, indent = list[Row](), " " * (LABEL_CELLS if width >= 56 else 2)
        for fact in facts_of(self._found):
            for index, line in enumerate(wrapped(shown(paths.with_tilde(fact.text)), width - LABEL_CELLS)):
                rows.append(Row([soft(("" if index else fact.label).ljust(LABEL_CELLS)), Span(line)]))
            rows += [Row([Span(f"{indent}{shown(item)}")]) for item in fact.listed]
        rows.append(BLANK)
        for obstacle in self._found.obstacles:
            rows += note(f"✗ {shown(paths.with_tilde(obstacle), 1000)}", width, "red")
        plan = plan_of(self._found) or "Nothing is left to end or remove."
        return rows + ([] if self._found.obstacles else note(shown(plan), width, "bold"))

    def own_keys(self) -> list[Key]:
        work = self._found.work
        label = "merge and finish" if work and work.unmerged else "finish"
        return [Key("Y", label, self._go_ahead, not self._found.obstacles)]

    def _go_ahead(self, _selected: str) -> None:
        if self._found.obstacles:
            raise CockpitError("it cannot be finished yet, and nothing was changed")
        self.message, self.pending = soft("Finishing…"), self._finish

    def _finish(self) -> None:
        told: list[str] = []
        finish(self._found, told.append)
        self.message, self.is_closed = Span(f"✓ {shown(' '.join(told), 1000)}", "green"), True
