"""Nothing is lost, nothing counts twice, and what was forgotten stays so."""

import json
import os
import re
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from agent_cockpit.cli import indexing
from agent_cockpit.config import paths
from agent_cockpit.history import health
from agent_cockpit.history.index import database, full_text, ledger
from agent_cockpit.history.index.store import Store
from agent_cockpit.state import journal
from agent_cockpit.state.journal import Event
from support import homes
from support.player import configure
from support.repos import repository
from support.waiting import until

DAY_S = 86400


def drop_index():
    for path in Path(ledger.folder()).glob("index.sqlite*"):
        path.unlink()


def stored():
    return b"".join(path.read_bytes() for path in Path(paths.state_dir()).rglob("*") if path.is_file())


def crowd(past, sessions=40, lines=300):
    """Large enough for the workers. Each request costs $0.003."""
    for number in range(sessions):
        session = past(f"s{number}")
        session.charge("NAME", row={"padding": "x" * 2000}, input_tokens=1000)
        line = session.path.read_text()
        session.path.write_text("".join(line.replace("NAME", f"m{number}-{each}") for each in range(lines)))
    return sessions * lines * 0.003


def test_a_deleted_session_stays_also_through_a_rebuild_and_counts_once_when_it_is_back(past, costs):
    session = past().spend(3)
    content = session.path.read_bytes()
    for change in (
        int,
        session.path.unlink,
        drop_index,
        lambda: session.path.write_bytes(content),
        drop_index,
    ):
        change()
        assert costs("session") == {"s1": 3}


def test_a_lost_ledger_is_written_again(past, costs):
    session = past().spend(3)
    costs()
    for change in (session.path.unlink, Path(ledger.RecordFile("ledger").path).unlink, drop_index):
        change()
        assert costs("session") == {"s1": 3}


def test_half_a_line_counts_when_it_is_whole_and_a_cut_file_counts_nothing_twice(past, costs):
    session = past().spend(1, "a").spend(2, "b")
    whole = session.path.read_bytes()
    for content, usd in (
        (whole[:-50], 1),
        (whole, 3),
        (whole.partition(b"\n")[2], 3),
        (b"\xef\xbb\xbf\r\n" + whole.replace(b"\n", b"\r\n\n"), 3),
    ):
        session.path.write_bytes(content)
        assert costs("session") == {"s1": usd}


def test_a_broken_line_is_counted_and_the_doctor_names_its_file(past, told, cockpit):
    session = past().spend(1, "a")
    with open(session.path, "ab") as file:
        file.write(b'{"type":"assistant","mess\n\xff\x00\n')
    session.spend(2, "b").charge("c", input_tokens=-5)
    found = told("usage")
    assert (found["totals"]["cost_usd"], found["skipped_lines"]) == (pytest.approx(3), 3)
    assert "Skipped 3 broken lines" in cockpit("usage", "--csv")
    said = subprocess.run(["cockpit", "doctor"], capture_output=True, text=True).stdout
    assert "skipped 3 broken lines in ~/.claude/projects/p/s1.jsonl" in said


@pytest.mark.parametrize("offset", [0, 4096])
def test_a_damaged_index_is_set_aside_and_made_again(past, costs, cockpit, offset):
    session = past().spend(3)
    costs()
    session.path.unlink()
    with open(database.database_path(), "r+b") as file:
        file.seek(offset)
        file.write(b"damage" * 20_000)
    said = cockpit("usage")
    [aside] = Path(ledger.folder()).glob("*.damaged-*[0-9]")
    assert (aside.name in said, "$3.00" in said, b"damage" in aside.read_bytes()) == (True, True, True)


def test_the_schema_migrates_whole_or_not_at_all_and_a_newer_one_is_refused(
    past, costs, cockpit, monkeypatch
):
    session = past().spend(3)
    costs()
    session.path.unlink()
    with monkeypatch.context() as newer:
        newer.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, "CREATE TABLE a (b); nonsense"])
        cockpit("usage", status=1)
        newer.setattr(database, "MIGRATIONS", [*database.MIGRATIONS[:-1], "CREATE TABLE a (b)"])
        assert costs("session") == {"s1": 3}
    assert "newer agent-cockpit" in cockpit("usage", status=1)
    drop_index()
    with open(ledger.RecordFile("ledger").path, "a") as file:
        file.write('{"v":2,"type":"novelty"}\n')
    assert "newer agent-cockpit" in cockpit("usage", status=1)


