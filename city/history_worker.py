"""Answers one question about the history, in a separate process so that the server stays small and fast.

The question is JSON on stdin. The answer is JSON on stdout, with exit status REFUSED if the answer is
`{"error": ...}`.
"""

import os
import sqlite3
import sys
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from datetime import date, timedelta

import msgspec

from ..config.errors import CockpitError
from ..config.prices import Prices
from ..config.reader import read_settings
from ..config.settings import Settings
from ..history.access import with_history
from ..history.dates import Period
from ..history.index.records import actor_of
from ..history.queries import achievements, day, search, usage
from ..history.queries.events import HistoryEvent, call_of, events_where
from ..history.queries.filters import IN_SPAN, Scope, project_named
from ..history.queries.growth import active_days, projects, uses_of_tools
from ..history.queries.standup import markdown, plain_text
from ..state.codec import Json, items, table
from ..text.clean import summary
from ..text.times import iso
from . import events
from .buildings import BUILDINGS, SQUARE, BuildingMap
from .history_client import REFUSED, Question
from .profile import Profile, profile_data

_RESULTS = 100


class _Answers:
    def __init__(self, question: Question, db: sqlite3.Connection, settings: Settings) -> None:
        self.question, self.db, self.day = question, db, question.day or date.today()
        self.project = project_named(db, question.project) if question.project else None
        self.scope, self.keep_days = Scope(project=self.project), settings.history_keep_days
        self.building_map, self.prices = BuildingMap(settings), Prices(settings.prices)

    def _events(self, condition: str, *values: object) -> Iterator[HistoryEvent]:
        for event in events_where(self.db, condition, *values):
            if event.call:  # A failure takes the tool, and so the building, of the tool call that failed.
                call = call_of(self.db, event)
                event = event._replace(tool=call.tool if call else "")
            yield event

    def _visits(self, period: Period) -> Counter[str]:
        visits = Counter[str]()
        for kind, tool, count in uses_of_tools(self.db, self.scope.within(period)):
            visits[self.building_map.of(kind, tool)] += count
        return visits

    def growth(self) -> Json:
        days, uses = active_days(self.db), self._visits(Period())
        uses[SQUARE] = len(days)
        return {
            "buildings": [each.data(uses[each.id]) for each in BUILDINGS],
            "projects": [{"project": path, "last_activity_at": iso(at)} for path, at in projects(self.db)],
            "days": days,
            **achievements.data(achievements.achievements(self.db)),
        }

    def report(self) -> Json:
        found = day.day_of(self.db, self.day, self.scope, self.prices)
        visits = self._visits(Period(self.day, self.day))
        return day.data(found) | {"visits": visits, "markdown": markdown(found), "text": plain_text(found)}

    def week(self) -> Json:
        period = Period(self.day - timedelta(6), self.day)
        spent = usage.data(usage.usage_of(self.db, "session", self.scope.within(period), self.prices))
        days = day.week_data(day.week_of(self.db, self.day, self.scope, self.prices))
        return {"project": self.project, "days": days, "sessions": spent["rows"], "totals": spent["totals"]}

    def search(self) -> Json:
        words = search.words_of(self.question.text)
        found = search.search(self.db, words, self.scope, _RESULTS + 1)
        searched = "" if found else search.what_was_searched(self.db, self.scope, self.keep_days)
        return search.data(found[:_RESULTS], len(found) > _RESULTS, searched)

    def _is_wanted(self, event: HistoryEvent) -> bool:
        question = self.question
        return (
            question.text in ("", self.building_map.of(event.kind, event.tool))
            and question.kind in ("", event.kind)
            and question.inhabitant in ("", event.session, events.inhabitant_id(event.session, event.actor))
        )

    def events(self) -> Json:
        span = self.scope.within(Period(self.day, self.day)).span(self.db)
        latest, total = deque[HistoryEvent](maxlen=self.question.limit or None), 0
        firsts: dict[tuple[str, int], HistoryEvent] = {}
        for event in self._events(f"{IN_SPAN} ORDER BY at", *span):
            firsts.setdefault((event.session, event.actor), event)
            if self._is_wanted(event):
                latest.append(event)
                total += 1
        return {
            "date": str(self.day),
            "time": iso(time.time()),
            "total": total,
            "events": [events.event_data(each, self.building_map) for each in latest],
            "firsts": [events.event_data(each, self.building_map) for each in firsts.values()],
        }

    def profile(self) -> Json:
        (session, actor), profiles = events.split_id(self.question.text), defaultdict[int, Profile](Profile)
        for event in self._events("id = ? AND at <= ? ORDER BY at", session, self.question.until):
            profiles[event.actor].add(event)
        lines = () if actor else usage.usage_of(self.db, "session", Scope(), self.prices).lines
        usd = next(
            (line.tally.usd + (line.unattributed_usd or 0) for line in lines if line.key == session), None
        )
        return profile_data(profiles, actor, self.building_map) | {"cost_usd": usd or None}


def answer(question: Question) -> object:
    if question.about == "agents":
        from ..panes import printing
        from ..panes.frame import Frame
        from ..reports.target import find_session

        found = printing.data(Frame("agents"), lambda: find_session(question.text))
        for agent in map(table, items(found["agents"])):
            agent["inhabitant"] = events.inhabitant_id(str(found["session_id"]), actor_of(str(agent["id"])))
        return found
    settings = read_settings()
    method: Callable[[_Answers], Json] = getattr(_Answers, question.about)
    return with_history(
        lambda store: method(_Answers(question, store.db, settings)), settings, with_events=True
    )


if __name__ == "__main__":
    os.nice(5)
    try:
        question = msgspec.json.decode(sys.stdin.buffer.read(), type=Question)
        sys.stdout.buffer.write(msgspec.json.encode(answer(question)))
    except CockpitError as error:
        sys.stdout.buffer.write(msgspec.json.encode({"error": summary(str(error), 1000)}))
        sys.exit(REFUSED)
