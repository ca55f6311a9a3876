"""Whether a PermissionRequest hook of the user's own may still answer a dialog, which shows meanwhile."""

from msgspec import Struct

from ..sessions.live.watcher import Watcher

_STARTS_WITHIN_S = 0.3
_CLOSES_WITHIN_S = 0.6  # After the hook has ended.
_UNSEEN_S = 3.0  # For a hook that is no process, such as an HTTP one.
_LONGEST_S = 10.0  # One that takes longer is asking the person somewhere else.
# Our hooks, the link's processes, and the Bash tool's shell.
_NOT_HOOKS = ("/agent-cockpit/launchers/", "agent-cockpit-link", "/shell-snapshots/")


class Deciders(Struct):
    watched: dict[str, float] = {}  # By session: until when its dialog may yet close by itself.
    _settled: dict[str, float] = {}  # By session: the dialog that is the person's.
    _hooks: dict[str, tuple[object, list[bool]]] = {}  # By session: for which dialog, and its hooks.

    def forget(self, session_id: str) -> None:
        for kept in (self.watched, self._settled, self._hooks):
            kept.pop(session_id, None)

    def is_deciding(self, watcher: Watcher, tool: str, now: float) -> bool:
        """`tool` is empty until our own hook has told of the request."""
        keeper, opened_at = watcher.keeper, watcher.keeper.status_at
        until = self.watched.pop(watcher.id, 0.0)
        is_open = keeper.is_in_dialog
        if not is_open or self._settled.get(watcher.id) == opened_at or abs(now - opened_at) > _LONGEST_S:
            return False
        if self._hooks.get(watcher.id, ((),))[0] != (opened_at, tool):
            hooks = watcher.setup.permission_hooks(tool)
            self._hooks[watcher.id] = ((opened_at, tool), hooks)
        for is_process in self._hooks[watcher.id][1]:
            until = max(until, opened_at + (_STARTS_WITHIN_S if is_process else _UNSEEN_S))
        if until and watcher.process and watcher.process.has_child_since(opened_at, _NOT_HOOKS):
            until = max(until, now + _CLOSES_WITHIN_S)
        if now < until:
            self.watched[watcher.id] = until
        else:
            self._settled[watcher.id] = opened_at
        return now < until
