"""Keeps each session's collisions, and its conflicts with other worktrees, in its cached state."""

import threading
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial

from ..changes.claimants import Claimants
from ..changes.collisions import LeadOf, Shared, overlap, shared_files, work_together
from ..changes.conflicts import Conflicts, Pair, Worktree
from ..sessions.live.watcher import Watcher
from ..state import codec
from ..state.keeper_state import Overlap
from .jobs import Job

_MIN_REST_S, _REST_PER_RUN = 1.0, 100


class Overlaps:
    def __init__(
        self, watchers: Mapping[str, Watcher], claimants: Claimants, lead_of: LeadOf, done: threading.Event
    ) -> None:
        self._watchers, self._claimants, self._lead_of = watchers, claimants, lead_of
        self._conflicts, self._job = Conflicts(), Job[dict[Pair, list[str]]]("git", done)
        self._asked_for: object = None
        self._made_for: object = None
        self._flagged: list[Watcher] = []
        self._together: dict[tuple[str, str], bool] = {}

    def compare(self, worktrees: list[Worktree], version: int) -> None:
        """`version` rises when a file has changed in any of them."""
        counts, job = Counter(each.checkout.main for each in worktrees), self._job
        asked = ([each for each in worktrees if counts[each.checkout.main] > 1], version)
        if not asked[0]:
            job.result = self._asked_for = None
        elif asked != self._asked_for and job.rested_s() >= max(_MIN_REST_S, job.took_s * _REST_PER_RUN):
            self._asked_for = asked
            job.start(partial(self._conflicts.find, asked[0]))

    def refresh(self, thorough: bool, now: float) -> list[Watcher]:
        """Returns the sessions whose overlaps have changed."""
        for watcher in self._flagged if thorough else ():
            if watcher.id in self._watchers:
                self._claimants.read(watcher)  # An undo may have changed them.
        signature = (self._claimants.version, self._job.result)
        if signature == self._made_for and not (thorough and (self._flagged or self._job.result)):
            return []
        self._made_for, known, self._together = signature, self._together, {}
        shared, later = shared_files(self._claimants.claims)
        collisions, conflicts = (self._apart(each, known) for each in (shared, self._between_worktrees()))
        changed, self._flagged = list[Watcher](), []
        for name, watcher in self._watchers.items():
            keeper = watcher.keeper
            if name in collisions or name in conflicts or keeper.collisions or keeper.conflicts:
                before = codec.dumps([keeper.collisions, keeper.conflicts])

                def overlaps(
                    found: dict[str, list[str]], old: list[Overlap], own: str = name
                ) -> list[Overlap]:
                    return [
                        overlap(each, found[each], old, now, (own, each) in later) for each in sorted(found)
                    ]

                keeper.collisions = overlaps(collisions.get(name, {}), keeper.collisions)
                keeper.conflicts = overlaps(conflicts.get(name, {}), keeper.conflicts)
                self._flagged.append(watcher)
                changed += [watcher] * (codec.dumps([keeper.collisions, keeper.conflicts]) != before)
        return changed

    def _between_worktrees(self) -> Shared:
        found, users = dict[tuple[str, str], list[str]](), defaultdict[str, list[str]](list)
        for name, watcher in self._watchers.items() if self._job.result else ():
            users[watcher.keeper.git.root if watcher.keeper.git else ""].append(name)
        for (root, other_root), names in (self._job.result or {}).items():
            for one in users[root]:
                for other in users[other_root]:
                    found[one, other] = found[other, one] = names
        return found

    def _apart(self, shared: Shared, known: dict[tuple[str, str], bool]) -> dict[str, dict[str, list[str]]]:
        """By session and by the other session, without those that work together."""
        found = defaultdict[str, dict[str, list[str]]](dict)
        for pair, names in shared.items():
            one, other = map(self._watchers.get, pair)
            if one and other:
                self._together[pair] = (
                    known[pair] if pair in known else work_together(one, other, self._lead_of)
                )
                if not self._together[pair]:
                    found[one.id][other.id] = names
        return found
