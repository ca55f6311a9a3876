"""Takes records into the index and the ledger. Each counts once, in whatever order and however often."""

import sqlite3
from itertools import chain

from msgspec.structs import replace

from . import contents, ledger, packs
from .database import ADD_TO_SUMS, fact, set_facts
from .forgotten import Forgotten, erase
from .merging import Merge
from .packs import Pack
from .records import MAX_TIME, VERSION, Events, Forgetting, Record, Requests, Reset, Session, in_parts
from .sessions import Sessions, sessions_of, without_total


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db, self.sessions = db, Sessions(db)
        self.added = 0  # Requests.
        self._forgotten = Forgotten(db)
        self._news: list[Record] = []  # What the ledger has yet to get.

    def commit(self) -> None:
        """The ledger first: what it has and the index lacks is taken in again."""
        ledger.append(self._news)
        self._news = []
        self._note_position()

    def _note_position(self) -> None:
        inode, size = ledger.position()
        if (inode, size) != (fact(self.db, "ledger_inode"), fact(self.db, "ledger_size")):
            set_facts(self.db, ledger_inode=inode, ledger_size=size)
        self.db.commit()

    def follow_ledger(self) -> None:
        (inode, size), known = ledger.position(), int(fact(self.db, "ledger_size"))
        is_same = inode == fact(self.db, "ledger_inode") and size >= known
        if size > (start := known if is_same else 0):
            for record in ledger.read(start):
                self.take(record)
                self._news = []
        if known and not is_same:  # It may lack what the index has.
            self.write_ledger_anew()
        self._note_position()

    def write_ledger_anew(self) -> None:
        self.db.commit()
        events = (contents.for_the_ledger(each.session, each.rows) for each in contents.of_events(self.db))
        ledger.replace(
            chain(self._forgotten.records(), contents.of_money(self.db), chain.from_iterable(events))
        )
        self._note_position()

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
        """With what is no figure, and so stays out of the ledger."""
        if not (found := self.sessions.get(name)):
            return
        number, session = found.number, found.session
        if transcript:
            self.db.execute("UPDATE sessions SET transcript = ? WHERE number = ?", (transcript, number))
        is_whole = session.started_at >= self._forgotten.until(session)
        if title and is_whole and session.last_at >= fact(self.db, "detail_from"):
            self.db.execute("UPDATE sessions SET title = ? WHERE number = ?", (title, number))

    def _take_reset(self, given: Reset) -> None:
        if given.at < self._forgotten.everything_until:
            return
        if self.db.execute("INSERT OR IGNORE INTO resets VALUES (?, ?)", (given.profile, given.at)).rowcount:
            self._news.append(given)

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
            self._news.append(session)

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
            self._news.append(pack.for_the_ledger())
            return
        merge = Merge(self.db, source)
        merge.write(pack.requests().rows)
        self.added += merge.added
        self._news += [replace(heading, rows=some) for some in in_parts(merge.news)]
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
        if db.executemany(added, rows).rowcount < len(rows):  # The known ones may get what they lack.
            db.executemany(
                "UPDATE events SET text = iif(text = '', ?, text), "
                "seconds = coalesce(seconds, ?) WHERE key = ?",
                ((text, seconds, key) for key, *_, text, seconds, _, _ in rows),
            )
            new = {key for (key,) in db.execute("SELECT key FROM events WHERE number > ?", [last])}
            rows = [row for row in rows if row[0] in new]
        self._news += contents.for_the_ledger(given.session, rows)
        self.describe(given.session, given.title)

    def _forget(self, given: Forgetting) -> None:
        self._forgotten.add(given)
        self._news.append(given)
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
