"""The keeper's part: it matches each scan with the sessions' calls, and writes their logs and claims."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress

from ..config import paths
from ..sessions.live.watcher import Watcher
from ..state.journal import Event
from ..system.contents import is_file, status_of
from ..system.git.command import would_track
from . import log
from .claimants import Claimants
from .log import Change, Entry, Version
from .scan import Scan
from .writers import (
    LAGS_S,
    Writer,
    ended_writer,
    hooks_after,
    interrupted_writers,
    running_writers,
    shares_of,
)

HOOKS_COME_S = 0.25  # A scan is matched this much later, when the hooks of its time have come.
_TELLING_PAUSE_S = 0.02  # After an edit, this tells of a hook that no settings show, such as a skill's.
_MAX_WRITERS, _MAX_CHANGES, _MAX_CUT = 1000, 2000, 32


class Project:
    def __init__(self, root: str) -> None:
        self.root = root
        self.writers: list[Writer] = []  # They have ended, and no scan has begun since.
        self.scans: list[tuple[float, Scan]] = []  # Each with the time at which it is matched.
        # The changes that no call explained, in case that its hooks are late: with `since` and `is_timed`.
        self.unexplained: list[tuple[Change, float, bool]] = []
        self.credited: set[tuple[str, str]] = set()  # A call, and a file that it was seen to change.
        self.is_stale = True  # A scan is wanted.
        self.is_urgent = False  # A collision may have begun.


class Tracker:
    def __init__(self) -> None:
        self.claimants = Claimants()
        # By session: what was last seen to run, and the calls that were last taken for interrupted.
        self._running: dict[str, tuple[object, list[Writer], list[str]]] = {}
        # By session: its latest turn, and for each tool whether hooks of the user's run after it.
        self._hooked: dict[str, tuple[str, dict[str, bool]]] = {}

    def take_calls(self, watcher: Watcher, own: Project | None, projects: Collection[Project]) -> None:
        """Hands the calls that have ended to the projects that they may have written in."""
        claims = self.claimants.claims.get(watcher.id)
        if (not claims or claims.edited) and self.claimants.read(watcher) and own:
            own.is_stale = True
        self.claimants.hand_over(watcher)
        for writer in self._ended(watcher):
            holders = (_holder_of(path, projects) for path in writer.named)
            for project in filter(None, {own, *holders}):
                project.is_urgent |= self._may_collide(watcher, writer, project)
                project.writers = [*project.writers[-_MAX_WRITERS:], writer]
                project.is_stale = True

    def _ended(self, watcher: Watcher) -> list[Writer]:
        """A call that is interrupted has no hook for its end. It is only no longer running."""
        ended, keeper = watcher.open_calls.ended, watcher.keeper
        signature, before, cut = self._running.get(watcher.id, (None, [], []))
        if not ended or signature == (now := (watcher.hooks.offset, keeper.status, keeper.turn_over_at)):
            return []
        found = [*filter(None, (ended_writer(watcher, call) for call in ended.calls))]
        found += [
            hooks_after(watcher, edit, at, until)
            for edit, at, until in ended.pauses
            if until - at > _TELLING_PAUSE_S or self._has_hooks_after(watcher, edit)
        ]
        running = list(running_writers(watcher))
        known = {each.id for each in running} | {call.start.call_id for call in ended.calls if call.start}
        ended.calls, ended.pauses = [], []
        # One that has gone on to wait for the user has not begun.
        stopped = {each.id: each for each in before if keeper.status != "waiting" and each.id not in known}
        for writer in stopped.values():
            writer.ended_at = time.time()
        # These began and were interrupted between two rounds.
        stopped |= {each.id: each for each in interrupted_writers(watcher) if each.id not in (*cut, *stopped)}
        self._running[watcher.id] = (now, running, [*cut, *stopped][-_MAX_CUT:])
        return [*found, *stopped.values()]

    def _has_hooks_after(self, watcher: Watcher, edit: Event) -> bool:
        """Reads the settings once in a turn."""
        if watcher.id not in self._hooked or self._hooked[watcher.id][0] != edit.prompt_id:
            self._hooked[watcher.id] = (edit.prompt_id, {})
        known = self._hooked[watcher.id][1]
        if edit.tool not in known:
            known[edit.tool] = watcher.setup.has_hooks_after(edit.tool)
        return known[edit.tool]

    def awaits_hooks(self, scan: Scan, users: Collection[Watcher]) -> bool:
        """Whether the scan may have seen the work of a formatter whose end we have not heard of yet."""
        return bool(scan.changes) and any(
            at < scan.began_at and abs(time.time() - at) < LAGS_S[-1] and self._has_hooks_after(watcher, edit)
            for watcher in users
            if watcher.open_calls.ended
            for edit, at, _ in watcher.open_calls.ended.in_open_batches()
        )

    def forget(self, watcher: Watcher) -> None:
        self._hooked.pop(watcher.id, None)
        self._running.pop(watcher.id, None)
        self.claimants.forget(watcher)

    def _may_collide(self, watcher: Watcher, writer: Writer, project: Project) -> bool:
        claims, known = (
            self.claimants.claims,
            {watcher.id, *(each.other for each in watcher.keeper.collisions)},
        )
        theirs = [path for each in project.writers if each.session not in known for path in each.named]
        for session in claims.keys() - known:
            theirs += [path for path, (root, _) in claims[session].edited.items() if root == project.root]
        return bool(theirs) if writer.is_command else any(map(writer.names, theirs))

    def match(self, project: Project, scan: Scan, users: Collection[Watcher]) -> None:
        over = [each for each in project.writers if each.ended_at <= scan.began_at]
        writers = [*project.writers, *(each for watcher in users for each in running_writers(watcher))]
        changes = [(each, scan.since, each.path not in scan.moved) for each in scan.changes[:_MAX_CHANGES]]
        changes += [(each, scan.since, True) for each in _named_but_unseen(project, scan, over)]
        entries = defaultdict[str, Entry](lambda: Entry(log.VERSION, project.root))
        for watcher in users if changes else ():
            self.claimants.read(watcher)
        changes, project.unexplained = project.unexplained + changes, []
        made: list[tuple[str, Change]] = []
        for change, since, is_timed in changes:
            if self.claimants.is_an_undo(change):
                continue
            shares = shares_of(change, _fresh(writers, change, project), since, is_timed)
            made += shares.items()
            if not shares and change.at > scan.began_at - LAGS_S[-1]:
                project.unexplained.append((change, since, is_timed))
            for session, claims in self.claimants.claims.items():
                if shares and change.path in claims.edited and session not in shares:
                    entries[session].changes.append(Change(change.path, change.at, others=list(shares)))
        by_id, claimed = {each.id: each for each in writers}, list[tuple[str, Change]]()
        for session, share in made:
            entries[session].changes.append(share)
            timely = {call for call in share.calls if by_id[call].began_at - LAGS_S[0] <= share.at}
            project.credited.update((call, share.path) for call in timely.intersection(share.named))
            # Where it may be another's work, a call that only ran at the time claims nothing.
            claimed += [(session, share)] * bool(share.named or (timely and not share.others))
        for writer in over:
            is_watched = writer.began_at > scan.first_at and len(scan.changes) <= _MAX_CHANGES
            (entries[writer.session].watched if is_watched else entries[writer.session].unwatched).append(
                writer.id
            )
        project.writers = [each for each in project.writers if each.ended_at > scan.began_at]
        still = {each.id for each in writers if each.ended_at > scan.began_at}
        project.credited = {each for each in project.credited if each[0] in still}
        for session, entry in entries.items():
            with suppress(OSError):
                log.append(session, entry)
        stashes = {
            each.id for each in writers if not each.is_edit and re.search(r"\bgit .*\bstash\b", each.text)
        }
        unstashed = {share.path for _, share in made if not stashes.isdisjoint(share.calls)}
        claimed = [(session, share) for session, share in claimed if not stashes.issuperset(share.calls)]
        self.claimants.update(project.root, scan, claimed, unstashed)


def _holder_of(path: str, projects: Iterable[Project]) -> Project | None:
    around = (each for each in projects if path.startswith(f"{each.root}/"))
    return max(around, key=lambda each: len(each.root), default=None)


def _fresh(writers: list[Writer], change: Change, project: Project) -> list[Writer]:
    """Without the calls whose change to this file an earlier scan has seen."""

    def may_have_written_again(writer: Writer) -> bool:
        # The user's hooks start together with ours, and a quick one is done before ours has its stamp.
        return not writer.is_edit and writer.ran_at(change.at, 0 if writer.is_command else LAGS_S[-1])

    return [
        each
        for each in writers
        if (each.id, change.path) not in project.credited or may_have_written_again(each)
    ]


def _is_watched(path: str, project: Project, scan: Scan) -> bool:
    """Then it was only written again as it was. This runs git, but seldom."""
    return bool(scan.commit) and _holder_of(path, [project]) is not None and would_track(path, project.root)


def _named_but_unseen(project: Project, scan: Scan, over: list[Writer]) -> list[Change]:
    """The files that a command names and has written, but that are ignored or outside the project."""
    seen = {each.path for each in scan.changes} | scan.listed
    places, found = (f"{project.root}/", f"{os.path.realpath(paths.home())}/"), dict[str, Change]()
    for writer in over:
        for path in writer.named if writer.is_command else ():
            if path.startswith(places) and path not in seen and (writer.id, path) not in project.credited:
                with suppress(OSError, ValueError):
                    if (
                        (status := status_of(path))
                        and is_file(status)
                        and writer.ran_at(status.st_ctime, LAGS_S[0])
                        and not _is_watched(path, project, scan)
                    ):
                        found[path] = Change(path, status.st_ctime, Version(), Version(status.st_mode))
    return list(found.values())
