"""Puts the lines for our keys and our status segment at the end of the user's tmux.conf, and takes them out.

The lines run the commands that a person would, so a key that the user has bound is never taken.
"""

import os
import re
import shlex
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from ..config import paths
from ..config.errors import CockpitError
from ..config.user_files import write_whole
from ..state import files
from ..tmux import keys, status_bar
from ..tmux.server import as_format, quoted
from . import records

KEYS, SEGMENT = "keys", "segment"
_COMMANDS = {KEYS: "tmux bind", SEGMENT: "tmux status --add"}
_BY_HAND = {KEYS: (f"-T {keys.TABLE}", "/agent-cockpit'", '/agent-cockpit"'), SEGMENT: (status_bar.OPTION,)}
_HEADING = "# agent-cockpit: `cockpit uninstall` takes these lines out."
_LINE = r"run-shell -b .* agent_cockpit\.cli\.main tmux .*"
# A file that was there gets a line break before the block. So its absence says that we made the file.
_BLOCK = re.compile(rf"(\n?)^{re.escape(_HEADING)}\r?\n((?:{_LINE}(?:\n|\Z))*)", re.MULTILINE)


class Change(NamedTuple):
    path: str
    before: str | None  # None if there is no file.
    after: str | None

    @property
    def is_needed(self) -> bool:
        return self.before != self.after

    @property
    def lines(self) -> list[str]:
        """Those that go, after a `-`, and those that come, after a `+`."""
        before, after = ([each for each in (text or "").split("\n") if each] for text in self[1:])
        gone, new = (
            (each for each in before if each not in after),
            (each for each in after if each not in before),
        )
        return [*(f"- {each}" for each in gone), *(f"+ {each}" for each in new)]


def _read(path: str) -> str | None:
    try:
        return os.fsdecode(Path(path).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise CockpitError(f"{path} cannot be read: {error.strerror}") from None


def _seen_in(path: str) -> str | None:
    """A file that cannot be read sets nothing up. Only a change to it must fail."""
    try:
        return _read(path)
    except CockpitError:
        return ""


def _conf() -> tuple[str, str | None]:
    """The file that has our lines, or else the last that tmux reads; and its text."""
    home = os.path.expanduser("~")
    folders = filter(None, (os.environ.get("XDG_CONFIG_HOME"), f"{home}/.config"))
    places = [f"{home}/.tmux.conf", *(f"{folder}/tmux/tmux.conf" for folder in folders)]
    found = [(path, text) for path in reversed(places) if (text := _seen_in(path)) is not None]
    return next((each for each in found if _BLOCK.search(each[1])), found[0] if found else (places[0], None))


def saved() -> set[str]:
    """The parts that our lines set up."""
    block = _BLOCK.search(_conf()[1] or "")
    return {part for part, command in _COMMANDS.items() if block and f" {command} " in block[2]}


def set_by_hand() -> set[str]:
    """The parts that the user's own lines, or the TPM plugin, set up."""
    text = re.sub(r"(?m)^\s*#.*", "", _conf()[1] or "")
    return {part for part, signs in _BY_HAND.items() if any(sign in text for sign in signs)}


def has_keys() -> bool:
    return KEYS in saved() | set_by_hand()


def _line(part: str) -> str:
    """It stays quiet on a machine that shares the file and does not have the package."""
    command = f"{shlex.join(paths.module_command('cli.main'))} {_COMMANDS[part]} >/dev/null 2>&1 || true"
    return f"run-shell -b {quoted(as_format(command))}\n"


def plan(parts: Collection[str]) -> Change:
    """The change after which the file sets up just these parts."""
    path, before = _conf()
    lines = "".join(_line(part) for part in _COMMANDS if part in parts)
    block = lines and f"{_HEADING}\n{lines}"
    if not (before and (found := _BLOCK.search(before))):
        if block and '\n# "$@"' in (before or ""):
            raise CockpitError(f"{path} is also run as a shell script, and lines at its end would break it")
        return Change(path, before, (block if before is None else f"{before}\n{block}") if block else before)
    head, tail = before[: found.start()], before[found.end() :]
    if block:
        return Change(path, before, head + found[1] + block + tail)
    joint = found[1] if tail and head and not head.endswith("\n") else ""
    return Change(path, before, None if found[0] == before and not found[1] else head + joint + tail)


def apply(change: Change) -> str | None:
    """Returns the name of the backup, if one was made."""
    path, before, after = change
    if not change.is_needed:
        return None
    if _read(path) != before:
        raise CockpitError(f"{path} changed meanwhile, and was left as it is; run the command again")
    backup = None if before is None else records.back_up(path, os.fsencode(before))
    if after is None:
        files.remove(os.path.realpath(path))
    else:
        write_whole(path, os.fsencode(after))
    return backup
