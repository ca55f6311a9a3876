"""Finds the files of a project that have changed since the last look, and what they held before.

In a checkout, only the files that differ from HEAD are looked at and copied: git has the others.
"""

import os
import re
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from ..config import paths
from ..system.contents import is_file, read_content, status_of
from ..system.git.command import NO_COMMIT, Status
from ..system.git.committed import paths_between, was_checked_out
from ..system.project_files import files_under
from ..text.folders import is_in
from .copies import SPARE_S, Copies, may_copy
from .log import Change, Version

MAX_FILES = 5000  # That differ from HEAD, or in all without git. A project with more is not watched.
_COPIED_BYTES = 64 << 20  # In one scan.
_FIRST_S = 10  # The first scan reports the files that changed within this time.
_CLOCK_S = 0.05  # A file's time can be this far behind the clock.
# A scan can catch the draft of a file that the client, `sed -i` or an undo is about to rename.
_DRAFT = re.compile(r"(\.tmp\.\d+\.[0-9a-f]+|/sed(?![a-z]{6})[A-Za-z0-9]{6}|/\.cockpit\.\d+\.tmp)$")
_Stamp = tuple[int, ...] | None


class _Known(NamedTuple):
    stamp: _Stamp
    version: Version | None


class Scan(Struct):
    since: float  # When the scan before it began.
    began_at: float
    first_at: float = float("inf")  # All that changed after this time has been seen.
    changes: list[Change] = []
    moved: set[str] = set()  # Of those, the files that came or went with no time of their own to tell when.
    commit: str = ""  # Empty without git.
    listed: set[str] = set()  # The files that differ from it. Without git, all.
    committed: set[str] = set()  # The files that differ between the last HEAD and this one.
    is_blind: bool = False  # Of a checkout in which git has failed, or has listed too many files.


def can_watch(root: str) -> bool:
    """Not a folder that holds all sorts of things."""
    is_above_home = is_in(os.path.realpath(paths.home()), root)
    return not is_above_home and root != os.path.realpath(tempfile.gettempdir())


def _stamp(status: os.stat_result | None) -> _Stamp:
    if not (status and is_file(status)):
        return None
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino, status.st_mode


def _folder_changed_at(path: str) -> float:
    while not (status := status_of(path := os.path.dirname(path))):
        pass
    return status.st_ctime


class Scanner:
    def __init__(self, root: str, copies: Copies) -> None:
        self.root, self._copies = root, copies
        self._known: dict[str, _Known] = {}
        self._commit, self._listed, self._room = "", set[str](), 0
        self._began_at = self._first_at = self._renewed_at = 0.0
        ours = (paths.state_dir(), paths.cache_dir(), paths.profile())
        self._skipped = tuple(f"{os.path.realpath(each)}/" for each in ours)

    def reset(self) -> None:
        self._known, self._began_at = {}, 0.0

    def _paths(self, names: Iterable[str]) -> set[str]:
        found = (f"{self.root}/{name}" for name in names if not name.endswith("/"))
        return {path for path in found if not (path.startswith(self._skipped) or _DRAFT.search(path))}

    def scan(self, status: Status | None, began_at: float, max_bytes: int, renews: bool) -> Scan:
        """`status` is git's answer, which was asked for at `began_at`. `renews` makes lost copies again."""
        names, is_all = (
            (status.changed + status.renamed_from, True) if status else files_under(self.root, MAX_FILES)
        )
        scan = Scan(self._began_at or began_at - _FIRST_S, began_at)
        if len(names) > MAX_FILES or not is_all:
            self.reset()
            scan.is_blind = bool(status)
            return scan
        listed, commit, is_first = self._paths(names), status.commit if status else "", not self._began_at
        scan.commit, scan.listed = commit, listed
        if status:
            scan.committed = self._paths(() if is_first else paths_between(self.root, self._commit, commit))
        self._room = min(max_bytes, _COPIED_BYTES)
        if renews or began_at - self._renewed_at > SPARE_S / 4:
            self._renew(began_at)
        for path in sorted(listed | self._known.keys() | scan.committed):
            with suppress(OSError):  # In a folder that we may not read.
                self._look(path, path in listed, commit, scan, is_first)
        self._note_origins(scan, status)
        self._commit, self._listed, self._began_at = commit, listed, began_at
        scan.first_at = self._first_at = time.time() if is_first else self._first_at
        return scan

    def _look(self, path: str, is_listed: bool, commit: str, scan: Scan, is_first: bool) -> None:
        known, stamp = self._known.get(path), _stamp(status_of(path))
        at = stamp[0] / 1e9 if stamp else _folder_changed_at(path)
        is_as_committed = bool(commit) and not is_listed and at < scan.began_at - _CLOCK_S
        if known and known.stamp == stamp:
            # Not at once: in the middle of a commit, git can name the old HEAD and compare with the new.
            is_settled = commit == self._commit and path not in self._listed
            if not is_listed and is_settled and (is_as_committed or not commit):
                del self._known[path]
            return
        after = None
        if stamp:
            after = Version(stamp[-1], commit=commit) if is_as_committed else self._copy(path, stamp)
        self._known[path] = _Known(stamp, after)
        if known:
            before = known.version
        else:
            has_commit = self._commit not in ("", NO_COMMIT)
            before = Version() if is_first else Version(commit=self._commit) if has_commit else None
        is_old = at < scan.since - _CLOCK_S
        if (before != after or (after and not after.copy)) and not (is_old and is_first):
            # A move keeps the time at which the content was written.
            is_older = not known and stamp is not None and stamp[1] / 1e9 < scan.since - _CLOCK_S
            scan.changes.append(Change(path, at, before, after, origin="older" * is_older))
            if is_old or not stamp:
                scan.moved.add(path)

    def _note_origins(self, scan: Scan, status: Status | None) -> None:
        new = {f"{self.root}/{name}" for name in status.untracked} if status else set[str]()
        ignoring = (each for each in scan.changes if each.path.endswith("/.gitignore") and each.before)
        unignores = any(each.path not in new or (each.before and each.before.copy) for each in ignoring)
        is_checked_out = bool(scan.committed) and was_checked_out(self.root, self._commit)
        for change in scan.changes:
            if is_checked_out and change.path in scan.committed and change.path not in scan.listed:
                change.origin = "git"
            elif unignores:
                change.origin = "older"

    def _copy(self, path: str, stamp: tuple[int, ...]) -> Version:
        with suppress(OSError):
            if self._room > 0 and (content := read_content(path)) and may_copy(path, content.data):
                self._room -= len(content.data)
                return Version(content.mode, self._copies.put(content.data))
        return Version(stamp[-1])

    def _renew(self, now: float) -> None:
        self._renewed_at = now
        for path, (stamp, version) in self._known.items():
            if stamp and version and version.copy and not self._copies.renew(version.copy):
                with suppress(OSError):
                    if _stamp(status_of(path)) == stamp:
                        self._known[path] = _Known(stamp, self._copy(path, stamp))
