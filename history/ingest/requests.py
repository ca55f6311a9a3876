"""Takes a transcript's requests, and what the client said that it charged."""

from collections import defaultdict
from functools import lru_cache
from math import floor

from ...clients.records import Origin, Place, Record, Title, Total
from ...config.model_names import public_id
from ...cost.dedupe import has_grown
from ...cost.request import Request, RequestRows
from ...sessions.projects import project_of
from ...text.clean import printable, summary
from ..index import records as stored
from ..index.packs import packed
from ..index.records import VERSION, Requests, Session
from .scan import Batch, Scan, Task

_FACTS = frozenset((Place, Origin, Total, Title))
_Source = tuple[str, str | None, str, int]  # An agent's type, a branch, a model and flags.
_summary = lru_cache(256)(summary)


class _Money:
    def __init__(self, scan: Scan) -> None:
        self._scan, self._session = scan, Session(VERSION, scan.task.file.session, profile=scan.task.profile)
        self._by_key = defaultdict[_Source, dict[int, stored.Request]](dict)
        self._rows = defaultdict[_Source, list[stored.Request]](list)

    def add(self, agent: str, records: list[Record]) -> None:
        branch, model, flags, rows = None, None, 0, dict[int, stored.Request]()
        for record in records:
            if type(record) is Request:
                if record.model != model or record.flags != flags or record.branch != branch:
                    branch, model, flags = record.branch, record.model, record.flags
                    rows = self._by_key[agent, branch, model, flags]
                key, figures = record.key, record.figures
                new: stored.Request = (key, floor(record.at), record.rank, record.replaces) + figures  # pyright: ignore[reportAssignmentType]  # noqa: RUF005 (quicker)
                if (known := rows.setdefault(key, new)) is not new and has_grown(known[4:], figures):
                    rows[key] = known[:4] + new[4:]
            elif type(record) is RequestRows:
                self._rows[agent, record.branch, record.model, record.flags] += record.rows
            elif type(record) in _FACTS:
                self._add_fact(record)

    def _add_fact(self, record: Record) -> None:
        session = self._session
        match record:
            case Place() if record.cwd:
                session.project = session.project or project_of(record.cwd)
            case Origin():
                session.origin = session.origin or printable(record.session[:100])
                session.parent = session.parent or (session.origin if record.is_parent else "")
            case Total():
                session.saved = sorted({*session.saved, (record.at, record.usd)})
                session.charged_usd = max(session.charged_usd or 0, record.usd)
                session.last_at = max(session.last_at, record.at)
            case Title():
                self._scan.batch.title = summary(record.text)
            case _:
                pass

    def finish(self) -> Batch:
        session, reader, batch = self._session, self._scan.reader, self._scan.batch
        for source, by_key in self._by_key.items():
            self._rows[source] += by_key.values()
        for (agent, branch, model, flags), rows in self._rows.items():
            names = (session.id, agent, _summary(branch or ""), _summary(public_id(model)))
            batch.packs += packed(Requests(VERSION, *names, flags, rows))
        times = [at for pack in batch.packs for at in pack.span]
        session.started_at = min([reader.first_at or batch.task.file.written_at, *times])
        session.last_at = max([session.last_at, reader.last_at if reader.first_at else 0, *times])
        batch.records = [session] if session.last_at else []
        return batch


def scan_money(task: Task) -> Batch:
    money, events = _Money(scan := Scan(task, task.with_events)), None
    if task.with_events:
        from .events import EventRows

        events = EventRows(scan)
    for agent, agent_id, records in scan.parts():
        money.add(agent, records)
        if events:
            events.add(agent, agent_id, records)
    scan.batch.events = events and events.finish()
    return money.finish()
