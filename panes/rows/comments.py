"""The user's comments, among the rows of a diff."""

from ...changes.review import Comment
from ...system.git.hunks import Hunk
from ...text.code import safe_line
from ..ui.line import Span, shown, soft, wrapped
from ..ui.page import Row


def place_in(hunk: Hunk, rows: range, path: str) -> Comment:
    """A comment on these lines of the hunk, with no text yet."""
    quote = [(line[:1] or " ") + safe_line(line[1:], path) for line in hunk.lines[rows.start : rows.stop]]
    return Comment(path, hunk.numbered()[rows.start] if hunk.new_start else 0, quote)


def last_row_in(hunk: Hunk, comment: Comment) -> int | None:
    """The last of the hunk's lines that the comment is on. Views differ in how they indent."""
    size, words = len(comment.quote), [line.split() for line in comment.quote]
    for row, number in enumerate(hunk.numbered() if size else ()):
        if (number if hunk.new_start else 0) == comment.line:
            quote = place_in(hunk, range(row, row + size), comment.path).quote
            if [line.split() for line in quote] == words:
                return row + size - 1
    return None


def comment_rows(comment: Comment, key: str, width: int, says_where: bool) -> list[Row]:
    quoted = shown(next((line[1:] for line in comment.quote if line[1:].strip()), ""))
    where = [Row([Span("✎ ", "pink"), soft(f"line {comment.line}: {quoted}")], key)] * bool(
        says_where and quoted
    )
    lines = [line for each in comment.text.split("\n") for line in wrapped(shown(each, 10_000), width - 2)]
    marks = ["  " if where else "✎ ", *["  "] * len(lines)]
    return where + [Row([Span(mark + line, "pink")], key) for mark, line in zip(marks, lines, strict=False)]
