"""Takes records into the index and the ledger. Each counts once, in whatever order and however often."""

import sqlite3
from itertools import chain

from msgspec.structs import replace

from ...state.files import modified_at
from . import dump, full_text, packs
from .database import ADD_TO_SUMS, LISTED, check_whole, fact, listed, set_facts
from .forgotten import Forgotten, erase
from .ledger import RecordFile
from .merging import Merge
from .packs import Pack
from .records import (
    MAX_TIME,
    PASSAGES_IN_A_RECORD,
    VERSION,
    Commits,
    Event,
    Events,
    Forgetting,
    Passages,
    Record,
    Requests,
    Reset,
    Session,
    in_parts,
)
from .sessions import Sessions, sessions_of, without_total

CallEnd = tuple[float, int, bool]  # A call's end time or duration, its key, and whether it is a duration.
_END_CALL = (
    "UPDATE events SET seconds = iif(?3, ?1, max(0, ?1 - at)) WHERE key = ?2 AND (?3 OR seconds IS NULL)"
)
# The first release stored an editor's note in place of the prompt that followed it.
_LACKS_TEXT = "(text = '' OR text GLOB '<ide_*')"
_COMPLETE_COMMIT = (
    "UPDATE commits SET (ended_at, flags, hashes, branch) = (?2, flags | ?3, ?4, ?5) "
    "WHERE key = ?1 AND (?2 > 0 AND ended_at = 0 OR length(?4) > length(hashes))"
)
_OF_KEYS = f"key IN {LISTED}"


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db, self.sessions = db, Sessions(db)
        self.added = 0  # Requests.
        self._forgotten = Forgotten(db)
        self._ledger, self._texts = RecordFile("ledger"), RecordFile("texts")

    def commit(self) -> None:
        """Writes the files before the index, since records that only the files have are taken in again."""
        self._ledger.append_news()
        self._texts.append_news()
        self._note_positions(self._ledger, self._texts)

    def _note_positions(self, *files: RecordFile) -> None:
        for file in files:
            inode, size = file.position()
            for name, value in {"inode": inode, "size": size, "time": modified_at(file.path)}.items():
                if value != fact(self.db, name := f"{file.name}_{name}"):
                    set_facts(self.db, **{name: value})
        self.db.commit()

    @property
    def lacks_texts(self) -> bool:
        """Whether there is a ledger, and no file of texts beside it."""
        return bool(self._ledger.position()[1]) and not self._texts.position()[1]

    def follow_files(self) -> None:
        """Takes in what the ledger and the texts have gained, and rewrites a file that may have less."""
        if self._follow(self._ledger):
            self.write_ledger_anew()
        if not self.lacks_texts and (self._follow(self._texts) or not self._texts.position()[1]):
            self.write_texts_anew()

    def _follow(self, file: RecordFile) -> bool:
        """Returns whether the file was cut, replaced or written over."""
        (inode, size), known = file.position(), int(fact(self.db, f"{file.name}_size"))
        is_untouched = size == known and fact(self.db, f"{file.name}_time") in (0, modified_at(file.path))
        is_same = inode == fact(self.db, f"{file.name}_inode") and (size > known or is_untouched)
        if size > (start := known if is_same else 0):
            for record in file.read(start):
                self.take(record)
                if isinstance(record, Events) and file is self._ledger:  # A later line has the better time.
                    ends = [(row[6], row[0], True) for row in record.rows if row[6] is not None]
                    self.db.executemany(_END_CALL, ends)
                self._ledger.news, self._texts.news = [], []
        if is_same or not known:
            self._note_positions(file)
        return bool(known) and not is_same

    def write_ledger_anew(self) -> None:
        self.db.commit()
        check_whole(self.db)
        parts = dump.of_events(self.db)
        events = (part for each in parts for part in dump.for_the_ledger(each.session, each.rows))
        self._ledger.replace(
            chain(self._forgotten.records(), dump.of_money(self.db), events, dump.of_commits(self.db))
        )
        self._note_positions(self._ledger)

    def write_texts_anew(self) -> None:
        check_whole(self.db)
        self._texts.replace(dump.of_texts(self.db))
        self._note_positions(self._texts)

    def end_calls(self, ends: list[CallEnd]) -> None:
        self.db.executemany(_END_CALL, ends)
        for each in dump.of_events(self.db, _OF_KEYS, listed(key for _, key, _ in ends)):
            self._ledger.news += dump.for_the_ledger(each.session, each.rows)

    def take(self, record: Record) -> None:
        match record:
            case Session():
                self._take_session(record)
            case Requests():
                self._take_requests(record)
            case Events():
                self._take_events(record)
            case Passages():
                self._take_passages(record)
            case Commits():
                self._take_commits(record)
            case Reset():
                self._take_reset(record)
            case Forgetting():
                self._forget(record)

    def take_pack(self, pack: Pack) -> None:
        if self._forgotten:
            self._take_requests(pack.requests())
        elif found := self.sessions.get(pack.heading.session):
            self._add_pack(found.number, pack)

    def describe(self, name: str, title: str = "", transcript: str = "", is_sure: bool = True) -> None:
        """Stores a session's title and transcript path, which stay out of the ledger."""
        if not (found := self.sessions.get(name)):
            return
        number, session = found.number, found.session
        if transcript:
            asked = "UPDATE sessions SET transcript = ? WHERE number = ? AND (? OR transcript = '')"
            self.db.execute(asked, (transcript, number, is_sure))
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

    def source(self, session: int, agent: str, branch: str, model: str, flags: int) -> int:
        fields = (session, agent, branch, model, flags)
        asked = "SELECT number FROM sources WHERE (session, agent, branch, model, flags) = (?, ?, ?, ?, ?)"
        if found := self.db.execute(asked, fields).fetchone():
            return found[0]
        return self.db.execute("INSERT INTO sources VALUES (NULL, ?, ?, ?, ?, ?)", fields).lastrowid or 0

    def _add_pack(self, session: int, pack: Pack) -> None:
        heading = pack.heading
        source = self.source(session, heading.agent, heading.branch, heading.model, heading.flags)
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
        rows = [row if row[1] >= kept_from else dump.without_text(row) for row in rows]
        [last] = db.execute("SELECT coalesce(max(number), 0) FROM events").fetchone()
        added = f"INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, {found.number})"
        texts: list[Event] = rows
        if db.executemany(added, rows).rowcount < len(rows):  # Known events may get what they lack.
            new = {key for (key,) in db.execute("SELECT key FROM events WHERE number > ?", [last])}
            asked = f"SELECT key FROM events WHERE {_LACKS_TEXT} AND {_OF_KEYS}"
            lacking = new | {key for (key,) in db.execute(asked, [listed(row[0] for row in rows)])}
            db.executemany(
                f"UPDATE events SET text = iif({_LACKS_TEXT} AND ?1 != '', ?1, text), "
                "seconds = coalesce(seconds, ?2) WHERE key = ?3",
                ((text, seconds, key) for key, *_, text, seconds, _, _ in rows),
            )
            if any(row[5] and row[0] in lacking and row[0] not in new for row in rows):
                full_text.drop(db)  # It has passed that event already.
            rows, texts = [row for row in rows if row[0] in new], [row for row in rows if row[0] in lacking]
        self._ledger.news += dump.for_the_ledger(given.session, rows)
        parts = in_parts([row for row in texts if row[5]])
        self._texts.news += [Events(VERSION, given.session, "", some) for some in parts]
        self.describe(given.session, given.title)

    def _take_passages(self, given: Passages) -> None:
        if not (found := self.sessions.get(given.session)):
            return
        db, kept_from = self.db, fact(self.db, "detail_from")
        rows = [row for row in self._forgotten.rest_of(found.session, given.rows) if row[1] >= kept_from]
        gone = self._forgotten.among(row[5] for row in rows)
        asked = f"SELECT key FROM passages WHERE {_OF_KEYS}"
        known = {key for (key,) in db.execute(asked, [listed(row[0] for row in rows)])}
        rows = [row for row in rows if row[0] not in known and row[5] not in gone]
        db.executemany(f"INSERT OR IGNORE INTO passages VALUES (?, ?, ?, ?, ?, ?, {found.number})", rows)
        self._texts.news += [replace(given, rows=some) for some in in_parts(rows, PASSAGES_IN_A_RECORD)]

    def _take_commits(self, given: Commits) -> None:
        """A call's end, and later its full hashes, complete what its start has told."""
        if not (found := self.sessions.get(given.session)):
            return
        begun, changed = [row for row in given.rows if row[1]], list[int]()
        for key, at, ended_at, earlier, flags, hashes, branch in self._forgotten.rest_of(
            found.session, begun
        ):
            row = (key, at, ended_at, listed(earlier), flags, hashes, branch, found.number)
            changed += [key] * self.db.execute(
                "INSERT OR IGNORE INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row
            ).rowcount
        for key, _, ended_at, _, *told in given.rows:
            changed += [key] * self.db.execute(_COMPLETE_COMMIT, (key, ended_at, *told)).rowcount
        self._ledger.news += dump.of_commits(self.db, _OF_KEYS, listed(changed))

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
