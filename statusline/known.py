"""What a render reads of one session. The drawer keeps it, and reads again only what has changed."""

from ..config import paths
from ..state import files, fold
from ..state.hook_state import HookState
from ..state.keeper_state import KeeperState, keeper_state_path
from ..state.statusline_state import StatuslineState, statusline_state_path


class Known:
    def __init__(self, session_id: str) -> None:
        self.id, self._journal = session_id, paths.journal(session_id)
        self._paths = (statusline_state_path(session_id), keeper_state_path(session_id))
        self._stamps: list[files.Stamp | None] = [None, None]
        self._hooks: HookState | None = None
        self._statusline: StatuslineState | None = None
        self._keeper: KeeperState | None = None

    def _is_new(self, place: int) -> bool:
        before, self._stamps[place] = self._stamps[place], files.stamp(self._paths[place])
        return before != self._stamps[place]

    def hooks(self) -> HookState:
        hooks, stamp = self._hooks, files.stamp(self._journal)
        is_same = hooks and stamp and stamp[1:] == (hooks.offset, hooks.journal_inode)
        if not hooks or not (is_same or fold.follow(hooks, self.id, stamp) is not None):
            hooks = self._hooks = fold.current(self.id)
        return hooks

    def statusline(self) -> StatuslineState | None:
        if self._is_new(0):
            self._statusline = StatuslineState.load(self._paths[0])
        return self._statusline

    def keeper(self) -> KeeperState:
        """A copy, which the render may change."""
        if self._is_new(1):
            self._keeper = KeeperState.load(self._paths[1])
        if not self._keeper:
            return KeeperState()
        copy = object.__new__(KeeperState)
        vars(copy).update(vars(self._keeper))
        return copy

    def forget_hooks(self) -> None:
        self._hooks = None

    def prepare(self) -> None:
        """Reads now what the next render would have to."""
        self.statusline()
        self.hooks()
