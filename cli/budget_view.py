"""What `cockpit budget show` and `log` print."""

import time

import click

from ..budget.actions import Entry, Reader
from ..budget.memory import Outcome, stops_in_force
from ..budget.outcomes import SPENDING
from ..budget.overview import Overview
from ..budget.reach import is_flagged, obstacle_here
from ..budget.standings import Standing, crew_title
from ..model.meter import Meter
from ..state.codec import Json
from ..state.slow import budget_tone
from ..text.clean import summary
from ..text.numbers import countdown, gauge
from ..text.times import iso
from .ordering import DEEDS, warn
from .output import hanging, say, styled


def say_outcomes(outcomes: list[Outcome]) -> None:
    for outcome in outcomes:
        color = {SPENDING: "red", "held": "green", "stopped": "green"}.get(outcome.result)
        head = f"  {outcome.name}: {styled(outcome.result, fg=color)}"
        hanging(
            f"{head} " if outcome.why else head, f"({outcome.why})" if outcome.why else "", margin=4, dim=True
        )


def _say_standing(standing: Standing, now: float) -> None:
    if standing.used is None:
        say(f"  no session of {standing.profile} has reported this limit yet", dim=True)
        return
    share = standing.percent
    color = {"plain": "green", "warning": "yellow", "danger": "red"}[budget_tone(share)]
    facts = [standing.figures, "spent" if standing.is_spent else ""]
    if standing.until:
        facts.append(f"begins again in {countdown(standing.until - now)}")
    else:
        facts.append(crew_title(standing.crews[0]) + ("" if standing.live else " (ended)"))
    hanging(
        f"  {styled(gauge(share, 10), fg=color)} {min(999, int(share)):3}%  ", " · ".join(filter(None, facts))
    )


def _is_held(meter: Meter, unheld: dict[str, str], now: float) -> bool:
    return meter.id not in unheld and is_flagged(meter, now)


def _outcomes() -> dict[str, list[Outcome]]:
    """By session."""
    return {stop.session: stop.outcomes or [] for stop in stops_in_force()}


def show(overview: Overview, damage: str) -> None:
    orders, found, outcomes, unheld = overview.orders, overview.standings, _outcomes(), overview.unheld()
    if damage:
        warn(f"{damage}.")
    if not orders.budgets:
        say("No budget is set. `cockpit budget set 10 --pause` gives each session $10.")
    for budget in orders.budgets:
        title = styled(f"{budget.spell(budget.amount)} for {budget.title}", bold=True)
        hanging(f"{title}: ", DEEDS[budget.action] + ", and notifies" * budget.notify, margin=2)
        own = [each for each in found if each.budget is budget]
        for standing in own:
            _say_standing(standing, overview.now)
        if not own:
            say("  no session is running", dim=True)
    for caveat in dict.fromkeys(caveat for each in found for caveat in each.caveats):
        warn(f"{caveat}.")
    if orders.need_gate and (cause := obstacle_here()) and cause not in unheld.values():
        warn(f"a session in this folder cannot be held: {cause}.")
    causes = [each for each in overview.causes if each.clients or each.is_everyones]
    for name, obstacle in unheld.items():
        warn(f"the budget is not enforced for session {summary(name[:8])}: {obstacle}.")
    for cause in causes:
        click.echo()
        are_held = [_is_held(meter, unheld, overview.now) for meter in cause.clients]
        word = "Held" if all(are_held) else "Not all held" if any(are_held) else "Not held"
        say(f"{word}: {cause.reason}", bold=True, fg="red")
        for meter in cause.clients:
            if meter.id in outcomes and not outcomes[meter.id]:
                continue  # It has been told under an earlier cause.
            if not meter.account.team:
                say(f" {crew_title(overview.crew_of(meter.id))}")
            say_outcomes(outcomes.get(meter.id, []))
            outcomes[meter.id] = []
        say(f"To go on: {cause.release}")
    if not causes:
        say("Nothing is held.", dim=True)
    _say_terminated(overview)


def _say_terminated(overview: Overview) -> None:
    """Those of the last day that have not been resumed."""
    live = {meter.id for crew in overview.census.crews for meter in crew.live}
    ended = {
        name: entry.outcome
        for entry in Reader().entries()
        if entry.action == "terminate" and overview.now - entry.t < 86400
        for name in set(entry.sessions) - live
    }
    for name, outcome in ended.items():
        say(summary(f"Session {name[:8]}: {outcome}", 2000))


def data(overview: Overview, damage: str) -> Json:
    found, outcomes, unheld = overview.standings, _outcomes(), overview.unheld()
    budgets = [
        {
            "scope": budget.scope,
            "session_id": budget.session or None,
            "team": summary(budget.team) or None,
            "window": budget.window or None,
            "unit": "percent" if budget.scope == "limit" else "usd",
            "amount": budget.amount,
            "action": budget.action,
            "notify": budget.notify,
            "standings": [
                {
                    "spent": each.used,
                    "is_spent": each.is_spent,
                    "resets_at": iso(each.until),
                    "session_ids": [meter.id for meter in each.live],
                    "unpriced_models": sorted(
                        {summary(name) for crew in each.crews for name in crew.unknown_models}
                    ),
                }
                for each in found
                if each.budget is budget
            ],
        }
        for budget in overview.orders.budgets
    ]
    held = [
        {
            "reason": cause.reason,
            "release": cause.release,
            "held": all(_is_held(meter, unheld, overview.now) for meter in cause.clients),
            "session_ids": [meter.id for meter in cause.clients],
            "agents": [
                {"name": each.name, "result": each.result, "why": each.why or None}
                for meter in cause.clients
                for each in outcomes.get(meter.id, [])
            ],
        }
        for cause in overview.causes
        if cause.clients or cause.is_everyones
    ]
    problems = [f"session {summary(name[:8])} cannot be held: {cause}" for name, cause in unheld.items()]
    return {"budgets": budgets, "holds": held, "problems": [*filter(None, [damage]), *problems]}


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
        say("Nothing has been ordered yet.")
    for entry in entries:
        when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.t))
        who = f"{entry.sessions[0][:8]}: " if len(entry.sessions) == 1 else ""
        head = f"{styled(when, dim=True)} {styled(f'{summary(entry.action):9}', bold=True)} "
        hanging(head, summary(f"{who}{entry.outcome} ({entry.reason})", 3000), margin=4)
