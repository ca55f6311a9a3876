"""Writes the history to a file, and merges such a file from another machine into it."""

import codecs
from collections.abc import Iterator
from typing import BinaryIO

from msgspec.structs import replace

from ..config.errors import CockpitError
from ..text.clean import summary
from .index import contents, words
from .index.records import VERSION, Events, Forgetting, Record, Requests, Session, decode, encode
from .index.store import Store

_HEADING, _END = b'{"format":"agent-cockpit history","v":%d}', b'{"type":"end"}'
_MAX_LINE_BYTES = 16 << 20


def is_export(start: bytes) -> bool:
    return start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(_HEADING.partition(b",")[0])


def export_to(store: Store, file: BinaryIO) -> None:
    file.write(_HEADING % VERSION + b"\n")
    for records in (contents.of_money(store.db), contents.of_events(store.db)):
        file.writelines(encode(record) + b"\n" for record in records)
    file.write(_END + b"\n")


def _as_text(record: Record) -> Record:
    """Whoever wrote it, it is shown in this terminal."""
    if isinstance(record, Session):
        return replace(
            record,
            id=summary(record.id),
            project=summary(record.project, 1000),
            profile=summary(record.profile, 1000),
        )
    if isinstance(record, Requests):
        return replace(
            record,
            **{name: summary(getattr(record, name)) for name in ("session", "agent", "branch", "model")},
        )
    if isinstance(record, Events):
        rows = [(*row[:3], *(summary(text, 400) for text in row[3:6]), *row[6:]) for row in record.rows]
        return replace(record, session=summary(record.session), title=summary(record.title), rows=rows)
    return record


def _records(file: BinaryIO, name: str) -> Iterator[Record]:
    lines = (
        (number, line.strip())
        for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE_BYTES), b""), 1)
    )
    filled = (each for each in lines if each[1].removeprefix(codecs.BOM_UTF8))
    if not is_export(next(filled, (0, b""))[1]):
        raise CockpitError(f"{name} was not written by `cockpit export`")
    for number, line in filled:
        if line == _END:
            return
        try:
            record = decode(line, name)
        except ValueError as error:
            raise CockpitError(f"{name}, line {number}: {error}. Nothing was imported") from None
        if not isinstance(record, Forgetting):
            yield _as_text(record)
    raise CockpitError(f"{name} is cut off. Nothing was imported")


def import_from(store: Store, file: BinaryIO, name: str) -> int:
    """All of it, or nothing. Returns how many requests were new."""
    before = store.added
    for record in _records(file, name):
        store.take(record)
    words.drop(store.db)  # An event may have got its text back.
    store.commit()
    return store.added - before
