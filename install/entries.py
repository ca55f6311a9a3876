"""Our lines in Claude Code's settings: finds them, adds them and takes them out. Nothing here has effects."""

from collections.abc import Callable
from typing import Any

from ..config.errors import CockpitError
from ..state.codec import Json, items, string, table
from .launchers import MARK, named_by
from .settings_file import Document

REFRESH_S = 1
IsMine = Callable[[object], bool]

LINE, LINE_INTERVAL = "statusLine", "refreshInterval"  # The keys of the status line's entry, and within it.


def is_ours(entry: object) -> bool:
    return named_by(table(entry).get("command")) is not None


def runs_ours(document: Document) -> bool:
    """Whether a status line of the user's own making calls our launcher."""
    line = document.get(LINE)
    return not is_ours(line) and MARK in string(table(line).get("command"))


def our_hooks(document: Document, is_mine: IsMine = is_ours) -> dict[str, Json]:
    """Our hook on each event that has one."""
    return {
        event: table(hook)
        for event, groups in table(document.get("hooks")).items()
        for group in items(groups)
        for hook in items(table(group).get("hooks"))
        if is_mine(hook)
    }


def holds_ours(document: Document) -> bool:
    return is_ours(document.get(LINE)) or bool(our_hooks(document))


def _theirs(groups: list[object], is_mine: IsMine) -> list[object]:
    kept: list[object] = []
    for group in groups:
        hooks = items(table(group).get("hooks"))
        others = [hook for hook in hooks if not is_mine(hook)]
        if others == hooks:
            kept.append(group)
        elif others:
            kept.append({**table(group), "hooks": others})
    return kept


def with_hooks(document: Document, events: dict[str, list[Json]], is_mine: IsMine) -> Document:
    """The document with these hooks on these events, and no hook that `is_mine` on any other event."""
    hooks, had = dict(table(document.get("hooks"))), our_hooks(document, is_mine)
    for event in dict.fromkeys([*had, *events]):
        if not isinstance(hooks.get(event) or [], list):
            raise CockpitError(f'"hooks.{event}" must be a list')
        groups = items(hooks.get(event))
        theirs, ours = _theirs(groups, is_mine), {"hooks": events.get(event)}
        if event not in events:
            hooks[event] = theirs
            if not theirs:
                del hooks[event]
        elif [group for group in groups if group not in theirs] != [ours]:
            hooks[event] = [*theirs, ours]
    if hooks:
        return {**document, "hooks": hooks}
    return {key: value for key, value in document.items() if key != "hooks" or not had}


def with_ours(
    document: Document,
    events: list[str],
    line_command: str,
    hook_command: str,
    interval_s: object = REFRESH_S,
) -> Document:
    present = document.get(LINE)
    line: dict[str, Any] = {"type": "command", "command": line_command, "padding": 0}
    if is_ours(present):  # The user may have tuned it since.
        line = {**table(present), "type": "command", "command": line_command}
    line[LINE_INTERVAL] = interval_s
    hook: Json = {"type": "command", "command": hook_command, "async": True}
    return with_hooks({**document, LINE: line}, {event: [hook] for event in events}, is_ours)


def without_ours(document: Document, replaced_line: object) -> Document:
    result = with_hooks(document, {}, is_ours)
    if is_ours(result.get(LINE)):
        result[LINE] = replaced_line
        if replaced_line is None:
            del result[LINE]
    return result
