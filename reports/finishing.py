"""What `cockpit done` and the Sessions tab say of a session before it is finished."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..actions.finish_review import Review
from ..text.numbers import cost_label, counted

LABEL_CELLS = 13
_LISTED = 8


class Fact(NamedTuple):
    label: str
    text: str
    items: Sequence[str] = ()

    @property
    def listed(self) -> list[str]:
        more = [f"and {len(self.items) - _LISTED} more"] if self.items[_LISTED:] else []
        return [*self.items[:_LISTED], *more]


def facts_of(found: Review) -> Iterator[Fact]:
    yield Fact("Session", f"{found.name}, {found.running.word if found.running else 'ended'}")
    yield Fact("Cost", cost_label(found.cost_usd, 0) or "not known")
    if not (work := found.work):
        fate = "stays as it is: it is no worktree of its own" if os.path.isdir(found.folder) else "is gone"
        yield Fact("Folder", f"{found.folder} {fate}" if found.folder else "not known")
        return
    yield Fact("Worktree", found.folder)
    yield Fact("Branch", work.branch or f"none (detached at {work.tip[:7]})")
    changed = counted(len(work.uncommitted), "file") if work.uncommitted else "nothing"
    yield Fact("Uncommitted", changed, work.uncommitted)
    if work.unmerged:
        lacking = f", not in {work.base}" if work.base else ""
        yield Fact("Unmerged", counted(len(work.unmerged), "commit") + lacking, work.unmerged)
    else:
        how = "was squashed or rebased into" if work.was_squashed else "is in"
        yield Fact("Unmerged", f"nothing: all {how} {work.merged_into}" if work.merged_into else "nothing")
    if work.ignored:
        yield Fact("Ignored", "these will be kept", work.ignored)


def plan_of(found: Review) -> str:
    """Empty if there is nothing to do."""
    work = found.work
    steps = [
        *([f"merge into {work.base}"] if work and work.unmerged else []),
        *(["end the session"] if found.running else []),
        *([f"remove the worktree{' and its branch' * bool(work.branch)}"] if work else []),
        *(["close its panes"] if found.pane else []),
    ]
    listed = " and ".join(steps) if len(steps) < 2 else f"{', '.join(steps[:-1])}, and {steps[-1]}"
    return listed and f"This will {listed}."
