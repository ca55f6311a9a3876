"""The lines above every page: the session in brief, and the tabs."""

import os

from ..config.features import TAB_TABLE
from ..text.ids import short_id
from ..text.numbers import clock, counted, duration, money
from .catalog import TAB_CLASSES
from .page_data import PageData
from .rows.figures import context_figure
from .ui.line import GAP, Line, Span, joined, plain, shown, soft, spread, width_of


def _activity(data: PageData) -> Span:
    activity = data.session.activity
    elapsed = duration(data.now - activity.since)
    if data.session.watcher.keeper.is_held and activity.state not in ("waiting", "suspended", "ended"):
        return Span("■ held", "bold red")
    if activity.state == "limited":
        return Span(f"◷ limited, resumes {clock(activity.resumes_at, data.now)}", "amber")
    return {
        "working": Span(f"● {elapsed}", "bold blue"),
        "waiting": Span(f" ◆ waiting {elapsed} ", "chip-amber"),
        "interrupted": Span("■ interrupted", "amber"),
        "failed": Span("✗ API error", "red"),
        "suspended": Span("‖ suspended", "amber"),
        "ended": soft("ended"),
    }.get(activity.state, soft(""))


def summary_line(data: PageData | None, width: int, with_team: bool) -> Line:
    if data is None:
        return [Span(" ✦ cockpit", "bold orange")]
    session, settings = data.session, data.settings
    spent, gauge = session.cost, context_figure(session.context, settings, "ctx ")._replace(press="3")
    usd, is_least = spent.cost_usd, spent.client_usd is None
    if with_team:
        usd, is_least = data.report().cost_usd, any(agent.unpriced for agent in data.report().agents)
    cost = Span("" if usd is None else ("≥" if is_least else "") + money(usd), "gold", "3")
    agents = Span(f"◈ {session.activity.agents}" if session.activity.agents else "", "purple", "1")
    turns = Span(counted(len(session.turns), "turn") if session.turns else "", "soft", "4")
    figures = [_activity(data), agents, turns, gauge, cost]
    project = shown(os.path.basename(session.project) or short_id(session.id))
    for lesser in (turns, agents, gauge):
        if width_of(joined(figures, 200, GAP)) > width - min(len(project), 8) - 5:
            figures.remove(lesser)
    right = [*joined(figures, width, GAP), Span(" ")]
    title = [soft(f" {shown(session.title)}")] if width - width_of(right) - len(project) > 14 else []
    return spread([Span(" ✦ ", "orange"), Span(project, "bold"), *title], right, width)


def tabs_line(active: str, width: int) -> Line:
    """The row of tabs, with as much of the inactive tabs' names as fits."""
    line: Line = []
    for other in (" {0} {1} ", "{0} {1} ", "{1} ", "{2} ", " {0} ", "{0} "):
        line = [Span(" ")]
        for number, (name, (title, short, _, _)) in enumerate(TAB_TABLE.items(), 1):
            if name == active:
                label = f" {title} " if "{0}" not in other else f" {number} {title} "
                chip = Span(label, f"chip-{TAB_CLASSES[name].color}", str(number))
                line += [chip, Span(" " if other[0] != " " else "")]
            else:
                line.append(Span(other.format(number, title, short), "soft", str(number)))
        if len(plain(line).rstrip()) < width:
            break
    return line[:-1] if width_of(line) > width and not line[-1].text.strip() else line
