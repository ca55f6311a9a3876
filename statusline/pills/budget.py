from ...state.slow import budget_percent, budget_tone
from ...text.numbers import money, percent
from ..pill import Part, Pill, detail, extra, label, value
from ..session import Session


def _in_brief(obstacle: str) -> str:
    """With the last two names of each path."""
    return " ".join("/".join(word.split("/")[-2:]) if word[:1] == "/" else word for word in obstacle.split())


def budget_pill(session: Session) -> Pill | None:
    """The budget that is nearest to its end. While held: why, and the command that releases."""
    gauge = session.slow.budget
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
    if gauge.release:
        way_out = Part((f"· {gauge.release}", f"· {gauge.release}", gauge.release, gauge.release), soft=False)
        return Pill("danger", value("■ held"), detail(gauge.reason), way_out, damage)
    if not gauge.title:
        return Pill("warning", value("▲ budgets.json is damaged"))
    share = budget_percent(gauge.used, gauge.amount)
    tone = budget_tone(share)
    spell, room = (percent, 3) if gauge.is_share else (money, 6)
    mark = "▲▲ spent" if share >= 100 else {"plain": "", "warning": "▲", "danger": "▲▲"}[tone]
    figures = value(f"{spell(gauge.used)}/{spell(gauge.amount)}", room + 1 + len(spell(gauge.amount)))
    tone = "warning" if gauge.is_damaged and tone == "plain" else tone
    return Pill(tone, label(gauge.title, gauge.title.partition(" ")[0]), figures, value(mark), damage)
