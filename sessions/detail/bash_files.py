"""The files that a Bash command reads and writes, judged by its text."""

import os
from functools import lru_cache

from ...config import paths
from ...system.command_files import named_files, program_of
from ...text.shell import Word, commands

Touch = tuple[str, bool]  # A path, and whether it is written.


def _resolved(word: Word, cwd: str) -> str:
    """Empty where only the shell could tell."""
    text = paths.home() + word.text[1:] if word.text.partition("/")[0] == "~" else word.text
    path = os.path.normpath(os.path.join(cwd, text))
    return path if word.literal and text and "\0" not in text and path.startswith("/") else ""


@lru_cache(256)
def files_of(script: str, cwd: str) -> list[Touch]:
    touched: dict[str, bool] = {}
    outer: list[str] = []  # A `cd` in parentheses ends with them.
    for command in commands(script):
        program, arguments = program_of(command)
        for word, written in named_files(command, cwd):
            if (path := _resolved(word, cwd)) and not path.startswith("/dev/"):
                touched[path] = touched.get(path, False) or written
        if program in ("cd", "pushd", "popd"):
            given = [word for word in arguments if word.text not in ("--", "-P", "-L")] or [Word("~", True)]
            cwd = "" if program == "popd" or given[0].text == "-" else _resolved(given[0], cwd)
        if command.end == "(":
            outer.append(cwd)
        elif command.end == ")" and outer:
            cwd = outer.pop()
    return list(touched.items())
