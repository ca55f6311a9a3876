"""The program of one simple shell command, and the words of it that name files."""

import os
import re
from collections.abc import Iterator

from ..text.shell import Command, Word

_KEYWORDS = {"if", "then", "else", "elif", "do", "while", "until", "!", "{"}
_PREFIXES = {"sudo", "env", "time", "command", "nohup", "exec", "nice", *_KEYWORDS}
_SEARCH_VALUES = "-A -B -C -m -g -t -T --glob --type --include --exclude --exclude-dir --max-count"
# program: its options that take a value
_READERS = {
    **dict.fromkeys(["cat", "less", "more", "wc", "nl", "tac", "diff", "cmp", "stat", "file", "xxd"], ""),
    **dict.fromkeys(["source", "."], ""),
    **dict.fromkeys(["head", "tail"], "-n -c"),
    "sort": "-k -t -o",
    "uniq": "-f -s",
    "cut": "-d -f -c -b",
    "bat": "-l -r",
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
        has_flag = any(re.match(r"-[a-zE]{0,2}i|--in-place", each) for each in options)
        in_place = has_flag and program in ("sed", "perl")
        is_given = any(options.get(each) for each in ("-e", "-E", "-f", "--expression"))
        yield from ((word, in_place) for word in operands[not is_given :])
    elif program in _WRITERS:
        yield from ((word, True) for word in _operands(words, _WRITERS[program])[0])
    elif program in _COPIERS:
        sources, options = _operands(words, _COPIERS[program])
        target = options.get("-t") or (sources.pop() if len(sources) > 1 else None)
        if not target:
            return
        for source in sources:
            into = "-t" in options or len(sources) > 1 or target.text.endswith(("/", "."))
            into = into or os.path.isdir(os.path.join(cwd, target.text))
            inside = Word(f"{target.text}/{os.path.basename(source.text)}", target.literal and source.literal)
            yield from ((source, program == "mv"), (inside if into else target, True))


def program_of(command: Command) -> tuple[str, list[Word]]:
    """The program's name and its arguments, without what stands before it, such as `sudo` or `if`."""
    words = command.words
    while words and (words[0].text in _PREFIXES or re.match(r"\w+=|-", words[0].text)):
        words = words[1:]
    if words[:1] == [Word("git", True)] and words[1:2] in ([Word("mv", True)], [Word("rm", True)]):
        words = words[1:]
    return os.path.basename(words[0].text) if words else "", words[1:]


def named_files(command: Command, cwd: str) -> list[tuple[Word, bool]]:
    """Each word that names a file, and whether the file is written."""
    program, arguments = program_of(command)
    named = list(_named(program, arguments, cwd))
    if program not in ("[[", "[", "test"):
        redirects = command.redirects
        named += [(word, ">" in sign) for sign, word in redirects if sign[:2] not in ("<<", "<&", ">&")]
    return named


def is_file_tool(program: str) -> bool:
    """Whether `named_files` knows all that the program reads and writes."""
    return program in _READERS or program in _SCRIPTED or program in _WRITERS or program in _COPIERS
