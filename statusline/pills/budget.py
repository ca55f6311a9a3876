from ...state.slow import budget_percent, budget_tone
from ...text.numbers import money, percent
from ..pill import Part, Pill, detail, label, value
from ..session import Session


def budget_pill(session: Session) -> Pill | None:
    """The budget that is nearest to its end. While held: why, and the command that releases."""
    gauge = session.slow.budget
    if gauge is None:
        return None
    if gauge.passes:
        return Pill("danger", value("▲▲ not held"), detail(gauge.reason), value("· cockpit budget show"))
    if gauge.release:
        way_out = Part((f"· {gauge.release}", f"· {gauge.release}", gauge.release, gauge.release), soft=False)
        return Pill("danger", value("■ held"), detail(gauge.reason), way_out)
    share = budget_percent(gauge.used, gauge.amount)
    tone = budget_tone(share)
    spell, room = (percent, 3) if gauge.is_share else (money, 6)
    mark = "▲▲ spent" if share >= 100 else {"plain": "", "warning": "▲", "danger": "▲▲"}[tone]
    figures = value(f"{spell(gauge.used)}/{spell(gauge.amount)}", room + 1 + len(spell(gauge.amount)))
    return Pill(tone, label(gauge.title, gauge.title.partition(" ")[0]), figures, value(mark))
