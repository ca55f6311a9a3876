"""The tool calls that may write files, as hooks tell of them, and which of them made a change."""

import math
import os
import time
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from ..clients.catalog import kind_of_tool
from ..sessions.detail.bash_files import files_of
from ..sessions.live.command_effects import only_reads
from ..sessions.live.ended_calls import WRITING_KINDS
from ..sessions.live.open_calls import HookCall
from ..sessions.live.watcher import Watcher
from ..state import holds, journal
from ..state.journal import Event
from ..state.prompts import JITTER_S
from ..text.clean import summary
from ..text.folders import is_in
from ..text.secrets.words import HIDDEN
from .log import Change

# A hook is stamped once it has started: usually within the first time, and on a busy machine the second.
LAGS_S = (0.15, 2.0)
_PROMPT_S = 0.02  # A prompt whose hook came any closer to a call's may have been the later of the two.
HOOK = "hook:"  # Before an edit's id, it stands for the user's hooks that ran after that edit.
_BLIND_S = 15  # A call that began so long after the last scan may have found the file changed already.


class Writer(Struct, eq=False):
    session: str
    id: str
    text: str
    is_edit: bool
    began_at: float
    ended_at: float
    named: list[str]  # The files and folders that it says it writes.
    prompted_at: float = 0.0  # However late its hooks are, it wrote nothing before this, its turn's prompt.

    @property
    def is_command(self) -> bool:
        return not (self.is_edit or self.id.startswith(HOOK))

    def names(self, path: str) -> bool:
        if self.is_edit and (HIDDEN in self.text or self.text.endswith("…")):
            return summary(path) == self.text
        return any(is_in(path, each) for each in self.named)

    def ran_at(self, at: float, lag_s: float) -> bool:
        return max(self.prompted_at, self.began_at - lag_s) <= at <= self.ended_at + 0.002


def may_write(kind: str, command: str) -> bool:
    return not only_reads(command) if kind == "command" else kind in WRITING_KINDS


def written_by(command: str, cwd: str) -> list[str]:
    """A link and the file that it points to both count."""
    named = [path for path, written in files_of(command, cwd) if written]
    # Once `mv old new` has renamed a folder, its text reads as a move into `new`.
    moved = (to for old, to in pairwise(named) if os.path.basename(old) == os.path.basename(to))
    named += [os.path.dirname(to) for to in moved if not os.path.lexists(to)]
    return list(dict.fromkeys([*map(real_place, named), *map(os.path.realpath, named)]))


def real_place(path: str) -> str:
    """The path through no link, but for the file itself."""
    return os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))


def _writer(watcher: Watcher, start: Event, began_at: float, ended_at: float) -> Writer | None:
    kind, is_cut = kind_of_tool(start.tool), start.multiline or start.text.endswith("…")
    if not (may_write(kind, start.text) or (kind == "command" and is_cut)):
        return None
    named = written_by(start.text, watcher.cwd) if kind == "command" else []
    named = [os.path.realpath(os.path.join(watcher.cwd, start.text))] if kind == "edit" else named
    prompt = watcher.open_calls.prompt
    prompted_at = (
        prompt.t if prompt and prompt.t < began_at - _PROMPT_S and prompt.prompt_id == start.prompt_id else 0
    )
    return Writer(
        watcher.id, str(start.call_id), start.text, kind == "edit", began_at, ended_at, named, prompted_at
    )


def ended_writer(watcher: Watcher, call: HookCall) -> Writer | None:
    if not (call.start and call.end):
        return None
    began_at = call.end.t - (call.seconds or 0)
    if began_at < call.start.t + 1:  # It did not wait for the user.
        began_at = min(began_at, call.start.t)
    found = _writer(watcher, call.start, began_at, max(call.start.t, call.end.t))
    return None if found and found.is_edit and call.end.event == journal.TOOL_FAILURE else found


def hooks_after(watcher: Watcher, edit: Event, began_at: float, ended_at: float) -> Writer:
    """Such as a formatter."""
    named = [os.path.realpath(os.path.join(watcher.cwd, edit.text))]
    return Writer(watcher.id, HOOK + edit.call_id, edit.text, False, began_at, ended_at, named, edit.t)


def running_writers(watcher: Watcher) -> Iterator[Writer]:
    """Not those that wait for the user, or at the gate."""
    held = {each.call_id for each in holds.waiters(time.time())} if watcher.keeper.is_held else ()
    asking = watcher.hooks.open_questions() if watcher.keeper.status == "waiting" else {}
    for start, began_at in watcher.calls_at_work():
        is_waiting = start.call_id in held or asking.get(start.agent_id, (0, ""))[1] == start.tool
        if not is_waiting and (found := _writer(watcher, start, began_at, math.inf)):
            yield found


def interrupted_writers(watcher: Watcher) -> Iterator[Writer]:
    """The calls that the last turn left open. Not one that asked the user, which may never have begun."""
    keeper, request = watcher.keeper, watcher.open_calls.requests.get("")
    for start, ended_at in watcher.open_calls.left_open(keeper.status_at if keeper.is_idle else 0):
        if not (keeper.is_held or (request and request.t > start.t - JITTER_S)):
            yield from filter(None, [_writer(watcher, start, start.t, ended_at)])


def shares_of(change: Change, writers: list[Writer], since: float, is_timed: bool) -> dict[str, Change]:
    """The change as each session's log gets it. `since` is when the file was last seen as it was before.

    A file has only the time of its last change. The calls that name it are trusted before those that only
    ran then. Without `is_timed`, the time is that of its folder, which other files change too.
    """
    at = change.at
    begun = [
        each for each in writers if max(each.prompted_at, each.began_at - LAGS_S[-1]) <= at or not is_timed
    ]
    named = [each for each in begun if each.ended_at > since and each.names(change.path)]
    unnamed = [each for each in begun if each not in named and not each.is_edit and at > since - LAGS_S[0]]
    found = ([each for each in (*named, *unnamed) if each.ran_at(at, lag_s)] for lag_s in LAGS_S)
    running = next(filter(None, found), list[Writer]())
    is_explained = any(each in named for each in running) or bool(named and not is_timed)
    sessions = {each.session for each in named}
    # What an edit leaves unexplained may be the work of a command just before it.
    earlier = [
        each
        for each in unnamed
        if each.is_command and each.session in sessions and since < each.ended_at < at
    ]
    running = [each for each in running if each.session in sessions or not is_explained]
    makers = sorted({*named, *running, *earlier}, key=lambda each: each.began_at)
    shares: dict[str, Change] = {}
    for session in dict.fromkeys(each.session for each in makers):
        own = [each for each in makers if each.session == session]
        commands = [each for each in own if each.is_command]
        is_guessed = bool(commands) and not any(each in named or each in running for each in commands)
        shares[session] = Change(
            change.path,
            at if is_timed or not named else max(named[-1].began_at, min(at, named[-1].ended_at)),
            change.before,
            change.after,
            calls=[each.id for each in own],
            named=[each.id for each in own if each in named],
            early=[each.id for each in own if is_timed and at < each.began_at],
            origin=change.origin,
            others=sorted({each.session for each in makers} - {session}),
            is_mixed=is_guessed or not (running or is_explained) or own[0].began_at - since > _BLIND_S,
        )
    return shares
