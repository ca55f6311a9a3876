"""Answers one question about the past, in a process of its own: the server stays small, and never waits.

The question is JSON on stdin. It prints JSON, and exits with REFUSED if that is `{"error": ...}`.
"""

import os
import sqlite3
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice

import msgspec

from ..config.errors import CockpitError
from ..config.prices import Prices
from ..config.reader import read_settings
from ..config.settings import Settings
from ..history import achievements, day, search, usage
from ..history.choosing import project_named
from ..history.dates import Period
from ..history.deeds import IN_SPAN, Deed, call_of, deeds_where
from ..history.index.records import ACTIONS, actor_of
from ..history.standup import markdown
from ..history.using import with_history
from ..state.codec import Json, items, table
from ..text.clean import summary
from ..text.times import iso
from . import deeds
from .archive import REFUSED, Question
from .buildings import BUILDINGS, SQUARE, Zoning
from .profile import Profile, family_data

_RESULTS, _DAYS_LISTED = 100, 400


@dataclass
class _Asked:
    question: Question
    db: sqlite3.Connection
    settings: Settings

    def __post_init__(self) -> None:
        given = self.question.project
        self.project = project_named(self.db, given) if given else None
        self.day = self.question.day or date.today()
        self.zoning, self.prices = Zoning(self.settings), Prices(self.settings.prices)

    def _deeds(self, condition: str, *values: object) -> Iterator[Deed]:
        for deed in deeds_where(self.db, condition, *values):
            if deed.call:  # A failure is where its call was.
                call = call_of(self.db, deed)
                deed = deed._replace(tool=call.tool if call else "")
            yield deed

    def _visits(self, period: Period) -> Counter[str]:
        asked = (
            f"SELECT kind, tool, count(*) FROM events WHERE {IN_SPAN} "
            f"AND kind IN {(*ACTIONS, 'prompt')} GROUP BY 1, 2"
        )
        visits = Counter[str]()
        for kind, tool, count in self.db.execute(asked, (period.start, period.end, self.project)):
            visits[self.zoning.of(kind, tool)] += count
        return visits

    def growth(self) -> Json:
        asked = "SELECT DISTINCT date(at, 'unixepoch', 'localtime') FROM events ORDER BY 1 DESC"
        days, uses = [each for (each,) in self.db.execute(asked)], self._visits(Period())
        uses[SQUARE] = len(days)
        asked = (
            "SELECT project, max(json_extract(CAST(record AS TEXT), '$.last_at')) FROM sessions "
            "WHERE project != '' GROUP BY 1 ORDER BY min(json_extract(CAST(record AS TEXT), '$.started_at'))"
        )
        return {
            "buildings": [each.data(uses[each.id]) for each in BUILDINGS],
            "projects": [
                {"project": path, "last_activity_at": iso(at)} for path, at in self.db.execute(asked)
            ],
            "days": days[:_DAYS_LISTED],
            **achievements.data(achievements.achievements(self.db)),
        }

    def report(self) -> Json:
        found = day.day_of(self.db, self.day, self.project, self.prices)
        return day.data(found) | {
            "visits": self._visits(Period(self.day, self.day)),
            "markdown": markdown(found),
        }

    def week(self) -> Json:
        period = Period(self.day - timedelta(6), self.day)
        spent = usage.data(usage.usage_of(self.db, "session", period, self.project, self.prices))
        days = day.week_data(day.week_of(self.db, self.day, self.project, self.prices))
        return {"project": self.project, "days": days, "sessions": spent["rows"], "totals": spent["totals"]}

    def search(self) -> Json:
        found = search.search(
            self.db, search.words_of(self.question.text), Period(), self.project, _RESULTS + 1
        )
        return search.data(found[:_RESULTS], len(found) > _RESULTS)

    def events(self) -> Json:
        period, building = Period(self.day, self.day), self.question.text
        found = self._deeds(f"{IN_SPAN} ORDER BY at DESC", period.start, period.end, self.project)
        wanted = (each for each in found if building in ("", self.zoning.of(each.kind, each.tool)))
        rows = [deeds.data(each, self.zoning) for each in islice(wanted, self.question.limit or None)]
        return {"date": str(self.day), "events": rows[::-1]}

    def profile(self) -> Json:
        (session, actor), profiles = deeds.split_id(self.question.text), dict[int, Profile]()
        for deed in self._deeds("id = ? AND at <= ? ORDER BY at", session, self.question.until):
            (profiles.get(deed.actor) or profiles.setdefault(deed.actor, Profile())).add(deed)
        lines = () if actor else usage.usage_of(self.db, "session", Period(), None, self.prices).lines
        usd = next(
            (line.amounts.usd + (line.unattributed_usd or 0) for line in lines if line.key == session), None
        )
        return family_data(profiles, actor, self.zoning) | {"cost_usd": usd or None}


def answer(question: Question) -> object:
    if question.about == "agents":
        from ..model.finder import by_id
        from ..panes import printing
        from ..panes.desk import Desk

        found = printing.data(Desk("agents"), lambda: by_id(question.text))
        for agent in map(table, items(found["agents"])):
            agent["inhabitant"] = deeds.inhabitant_id(str(found["session_id"]), actor_of(str(agent["id"])))
        return found
    settings = read_settings()
    method: Callable[[_Asked], Json] = getattr(_Asked, question.about)
    return with_history(
        lambda store: method(_Asked(question, store.db, settings)), settings, with_events=True
    )


if __name__ == "__main__":
    os.nice(5)
    try:
        sys.stdout.buffer.write(
            msgspec.json.encode(answer(msgspec.json.decode(sys.stdin.buffer.read(), type=Question)))
        )
    except CockpitError as error:
        sys.stdout.buffer.write(msgspec.json.encode({"error": summary(str(error), 1000)}))
        sys.exit(REFUSED)
