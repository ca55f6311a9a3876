from ...state.gauge import budget_percent, budget_tone
from ...text.numbers import money, percent
from ..pill import MARKS, Part, Pill, detail, extra, label, value
from ..session import Session


def _in_brief(obstacle: str) -> str:
    """Shortens each path in the text to its last two names."""
    return " ".join("/".join(word.split("/")[-2:]) if word[:1] == "/" else word for word in obstacle.split())


def budget_pill(session: Session) -> Pill | None:
    """The budget nearest to its end."""
    gauge = session.keeper.budget
    if gauge is None:
        return None
    damage = value("· budgets.json is damaged" if gauge.is_damaged else "")
    if gauge.obstacle:
        whole = f"not enforced: {_in_brief(gauge.obstacle)}"
        why = Part((whole, whole, "not enforced · cockpit doctor", "not enforced"), soft=False)
        if gauge.passes:
            return Pill("danger", value("▲▲ not held"), extra(gauge.reason), value("·"), why)
        return Pill("danger", value("▲▲ budget"), why)
    if gauge.passes:
        return Pill("danger", value("▲▲ not held"), detail(gauge.reason), value("· cockpit budget show"))
    if gauge.release:  # The session is held: say why, and which command releases it.
        # Typed into the client, a shell's command would only queue.
        way = gauge.typed or f"in a shell: {gauge.release}"
        way_out = Part((f"· {way}", f"· {way}", way, gauge.typed or gauge.release), soft=False)
        return Pill("danger", value("■ held"), detail(gauge.reason), way_out, damage)
    if not gauge.title:
        return Pill("warning", value("▲ budgets.json is damaged"))
    share = budget_percent(gauge.used, gauge.amount)
    tone = budget_tone(share)
    spell, room = (percent, 3) if gauge.is_share else (money, 6)
    mark = "▲▲ spent" if share >= 100 else MARKS[tone]
    figures = value(f"{spell(gauge.used)}/{spell(gauge.amount)}", room + 1 + len(spell(gauge.amount)))
    tone = "warning" if (gauge.is_damaged or gauge.is_queued) and tone == "plain" else tone
    waits = "· the rest is reserved, so it waits for other requests"
    queued = (
        Part((waits, "· waits for other requests", "waits", "waits"), soft=False)
        if gauge.is_queued
        else value("")
    )
    return Pill(tone, label(gauge.title, gauge.title.partition(" ")[0]), figures, value(mark), queued, damage)
