"""Keeps every live session's claims: it adds them for changes, and drops them on commits and reverts."""

from ..sessions.live.watcher import Watcher
from ..system.git.command import GitError
from ..system.git.committed import paths_between
from ..system.stamps import Stamps
from .claims import Claims, claims_path, head_moved_at, load_claims, save_claims
from .log import Change
from .scan import Scan

_WITHOUT_GIT_S = 3600  # No commit ends a claim there, so it lapses.
_Edited = dict[str, tuple[str, float]]


class Claimants:
    def __init__(self) -> None:
        self.claims: dict[str, Claims] = {}
        self.version = 0  # Rises when a claim comes or goes.
        self._stamps = Stamps()
        self._left: dict[int, Claims] = {}  # By process, for the session after a `/clear`.
        self._unchecked: dict[
            str, _Edited
        ] = {}  # By session: HEAD has moved since these, with nobody looking.
        # By session and path: a claim on a file that was reverted, and its copy. A stash brings it back.
        self._shelved: dict[str, dict[str, tuple[str, tuple[str, float]]]] = {}

    def read(self, watcher: Watcher) -> bool:
        """Returns whether they were changed from outside, or need a scan."""
        name, is_first = watcher.id, watcher.id not in self.claims
        if not (self._stamps.is_new(claims_path(name)) or is_first):
            return False
        claims = self.claims[name] = load_claims(name)
        self.version += 1
        if is_first:
            moved_at = {root: head_moved_at(root) for root in {root for root, _ in claims.edited.values()}}
            old = {path: each for path, each in claims.edited.items() if each[1] <= moved_at[each[0]]}
            self._unchecked[name] = old
            claims.edited = {path: each for path, each in claims.edited.items() if path not in old}
        return not is_first or bool(claims.edited or self._unchecked[name])

    def hand_over(self, watcher: Watcher) -> None:
        if (
            watcher.hooks.cleared
            and watcher.id in self.claims
            and (left := self._left.pop(watcher.pid, None))
        ):
            self.claims[watcher.id].edited |= left.edited
            self._save(watcher.id)

    def forget(self, watcher: Watcher) -> None:
        self._stamps.pop(claims_path(watcher.id), None)
        self._unchecked.pop(watcher.id, None)
        self._shelved.pop(watcher.id, None)
        if (claims := self.claims.pop(watcher.id, None)) and claims.edited:
            self.version += 1
            self._left = dict([*self._left.items()][-20:]) | {watcher.pid: claims}

    def _save(self, session_id: str) -> None:
        save_claims(session_id, self.claims[session_id])
        self._stamps.is_new(claims_path(session_id))
        self.version += 1

    def is_an_undo(self, change: Change) -> bool:
        return any(each.is_by_undo(change.path, change.at) for each in self.claims.values())

    def update(self, root: str, scan: Scan, made: list[tuple[str, Change]], unstashed: set[str]) -> None:
        """`made` has each session's changes. A `git stash` command has changed the files in `unstashed`."""
        changes = {each.path: each for each in scan.changes}
        back = {name: self._back(name, changes, unstashed) for name in self._shelved}
        restored = {path for each in back.values() for path in each if path not in unstashed}
        for name, claims in self.claims.items():
            waiting = self._unchecked.get(name) or {}
            if not (claims.edited or made or waiting or back.get(name)):
                continue
            new = {
                each.path: (root, each.at) for by, each in made if by == name and each.path not in restored
            }
            if scan.is_blind:  # Nothing shows that a claim has ended.
                if new:
                    claims.edited |= new
                    self._save(name)
                continue
            edited = self._checked(name, root, scan) | claims.edited | back.get(name, {}) | new
            kept = self._holding(edited, root, scan)
            for path in claims.edited.keys() - kept.keys() - scan.committed:
                if (change := changes.get(path)) and change.before:
                    self._shelved.setdefault(name, {})[path] = (change.before.copy, edited[path])
            is_here = any(each[0] == root for each in kept.values())
            if kept != claims.edited or (is_here and claims.heads.get(root) != scan.commit):
                claims.edited, claims.heads[root] = kept, scan.commit
                self._save(name)

    def _back(self, name: str, changes: dict[str, Change], unstashed: set[str]) -> _Edited:
        shelved, found = self._shelved[name], dict[str, tuple[str, float]]()
        for path in shelved.keys() & changes.keys():
            (copy, (root, _)), change = shelved.pop(path), changes[path]
            if path in unstashed or (copy and change.after and change.after.copy == copy):
                found[path] = (root, change.at)
        return found

    def _checked(self, name: str, root: str, scan: Scan) -> _Edited:
        """The claims from before this keeper or this process whose files no commit has had since."""
        waiting, head = self._unchecked.get(name) or {}, self.claims[name].heads.get(root)
        own = {path: waiting.pop(path) for path in list(waiting) if waiting[path][0] == root}
        try:
            committed = paths_between(root, head, scan.commit) if own and head and scan.commit else None
        except GitError:
            return {}
        return (
            {}
            if committed is None
            else {path: own[path] for path in own if path[len(root) + 1 :] not in committed}
        )

    def _holding(self, edited: _Edited, root: str, scan: Scan) -> _Edited:
        moved_at = head_moved_at(root) if scan.committed else 0.0

        def holds(path: str, at: float) -> bool:
            if not scan.commit:
                return at > scan.began_at - _WITHOUT_GIT_S
            return path in scan.listed and not (path in scan.committed and at < (moved_at or scan.since))

        return {path: each for path, each in edited.items() if each[0] != root or holds(path, each[1])}
