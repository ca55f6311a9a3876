"""Splits a shell command into simple commands, as far as that can be done without running it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_QUOTED = r"""'[^']*'?|"(?:\\.|[^"\\])*"?|\\.?"""
_EXPANDED = r"\$\((?:[^()]|\([^()]*\))*\)?|`[^`]*`?"
_TOKEN = re.compile(
    rf"""(?sx)
    (?P<blank>(?:[ \t\r]|\\\n)+|\#[^\n]*)
    |(?P<redirect>\d*(?:<<<|<<-?|>>|>\||>&|<&|<>|>|<)(?!\()|&>>?)
    |(?P<operator>&&|\|\||[;&|()\n])
    |(?P<word>(?:{_QUOTED}|{_EXPANDED}|[<>]\([^)]*\)?|[^ \t\r\n;&|()<>])+)"""
)
_SPECIAL = re.compile(r"""['"\\$`*?\[{(]""")
_PIECE = re.compile(rf"(?s){_QUOTED}|[^'\"\\]+")


class Word(NamedTuple):
    text: str  # Without its quotes.
    literal: bool  # False if the shell would expand some of it.


@dataclass
class Command:
    words: list[Word] = field(default_factory=list[Word])
    redirects: list[tuple[str, Word]] = field(default_factory=list[tuple[str, Word]])
    end: str = ""  # The operator after it. A parenthesis is one too.


def _word(written: str) -> Word:
    if not _SPECIAL.search(written):
        return Word(written, True)
    text, literal = "", True
    for piece in _PIECE.findall(written):
        if piece[0] == "'":
            text += piece[1:].removesuffix("'")
        elif piece[0] == "\\":
            text += piece[1:].replace("\n", "")
        elif piece[0] == '"':
            text += re.sub(r'\\([\\"$`])', r"\1", piece[1:].removesuffix('"'))
            literal = literal and not re.search(r"(?<!\\)[$`]", piece)
        else:
            text += piece
            literal = literal and not re.search(r"[$`*?\[{(]", piece)
    return Word(text, literal)


def commands(script: str) -> Iterator[Command]:
    command, redirect, position = Command(), "", 0
    documents: list[str] = []  # The words that end the here-documents which this line opens.
    while token := _TOKEN.search(script, position):
        position = token.end()
        if token["redirect"]:
            redirect = token["redirect"].lstrip("0123456789")
        elif token["word"] and redirect:
            command.redirects.append((redirect, _word(token["word"])))
            documents += [command.redirects[-1][1].text] if redirect in ("<<", "<<-") else []
            redirect = ""
        elif token["word"]:
            command.words.append(_word(token["word"]))
        elif token["operator"]:
            command.end = token["operator"]
            yield command
            while command.end == "\n" and documents:
                ending = re.compile(rf"(?m)^\t*{re.escape(documents.pop(0))}\r?$").search(script, position)
                position = ending.end() if ending else len(script)
            command, redirect = Command(), ""
    yield command
