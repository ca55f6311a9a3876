"""Whether a PermissionRequest hook of the user's own may still answer a dialog, which shows meanwhile."""

import re
from collections.abc import Iterator

from ..model.tracker import Tracker
from ..sources.client_settings import settings_files
from ..sources.inventory.programs import hook_entries
from ..sources.inventory.setup import Setup
from ..state import files
from ..state.codec import Json

_STARTS_WITHIN_S = 0.3
_CLOSES_WITHIN_S = 0.6  # After the hook has ended.
_UNSEEN_S = 3.0  # For a hook that is no process, such as an HTTP one.
_LONGEST_S = 10.0  # One that takes longer is asking the person somewhere else.
_NOT_HOOKS = ("/agent-cockpit/launchers/", "/shell-snapshots/")  # Ours, and the Bash tool's shell.


def _matches(matcher: str, tool: str) -> bool:
    if not tool or matcher in ("", "*"):
        return True
    if re.fullmatch(r"[\w|, -]+", matcher):
        return tool in re.split("[|, ]+", matcher)
    try:
        return bool(re.search(matcher, tool))
    except re.error:
        return False


class Deciders:
    def __init__(self) -> None:
        self.watched: dict[str, float] = {}  # By session: until when its dialog may yet close by itself.
        self._settled: dict[str, float] = {}  # By session: the dialog that is the person's.
        self._hooks: dict[tuple[str, ...], tuple[object, list[tuple[str, Json]]]] = {}

    def forget(self, session_id: str) -> None:
        self.watched.pop(session_id, None)
        self._settled.pop(session_id, None)

    def _hooks_for(self, tracker: Tracker, tool: str) -> Iterator[Json]:
        process, known = tracker.process, tracker.known
        given, plugin = (process.option(flag) if process else "" for flag in ("--settings", "--plugin-dir"))
        place = (known.profile, known.project, given, plugin)
        stamps = [files.stamp(path) for path in settings_files(*place[:3])]
        if place not in self._hooks or self._hooks[place][0] != stamps:
            found = [
                (each.matcher, each.hook)
                for each in hook_entries(Setup(*place))
                if each.event == "PermissionRequest" and each.hook.get("async") is not True
                if not each.plugin or each.plugin.enabled
            ]
            self._hooks[place] = (stamps, found)
        return (hook for matcher, hook in self._hooks[place][1] if _matches(matcher, tool))

    def is_deciding(self, tracker: Tracker, tool: str, now: float) -> bool:
        """`tool` is empty until our own hook has told of the request."""
        slow, opened_at = tracker.slow, tracker.slow.status_at
        until = self.watched.pop(tracker.id, 0.0)
        is_open = slow.status == "waiting" and slow.waiting_for != "dialog open"
        if not is_open or self._settled.get(tracker.id) == opened_at or abs(now - opened_at) > _LONGEST_S:
            return False
        for hook in self._hooks_for(tracker, tool):
            is_process = hook.get("type", "command") == "command"
            until = max(until, opened_at + (_STARTS_WITHIN_S if is_process else _UNSEEN_S))
        if until and tracker.process and tracker.process.has_child_since(opened_at, _NOT_HOOKS):
            until = max(until, now + _CLOSES_WITHIN_S)
        if now < until:
            self.watched[tracker.id] = until
        else:
            self._settled[tracker.id] = opened_at
        return now < until
