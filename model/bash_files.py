"""The files that a Bash command reads and writes, judged by its text."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from ..config import paths
from ..text.shell import Word, commands

_PREFIXES = {
    "sudo",
    "env",
    "time",
    "command",
    "nohup",
    "exec",
    "nice",
    "if",
    "then",
    "else",
    "do",
    "!",
    "{",
    "elif",
    "while",
    "until",
}
_SEARCH_VALUES = "-A -B -C -m -g -t -T --glob --type --include --exclude --exclude-dir --max-count"
# program: its options that take a value
_READERS = {
    **dict.fromkeys(["cat", "less", "more", "wc", "nl", "tac", "diff", "cmp", "stat", "file", "xxd"], ""),
    **dict.fromkeys(["head", "tail"], "-n -c"),
    "sort": "-k -t -o",
    "uniq": "-f -s",
    "cut": "-d -f -c -b",
    "bat": "-l -r",
    "source": "",
    ".": "",
}
# These take a pattern or a script first, unless an option gave it.
_SCRIPTED = {
    **dict.fromkeys(["grep", "egrep", "fgrep", "rg"], f"-e -f {_SEARCH_VALUES}"),
    "sed": "-e -f --expression",
    "awk": "-f -F -v",
    "jq": "-f",
    "perl": "-e -E",
}
_WRITERS = {"tee": "", "rm": "", "touch": "-d -t -r", "truncate": "-s -r", "unlink": ""}
_COPIERS = {"cp": "-t", "mv": "-t", "install": "-t -m -o -g", "ln": "-t"}

Touch = tuple[str, bool]  # A path, and whether it is written.


def _operands(words: list[Word], with_values: str) -> tuple[list[Word], dict[str, Word | None]]:
    operands: list[Word] = []
    options: dict[str, Word | None] = {}
    rest, valued = iter(words), with_values.split()
    for word in rest:
        if word.text == "--":
            operands += rest
        elif word.text.startswith("-"):
            is_cluster = re.fullmatch(r"-[a-zA-Z]+", word.text) and f"-{word.text[-1]}" in valued
            has_value = word.text in valued or is_cluster
            options[word.text] = next(rest, None) if has_value else None
            options |= {f"-{word.text[-1]}": options[word.text]} if is_cluster else {}
        elif word.text:  # BSD's `sed -i ''` has an empty one.
            operands.append(word)
    return operands, options


def _named(program: str, words: list[Word], cwd: str) -> Iterator[tuple[Word, bool]]:
    if program in _READERS:
        operands, options = _operands(words, _READERS[program])
        yield from ((word, False) for word in operands[: 1 if program in ("source", ".") else None])
        if program == "sort" and (output := options.get("-o")):
            yield output, True
    elif program in _SCRIPTED:
        operands, options = _operands(words, _SCRIPTED[program])
        in_place = program in ("sed", "perl") and any(
            re.match(r"-[a-zE]{0,2}i|--in-place", each) for each in options
        )
        is_given = any(options.get(each) for each in ("-e", "-E", "-f", "--expression"))
        yield from ((word, in_place) for word in operands[not is_given :])
    elif program in _WRITERS:
        yield from ((word, True) for word in _operands(words, _WRITERS[program])[0])
    elif program in _COPIERS:
        sources, options = _operands(words, _COPIERS[program])
        target = options.get("-t") or (sources.pop() if len(sources) > 1 else None)
        for source in sources if target else ():
            assert target
            into = "-t" in options or len(sources) > 1 or target.text.endswith(("/", "."))
            into = into or os.path.isdir(os.path.join(cwd, target.text))
            inside = Word(f"{target.text}/{os.path.basename(source.text)}", target.literal and source.literal)
            yield from ((source, program == "mv"), (inside if into else target, True))


def _resolved(word: Word, cwd: str) -> str:
    """Empty where only the shell could tell."""
    text = paths.home() + word.text[1:] if word.text.partition("/")[0] == "~" else word.text
    path = os.path.normpath(os.path.join(cwd, text))
    return path if word.literal and text and "\0" not in text and path.startswith("/") else ""


@lru_cache(4096)
def files_of(script: str, cwd: str) -> list[Touch]:
    touched: dict[str, bool] = {}
    outer: list[str] = []  # A `cd` in parentheses ends with them.
    for command in commands(script):
        words = command.words
        while words and (words[0].text in _PREFIXES or re.match(r"\w+=|-", words[0].text)):
            words = words[1:]
        if words[:1] == [Word("git", True)] and words[1:2] in ([Word("mv", True)], [Word("rm", True)]):
            words = words[1:]
        program = os.path.basename(words[0].text) if words else ""
        named = list(_named(program, words[1:], cwd))
        if program not in ("[[", "[", "test"):
            redirects = command.redirects
            named += [(word, ">" in sign) for sign, word in redirects if sign[:2] not in ("<<", "<&", ">&")]
        for word, written in named:
            if (path := _resolved(word, cwd)) and not path.startswith("/dev/"):
                touched[path] = touched.get(path, False) or written
        if program in ("cd", "pushd", "popd"):
            given = [word for word in words[1:] if word.text not in ("--", "-P", "-L")] or [Word("~", True)]
            cwd = "" if program == "popd" or given[0].text == "-" else _resolved(given[0], cwd)
        if command.end == "(":
            outer.append(cwd)
        elif command.end == ")" and outer:
            cwd = outer.pop()
    return list(touched.items())
