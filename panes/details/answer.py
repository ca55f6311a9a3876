"""The request that a session waits at, in full, and the keys that answer it."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from ...actions.answer import Request, answer, answer_from, open_requests, title_of
from ...clients import dialogs
from ...config.errors import CockpitError
from ...reports.session_list import SessionList
from ...text.numbers import counted
from ...text.verbatim import verbatim_line
from ..rows.dialog import dialog_rows
from ..ui.line import Line, Span, failure, soft, wrapped
from ..ui.page import BLANK, Key, Page, Question, Row
from ..ui.widgets import note

# A word that was meant for the conversation, such as "okay", must not open this page and say yes.
_LOOKS_FOR_S = 0.3


class AnswerPage(Page):
    title = "Answer"
    has_filter = False  # A filter would hide a part of the request.

    def __init__(self, session_list: SessionList, key: str, who: str, request: Request) -> None:
        self._session_list, self._key, self._who, self._request = session_list, key, who, request
        self._dialog = request.dialog
        self._unseen: set[int] | None = None  # The rows that have not been on the screen.
        self._width, self._opened_at = 0, time.monotonic()
        self._choices: list[str] = []  # For the questions before the one that shows.
        self._ticked: list[int] = []
        self._listed = (self._dialog.id, True)  # What the list last named, and whether ours was open then.

    @property
    def _asked(self) -> dialogs.Question | None:
        return next(iter(self._dialog.questions[len(self._choices) :]), None)

    @property
    def _still_waits(self) -> bool:
        """The link is asked again whenever the list says that something else waits."""
        entry = self._session_list.entry(self._key)
        if not entry or entry.state != "waiting":
            return False
        if entry.request_id != self._listed[0]:
            with suppress(CockpitError):
                requests = open_requests(entry.origin, entry.teammates, entry.lead)
                self._listed = (entry.request_id, any(each.dialog.id == self._dialog.id for each in requests))
        return self._listed[1]

    def stamp(self) -> object:
        return self._still_waits, len(self._choices)

    def rows(self, width: int) -> list[Row]:
        gone = [] if self._still_waits else note("It no longer waits for this answer.", width, "bold red")
        head = [*gone, *note(f"{self._who} {title_of(self._dialog)}", width, "bold amber"), BLANK]
        if asked := self._asked:
            self._unseen = set()
            return head + self._question_rows(asked, width)
        rows = dialog_rows(self._dialog, width)
        if self._unseen is None or (self._unseen and width != self._width):
            self._unseen, self._width = set(range(len(rows))), width
        return head + [Row(partial(self._drawn, index, row)) for index, row in enumerate(rows)]

    def _drawn(self, index: int, row: Row) -> Line:
        (self._unseen or set[int]()).discard(index)
        return row.line()

    def _question_rows(self, asked: dialogs.Question, width: int) -> list[Row]:
        count = len(self._dialog.questions)
        place = f"({len(self._choices) + 1} of {count}) " * (count > 1)
        rows = [*note(verbatim_line(place + " ".join(asked.text.split())), width, "bold"), BLANK]
        for number, (label, description) in enumerate(asked.options, 1):
            box = ("[x] " if number in self._ticked else "[ ] ") * asked.takes_several
            for index, line in enumerate(wrapped(verbatim_line(box + label), width - 3)):
                rows.append(
                    Row([Span(f"{'' if index else number:<3}", "bold blue", str(number)), Span(line)])
                )
            lines = wrapped(verbatim_line(description), width - 3) if description else []
            rows += [Row([soft(f"   {line}")]) for line in lines]
        return rows

    def own_keys(self) -> list[Key]:
        if asked := self._asked:
            count, verb = min(9, len(asked.options)), "tick" if asked.takes_several else "choose"
            return [
                *(
                    Key(str(n), verb, self._on(self._pick, n), n == 1, f"1-{count}")
                    for n in range(1, count + 1)
                ),
                *[Key("KEY_ENTER", "send", self._on(self._send_ticked))] * asked.takes_several,
                Key("t", "type an answer", self._on(self._type, "Your answer")),
            ]
        yes, no = ("accept", "refuse") if self._dialog.kind == "plan" else ("allow", "refuse")
        return [
            Key("y", f"{yes} (read on first)" if self._unseen else yes, self._on(self._say_yes)),
            Key("n", no, self._on(self._choose, "no")),
            Key("t", "refuse, and say why", self._on(self._type, "Instead")),
            *(Key(digit, "nothing here", self._explain_keys, False, "1-4") for digit in "1234"),
        ]

    def _explain_keys(self, _selected: str) -> None:
        """In the client's own dialog these are answers, so they should not switch tabs here."""
        self.message = Span("Here y says yes, and n says no.", "amber")

    def _on(self, act: Callable[..., None], *arguments: object) -> Callable[[str], None]:
        def on_key(_selected: str) -> None:
            if time.monotonic() - self._opened_at < _LOOKS_FOR_S:
                raise CockpitError("that key came before you could have read this. Press it again")
            act(*arguments)

        return on_key

    def _say_yes(self) -> None:
        if self._unseen is None or self._unseen:
            unseen = counted(len(self._unseen or ()), "line")
            self.wanted_top = min(self._unseen or (), default=0)
            self.message = failure(f"{unseen} not seen yet. Read on from here")
        else:
            self._choose("yes")

    def _pick(self, number: int) -> None:
        if self._asked and self._asked.takes_several:
            self._ticked = sorted(set(self._ticked) ^ {number})
        else:
            self._choose(str(number))

    def _send_ticked(self) -> None:
        if not self._ticked:
            raise CockpitError("tick an option first, by its number")
        self._choose(",".join(map(str, self._ticked)))

    def _type(self, label: str) -> None:
        self.question = Question(label, "", self._say, "Enter sends it")

    def _say(self, words: str) -> None:
        """Typed words never allow, since the user may not have seen all."""
        if not self._asked and answer_from(self._dialog, [words]).allows:
            raise CockpitError("these words go with a refusal. Esc, then y, says yes")
        self._choose(words)

    def _choose(self, choice: str) -> None:
        choices = [*self._choices, choice]
        if len(choices) < len(self._dialog.questions):
            answer_from(self._dialog, choices + ["1"] * (len(self._dialog.questions) - len(choices)))
            self._choices, self._ticked = choices, []
            return
        told = answer(self._request, answer_from(self._dialog, choices))
        self.message, self.is_closed = Span(f"✓ {told}", "green"), True

    def text(self, key: str) -> str:
        return self._dialog.text or self._dialog.subject
