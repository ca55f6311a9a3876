"""The lines above every page: the session in brief, and the tabs."""

import os

from ..text.numbers import clock, counted, duration, money
from .catalog import TABS
from .line import Line, Span, joined, plain, shown, soft, spread, width_of
from .scene import Scene
from .widgets import context_figure

_SHORT = {"context": "Ctx", "inventory": "Inv", "sessions": "All"}


def _activity(scene: Scene) -> Span:
    activity = scene.session.activity
    elapsed = duration(scene.now - activity.since)
    if scene.session.cached.slow.is_held and activity.state not in ("waiting", "suspended", "ended"):
        return Span("■ held", "bold red")
    if activity.state == "limited":
        return Span(f"◷ limited, resumes {clock(activity.resumes_at, scene.now)}", "amber")
    return {
        "working": Span(f"● {elapsed}", "bold blue"),
        "waiting": Span(f" ◆ waiting {elapsed} ", "chip-amber"),
        "interrupted": Span("■ interrupted", "amber"),
        "failed": Span("✗ API error", "red"),
        "suspended": Span("‖ suspended", "amber"),
        "ended": soft("ended"),
    }.get(activity.state, soft(""))


def summary_line(scene: Scene | None, width: int, with_team: bool) -> Line:
    if scene is None:
        return [Span(" ✦ cockpit", "bold orange")]
    session, settings = scene.session, scene.settings
    spent, gauge = session.money, context_figure(session.context, settings, "ctx ")._replace(press="3")
    usd, is_least = spent.cost_usd, spent.client_usd is None
    if with_team:
        usd, is_least = scene.report().cost_usd, any(agent.unpriced for agent in scene.report().agents)
    cost = Span("" if usd is None else ("≥" if is_least else "") + money(usd), "gold", "3")
    agents = Span(f"◈ {session.activity.agents}" if session.activity.agents else "", "purple", "1")
    turns = Span(counted(len(session.turns), "turn") if session.turns else "", "soft", "4")
    figures = [_activity(scene), agents, turns, gauge, cost]
    project = shown(os.path.basename(session.project) or session.id[:8])
    for lesser in (turns, agents, gauge):
        if width_of(joined(figures, 200, Span("  "))) > width - min(len(project), 8) - 5:
            figures.remove(lesser)
    right = [*joined(figures, width, Span("  ")), Span(" ")]
    title = [soft(f" {shown(session.title)}")] if width - width_of(right) - len(project) > 14 else []
    return spread([Span(" ✦ ", "orange"), Span(project, "bold"), *title], right, width)


def tabs_line(active: str, width: int) -> Line:
    """With as much of the other tabs' names as there is room for."""
    line: Line = []
    for other in (" {0} {1} ", "{0} {1} ", "{1} ", "{2} ", " {0} ", "{0} "):
        line = [Span(" ")]
        for number, (name, tab) in enumerate(TABS.items(), 1):
            if name == active:
                label = f" {tab.title} " if "{0}" not in other else f" {number} {tab.title} "
                line += [Span(label, f"chip-{tab.color}", str(number)), Span(" " if other[0] != " " else "")]
            else:
                line.append(
                    Span(other.format(number, tab.title, _SHORT.get(name, tab.title)), "soft", str(number))
                )
        if len(plain(line).rstrip()) < width:
            break
    return line[:-1] if width_of(line) > width and not line[-1].text.strip() else line
