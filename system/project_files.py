"""The files of a project that is in no repository."""

import os
from collections.abc import Callable
from contextlib import suppress

MAX_FILES = 20_000
_SKIPPED = {".git", "node_modules", "dist", "build", "target", "__pycache__", ".venv", "venv", ".cache"}


def _ignoring(folder: str) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # Few projects have no git and a `.gitignore`.

    with (
        suppress(OSError, ValueError),
        open(f"{folder}/.gitignore", encoding="utf-8-sig", errors="replace") as file,
    ):
        return GitIgnoreSpec.from_lines(file.read().splitlines()).match_file
    return lambda _: False


def files_under(root: str, most: int = MAX_FILES) -> tuple[list[str], bool]:
    """The files and links that no `.gitignore` names, and whether those are all."""
    root, found, rules = root.rstrip("/"), list[str](), dict[str, Callable[[str], bool]]()

    def is_ignored(name: str) -> bool:
        return any(name.startswith(place) and rule(name[len(place) :]) for place, rule in rules.items())

    for count, (folder, folders, names) in enumerate(os.walk(f"{root}/")):
        within = f"{folder.rstrip('/')}/"[len(root) + 1 :]
        if ".gitignore" in names:
            rules[within] = _ignoring(folder)
        names += [name for name in folders if os.path.islink(f"{folder}/{name}")]
        folders[:] = sorted(name for name in set(folders) - _SKIPPED if not is_ignored(f"{within}{name}/"))
        found += [within + name for name in names if not is_ignored(within + name)]
        if max(len(found), count) > most:
            return found[:most], False
    return found, True
