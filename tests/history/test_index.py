"""The index, given records directly."""

import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from agent_cockpit.cost.request import key_of
from agent_cockpit.history.index import database, dump, full_text, packs
from agent_cockpit.history.index.ledger import RecordFile
from agent_cockpit.history.index.records import (
    EVERYTHING,
    VERSION,
    Events,
    Forgetting,
    Requests,
    Reset,
    Session,
)
from agent_cockpit.history.index.store import Store


def ledger():
    return RecordFile("ledger")


def append(records):
    file = ledger()
    file.news = records
    file.append_news()


def opened():
    db = sqlite3.connect(":memory:")
    db.executescript(";".join(database.MIGRATIONS))
    return closing(db)


@pytest.fixture
def store():
    with opened() as db:
        made = Store(db)
        for name in "ab":
            made.take(Session(VERSION, name, f"/{name}", started_at=100, last_at=5000, charged_usd=9))
        yield made


def request(session, key, rank=0, output=0, at=1000, replaces=0):
    row = (key, at, rank, replaces, 1, 10, output, 0, 0, 0, 0, 0, 0)
    return Requests(VERSION, session, "main", "", "m", 0, [row])


def event(session, key, at=1000, text="", seconds=None, title=""):
    return Events(VERSION, session, title, [(key, at, "command", "Bash", "main", text, seconds, None, 0)])


def sums(db):
    joined = f"sums JOIN sources ON sources.number = source {database.WITH_SESSIONS}"
    asked = f"SELECT id, slot, requests, output FROM {joined} ORDER BY 1, 2"
    return db.execute(asked).fetchall()


def in_the_ledger(store, kind):
    store.commit()
    return [record for record in ledger().read(0) if isinstance(record, kind)]


COPIES = [request("a", 1, 0, 2), request("a", 1, 0, 400), request("b", 1, 2, 400), request("b", 1, 2, 2)]


@settings(max_examples=40)
@given(st.permutations([*COPIES, request("b", 2, 0, 7)] * 2))
def test_the_sums_do_not_depend_on_the_order_of_records(records):
    with opened() as db:
        store = Store(db)
        for record in (Session(VERSION, "a"), Session(VERSION, "b"), *records):
            store.take(record)
        assert (sums(db), store.added) == ([("a", 1, 1, 400), ("b", 1, 1, 7)], 2)
        assert [store.sessions.get(name).session.parent for name in "ab"] == ["", "a"]


@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(1, 40), st.lists(st.integers(0, 6), max_size=4), st.booleans())))
def test_each_key_counts_once_however_the_packs_ranges_overlap(steps):
    with opened() as db:
        store, keys = Store(db), set()
        store.take(Session(VERSION, "a"))
        for first, others, unpacks in steps:
            own = [first, *(first + each for each in others)]
            store.take(replace(request("a", first), rows=[request("a", key).rows[0] for key in own]))
            keys.update(own)
            if unpacks:
                packs.unpack_keys(db, [first - 3])
        packs.unpack_all(db)
        assert [key for (key,) in db.execute("SELECT key FROM requests")] == sorted(keys)
        assert store.added == sum(count for _, _, count, _ in sums(db)) == len(keys)


def test_a_request_that_is_replaced_leaves_no_row_and_no_sum(store):
    for record in (request("a", 1, output=5), request("a", 2, output=7, at=2000, replaces=1)):
        store.take(record)
    keys = [row[0] for each in dump.of_money(store.db) if isinstance(each, Requests) for row in each.rows]
    assert (sums(store.db), keys) == ([("a", 2, 1, 7)], [2])


def test_the_ledger_gets_each_change_once_and_no_text(store):
    for record in [*COPIES[:2], Reset(VERSION, "", 9), event("a", 1, text="make"), request("nobody", 9)] * 2:
        store.take(record)
        store.commit()
    store.take(Session(VERSION, "a", last_at=200))
    assert in_the_ledger(store, Requests) == COPIES[:2]
    assert [len(in_the_ledger(store, kind)) for kind in (Session, Reset)] == [2, 1]
    assert in_the_ledger(store, Events) == [event("a", 1)]


def test_an_index_that_is_behind_the_ledger_takes_in_the_rest_and_adds_nothing_to_it(store):
    store.commit()
    append([request("a", 1, output=5)])
    size = ledger().position()
    store.follow_files(), store.commit()
    assert (sums(store.db), ledger().position()) == ([("a", 1, 1, 5)], size)


