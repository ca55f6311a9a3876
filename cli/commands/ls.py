"""`cockpit ls`."""

import time

import click

from ...alerts.names import is_same, project_labels
from ...config.prices import Prices
from ...config.reader import read_settings
from ...reports import recent
from ...reports.recent import Group, SessionLine
from ...text.cells import cells, clip
from ...text.endings import ending
from ...text.folders import labels_of
from ...text.ids import short_id
from ...text.numbers import clock, cost_label, duration
from ..options import flag, json_option
from ..views.output import print_json, say, styled, terminal_columns
from ..views.tables import fitted

_COLORS = {
    "working": "blue",
    "waiting": "yellow",
    "asks": "yellow",
    "held": "red",
    "looping": "red",
    "idle": "cyan",
    "limited": "yellow",
    "suspended": "yellow",
}


def _row(session: SessionLine, group: Group, projects: dict[str, str], now: float) -> list[str]:
    """The first session of a team stands for it, with the team's cost."""
    is_first = session is group.sessions[0]
    is_ended = session.status == "ended"
    resumes = f"resumes {clock(session.resumes_at, now)}" if session.resumes_at else ""
    note = (
        resumes
        or session.waiting_for
        or session.loop
        or next((f"collision: {each.files} with {each.name}" for each in session.collisions), "")
        or (session.said if session.word == "asks" else "")
        or (f"team {group.team}" if group.team and is_first else session.title)
        or "nothing in its transcript can be read" * (is_ended and not (session.cwd or session.cost_usd))
    )
    project = projects.get(session.cwd, "") if session.cwd else ""
    if project and is_same(project, note):  # A worktree, which has the session's name.
        project = project_labels([session.cwd])[session.cwd]
    return [
        short_id(session.id),
        "saved" if is_ended and group.is_saved else session.word or session.status,
        cost_label(group.cost_usd if is_first else session.cost_usd, 0),
        "bg" if "background" in session.flags else session.pane,
        duration(now - session.last_at) if session.last_at else "",
        project if is_first else f"└ {session.name}",
        note,
        session.client,
    ]


def _print(groups: list[Group], now: float) -> None:
    projects = labels_of(group.sessions[0].cwd for group in groups)
    rows = [
        _row(session, group, projects, now)
        for group in groups
        for session in group.sessions
        if session is group.sessions[0] or (session.name and session.status != "ended")
    ]
    rows.insert(0, ["SESSION", "STATUS", "COST", "PANE", "LAST", "PROJECT", "", "CLIENT"])
    has_several_clients = len({row[7] for row in rows[1:]}) > 1
    widths = [min(28, max(cells(row[column]) for row in rows)) for column in range(6)]
    columns = terminal_columns() or 10**6
    for row in rows:
        texts = [
            fitted(row[index], width, to_the_right=index in (2, 4)) for index, width in enumerate(widths)
        ]
        if columns < 60:
            del texts[3:5]
        elif has_several_clients:
            texts.insert(1, fitted(row[7], len("CLIENT"), to_the_right=False))
        has_room = cells("  ".join(texts)) + 12 < columns
        note = ending(row[6], columns - cells("  ".join(texts)) - 2) if row[1] == "asks" else row[6]
        line = clip("  ".join([*texts, note if has_room else ""]).rstrip(), columns)
        color = _COLORS.get(row[1])
        click.echo(line.replace(row[1], styled(row[1], fg=color), 1) if color else styled(line, dim=True))


@click.command()
@flag("--active", help="Only those that run.")
@flag("--sessions", "only_past", help="Only those that were saved, or have ended.")
@json_option
def ls(active: bool, only_past: bool, as_json: bool) -> None:
    """List sessions and teams: live ones, saved ones, and those of the last day.

    \b
    Example:
      cockpit ls --active
    """
    if active and only_past:
        raise click.UsageError("give either --active or --sessions")
    now = time.time()
    groups = recent.groups(Prices(read_settings().prices), now, only_live=active)
    if active:
        groups = [group for group in groups if group.is_live]
        for group in groups:
            group.sessions = [session for session in group.sessions if session.status != "ended"]
    elif only_past:
        groups = [group for group in groups if group.is_saved or not group.is_live]
    if as_json:
        print_json(recent.data(groups))
    elif groups:
        _print(groups, now)
    elif active:
        say("No session is running.")
    else:
        say("No session is saved." if only_past else "No sessions yet.")
