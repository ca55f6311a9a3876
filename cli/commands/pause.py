"""`cockpit pause` and `cockpit resume`."""

import click

from ...config.errors import CockpitError
from ...guard import audit_log
from ...guard.escalation import CHECKED_WITHIN_S
from ...guard.hold_reason import group_title
from ...guard.rules import LOOP, Pause, Rules
from ...guard.saved_state import HeldClient, load_state
from ...guard.status import GuardStatus
from ...install.apply_rules import changing
from ...reports.target import find_session
from ...sessions.groups.family import FamilyTree
from ...sessions.groups.group import SessionGroup
from ...sessions.spend.counter import SpendCounter
from ...system.threads import polling
from .. import targets
from ..options import flag, session_option
from ..rule_changes import say_effects, warn_of_obstacles
from ..rule_options import action_of, kill_options
from ..tmux_key import answering, key_option
from ..views.budget import say_outcomes
from ..views.output import say


def _one_scope(session: str | None, everyone: bool) -> None:
    if everyone and session is not None:
        raise click.UsageError("give either --session or --all")


def _checked(rule: Pause, clients: list[SpendCounter]) -> list[HeldClient]:
    """Waits until the guard has sent each C-c and checked its outcome."""
    pids, done = [counter.ref.key for counter in clients], dict[int, HeldClient]()
    for _ in polling(3 * CHECKED_WITHIN_S):
        for held in load_state().held_clients.values():
            if rule.id in held.served and held.outcomes is not None:
                done[held.pid] = held
        if done.keys() >= set(pids):
            break
    return [done[pid] for pid in dict.fromkeys(pids) if pid in done]


@click.command()
@session_option()
@flag("--all", "everyone", help="Every session, also those that start meanwhile.")
@kill_options
@key_option
def pause(session: str | None, everyone: bool, kill: bool, terminate: bool, key_pane: str | None) -> None:
    """Hold a session, its team and the sessions that it starts at their next step.

    Nothing is lost: `cockpit resume` lets them go on where they were. A turn that --kill interrupted
    needs a new prompt.

    \b
    Example:
      cockpit pause --all
    """
    _one_scope(session, everyone)
    with answering(key_pane):
        session_id = "" if everyone else targets.running(session, key_pane).id
        rule = Pause(action_of(True, kill, terminate), session_id)
        with changing() as draft:  # Store the pause before anything slow.
            rules = draft.rules
            rules.pauses = [*(each for each in rules.pauses if each.session != rule.session), rule]
        status = GuardStatus(rules)
        reason = next(each for each in status.hold_reasons if each.rule_id == rule.id)
        clients, titles = reason.clients, status.titles_of(reason.clients)
        names = ", ".join(titles)
        whom = f"all sessions ({names or 'none is running'})" if everyone else names
        audit_log.record(rule.action, "by you", f"paused {whom}", [counter.id for counter in clients])
        say(f"Paused {whom}. To go on: {reason.release}")
        if rule.action != "pause":
            checked = _checked(rule, clients)
            for held in checked:
                if len(titles) > 1 and not status.tracker.counters[held.session].account.team:
                    say(f" {group_title(status.group_of(held.session))}")
                say_outcomes(held.outcomes or [])
            if len(checked) < len(clients):
                say("The guard is still checking. `cockpit budget show` will have the rest.")
        say_effects(draft)
        warn_of_obstacles(clients, draft, everyone)


def _lift(rules: Rules, group: SessionGroup, tree: FamilyTree, alone: bool) -> list[str]:
    """Lifts the pauses on `group`, and returns who was resumed. With `alone`, a pause of all spares it."""

    def covers(session_id: str) -> bool:
        return bool((family := tree.under(session_id)) and family.has(group.id))

    lifted: list[str] = []
    for rule in list(rules.pauses):
        if not rule.session and any(map(covers, rule.spared)):
            continue
        if not rule.session and alone:
            rule.spared.append(group.lead.id)
            lifted.append(f"{group_title(group)}; the others stay paused")
        elif not rule.session or covers(rule.session):
            rules.pauses.remove(rule)
            lifted.append(group_title(group) if rule.session else "all sessions")
    return list(dict.fromkeys(lifted))


def _lift_loops(rules: Rules, group: SessionGroup | None) -> list[str]:
    """The looping agents get as many tries again."""
    if not rules.loop:
        return []
    status = GuardStatus(rules)
    held = [counter for each in status.hold_reasons if each.rule_id == LOOP for counter in each.clients]
    held = [counter for counter in held if not group or group.has(counter.id)]
    still_running = {name: at for name, at in rules.loops_resumed.items() if name in status.tracker.counters}
    rules.loops_resumed = still_running | dict.fromkeys((counter.id for counter in held), status.now)
    return status.titles_of(held)


@click.command()
@session_option()
@flag("--all", "everyone", help="Lift every pause.")
@key_option
def resume(session: str | None, everyone: bool, key_pane: str | None) -> None:
    """Let paused or looping agents go on where they were.

    With a single pause, that is the one that it lifts. A spent budget needs `cockpit budget raise`.

    \b
    Example:
      cockpit resume --all
    """
    _one_scope(session, everyone)
    with answering(key_pane):
        with changing() as draft:
            rules, group, had_pauses = draft.rules, None, bool(draft.rules.pauses)
            # Pauses of ended sessions are dropped first.
            if session is None and not key_pane and len(rules.pauses) > 1:
                holding = {each.rule_id for each in GuardStatus(rules).hold_reasons if each.is_in_force}
                rules.pauses = [each for each in rules.pauses if each.id in holding] or rules.pauses[-1:]
            if session is not None or key_pane or (len(rules.pauses) > 1 and not everyone):
                ref = find_session(session) if session is not None else targets.running(pane=key_pane)
                group = (status := GuardStatus(rules, [ref.id])).group_of(ref.id)
                lifted = _lift(rules, group, status.tree, alone=session is not None)
            else:
                status = GuardStatus(rules)
                names = (each.session for each in rules.pauses)
                lifted = [group_title(status.group_of(name)) if name else "all sessions" for name in names]
                rules.pauses = []
            lifted += _lift_loops(rules, group) if group or everyone or not had_pauses else []
        for whom in dict.fromkeys(lifted):
            audit_log.record("resume", "by you", f"resumed {whom}", [group.lead.id] if group else [])
            say(f"Resumed {whom}.")
        pause_ids = {each.id for each in rules.pauses}
        still_held = [
            f"Still held: {each.reason}. To go on: {each.release}"
            for each in (GuardStatus(rules).hold_reasons if rules.need_gate else ())
            if each.rule_id not in pause_ids
            and any(not group or group.has(counter.id) for counter in each.clients)
        ]
        if still_held:
            say(" ".join(still_held), bold=True)
        elif not lifted and group and rules.pauses:
            raise CockpitError(
                f"{group_title(group)} is not paused. `cockpit resume --all` lifts the other pauses"
            )
        elif not lifted:
            say("Nothing is paused.")
        say_effects(draft)
