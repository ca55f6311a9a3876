"""Changes the rules, and brings the gate, the flags and the keeper into line with them."""

import os
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress

from msgspec import Struct

from ..clients.catalog import client_at, found_clients
from ..clients.claude.client import ClaudeCode
from ..config import paths
from ..config.errors import CockpitError
from ..guard.rules import (
    Rules,
    last_good_rules,
    locked,
    read_rules,
    rules_in_force,
    write_rules,
)
from ..guard.saved_state import load_state
from ..guard.status import GuardStatus
from ..guard.suspension import let_go
from ..sessions.ref import live_sessions
from ..state import files, holds, presence
from ..system.threads import polling
from ..system.versioned_json import DamagedError
from . import gate, records

_TIMEOUT_S = 8.0


class Draft(Struct):
    rules: Rules
    gate_added: list[str] = []  # The settings files that got the gate.
    gate_removed: list[str] = []
    problems: list[str] = []
    set_aside: str = ""  # Where a damaged file of rules was moved.


def _begin(even_if_damaged: bool) -> Draft:
    """Sets a damaged file aside. The last good rules take its place, unless all are to be cleared."""
    try:
        return Draft(read_rules())
    except CockpitError as error:
        rules = Rules() if even_if_damaged else last_good_rules() if isinstance(error, DamagedError) else None
        if rules is None:
            raise CockpitError(rules_in_force()[1]) from None
        aside = f"{paths.budgets_file()}.{time.strftime('%Y%m%d-%H%M%S')}.unread"
        files.replace(aside, files.read(paths.budgets_file()))
        mended = f"{error}. It is kept as {aside}, and the last good rules were taken instead."
        return Draft(rules, set_aside=aside, problems=[] if even_if_damaged else [mended])


def _profiles(rules: Rules) -> list[str]:
    """The current profile, and every other profile in which a session runs or we are installed."""
    installed = (record.settings for record in records.all_records())
    others = [
        *rules.profiles,
        *(ref.profile for ref in live_sessions(rules.profiles)),
        *(os.path.dirname(path) for path in installed if path.endswith("/settings.json")),
    ]
    # A record has the real path, which for a linked file is not in a profile at all.
    real = [each for each in others if os.path.isdir(f"{each}/projects") or os.path.isdir(f"{each}/sessions")]
    own = [each.profile for each in found_clients()]
    real += (
        each for each in others if client_at(each).folder != each and os.path.isdir(client_at(each).folder)
    )
    return list({os.path.realpath(each): each for each in reversed([*own, *real])}.values())[::-1]


def _apply(draft: Draft) -> None:
    rules = draft.rules
    rules.profiles = _profiles(rules)
    gated = [each for each in rules.profiles if isinstance(client_at(each), ClaudeCode)]
    for profile in gated if rules.need_gate else ():  # First, so that no C-c is sent without a gate.
        try:
            draft.gate_added += filter(None, [gate.add(profile)])
        except (CockpitError, OSError) as error:
            draft.problems.append(f"our hooks cannot be added, so nothing can be held there: {error}")
    write_rules(rules)
    if not rules.is_empty:
        presence.start_keeper()
    if not rules.need_gate:
        holds.release_all()
        for held in load_state().held_clients.values():
            let_go(held)
        for path in gate.places(gated):
            try:
                draft.gate_removed += [path] * gate.remove(path)
            except (CockpitError, OSError) as error:
                draft.problems.append(f"nothing is held any more, but the hooks for that stay: {error}")


@contextmanager
def changing(even_if_damaged: bool = False) -> Generator[Draft]:
    """Yields the rules to change, and applies them afterwards. After an error, nothing is changed."""
    with locked():
        draft = _begin(even_if_damaged)
        yield draft
        _apply(draft)


def has_rules() -> bool:
    """Whether there are rules, or flags or gates that rules left behind."""
    return bool(
        os.path.exists(paths.budgets_file()) or holds.flag_names() or records.all_records(records.GATES)
    )


def is_obeyed(rules: Rules) -> bool:
    """Waits until the guard has acted on these rules, or on later ones. False if it does not in time."""
    for _ in polling(_TIMEOUT_S):
        present = (rules_in_force()[0] or Rules()).revision
        if not present or load_state().revision in (rules.revision, present):
            return True
        presence.start_keeper()  # A keeper that was just exiting has missed the new rules.
    return False


def await_flags(status: GuardStatus) -> None:
    """Starts the keeper if it is needed, and gives it a moment to set the holds that are due."""
    due = [counter.ref for reason in status.hold_reasons for counter in reason.clients]
    with suppress(OSError):
        if due or status.rules.await_sessions:
            presence.start_keeper()
    for _ in polling(_TIMEOUT_S / 2):
        if holds.why_unwritable() or all(ref.is_held(time.time()) for ref in due):
            return
