"""What `cockpit usage` prints."""

import sys
from datetime import date, datetime, timedelta
from itertools import pairwise

from ..config.model_names import model_label
from ..config.prices import Prices
from ..history import usage as report
from ..history.choosing import project_named
from ..history.dates import Period, date_of
from ..history.health import skipped_lines
from ..history.index.store import Store
from ..history.usage import GROUPINGS, IN_TIME, Line, Usage
from ..text.folders import labels_of
from ..text.numbers import counted, dollars, tokens
from .indexing import cost_of, from_history, user_settings
from .output import Misuse, echo, print_json, say, shortened
from .tables import Column, bars, page_width, print_table, spark

_TITLES = {"daily": "Day", "weekly": "Week of", "monthly": "Month", "agent": "Agent type", "blocks": "Block"}
_ALSO = {
    "day": "daily",
    "week": "weekly",
    "month": "monthly",
    "block": "blocks",
    **{f"{name}s": name for name in ("session", "project", "model", "agent")},
}
_TREND_DAYS = 7


def _label(line: Line, grouping: str) -> str:
    if grouping == "blocks":
        start, end = (datetime.fromisoformat(str(line.more[name])).astimezone() for name in ("start", "end"))
        return f"{start:%b %d %H:%M}–{end:%H:%M}" + (" ~" if line.more["estimated"] else "")
    named = {"session": line.key[:8], "project": shortened(line.key), "model": model_label(line.key)}
    return named.get(grouping, line.key) or "(none)"


def _change(before: float, after: float) -> str:
    if not before or not after or abs(after / before - 1) < 0.005:
        return ""
    return (
        f"▲ {after / before:.0f}×"
        if after >= 10 * before
        else f"{'▲' if after > before else '▼'} {abs(after / before - 1):.0%}"
    )


def _trend(usage: Usage) -> str:
    """The last days up to the end of the period, those with no work among them."""
    last = min(date_of(usage.period.until or date.today()), date.today())
    first = max(date.fromisoformat(usage.lines[0].key), last - timedelta(min(29, page_width() - 12)))
    costs = {line.key: line.amounts.usd for line in usage.lines}
    values = [costs.get(str(first + timedelta(days)), 0.0) for days in range((last - first).days + 1)]
    if len(values) < 3 or not any(values):
        return ""
    recent, before = sum(values[-_TREND_DAYS:]), sum(values[-2 * _TREND_DAYS : -_TREND_DAYS])
    if len(values) >= 2 * _TREND_DAYS and (change := _change(before, recent)):
        return f"Trend {spark(values)} {dollars(recent)} in the last 7 days, {change} on the 7 before."
    return f"Trend {spark(values)}"


def _about(lines: list[Line]) -> list[str]:
    """Each session's project and title."""
    named = [(str(line.more.get("project") or ""), str(line.more.get("title") or "")) for line in lines]
    labels = labels_of(project for project, _ in named)
    return [" · ".join(filter(None, (project and labels[project], title))) for project, title in named]


def _print_table(usage: Usage) -> None:
    lines, grouping, total = usage.lines, usage.grouping, usage.total
    costs, everything = [line.amounts.usd for line in lines], [*lines, total]
    if grouping in IN_TIME:
        changes = [_change(*pair) for pair in pairwise(costs)]
        side = Column("Change", ["", *changes, ""], leaves=2, style={"dim": True})
    else:
        shares = [f"{usd / total.amounts.usd:.0%}" if usd else "" for usd in costs]
        side = Column("Share", [*shares, ""], leaves=3, style={"dim": True})
    kinds = {"Input": "input", "Output": "output", "Cache read": "cache_read", "Cache write": "cache_write"}
    kinds = kinds if page_width() >= 99 else {"Tokens": "tokens"}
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
            Column("", _about(everything), False, leaves=2),
            Column("Cost", list(map(cost_of, everything))),
            bars([*costs, 0], leaves=1),
            side,
            *(
                Column(title, [tokens(getattr(line.amounts, name)) for line in everything], leaves=leaves)
                for leaves, (title, name) in enumerate(kinds.items(), 4)
            ),
        ],
        has_total=True,
    )


def _print(usage: Usage) -> None:
    _print_table(usage)
    echo()
    total, amounts = usage.total, usage.total.amounts
    if usage.grouping == "daily" and (trend := _trend(usage)):
        say(trend)
    if amounts.cache_read or amounts.missed_usd:
        say(f"The cache saved {dollars(amounts.saved_usd)}; its misses cost {dollars(amounts.missed_usd)}.")
    if total.unattributed_usd:
        say(
            f"Claude Code charged {dollars(total.unattributed_usd)} more, for calls that are in "
            "no transcript or have no price."
        )
    if amounts.unpriced_models:
        say(f"No price for {', '.join(sorted(amounts.unpriced_models))}: add one under [prices].")
    if any(line.more.get("estimated") for line in usage.lines):
        say("~ is estimated: no reset was recorded for it.")
    say("On a subscription these are list prices, not a bill.", dim=True)


def _cell(value: object) -> object:
    """A spreadsheet takes what begins with one of these for a formula."""
    return (
        f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
    )


def _print_csv(usage: Usage) -> None:
    import csv

    more = list(usage.lines[0].more) if usage.lines else []
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["key", *report.figures_of(usage.total), *more])
    for line in usage.lines:
        writer.writerow(map(_cell, (line.key, *report.figures_of(line).values(), *map(line.more.get, more))))
    sys.stdout.flush()


def show(
    grouping: str = "daily",
    *,
    since: date | None = None,
    until: date | None = None,
    project: str | None = None,
    as_json: bool = False,
    as_csv: bool = False,
) -> None:
    if (grouping := _ALSO.get(grouping.lower(), grouping.lower())) not in GROUPINGS:
        raise Misuse(f"there is no grouping {grouping!r}; choose from {', '.join(GROUPINGS)}")
    if as_json and as_csv:
        raise Misuse("give either --json or --csv")
    settings, period = user_settings(), Period(since, until)

    def work(store: Store) -> tuple[Usage, int]:
        chosen = None if project is None else project_named(store.db, project)
        found = report.usage_of(
            store.db, grouping, period, chosen, Prices(settings.prices), settings.history_billing_day
        )
        return found, sum(count or 1 for _, count in skipped_lines(store.db))

    found, skipped = from_history(work, settings)
    if as_json:
        print_json(report.data(found) | {"skipped_lines": skipped})
    elif as_csv:
        _print_csv(found)
    elif found.lines:
        _print(found)
    else:
        say(
            "Nothing was spent in that period or project."
            if since or until or project
            else "No sessions yet."
        )
    note = f"Skipped {counted(skipped, 'broken line')}; `cockpit doctor` says where."
    if skipped and as_csv:
        echo(note, err=True)
    elif skipped and not as_json:
        say(note)
