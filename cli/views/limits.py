"""What `cockpit usage limits` prints."""

import os
import time

import click

from ...clients.catalog import own_clients
from ...history.dates import Period
from ...history.queries.filters import Scope
from ...history.queries.limits import ELSEWHERE, Share, Shares
from ...history.queries.usage import scope_data
from ...sessions.notes import note_of
from ...state.codec import Json
from ...state.limits import LONG_NAMES
from ...text.folders import labels_of
from ...text.ids import short_id
from ...text.numbers import clock, counted, dollars
from ...text.times import iso
from .output import print_csv, print_json, say
from .tables import Column, bars, print_table

Named = dict[str, tuple[str, str]]  # By session: its project and its title.
_KEYS = ["key", "window", "percent", "cost_usd", "estimated", "project", "name", "profile", "resets_at"]


def _ranked(shares: Shares) -> list[tuple[str, Share]]:
    return sorted(
        shares.by_session.items(), key=lambda each: (each[0] == ELSEWHERE, -each[1].points, each[0])
    )


def _described(session: str, named: Named) -> tuple[str, str]:
    project, title = named.get(session, ("", ""))
    return project, (session and note_of(session).nickname) or title


def _rows(found: list[Shares], named: Named) -> list[Json]:
    rows: list[Json] = []
    for shares in found:
        for session, share in _ranked(shares):
            figures = (session or None, shares.name, share.points, share.usd, True)
            about = (
                *(each or None for each in _described(session, named)),
                shares.profile,
                iso(shares.resets_at),
            )
            rows.append(dict(zip(_KEYS, (*figures, *about), strict=True)))
    return rows


def _print(shares: Shares, named: Named, has_profiles: bool, is_present: bool) -> None:
    ranked = _ranked(shares)
    points, about = (
        [share.points for _, share in ranked],
        [_described(session, named) for session, _ in ranked],
    )
    labels, profile = (
        labels_of(path for path, _ in about),
        f" of {os.path.basename(shares.profile)}" * has_profiles,
    )
    when = (
        f"until {clock(shares.resets_at, time.time())}"
        if is_present
        else f"in {counted(shares.windows, 'window')}"
    )
    say(f"The {LONG_NAMES[shares.name]} limit{profile}, {when}", bold=True)
    texts = [" · ".join(filter(None, (path and labels[path], name))) for path, name in about]
    print_table(
        [
            Column("Session", [*(short_id(session) or "elsewhere" for session, _ in ranked), "Total"], False),
            Column("", [*texts, ""], False, 1, goes_below=True),
            Column("Used", [*(f"~{each:.1f}%" for each in points), f"{sum(points):.1f}%"]),
            bars([*points, 0], leaves=2),
            Column(
                "Cost", [*(dollars(share.usd) if session else "" for session, share in ranked), ""], leaves=3
            ),
        ],
        has_total=True,
    )
    click.echo()


def show(scope: Scope, found: list[Shares], named: Named, as_json: bool, as_csv: bool) -> None:
    if as_json:
        print_json(
            {"grouping": "limits", **scope_data(scope), "estimated": True, "rows": _rows(found, named)}
        )
    elif as_csv:
        print_csv(_KEYS, (row.values() for row in _rows(found, named)))
    elif not found:
        say("Claude Code reported no limit to our status line in that time. Only a subscription has limits.")
    else:
        for shares in found:
            _print(shares, named, len({each.profile for each in found}) > 1, scope.period == Period())
        is_elsewhere = any(ELSEWHERE in each.by_session for each in found)
        other = (
            " Elsewhere is what no session here explains, such as claude.ai or another machine."
            * is_elsewhere
        )
        say(
            f"~ is an estimate: each rise is shared out by what the sessions spent meanwhile.{other}",
            dim=True,
        )
    if not (as_json or as_csv or scope.client):
        for each in own_clients():
            if "live" in each.capabilities and "statusline" not in each.capabilities:
                say(
                    f"The limits of {each.title} cannot be shared out. `cockpit sessions` shows them.",
                    dim=True,
                )
