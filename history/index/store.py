"""Takes records into the index and the ledger. Each counts once, in whatever order and however often."""

import sqlite3
from itertools import chain

from msgspec.structs import replace

from . import contents, packs, words
from .database import ADD_TO_SUMS, check_whole, fact, listed, set_facts
from .forgotten import Forgotten, erase
from .ledger import RecordFile
from .merging import Merge
from .packs import Pack
from .records import MAX_TIME, VERSION, Event, Events, Forgetting, Record, Requests, Reset, Session, in_parts
from .sessions import Sessions, sessions_of, without_total

CallEnd = tuple[float, int, bool]  # When it ended or how long it took, its key, and whether it is the latter.
_END_CALL = (
    "UPDATE events SET seconds = iif(?3, ?1, max(0, ?1 - at)) WHERE key = ?2 AND (?3 OR seconds IS NULL)"
)
_OF_KEYS = "key IN (SELECT value FROM json_each(?))"


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db, self.sessions = db, Sessions(db)
        self.added = 0  # Requests.
        self._forgotten = Forgotten(db)
        self._ledger, self._texts = RecordFile("ledger"), RecordFile("texts")

    def commit(self) -> None:
        """The files first: what they have and the index lacks is taken in again."""
        self._ledger.append_news()
        self._texts.append_news()
        self._note_positions(self._ledger, self._texts)

    def _note_positions(self, *files: RecordFile) -> None:
        for file in files:
            names = (f"{file.name}_inode", f"{file.name}_size", f"{file.name}_time")
            if (position := (*file.position(), file.modified_at())) != tuple(
                fact(self.db, name) for name in names
            ):
                set_facts(self.db, **dict(zip(names, position, strict=True)))
        self.db.commit()

    @property
    def lacks_texts(self) -> bool:
        """Whether there is a ledger, and no file of texts beside it."""
        return bool(self._ledger.position()[1]) and not self._texts.position()[1]

    def follow_files(self) -> None:
        """Takes in what the ledger and the texts have more, and writes one anew that may have less."""
        if self._follow(self._ledger):
            self.write_ledger_anew()
        if not self.lacks_texts and (self._follow(self._texts) or not self._texts.position()[1]):
            self.write_texts_anew()

    def _follow(self, file: RecordFile) -> bool:
        """Returns whether the file was cut, replaced or written over."""
        (inode, size), known = file.position(), int(fact(self.db, f"{file.name}_size"))
        is_untouched = size == known and fact(self.db, f"{file.name}_time") in (0, file.modified_at())
        is_same = inode == fact(self.db, f"{file.name}_inode") and (size > known or is_untouched)
        if size > (start := known if is_same else 0):
            for record in file.read(start):
                self.take(record)
                if isinstance(record, Events) and file is self._ledger:  # A later line has the better time.
                    ends = [(row[6], row[0], True) for row in record.rows if row[6] is not None]
                    self.db.executemany(_END_CALL, ends)
                self._ledger.news, self._texts.news = [], []
            words.drop(self.db)  # An event may have got its text back.
        if is_same or not known:
            self._note_positions(file)
        return bool(known) and not is_same

    def write_ledger_anew(self) -> None:
        self.db.commit()
        check_whole(self.db)
        events = (contents.for_the_ledger(each.session, each.rows) for each in contents.of_events(self.db))
        self._ledger.replace(
            chain(self._forgotten.records(), contents.of_money(self.db), chain.from_iterable(events))
        )
        self._note_positions(self._ledger)

    def write_texts_anew(self) -> None:
        check_whole(self.db)
        self._texts.replace(contents.of_texts(self.db))
        self._note_positions(self._texts)

    def end_calls(self, ends: list[CallEnd]) -> None:
        self.db.executemany(_END_CALL, ends)
        for each in contents.of_events(self.db, _OF_KEYS, listed(key for _, key, _ in ends)):
            self._ledger.news += contents.for_the_ledger(each.session, each.rows)

    def take(self, record: Record) -> None:
        match record:
            case Session():
                self._take_session(record)
            case Requests():
                self._take_requests(record)
            case Events():
                self._take_events(record)
            case Reset():
                self._take_reset(record)
            case Forgetting():
                self._forget(record)

    def take_pack(self, pack: Pack) -> None:
        if self._forgotten:
            self._take_requests(pack.requests())
        elif found := self.sessions.get(pack.heading.session):
            self._add_pack(found.number, pack)

    def describe(self, name: str, title: str = "", transcript: str = "") -> None:
        """With what is no figure, and so stays out of the ledger itself."""
        if not (found := self.sessions.get(name)):
            return
        number, session = found.number, found.session
        if transcript:
            self.db.execute("UPDATE sessions SET transcript = ? WHERE number = ?", (transcript, number))
        is_whole = session.started_at >= self._forgotten.until(session)
        if title and is_whole and session.last_at >= fact(self.db, "detail_from"):
            asked = "UPDATE sessions SET title = ?1 WHERE number = ?2 AND title != ?1"
            if self.db.execute(asked, (title, number)).rowcount:
                self._texts.news.append(Events(VERSION, name, title, []))

    def _take_reset(self, given: Reset) -> None:
        if given.at < self._forgotten.everything_until:
            return
        if self.db.execute("INSERT OR IGNORE INTO resets VALUES (?, ?)", (given.profile, given.at)).rowcount:
            self._ledger.news.append(given)

    def _take_session(self, given: Session) -> None:
        known = self.sessions.get(given.id)
        session = known.session.merged(given) if known else given
        if until := self._forgotten.until(session):
            if session.last_at < until:
                return
            if session.started_at < until or self._forgotten.names(session.id):
                session = without_total(session)
        if not known or session != known.session:
            self.sessions.put(session)
            self._ledger.news.append(session)

    def _take_requests(self, given: Requests) -> None:
        if found := self.sessions.get(given.session):
            for pack in packs.packed(replace(given, rows=self._forgotten.rest_of(found.session, given.rows))):
                self._add_pack(found.number, pack)

    def _source(self, session: int, given: Requests) -> int:
        fields = (session, given.agent, given.branch, given.model, given.flags)
        asked = "SELECT number FROM sources WHERE (session, agent, branch, model, flags) = (?, ?, ?, ?, ?)"
        if found := self.db.execute(asked, fields).fetchone():
            return found[0]
        return self.db.execute("INSERT INTO sources VALUES (NULL, ?, ?, ?, ?, ?)", fields).lastrowid or 0

    def _add_pack(self, session: int, pack: Pack) -> None:
        heading, source = pack.heading, self._source(session, pack.heading)
        if packs.put(self.db, pack, source):
            self.db.executemany(ADD_TO_SUMS, [(source, *each) for each in pack.sums])
            self.added += pack.count
            self._ledger.news.append(pack.for_the_ledger())
            return
        merge = Merge(self.db, source)
        merge.write(pack.requests().rows)
        self.added += merge.added
        self._ledger.news += [replace(heading, rows=some) for some in in_parts(merge.news)]
        asked = "SELECT id FROM sessions JOIN sources ON sessions.number = session WHERE sources.number = ?"
        for rival, owns in merge.rivals.items():
            [other] = self.db.execute(asked, [rival]).fetchone()
            if other != heading.session:
                fork, parent = (heading.session, other) if owns else (other, heading.session)
                self._take_session(Session(VERSION, fork, parent=parent))

    def _take_events(self, given: Events) -> None:
        if not (found := self.sessions.get(given.session)):
            return
        db, kept_from = self.db, fact(self.db, "detail_from")
        rows = self._forgotten.rest_of(found.session, given.rows)
        rows = [row if row[1] >= kept_from else contents.without_text(row) for row in rows]
        [last] = db.execute("SELECT coalesce(max(number), 0) FROM events").fetchone()
        added = f"INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, {found.number})"
        texts: list[Event] = rows
        if db.executemany(added, rows).rowcount < len(rows):  # The known ones may get what they lack.
            new = {key for (key,) in db.execute("SELECT key FROM events WHERE number > ?", [last])}
            asked = f"SELECT key FROM events WHERE text = '' AND {_OF_KEYS}"
            lacking = new | {key for (key,) in db.execute(asked, [listed(row[0] for row in rows)])}
            db.executemany(
                "UPDATE events SET text = iif(text = '', ?, text), "
                "seconds = coalesce(seconds, ?) WHERE key = ?",
                ((text, seconds, key) for key, *_, text, seconds, _, _ in rows),
            )
            rows, texts = [row for row in rows if row[0] in new], [row for row in rows if row[0] in lacking]
        self._ledger.news += contents.for_the_ledger(given.session, rows)
        parts = in_parts([row for row in texts if row[5]])
        self._texts.news += [Events(VERSION, given.session, "", some) for some in parts]
        self.describe(given.session, given.title)

    def _forget(self, given: Forgetting) -> None:
        self._forgotten.add(given)
        self._ledger.news.append(given)
        sessions = sessions_of(self.db)
        untils = {
            number: until
            for number, each in sessions.items()
            if each.started_at < (until := self._forgotten.until(each))
        }
        if not untils:
            return
        whole = [number for number, until in untils.items() if sessions[number].last_at < until]
        erase(self.db, untils | dict.fromkeys(whole, MAX_TIME + 1))
        for number in untils.keys() - whole:
            self.sessions.put(without_total(sessions[number]))
            self.db.execute("UPDATE sessions SET title = '' WHERE number = ?", [number])
        self.sessions.remove(whole)