def test_a_ledger_that_was_cut_is_written_again(store):
    store.take(request("a", 1)), store.commit()
    with open(ledger().path, "r+") as file:
        file.truncate(1)
    store.follow_files()
    assert in_the_ledger(store, Requests) == [request("a", 1)]


def test_an_event_that_comes_again_fills_in_what_it_lacked_unless_its_detail_is_too_old(store):
    database.set_facts(store.db, detail_from=500)
    for key, at in ((1, 1000), (2, 400)):
        for text, seconds in (("", None), ("make", 2), ("other", 3)):
            store.take(event("a", key, at, text, seconds, title="Build"))
    [events] = dump.of_events(store.db)
    assert (events.title, [row[5:7] for row in events.rows]) == ("Build", [("", 2), ("make", 2)])
    database.set_facts(store.db, detail_from=6000)
    store.describe("a", "Too old")
    assert next(dump.of_events(store.db)).title == "Build"


@pytest.mark.parametrize("scope", [EVERYTHING, key_of("session", "a"), key_of("project", "/a")])
def test_forgetting_takes_only_what_was_before_and_keeps_it_out(store, scope):
    records = [request("a", 1), request("a", 2, at=3000), event("a", 3, title="Plan"), event("a", 4, 3000)]
    records += [Reset(VERSION, "", 1000), Session(VERSION, "a", charged_usd=9)]
    for record in records:
        store.take(record)
    store.take(Forgetting(VERSION, 2000, [scope])), store.take(Forgetting(VERSION, 500, [scope]))
    for again in ([], records):
        for record in again:
            store.take(record)
        [events], session = dump.of_events(store.db), store.sessions.get("a").session
        assert (sums(store.db), [row[0] for row in events.rows]) == ([("a", 3, 1, 0)], [4])
        assert (events.title, session.charged_usd) == ("", None)
        assert len(store.db.execute("SELECT * FROM resets").fetchall()) == (scope != EVERYTHING)
        assert store.sessions.get("b").session.charged_usd == (None if scope == EVERYTHING else 9)
        assert len(in_the_ledger(store, Forgetting)) == 2
        store = Store(store.db)


def test_a_session_that_is_forgotten_whole_leaves_nothing_that_a_later_copy_could_bring_back(store):
    store.take(request("a", 1, at=9000)), store.take(event("a", 2, 9000))
    store.take(Forgetting(VERSION, 6000, [key_of("session", "a")], keys=[1]))
    store.take(Session(VERSION, "a", last_at=5000)), store.take(request("b", 1, rank=2))
    tables = ("sources", "sums", "events")
    assert [store.db.execute(f"SELECT * FROM {name}").fetchall() for name in tables] == [[]] * 3
    assert store.sessions.get("a") is None


def test_rows_that_repeat_or_replace_within_one_record_count_once(store):
    parts = [
        request("a", 1, output=5),
        request("a", 1, output=6),
        request("a", 2),
        request("a", 3, replaces=2),
    ]
    store.take(replace(parts[0], rows=[part.rows[0] for part in parts[:2]]))
    assert (sums(store.db), store.added) == ([("a", 1, 1, 6)], 1)
    store.take(replace(parts[0], rows=[part.rows[0] for part in parts[2:]]))
    assert sums(store.db) == [("a", 1, 2, 6)]


def test_a_copy_that_only_has_more_web_searches_is_the_larger(store):
    first = request("a", 1)
    store.take(first), store.take(replace(first, rows=[(*first.rows[0][:10], 2, 0, 0)]))
    assert store.db.execute("SELECT searches FROM sums").fetchall() == [(2,)]


def test_the_index_notes_how_far_it_has_the_ledger(store):
    def is_level():
        noted = tuple(database.fact(store.db, name) for name in ("ledger_inode", "ledger_size"))
        return noted == ledger().position() and not store.db.in_transaction

    store.commit()
    assert is_level()
    append([request("a", 1)]), store.follow_files()
    assert is_level()
    store.write_ledger_anew()
    assert is_level()


def test_the_words_of_what_is_forgotten_leave_the_search_index(store):
    store.take(event("a", 1, text="zanzibar")), full_text.catch_up(store.db)
    store.take(Forgetting(VERSION, 2000, [EVERYTHING])), full_text.catch_up(store.db)
    assert store.db.execute("SELECT rowid FROM words WHERE words MATCH 'zan'").fetchall() == []