@pytest.mark.slow
def test_reports_at_once_and_kills_in_the_middle_lose_nothing(past, told):
    usd = crowd(past)
    for ending in (signal.SIGKILL, signal.SIGINT):
        with subprocess.Popen(["cockpit", "day"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
            until(
                Path(database.database_path()).exists
                if ending == signal.SIGINT
                else lambda: os.path.exists(ledger.RecordFile("ledger").path) or child.poll() is not None
            )
            child.send_signal(ending)
            child.stderr.read()  # It ends only with the last worker.
    children = [subprocess.Popen(["cockpit", "usage", "--json"], stdout=subprocess.PIPE) for _ in range(3)]
    totals = [json.loads(child.communicate()[0])["totals"]["cost_usd"] for child in children]
    assert totals == pytest.approx([usd] * 3)


def test_a_long_first_run_shows_its_progress_in_a_terminal(past, cockpit, monkeypatch):
    crowd(past, 5)
    monkeypatch.setattr(indexing, "_SHOWN_AFTER_S", -1)
    assert "Reading" not in cockpit("day")
    drop_index()
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True, raising=False)
    assert re.search(r"\rReading the transcripts [▰▱]{10} \d+%", cockpit("usage"))


def test_a_full_disk_is_named_and_loses_nothing(past, told):
    past("gone").spend(3)
    told("usage")
    past("gone").path.unlink()
    usd = crowd(past, 5)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    done = subprocess.run(["cockpit", "usage"], capture_output=True, text=True, preexec_fn=limit)
    assert (done.returncode, "cannot be updated" in done.stderr) == (1, True)
    for change in (int, drop_index):
        change()
        assert told("usage")["totals"]["cost_usd"] == pytest.approx(usd + 3)


@pytest.mark.slow
def test_the_keeper_takes_in_a_session_that_ends(client, costs):
    session = client("s1").begin_turn()
    session.spend(3)
    session.hook("SessionEnd", reason="prompt_input_exit")
    until(
        lambda: (
            os.path.exists(ledger.RecordFile("ledger").path)
            and b'"requests"' in Path(ledger.RecordFile("ledger").path).read_bytes()
        )
    )
    session.path.unlink()
    assert costs("session") == {"s1": 3}


@pytest.mark.parametrize("scope", [("--session", "sec"), ("--project", "hush"), ("--before", "yesterday")])
def test_what_is_forgotten_leaves_no_trace_and_never_comes_back(past, costs, cockpit, told, home, scope):
    secret = past("secret", time.time() - 3 * DAY_S, cwd=home / "hush")
    secret.prompt("The plan for zanzibar")
    secret.spend(1, "m1", row={"session_id": "secret"})
    journal.append("secret", Event(t=secret.now, event="Reading", usd=1.5))
    past("kept").spend(2)
    assert len(told("search", "zanzibar")["results"]) == 1
    cockpit("export", home / "before")
    assert "nothing was forgotten" in cockpit("forget", *scope, status=1)
    assert "Forgot 1 request of " in cockpit("forget", *scope, stdin="y\n")
    past("fork", secret.now).spend(1, "m1", row={"session_id": "secret"})
    for change in (int, drop_index, lambda: cockpit("import", home / "before")):
        change()
        assert (
            costs("session"),
            told("usage")["unattributed_usd"],
            told("search", "zanzibar")["results"],
        ) == ({"kept": 2}, 0, [])
        assert [word for word in (b"zanzibar", b"hush") if word in stored()] == []
    past("later", time.time() + 1, cwd=home / "hush").spend(4)
    assert costs("session") == {"kept": 2, "later": 4}


def test_a_project_is_forgotten_only_by_its_own_folder_or_name(past, costs, cockpit, home):
    (repository(home / "shop") / "docs").mkdir()
    (home / "api").mkdir()
    past("a", cwd=home / "shop").spend(1)
    past("b", cwd=Path("/elsewhere/api")).spend(2)
    for name in ("shop/docs", "api"):
        assert "no session in the history began in" in cockpit("forget", "--project", name, "--yes", status=1)
    assert cockpit("forget", "--project", "shop", "--yes") == "Forgot 1 request of 1 session, in ~/shop.\n"
    assert costs("session") == {"b": 2}


def test_what_was_forgotten_does_not_return_in_the_clients_total_of_a_resume_or_a_fork(past, cockpit, told):
    homes.unpack("lifecycle", reported=False)
    session = past().spend(1)
    for name in ("s1", "22bf"):
        cockpit("forget", name, "--yes")
    session.go(time.time() + 1).spend(2).row("cost-state", totalCostUSD=3)
    assert told("usage")["unattributed_usd"] == 0


def test_the_figures_of_a_deleted_sessions_events_survive_a_rebuild(past, told):
    session = past()
    session.call("Bash", command="make")
    before = told("achievements")
    session.path.unlink()
    drop_index()
    assert (told("achievements"), before["achievements"][0]["earned"]) == (before, True)


def test_detail_goes_after_30_days_and_its_figures_stay(past, told, cockpit):
    configure("[history]\nkeep_days = 90")
    session = past(at=time.time() - 40 * DAY_S)
    session.prompt("The plan for zanzibar")
    session.call("Bash", command="make")
    journal.append("s1", Event(t=session.now, event="UserPromptSubmit", text="zanzibar"))
    os.utime(paths.journal("s1"), (session.now,) * 2)
    assert len(told("search", "zanzibar")["results"]) == 1
    configure("[history\nkeep_days = 90")
    assert "zanzibar" in cockpit("search", "zanzi")
    configure("")
    day = told("day", "40d")
    assert (
        told("search", "zanzibar")["results"],
        day["actions"],
        day["has_detail"],
        day["cost_usd"] > 0,
    ) == ([], 1, False, True)
    assert b"zanzibar" not in stored()
    configure("[history]\nkeep_days = 0")
    assert len(told("search", "zanzibar")["results"]) == 1


def test_two_machines_merge_without_counting_anything_twice(past, costs, cockpit, told, home):
    past("shared").spend(1).prompt("Both have this")
    past("theirs").spend(2).prompt("Only there")
    cockpit("export", file := home / "theirs.jsonl")
    shutil.rmtree(ledger.folder())
    past("theirs").path.unlink()
    past("ours").spend(4)
    whole = file.read_bytes()
    for content, why in (
        (whole[:-20], "line"),
        (whole.rpartition(b"{")[0], "cut off"),
        (b"{}", "was not written by"),
    ):
        file.write_bytes(content)
        assert why in cockpit("import", file, status=1)
    assert costs("session") == {"ours": 4, "shared": 1}
    file.write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n\r\n"))
    assert [cockpit("import", file) for _ in range(2)] == [
        "Imported 1 new request.\n",
        "Imported 0 new requests.\n",
    ]
    assert [len(told("search", text)["results"]) for text in ("both", "only there")] == [1, 1]
    drop_index()
    assert costs("session") == {"ours": 4, "theirs": 2, "shared": 1}
    (home / "notes").write_text("mine")
    assert "is no export" in cockpit("export", home / "notes", status=1)


def test_a_last_line_that_stays_cut_off_is_named_until_it_is_whole(past, told):
    session = past().spend(1, "a").spend(2, "b")
    whole = session.path.read_bytes()
    for content, age_s, skipped in ((whole[:-60], 0, 0), (whole[:-50], 100, 1), (whole, 100, 0)):
        session.path.write_bytes(content)
        os.utime(session.path, (time.time() - age_s,) * 2)
        assert told("usage")["skipped_lines"] == skipped
        assert health.skipped_so_far() == [(f"{session.path}: its last line is cut off", 0)] * skipped


@pytest.mark.parametrize("first", ["usage", "day"])
def test_a_reply_with_an_odd_field_costs_the_same_whichever_report_reads_it_first(past, told, first):
    past().spend(1, "a").spend(2, "b", row={"promptId": 5})
    told(first)
    assert told("usage")["totals"]["cost_usd"] == pytest.approx(3)


def test_an_export_that_cannot_be_written_blames_its_own_place(past, cockpit, home):
    past().spend(1)
    assert "there is no folder" in cockpit("export", home / "mistyped/all.jsonl", status=1)
    assert f"cannot write to {home}: Is a directory" in cockpit("export", home, status=1)
    assert not (home / "mistyped").exists()


def test_text_that_comes_back_is_found_although_the_words_were_indexed_meanwhile(past, told, monkeypatch):
    past(at=time.time() - 40 * DAY_S).prompt("The plan for zanzibar")
    assert told("search", "zanzibar")["results"] == []
    configure("[history]\nkeep_days = 0")
    take = Store._take_events
    monkeypatch.setattr(
        Store, "_take_events", lambda store, given: (full_text.catch_up(store.db), take(store, given))
    )
    indexing.from_history(lambda _: None, with_words=True)
    assert len(told("search", "zanzibar")["results"]) == 1
