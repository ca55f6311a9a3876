"""The Sessions tab's marks, and the prompt that is typed there for the marked or the selected sessions."""

from functools import partial

from ..actions.letters import why_no_letters
from ..actions.send import send
from ..config.errors import CockpitError
from ..reports.session_entry import Entry
from ..reports.session_list import SessionList
from ..text.numbers import counted
from .ui.line import Line, Span
from .ui.page import Page, Question, Row


def _key_of(entries: list[Entry]) -> frozenset[str]:
    return frozenset(each.key for each in entries)


class Prompting:
    def __init__(self, session_list: SessionList, page: Page) -> None:
        self._session_list, self._page = session_list, page
        self._marked = set[str]()
        self._drafts: dict[frozenset[str], Question] = {}  # By recipients. They outlast Esc and a failure.

    @property
    def marked(self) -> list[Entry]:
        return [each for each in self._session_list.entries if each.key in self._marked]

    def toggle(self, entry: Entry) -> None:
        self._marked ^= {entry.key}

    def toggle_all(self, entries: list[Entry]) -> None:
        self._marked = set[str]() if self.marked else {each.key for each in entries if each.takes_prompts}

    def with_marks(self, rows: list[Row]) -> list[Row]:
        def line(row: Row, is_first: bool) -> Line:
            return [Span("» " if is_first and row.key in self._marked else "  ", "bold blue"), *row.line()]

        before = ["", *(row.key for row in rows)]
        return [
            Row(partial(line, row, row.key != key), row.key) for row, key in zip(rows, before, strict=False)
        ]

    def ask(self, selected: Entry) -> None:
        self.ask_for(self.marked or [selected])

    def ask_for(self, entries: list[Entry]) -> None:
        if all(causes := [why_no_letters(each.origin.ref) for each in entries]):
            raise CockpitError(causes[0])
        self._open(entries)

    def _open(self, entries: list[Entry], text: str = "") -> None:
        label = f"To {counted(len(entries), 'session') if entries[1:] else entries[0].who}"
        draft = self._drafts.get(key := _key_of(entries))
        text = text or (draft.text if draft else "")
        question = Question(label, text, partial(self._send, entries), "Enter sends it")
        self._page.question = self._drafts[key] = question

    def _send(self, entries: list[Entry], text: str) -> None:
        outcomes = list(zip(entries, send([each.origin.ref for each in entries], text), strict=True))
        failed = [(entry, each) for entry, each in outcomes if each.state == "failed"]
        self._marked -= {entry.key for entry, each in outcomes if each.state != "failed"}
        del self._drafts[_key_of(entries)]
        if failed:
            # Enter tries again, but only where it has failed.
            self._open([entry for entry, _ in failed], text)
            others = f" and {len(failed) - 1} more" if failed[1:] else ""
            raise CockpitError(f"Not sent to {failed[0][0].who}{others}: {failed[0][1].why}")
        queued = [each for _, each in outcomes if each.state == "queued"]
        if entries[1:]:
            told = f"{len(entries) - len(queued)} delivered" + (f", {len(queued)} queued" if queued else "")
        else:
            told = f"Queued: {queued[0].why}" if queued else f"Delivered to {entries[0].who}"
        self._page.message = Span(f"✓ {told}", "green")
