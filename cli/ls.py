"""`cockpit ls`."""

import time

import click

from ..config.prices import Prices
from ..config.reader import read_settings
from ..reports import listing, words
from ..reports.listing import Group, SessionLine
from ..text.cells import cells, clip
from ..text.folders import labels_of
from ..text.numbers import clock, duration
from .output import print_json, say, styled, terminal_columns

_COLORS = {
    "working": "blue",
    "waiting": "yellow",
    "held": "red",
    "idle": "cyan",
    "limited": "yellow",
    "suspended": "yellow",
}


def _row(session: SessionLine, group: Group, labels: dict[str, str], now: float) -> list[str]:
    """The first session of a team stands for it, with the team's cost."""
    is_first = session is group.sessions[0]
    is_ended = session.status == "ended"
    resumes = f"resumes {clock(session.resumes_at, now)}" if session.resumes_at else ""
    return [
        session.id[:8],
        "saved" if is_ended and group.is_saved else session.word or session.status,
        words.cost(group.cost_usd if is_first else session.cost_usd, 0),
        "bg" if "background" in session.flags else session.pane,
        duration(now - session.last_at) if session.last_at else "",
        (session.cwd and labels[session.cwd]) if is_first else f"└ {session.name}",
        resumes
        or session.waiting_for
        or (f"team {group.team}" if group.team and is_first else session.title),
    ]


def _print(groups: list[Group], now: float) -> None:
    labels = labels_of(group.sessions[0].cwd for group in groups)
    rows = [
        _row(session, group, labels, now)
        for group in groups
        for session in group.sessions
        if session is group.sessions[0] or (session.name and session.status != "ended")
    ]
    rows.insert(0, ["SESSION", "STATUS", "COST", "PANE", "LAST", "PROJECT", ""])
    widths = [min(28, max(cells(row[column]) for row in rows)) for column in range(6)]
    columns = terminal_columns() or 10**6
    for row in rows:
        texts = [clip(text, width) for text, width in zip(row, widths, strict=False)]
        texts = [text + " " * (width - cells(text)) for text, width in zip(texts, widths, strict=True)]
        texts[2], texts[4] = row[2].rjust(widths[2]), row[4].rjust(widths[4])
        if columns < 60:
            del texts[3:5]
        has_room = cells("  ".join(texts)) + 12 < columns
        line = clip("  ".join([*texts, row[6] if has_room else ""]).rstrip(), columns)
        color = _COLORS.get(row[1])
        click.echo(line.replace(row[1], styled(row[1], fg=color), 1) if color else styled(line, dim=True))


@click.command()
@click.option("--active", is_flag=True, help="Only those that run.")
@click.option("--sessions", "only_past", is_flag=True, help="Only those that were saved, or have ended.")
@click.option("--json", "as_json", is_flag=True, help="For a program.")
def ls(active: bool, only_past: bool, as_json: bool) -> None:
    """List sessions and teams: live ones, saved ones, and those of the last day.

    \b
    Example:
      cockpit ls --active
    """
    if active and only_past:
        raise click.UsageError("give either --active or --sessions")
    now = time.time()
    groups = listing.groups(Prices(read_settings().prices), now, only_live=active)
    if active:
        groups = [group for group in groups if group.is_live]
        for group in groups:
            group.sessions = [session for session in group.sessions if session.status != "ended"]
    elif only_past:
        groups = [group for group in groups if group.is_saved or not group.is_live]
    if as_json:
        print_json(listing.data(groups))
    elif groups:
        _print(groups, now)
    elif active:
        say("No session is running.")
    else:
        say("No session is saved." if only_past else "No sessions yet.")
