"""What `cockpit budget show` and `log` print."""

import time

import click

from ...clients.catalog import client_at, own_profiles
from ...guard.audit_log import Entry, Reader
from ...guard.checks.budget import BudgetUse
from ...guard.enforceability import obstacle_here
from ...guard.hold_reason import HoldReason, group_title
from ...guard.outcomes import SPENDING
from ...guard.saved_state import Outcome, held_clients
from ...guard.status import GuardStatus
from ...state.codec import Json
from ...state.gauge import budget_tone
from ...text.clean import summary
from ...text.ids import short_id
from ...text.numbers import countdown, gauge
from ...text.times import iso
from ..rule_changes import ACTION_WORDS, loop_words
from .output import hanging, say, styled, warn


def say_outcomes(outcomes: list[Outcome]) -> None:
    for outcome in outcomes:
        color = {SPENDING: "red", "held": "green", "stopped": "green"}.get(outcome.result)
        head = f"  {outcome.name}: {styled(outcome.result, fg=color)}"
        why = outcome.why and f"({outcome.why})"
        hanging(f"{head} " if why else head, why, margin=4, dim=True)


def _say_use(use: BudgetUse, now: float) -> None:
    if use.used is None:
        say(f"  no session of {client_at(use.profile).folder} has reported this limit yet", dim=True)
        return
    share = use.percent
    color = {"plain": "green", "warning": "yellow", "danger": "red"}[budget_tone(share)]
    facts = [use.figures, use.word if use.is_spent else ""]
    if use.profile and len(own_profiles()) > 1:
        facts.insert(0, client_at(use.profile).title)
    if use.until:
        facts.append(f"begins again in {countdown(use.until - now)}")
    else:
        facts.append(group_title(use.groups[0]) + ("" if use.running else " (ended)"))
    hanging(
        f"  {styled(gauge(share, 10), fg=color)} {min(999, int(share)):3}%  ", " · ".join(filter(None, facts))
    )


def _are_held(reason: HoldReason, unheld: dict[str, str], now: float) -> list[bool]:
    return [counter.id not in unheld and counter.ref.is_held(now) for counter in reason.clients]


def _outcomes() -> dict[str, list[Outcome]]:
    """The outcomes of the holds, by session id."""
    return {held.session: held.outcomes or [] for held in held_clients()}


def show(status: GuardStatus, damage: str) -> None:
    rules, uses, outcomes, unheld = status.rules, status.budget_uses, _outcomes(), status.unheld()
    if damage:
        warn(f"{damage}.")
    if not rules.budgets:
        say("No budget is set. `cockpit budget 10` gives each session $10.")
    for budget in rules.budgets:
        title = styled(budget.label, bold=True)
        hanging(f"{title}: ", ACTION_WORDS[budget.action] + ", and notifies" * budget.notify, margin=2)
        own = [each for each in uses if each.budget is budget]
        for use in own:
            _say_use(use, status.now)
        if not own:
            say("  no session is running under it", dim=True)
    if rules.loop:
        hanging(f"{styled('Loops', bold=True)}: ", loop_words(rules.loop), margin=2)
    for caveat in dict.fromkeys(caveat for each in uses for caveat in each.caveats):
        warn(f"{caveat}.")
    if rules.need_gate and (obstacle := obstacle_here()) and obstacle not in unheld.values():
        warn(f"a session in this folder cannot be held: {obstacle}.")
    hold_reasons = [each for each in status.hold_reasons if each.is_in_force]
    for name, obstacle in unheld.items():
        warn(f"the budget is not enforced for session {summary(short_id(name))}: {obstacle}.")
    for hold_reason in hold_reasons:
        click.echo()
        are_held = _are_held(hold_reason, unheld, status.now)
        word = "Held" if all(are_held) else "Not all held" if any(are_held) else "Not held"
        say(f"{word}: {hold_reason.reason}", bold=True, fg="red")
        for counter in hold_reason.clients:
            if counter.id in outcomes and not outcomes[counter.id]:
                continue  # Its outcomes were printed under an earlier reason.
            if not counter.account.team:
                say(f" {group_title(status.group_of(counter.id))}")
            say_outcomes(outcomes.get(counter.id, []))
            outcomes[counter.id] = []
        say(f"To go on: {hold_reason.release}")
    if not hold_reasons:
        say("Nothing is held.", dim=True)
    _say_terminated(status)


def _say_terminated(status: GuardStatus) -> None:
    """Lists the sessions that were terminated in the last day and have not been resumed."""
    live = {counter.id for group in status.tracker.groups for counter in group.running}
    ended = {
        name: entry.outcome
        for entry in Reader().entries()
        if entry.action == "terminate" and status.now - entry.t < 86400
        for name in set(entry.sessions) - live
    }
    for name, outcome in ended.items():
        say(summary(f"Session {short_id(name)}: {outcome}", 2000))


def data(status: GuardStatus, damage: str) -> Json:
    uses, outcomes, unheld = status.budget_uses, _outcomes(), status.unheld()
    budgets = [
        {
            "scope": budget.scope,
            "session_id": budget.session or None,
            "team": summary(budget.team) or None,
            "window": budget.window or None,
            "unit": "percent" if budget.scope == "limit" else "usd",
            "project": budget.project or None,
            "except_session_ids": budget.spared,
            "amount": budget.amount,
            "action": budget.action,
            "notify": budget.notify,
            "standings": [
                {
                    "spent": each.used,
                    "is_spent": each.is_spent,
                    "resets_at": iso(each.until),
                    "session_ids": [counter.id for counter in each.running],
                    "unpriced_models": list(map(summary, each.unknown_models)),
                    "next_request_usd": each.next_usd or None,
                }
                for each in uses
                if each.budget is budget
            ],
        }
        for budget in status.rules.budgets
    ]
    held = [
        {
            "reason": hold_reason.reason,
            "release": hold_reason.release,
            "held": all(_are_held(hold_reason, unheld, status.now)),
            "session_ids": [counter.id for counter in hold_reason.clients],
            "agents": [
                {"name": each.name, "result": each.result, "why": each.why or None}
                for counter in hold_reason.clients
                for each in outcomes.get(counter.id, [])
            ],
        }
        for hold_reason in status.hold_reasons
        if hold_reason.is_in_force
    ]
    problems = [
        f"session {summary(short_id(name))} cannot be held: {obstacle}" for name, obstacle in unheld.items()
    ]
    problems = [*filter(None, [damage]), *problems]
    return {"budgets": budgets, "loop": status.rules.loop or None, "holds": held, "problems": problems}


def entry_data(entry: Entry) -> Json:
    return {
        "time": iso(entry.t),
        "action": entry.action,
        "reason": entry.reason,
        "outcome": entry.outcome,
        "session_ids": entry.sessions,
    }


def show_log(entries: list[Entry]) -> None:
    if not entries:
        say("The log is empty: no rule has been set yet.")
    for entry in entries:
        when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.t))
        who = f"{short_id(entry.sessions[0])}: " if len(entry.sessions) == 1 else ""
        head = f"{styled(when, dim=True)} {styled(f'{summary(entry.action):9}', bold=True)} "
        hanging(head, summary(f"{who}{entry.outcome} ({entry.reason})", 3000), margin=4)
