"""Writes the history to a file, and merges such a file from another machine into it."""

import codecs
from collections.abc import Iterator
from typing import BinaryIO

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..config.errors import CockpitError
from ..text.clean import printable, summary
from .index import dump, merging
from .index.database import fact
from .index.records import (
    VERSION,
    Commits,
    Events,
    Forgetting,
    OfSession,
    Passages,
    Record,
    Requests,
    Reset,
    Session,
    decode,
    encode,
)
from .index.store import Store
from .ingest.calls import as_passage
from .queries.filters import Scope
from .upgrade import adopt_old_agents

_FORMAT = "agent-cockpit history"
_MAX_LINE_BYTES = 16 << 20


class _Frame(Struct, omit_defaults=True):
    """An export's first line or its last."""

    format: str = ""
    v: int = 0
    type: str = ""


def _frame(line: bytes) -> _Frame:
    try:
        return msgspec.json.decode(line.removeprefix(codecs.BOM_UTF8), type=_Frame)
    except (ValueError, RecursionError):
        return _Frame()


def _lines(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank, with their numbers. Each of several joined files can have a BOM."""
    for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE_BYTES), b""), 1):
        if text := line.removeprefix(codecs.BOM_UTF8).strip():
            yield number, text


def is_export(file: BinaryIO) -> bool:
    return _frame(next(_lines(file), (0, b""))[1]).format == _FORMAT


def export_to(store: Store, file: BinaryIO, client: str | None = None) -> None:
    scope = Scope(client=client)
    profiles: dict[str, str] = dict(store.db.execute("SELECT id, profile FROM sessions"))

    def is_wanted(record: Session | Reset | OfSession) -> bool:
        profile = record.profile if isinstance(record, Session | Reset) else profiles[record.session]
        return scope.has("", profile)

    file.write(encode(_Frame(_FORMAT, VERSION)) + b"\n")
    for each in (dump.of_money, dump.of_events, dump.of_passages, dump.of_commits):
        file.writelines(encode(record) + b"\n" for record in each(store.db) if is_wanted(record))
    file.write(encode(_Frame(type="end")) + b"\n")


def _as_text(record: Record) -> Record:
    """Cleans a record's text, which comes from anywhere and is shown in this terminal."""
    if isinstance(record, Session):
        project, profile = summary(record.project, 1000), summary(record.profile, 1000)
        return replace(record, id=printable(record.id), project=project, profile=profile)
    if isinstance(record, Requests):
        names = {name: summary(getattr(record, name)) for name in ("agent", "branch", "model")}
        return replace(record, session=printable(record.session), **names)
    if isinstance(record, Events):
        rows = [(*row[:3], *(summary(text, 400) for text in row[3:6]), *row[6:]) for row in record.rows]
        return replace(record, session=printable(record.session), title=summary(record.title), rows=rows)
    if isinstance(record, Passages):
        rows = [(*row[:3], summary(row[3]), as_passage(row[4]), row[5]) for row in record.rows]
        return replace(record, session=printable(record.session), rows=rows)
    if isinstance(record, Commits):
        rows = [(*row[:6], summary(row[6])) for row in record.rows]
        return replace(record, session=printable(record.session), rows=rows)
    return record


def _records(file: BinaryIO, name: str) -> Iterator[Record]:
    """The records of one export, or of several joined exports."""
    file.seek(0)
    if not is_export(file):
        raise CockpitError(f"{name} was not written by `cockpit export`, or is no longer UTF-8")
    file.seek(0)
    is_open = False
    for number, line in _lines(file):
        frame = _frame(line)
        if frame.format == _FORMAT and frame.v > VERSION:
            raise CockpitError(f"{name} has version {frame.v}, from a newer agent-cockpit; upgrade this one")
        if frame.format == _FORMAT and is_open:
            raise CockpitError(f"{name}: the export before line {number} is cut off. Nothing was imported")
        if frame.format == _FORMAT or frame.type == "end":
            is_open = frame.type != "end"
            continue
        try:
            if not is_open:
                raise ValueError("it stands after the end of an export")
            record = decode(line, name)
        except ValueError as error:
            raise CockpitError(f"{name}, line {number}: {error}. Nothing was imported") from None
        if not isinstance(record, Forgetting):
            yield record
    if is_open:
        raise CockpitError(f"{name} is cut off. Nothing was imported")


def import_from(store: Store, file: BinaryIO, name: str) -> tuple[int, int]:
    """Imports all or nothing. Returns how many requests were new, and how many texts were too old to keep."""
    before, kept_from, too_old = store.added, fact(store.db, "detail_from"), 0
    sessions = [record for record in _records(file, name) if isinstance(record, Session)]
    ids = {session.id for session in sessions}
    for session in sessions:  # Sessions come first, wherever their lines are.
        store.take(_as_text(session))
    titled = {own for (own,) in store.db.execute("SELECT id FROM sessions WHERE title != ''")}
    for record in _records(file, name):
        if isinstance(record, OfSession) and record.session not in ids:
            raise CockpitError(f"{name} lacks the line of session {record.session}. Nothing was imported")
        if isinstance(record, Events):
            too_old += sum(bool(row[5]) and row[1] < kept_from for row in record.rows)
            record.title = "" if record.session in titled else record.title
        elif isinstance(record, Passages):
            too_old += sum(row[2] == "reply" and row[1] < kept_from for row in record.rows)
        store.take(_as_text(record))
    store.commit()
    if merging.drop_repeated_steps(store.db) | adopt_old_agents(store):
        store.write_ledger_anew()
        store.write_texts_anew()
    return store.added - before, too_old
