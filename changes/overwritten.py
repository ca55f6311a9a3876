"""Finds a session's changes that are no longer in the file, and how the file would be with them back."""

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from ..system.contents import Content
from .collisions import name_of_session
from .patch import Later, encoded, key_of
from .review import standing_hunks
from .steps import Step
from .work import Work, present

_MOST_STEPS = 60


class Lost(NamedTuple):
    hunks: frozenset[tuple[str, int]] = frozenset()  # A step's key, and the number of a hunk of it.
    by: str = ""  # The other sessions that have written the file since, if the keeper saw any.
    now: Content | None = None
    mended: Content | None = None
    clashes: tuple[int, ...] = ()  # The lines near which a hunk belonged, if its place cannot be found.


def _later(steps: list[Step], undone: Collection[str]) -> list[Later]:
    """For each step, the lines that the steps after it have added and removed."""
    found = [Later(set(), set())]
    for step in steps[:0:-1]:
        hunks = (step.hunks[number] for number in standing_hunks(step, undone) if step.hunks)
        lines = [line for hunk in hunks for line in hunk.lines]
        added, removed = ({key_of(encoded(each[1:])) for each in lines if each[:1] == sign} for sign in "+-")
        found.append(Later(found[-1].added | added, found[-1].removed | removed))
    return found[::-1]


def lost_in(work: Work, path: str, undone: Collection[str]) -> Lost:
    """This can run git."""
    steps = work.steps(path)[-_MOST_STEPS:]
    # Nothing can be said of the steps before one that removed the file, or that is not known.
    barriers = [index for index, step in enumerate(steps) if not step.patch or step.letter in "DR"]
    steps = steps[barriers[-1] + 1 :] if barriers else steps
    with suppress(OSError):
        content = now = present(work.real_of(path))
        lost, clashes, first_at = set[tuple[str, int]](), list[int](), 0.0
        for step, later in zip(steps, _later(steps, undone), strict=False):
            if step.patch and step.is_sure and (standing := standing_hunks(step, undone)):
                content, hunks, failed = step.patch.put_back(content, standing, later)
                lost.update((step.key, number) for number in hunks)
                clashes, first_at = clashes + failed, first_at or step.at * bool(hunks)
        others = (each for at, each in work.found.by_others.get(work.real_of(path), ()) if at >= first_at)
        names = " and ".join(map(name_of_session, dict.fromkeys(others))) if lost else ""
        return Lost(frozenset(lost), names, now, content, tuple(clashes))
    return Lost()
