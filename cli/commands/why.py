"""`cockpit why`."""

import math
import os
import time
from datetime import date

import click

from ...config.errors import CockpitError
from ...config.prices import Prices
from ...config.settings import Settings
from ...history.dates import Period
from ...history.index.forgotten import Forgotten
from ...history.index.store import Store
from ...history.ingest.workers import parallel_map
from ...history.queries.filters import Scope, transcripts_of
from ...history.queries.usage import Usage, usage_of
from ...reports.target import find_session
from ...reports.why import Asked, Why, habits_of, why_of
from ...sessions.detail.session import SessionDetail
from ...sessions.ref import SessionRef
from ...text.clean import summary
from ...text.ids import short_id
from .. import targets
from ..indexing import from_history, project_in, project_option, since_option, until_option
from ..options import json_option
from ..settings import user_settings
from ..views.output import print_json
from ..views.why import show


def _of_all(period: Period, project: str | None, settings: Settings) -> Why:
    prices = Prices(settings.prices)

    def spenders(store: Store) -> tuple[Usage, list[Asked]]:
        spent = usage_of(store.db, "session", Scope(period, project_in(store, project)), prices)
        transcripts, forgotten = (
            transcripts_of(store.db),
            Forgotten(store.db),
        )
        found = (each.session for each in map(store.sessions.get, (line.key for line in spent.lines)) if each)
        return spent, [
            (
                SessionRef(one.id, one.profile, transcripts[one.id], ended=True),
                max(period.start, forgotten.until(one)),
            )
            for one in found
        ]

    spent, sessions = from_history(spenders, settings, with_events=False)
    with parallel_map(min(os.cpu_count() or 1, 4)) as each:
        return habits_of(sessions, spent.total.tally, prices, period.end, each)


@click.command()
@click.argument("session", required=False)
@since_option
@until_option
@project_option
@json_option
def why(
    session: str | None, since: date | None, until: date | None, project: str | None, as_json: bool
) -> None:
    """Say why a session cost that much, and what to do about it.

    With no SESSION it takes this window's, this folder's or the newest. With --since, --until or
    --project and no SESSION, it ranks the habits of all sessions.

    \b
    Examples:
      cockpit why
      cockpit why --since 7d
    """
    settings, period, title = user_settings(), Period(since, until), ""
    if session is not None and project is not None:
        raise click.UsageError("give either a session or --project")
    if session is None and (since or until or project is not None):
        found = _of_all(period, project, settings)
    elif ref := targets.nearest() if session is None else find_session(session):
        detail = SessionDetail(ref, prices := Prices(settings.prices), time.time())
        if not detail.transcripts.requests.by_key and detail.cost.cost_usd:
            raise CockpitError(
                f"the transcript of session {short_id(ref.id)} is not here, and only that tells why"
            )
        found = why_of(detail, prices, period.start, period.end if until else math.inf)
        title = " · ".join(
            filter(None, (os.path.basename(detail.project), short_id(ref.id), summary(detail.title)))
        )
    else:
        raise CockpitError("there is no session yet")
    print_json(found.data()) if as_json else show(found, title)
