"""An agent's reply, which is Markdown: its end as one plain line, and whether it ends in a question."""

import re
from typing import Literal, NamedTuple

from .cells import cells
from .clean import printable_line
from .endings import ending
from .redact import redact, redacted_end

_WIDTH = 200
# The characters that can show, and those before them in which a secret as long as a private key may begin.
_SHOWN, _LEAD_IN = 2000, 8192
_OPTIONS, _OPTIONS_LENGTH, _CODE_LINES = 8, 1200, 6  # The most that may follow a question.

_FENCE = r"\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})"
_RULE = r"[-*_=|: ]*[-*_=]{3}[-*_=|: ]*"  # Also the line under a table's head.
_BULLET = r"[-*+•]\s+(?:\[[ xX]\]\s+)?"
_LABEL = r"(?:\(?(?:\d{1,2}|[A-Za-z])[.)]\s|Option \w{1,2}\b)"
_CODE = r"(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)"
_LINK = r"!?\[([^\[\]]{0,300})\]\((?:[^()\0]|\([^()\0]{0,300}\)){0,2000}\)"
_EMPHASES = (
    r"(?<![A-Za-z0-9*/\\])(\*\*|~~)(?=[^\s/])(.{1,600}?)(?<=[^\s\\])\1(?![A-Za-z0-9*])",
    r"(?<![A-Za-z0-9*/\\])(\*)(?=[^\s*./])(.{1,300}?)(?<=[^\s*\\])\1(?![A-Za-z0-9*])",
    r"(?<![\w/\\])(_{1,2})(?=[^\s_])(.{1,600}?)(?<=[^\s_])\1(?!\w|\.\w|\()",
)
_HELD = "\0"  # Stands for a piece of code. No printable text has it.
_QUESTION = rf"(?<!\$)[?？؟‽⁇][^\w{_HELD}]*$"
_AFTERTHOUGHT = r"(?i)(?:[(\[（][^()\[\]?？]{1,120}[)\]）]\.?|(?:just |please )?let me know\b[^.?]{0,80}\.?)$"
_ASKING = r"(?i)(?:sh(?:all|ould)|[cw]ould|can|may|will|do(?:es)?|did|ha(?:ve|s)|is|are|want|wh\w+|how)\b"


class Said(NamedTuple):
    text: str  # Redacted, and safe to draw.
    asks: bool


class _Line(NamedTuple):
    kind: Literal["prose", "heading", "item", "code"]
    text: str  # Without markup, but for the backticks around code.


def said_in(reply: str) -> Said:
    source = _source_lines(reply)
    lines, width = _last_lines(source, _SHOWN + _LEAD_IN), _WIDTH
    after = _after_the_question(lines)
    # Options that would crowd out their question are left out.
    end = -len(after) if after and cells(_plain(after)) > _WIDTH * 2 // 3 else None
    if sum(len(text) for text, _ in source) > _SHOWN + _LEAD_IN:
        # The lead-in may begin with the second half of a secret. It must not show, however little follows it.
        width = min(width, cells(_plain(_last_lines(source, _SHOWN)[:end])))
    return Said(ending(_plain(lines[:end]), width), after is not None)


def _source_lines(reply: str) -> list[tuple[str, bool]]:
    """The lines that have text, each with whether it is in a block of code."""
    found, fence = list[tuple[str, bool]](), ""
    for line in reply.splitlines():
        mark = re.match(_FENCE, line) if "```" in line or "~~~" in line else None
        if mark and (not fence or line.strip().startswith(fence)):
            fence = "" if fence else mark[1]
        elif line.strip():
            found.append((line.rstrip(), bool(fence)))
    return found


def _last_lines(source: list[tuple[str, bool]], characters: int) -> list[_Line]:
    kept, lines = list[tuple[str, bool]](), list[_Line]()
    for text, is_code in reversed(source):
        kept.append((text[-characters:], is_code))
        if (characters := characters - len(text)) <= 0:
            break
    for text, is_code in reversed(kept):
        if line := _parsed(printable_line(text), is_code, lines[-1:]):
            lines.append(line)
    return lines


def _parsed(line: str, is_code: bool, before: list[_Line]) -> _Line | None:
    text, is_in_list = line.strip(), bool(before) and before[0].kind == "item"
    if is_code or (line.startswith("    ") and not is_in_list and not re.match(_BULLET, text)):
        return _Line("code", text)
    text = text.lstrip("> ")
    if not text or (not text.strip("-*_=|: ") and re.match(_RULE, text[:80])):
        return None
    if heading := re.match(r"#{1,6}\s+", text):
        return _Line("heading", _without_markup(text[heading.end() :]))
    if text.startswith("|") and text.endswith("|"):
        return _Line("item", _without_markup(": ".join(filter(None, map(str.strip, text.split("|"))))))
    bullet = re.match(_BULLET, text)
    text = _without_markup(text[bullet.end() if bullet else 0 :])
    is_item = bullet or re.match(_LABEL, text) or (is_in_list and line.startswith("  "))
    return _Line("item" if is_item else "prose", text)


def _without_markup(text: str) -> str:
    code = (each[0] for each in re.finditer(_CODE, text))
    prose = re.sub(_LINK, r"\1", _masked(text))
    for pattern in _EMPHASES:
        prose = re.sub(pattern, r"\2", prose)
    prose = re.sub(r"\\([*_#\[\]|<>])|<(https?://[^\s<>]+)>", r"\1\2", prose)
    return re.sub(_HELD, lambda _: next(code), prose)


def _masked(text: str) -> str:
    return re.sub(_CODE, _HELD, text)


def _plain(lines: list[_Line]) -> str:
    """The end of the lines as one redacted line, of which `_WIDTH` cells can show."""
    text = redacted_end("\n".join(line.text for line in lines), 2 * _WIDTH)
    if "`" in text:  # Some secrets are known by their backticks, and others only once those are gone.
        text = redact(re.sub(_CODE, r"\2", text))
    text = "\n".join(" ".join(part.split()) for part in text.split("\n") if part.strip())
    return re.sub(r"(?<=[^.!?:;,。！？：])\n", " · ", text).replace("\n", " ")


def _after_the_question(lines: list[_Line]) -> list[_Line] | None:
    """The options or the command that follow the question in which a reply ends. None if it ends in none."""
    after: list[_Line] = []
    for line in reversed(lines):
        if line.kind != "code" and _is_question(line.text):
            only_announces = after and (line.kind == "heading" or line.text.startswith("Why"))
            return None if only_announces else after
        after.insert(0, line)
        kinds, length = [each.kind for each in after], sum(len(each.text) for each in after)
        is_long = kinds.count("item") > _OPTIONS or kinds.count("code") > _CODE_LINES
        if line.kind in ("prose", "heading") or is_long or length > _OPTIONS_LENGTH:
            break
    return None


def _is_question(line: str) -> bool:
    text = re.sub(_AFTERTHOUGHT, "", _masked(line)[-_SHOWN:])
    if not (mark := re.search(_QUESTION, text)):
        return False
    sentence = re.split(r"[.!?:] ", text[: mark.start()])[-1]
    # An address can end in a question mark too, so the sentence's first word decides.
    return not re.search(r"://\S*$", sentence) or bool(re.match(_ASKING, sentence))
