"""What the review keys do, in the Diffs tab and in a file's diff alike."""

from collections.abc import Callable
from functools import partial

from ..actions.comments import is_at, keep_comment, send_comments
from ..actions.letters import why_no_letters
from ..actions.undo_plan import Plan, plan_files, plan_put_back, plan_redo, plan_turn
from ..changes.review import Comment, Review, changing, fingerprint, load_review
from ..changes.work import Work
from ..config.errors import CockpitError
from ..sessions.detail.turns import Turn
from ..text.numbers import counted
from .details.undo import UndoPage
from .page_data import PageData
from .ui.line import Span, shown, soft
from .ui.page import Key, Page, Question

_Planner = Callable[[Work, Review], Plan]


class Reviewing:
    def __init__(self, page: Page, data: PageData) -> None:
        self._page, self._data = page, data

    def keys(self) -> list[Key]:
        """Those that need no selection."""
        review = self._data.review
        sends = f"send {counted(len(review.comments), 'comment')}" if review.comments else "send the comments"
        return [
            Key("S", sends, self._send, bool(review.comments)),
            Key("r", "redo", self._redo, bool(review.undos)),
        ]

    def toggle_seen(self, path: str) -> None:
        self._data.refuse_in_a_replay()
        with changing(self._data.session.id) as review:
            if review.is_seen(path):
                del review.seen[path]
            else:
                review.seen[path] = fingerprint(path)

    def ask_for_comment(self, place: Comment) -> None:
        self._data.refuse_in_a_replay()
        if why := why_no_letters(self._data.session.watcher.ref):
            raise CockpitError(f"A comment could not be sent: {why}")
        known = next((each.text for each in self._data.review.comments if is_at(each, place)), "")
        size = sum(not line.startswith("-") for line in place.quote)
        lines = f"Lines {place.line}-{place.line + size - 1}" if size > 1 else f"Line {place.line}"
        label = "The file" if not place.quote else lines if place.line else "These lines"
        keep = partial(keep_comment, self._data.session.id, place)
        self._page.question = Question(label, known, keep, "Empty removes it" if known else "Enter keeps it")

    def _send(self, _selected: str) -> None:
        def work() -> None:
            count, delivery = send_comments(self._data.session.watcher.ref, self._data.root)
            how = f"queued: {delivery.why}" if delivery.state == "queued" else "sent"
            self._page.message = Span(f"✓ {counted(count, 'comment')} {how}", "green")

        self._page.message, self._page.pending = soft("Sending…"), work

    def _redo(self, _selected: str) -> None:
        self.propose(lambda work, review: plan_redo(work.session.watcher.ref, review))

    def undo_file(self, path: str) -> None:
        def plan(work: Work, review: Review, takes_midway: bool = False) -> Plan:
            if not work.steps(path):
                raise CockpitError(
                    f"this session has not changed {shown(self._data.relative(path))}, as far as is known"
                )
            return plan_files(work, review, [path], takes_midway)

        self.propose(plan, partial(plan, takes_midway=True))

    def undo_turn(self, turn: Turn) -> None:
        plan = partial(plan_turn, turn=turn, now=self._data.now)
        self.propose(plan, partial(plan, takes_midway=True))

    def put_back(self, path: str) -> None:
        self.propose(lambda work, review: plan_put_back(work, review, path))

    def propose(self, planner: _Planner, with_midway: _Planner | None = None) -> None:
        """Shows what would change, and asks."""
        self._data.refuse_in_a_replay()

        def look() -> None:
            (work := self._data.work).catch_up()
            review = load_review(work.session.id)
            wider = with_midway and partial(with_midway, work, review)
            self._page.opened = UndoPage(self._data, planner(work, review), wider)

        self._page.message, self._page.pending = soft("Looking…"), look
