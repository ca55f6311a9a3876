"""Keeps the user's comments on a session's changes, and sends them to it as one prompt."""

import re
from contextlib import suppress

from ..changes.review import Comment, changing
from ..config.errors import CockpitError
from ..sessions.ref import SessionRef
from ..system.contents import read_content
from ..system.git.hunks import lines_of
from ..text.clean import printable, printable_line
from ..text.folders import relative
from ..text.numbers import counted
from ..text.redact import redact
from ..text.secrets.words import HIDDEN
from .send import Delivery, send

MAX_CHARACTERS = 10_000
_MAX_QUOTED = 40


def keep_comment(session_id: str, place: Comment, text: str) -> None:
    """Replaces the comment at that place. An empty text removes it."""
    if len(text) > MAX_CHARACTERS:
        raise CockpitError(f"a comment has at most {MAX_CHARACTERS:,} characters")
    # As code, since a remark on code is full of names such as `token = next(words)`.
    kept = redact("\n".join(map(printable_line, text.strip().split("\n"))), is_code=True)
    new = [Comment(place.path, place.line, place.quote, kept)] * bool(text.strip())
    with changing(session_id) as review:
        others = [each for each in review.comments if not is_at(each, place)]
        review.comments = sorted([*others, *new], key=lambda each: (each.path, each.line))


def is_at(comment: Comment, place: Comment) -> bool:
    return (comment.path, comment.line, comment.quote) == (place.path, place.line, place.quote)


def _line_today(comment: Comment) -> int | None:
    """Where the quoted lines stand now. None if they are gone."""
    quoted = [line[1:].strip() for line in comment.quote if not line.startswith("-")]
    if not quoted or any(HIDDEN in line for line in quoted):
        return comment.line
    with suppress(OSError):
        content = read_content(comment.path)
        text = content.data.decode("utf-8-sig", "replace") if content else ""
        lines = [printable_line(line[:4096]).strip() for line in lines_of(text)]
        found = (
            at + 1
            for at, line in enumerate(lines)
            if line == quoted[0] and lines[at : at + len(quoted)] == quoted
        )
        return min(found, key=lambda number: abs(number - comment.line), default=None)
    return comment.line


def _passage(comment: Comment, root: str) -> str:
    name, quote = printable(relative(comment.path, root)), comment.quote
    if not quote:
        return f"{name}\n{comment.text}"
    today, size = _line_today(comment), sum(not line.startswith("-") for line in quote)
    line = today or comment.line
    place = f"{name}:{line}" + (f"-{line + size - 1}" if size > 1 else "") if line else name
    remark = " (as it was; the file has changed since)" if today is None else "" if size else " (removed)"
    more = [f"… {counted(len(quote) - _MAX_QUOTED, 'more line')}"] * (len(quote) > _MAX_QUOTED)
    code = "\n".join([*quote[:_MAX_QUOTED], *more])
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
    return f"{place}{remark}\n{fence}diff\n{code}\n{fence}\n{comment.text}"


def as_one_prompt(comments: list[Comment], root: str) -> str:
    start = f"I have reviewed your changes, and have {counted(len(comments), 'comment')}."
    return "\n\n".join(
        [start, *(f"{number}. {_passage(each, root)}" for number, each in enumerate(comments, 1))]
    )


def send_comments(ref: SessionRef, root: str) -> tuple[int, Delivery]:
    """How many there were, and what came of it. After a failure they are still kept."""
    with changing(ref.id) as review:
        if not (comments := review.comments):
            raise CockpitError("there are no comments. Open a file, select a line and press c")
        [delivery] = send([ref], as_one_prompt(comments, root))
        if delivery.state == "failed":
            raise CockpitError(f"Not sent, and the comments are kept: {delivery.why}")
        review.comments = []
    return len(comments), delivery
