"""What `cockpit day` prints."""

import time
from collections import Counter

import click

from ...history.index.records import ACTIONS
from ...history.queries.day import Day, ProjectDay, WeekDay
from ...history.queries.events import failure_in_words
from ...text.numbers import counted, dollars, duration
from ..indexing import cost_of
from .output import echo, hanging, say, styled
from .tables import Column, bars, heading, page_width, print_table

# kind: how it is drawn. The shade alone tells them apart.
_SHADES = (("█", "blue"), ("▓", "green"), ("▒", "yellow"), ("░", "cyan"), ("·", "magenta"))
_INKS = dict(zip(ACTIONS, _SHADES, strict=True))
_LISTED = 5


def _by_hour(day: Day) -> None:
    busy = [hour for hour, counts in enumerate(day.hours) if counts]
    top, width = max(counts.total() for counts in day.hours), min(60, page_width() - 13)
    heading("By hour")
    for hour in busy:
        counts = day.hours[hour]
        sizes = {
            kind: max(1, (width - len(ACTIONS)) * counts[kind] // top) for kind in ACTIONS if counts[kind]
        }
        stack = "".join(styled(_INKS[kind][0] * size, fg=_INKS[kind][1]) for kind, size in sizes.items())
        click.echo(f"{hour:02}:00 {counts.total():5,}  {stack}")
    totals = sum(day.hours, Counter[str]())
    line = ""
    for kind in filter(totals.get, ACTIONS):
        entry = f"{styled(_INKS[kind][0], fg=_INKS[kind][1])} {kind} {totals[kind]:,}"
        if len(click.unstyle(line + entry)) > page_width():
            click.echo(line.rstrip())
            line = ""
        line += f"{entry}  "
    click.echo(line.rstrip())


def _by_project(projects: list[ProjectDay], labels: dict[str, str]) -> None:
    heading("Time by project")
    print_table(
        [
            Column("", [labels[each.path] for each in projects], False),
            Column("", [duration(each.active_s) for each in projects]),
            bars([each.active_s for each in projects], 1),
            Column("", [counted(each.actions, "action") for each in projects], leaves=2, style={"dim": True}),
            Column("", [cost_of(each.cost) if each.cost.tally.tokens else "" for each in projects]),
        ]
    )


def _week(week: list[WeekDay]) -> None:
    heading("The last 7 days")
    costs = [each.cost_usd for each in week]
    print_table(
        [
            Column("", [f"{each.day:%a %d}" for each in week], False),
            Column("", [counted(each.actions, "action") if each.actions else "" for each in week]),
            bars([each.actions for each in week], 1),
            Column("", [dollars(usd) if usd else "unpriced" if usd is None else "" for usd in costs]),
        ]
    )


def print_day(day: Day) -> None:
    labels = day.labels
    echo(f"{day.day:%A} {day.day}" + (f" · {labels[day.project]}" if day.project else ""), bold=True)
    failures, projects = day.failures, day.projects
    facts = [
        counted(day.actions, "action"),
        f"{duration(day.active_s)} active",
        counted(len(failures), "failure"),
    ]
    if day.waited_s >= 1:
        facts.append(f"{duration(day.waited_s)} waiting for you")
    if day.cost.tally.tokens:
        facts.append(cost_of(day.cost))
    say(" · ".join(facts) if projects else "No work on this day.")
    if day.actions:
        _by_hour(day)
    if projects and not day.project:
        _by_project(projects, labels)
    if any(each.actions or each.cost_usd for each in day.week):
        _week(day.week)
    for title, files in (("Most edited", day.most_edited), ("Most read", day.most_read)):
        if top := files[:_LISTED]:
            heading(title)
            paths = Column("", [each.path for each in top], False, keeps_end=True)
            names = [labels.get(each.project, "") if len(projects) > 1 else "" for each in top]
            counts = Column("", [f"{each.count}×" for each in top])
            print_table([counts, paths, Column("", names, False, 1, {"dim": True})])
    if slowest := [event for event in day.slowest[:_LISTED] if (event.seconds or 0) >= 1]:
        heading("Slowest")
        texts = [event.in_words for event in slowest]
        print_table(
            [Column("", [duration(event.seconds or 0) for event in slowest]), Column("", texts, False)]
        )
    if failures:
        heading(f"Failures, the last {_LISTED} of {len(failures)}" if len(failures) > _LISTED else "Failures")
        for failure, call in failures[-_LISTED:]:
            hanging(
                styled(time.strftime("%H:%M  ", time.localtime(failure.at)), fg="red"),
                failure_in_words(failure, call) or "…",
            )
    if day.agents:
        heading("Agents")
        say(" · ".join(f"{count} {name}" for name, count in day.agents.most_common()))
    if projects and not day.has_detail:
        say("\nThis day is older than `history.keep_days`, so only its figures are left.", dim=True)
