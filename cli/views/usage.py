"""What `cockpit usage` prints."""

from datetime import date, datetime, timedelta
from itertools import pairwise

import click

from ...clients.catalog import client_named
from ...config.model_names import model_label
from ...history.dates import Period, date_of
from ...history.queries import usage as report
from ...history.queries.usage import IN_TIME, Line, Usage
from ...text.folders import labels_of
from ...text.ids import short_id
from ...text.numbers import counted, dollars, tokens
from ..indexing import cost_of
from .output import print_csv, print_json, say, shortened
from .tables import Column, bars, page_width, print_table, spark

_TITLES = {"daily": "Day", "weekly": "Week of", "monthly": "Month", "agent": "Agent type", "blocks": "Block"}
_TREND_DAYS = 7


def _label(line: Line, grouping: str) -> str:
    if grouping == "blocks":
        start, end = (datetime.fromisoformat(str(line.more[name])).astimezone() for name in ("start", "end"))
        return f"{start:%b %d %H:%M}–{end:%H:%M}" + (" ~" if line.more["estimated"] else "")
    if grouping == "client":
        return client_named(line.key).title
    if grouping == "commit":
        return line.key[:8] or "no commit"
    named = {"session": short_id(line.key), "project": shortened(line.key), "model": model_label(line.key)}
    return named.get(grouping, line.key) or "(none)"


def _change(before: float, after: float) -> str:
    if not before or not after or abs(after / before - 1) < 0.005:
        return ""
    ratio = after / before
    return f"▲ {ratio:.0f}×" if after >= 10 * before else f"{'▲' if ratio > 1 else '▼'} {abs(ratio - 1):.0%}"


def _trend(usage: Usage) -> str:
    """A line on the last days up to the end of the period, including the days with no work."""
    last = min(date_of(usage.scope.period.until or date.today()), date.today())
    first = max(date.fromisoformat(usage.lines[0].key), last - timedelta(min(29, page_width() - 12)))
    costs = {line.key: line.tally.usd for line in usage.lines}
    values = [costs.get(str(first + timedelta(days)), 0.0) for days in range((last - first).days + 1)]
    if len(values) < 3 or not any(values):
        return ""
    recent, before = sum(values[-_TREND_DAYS:]), sum(values[-2 * _TREND_DAYS : -_TREND_DAYS])
    if len(values) >= 2 * _TREND_DAYS and (change := _change(before, recent)):
        return f"Trend {spark(values)} {dollars(recent)} in the last 7 days, {change} on the 7 before."
    return f"Trend {spark(values)}"


def _about(lines: list[Line]) -> list[Column]:
    """Each session's project and name, or each commit's subject; and their branch and date."""

    def texts(*names: str) -> list[str]:
        return [next((str(line.more[name]) for name in names if line.more.get(name)), "") for line in lines]

    labels = labels_of(projects := texts("project"))
    named = zip(projects, texts("name", "subject"), strict=True)
    days = [
        at and f"{datetime.fromisoformat(at).astimezone():%b %d}" for at in texts("last_activity_at", "time")
    ]
    return [
        Column(
            "",
            [" · ".join(filter(None, (path and labels[path], name))) for path, name in named],
            False,
            1,
            goes_below=True,
        ),
        Column("Branch", texts("branch"), False, 3, {"fg": "cyan"}),
        Column("Date", days, False, 2, {"dim": True}, is_whole=True),
    ]


def _print_table(usage: Usage) -> None:
    lines, grouping, total = usage.lines, usage.grouping, usage.total
    costs, everything = [line.tally.usd for line in lines], [*lines, total]
    if grouping in IN_TIME:
        changes = [_change(*pair) for pair in pairwise(costs)]
        side = Column("Change", ["", *changes, ""], leaves=2, style={"dim": True})
    else:
        shares = [f"{usd / total.tally.usd:.0%}" if usd else "" for usd in costs]
        side = Column("Share", [*shares, ""], leaves=5, style={"dim": True})
    kinds = {"Input": "input", "Output": "output", "Cache read": "cache_read", "Cache write": "cache_write"}
    about = _about(everything)
    is_described = any(about[-1].texts)
    kinds = kinds if page_width() >= (160 if is_described else 99) else {"Tokens": "tokens"}
    labels = [*(_label(line, grouping) for line in lines), "Total"]
    print_table(
        [
            Column(
                _TITLES.get(grouping, grouping.title()),
                labels,
                False,
                is_whole=grouping in IN_TIME,
                keeps_end=grouping == "project",
            ),
            *about,
            Column("Cost", list(map(cost_of, everything))),
            bars([*costs, 0], leaves=4 if is_described else 1),
            side,
            *(
                Column(title, [tokens(getattr(line.tally, name)) for line in everything], leaves=leaves)
                for leaves, (title, name) in enumerate(kinds.items(), 6)
            ),
        ],
        has_total=True,
    )


def _print(usage: Usage) -> None:
    _print_table(usage)
    click.echo()
    total, tally = usage.total, usage.total.tally
    if usage.grouping == "daily" and (trend := _trend(usage)):
        say(trend)
    if tally.cache_read or tally.missed_usd:
        misses = f"; its misses cost {dollars(tally.missed_usd)}" * bool(tally.missed_usd)
        say(f"The cache saved {dollars(tally.saved_usd)}{misses}.")
    if total.unattributed_usd:
        say(
            f"Claude Code charged {dollars(total.unattributed_usd)} more, for calls that are in "
            "no transcript or have no price."
        )
    if tally.unpriced_models:
        say(f"No price for {', '.join(sorted(tally.unpriced_models))}: add one under [prices].")
    if any(line.more.get("estimated") for line in usage.lines):
        say("~ is estimated: no status line reported its reset.")
    say("On a subscription these are list prices, not a bill.", dim=True)


def _print_csv(usage: Usage) -> None:
    more = list(usage.lines[0].more) if usage.lines else []
    rows = ([line.key, *report.figures_of(line).values(), *map(line.more.get, more)] for line in usage.lines)
    print_csv(["key", *report.figures_of(usage.total), *more], rows)


def show(found: Usage, skipped: list[int], as_json: bool, as_csv: bool) -> None:
    scope = found.scope
    if as_json:
        print_json(report.data(found) | {"skipped_lines": sum(count or 1 for count in skipped)})
    elif as_csv:
        _print_csv(found)
    elif found.lines:
        _print(found)
    else:
        is_narrowed = scope.period != Period() or scope.project or scope.branch
        whose = f" of {client_named(scope.client).title}" if scope.client else ""
        say(
            f"Nothing was spent in that period or project{whose}."
            if is_narrowed
            else f"No sessions{whose} yet."
        )
    counts = {"broken line": sum(skipped), "unreadable file": skipped.count(0)}
    what = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    note = f"Skipped {what}; `cockpit doctor` says where."
    if skipped and as_csv:
        click.echo(note, err=True)
    elif skipped and not as_json:
        say(note)
