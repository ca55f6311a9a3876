"""A wrong clock, a damaged index or an odd export loses nothing, and what is forgotten stays in no file."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest

from agent_cockpit.config import paths
from agent_cockpit.history.index import database, ledger
from agent_cockpit.keeper.cache_cleanup import sweep
from agent_cockpit.state import clock, journal
from agent_cockpit.state.journal import Event
from support.files import holding
from support.payloads import status
from support.player import configure
from support.waiting import until

DAY_S = 86400


@pytest.fixture
def found(cockpit):
    def count(words):
        said = cockpit("search", words, "--json")  # After any word of a damaged index.
        return len(json.loads(said[said.index("{") :])["results"])

    return count


@pytest.fixture
def only_ours(past, found):
    """A session whose transcript is gone."""
    session = past().spend(3)
    session.prompt("The plan for zanzibar")
    journal.append("s1", Event(t=session.now, event="UserPromptSubmit", text="A journal's own prompt"))
    assert found("zanzibar") == 1
    session.path.unlink()
    return session


@pytest.fixture
def days_ahead(monkeypatch):
    real = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: real() + days * DAY_S)


@pytest.mark.parametrize("is_first_command", [False, True])
@pytest.mark.parametrize("wrong", [[40], [40, 40], [40, 41], [4000], [-400], [-400, 40]])
def test_a_wrong_clock_deletes_nothing(only_ours, cockpit, found, days_ahead, wrong, is_first_command):
    if is_first_command:
        Path(ledger.folder(), "clock.json").unlink()
    for days in wrong:
        days_ahead(days)
        cockpit("usage")
        cockpit("day")
    days_ahead(0)
    assert (found("zanzibar"), os.path.exists(paths.journal("s1"))) == (1, True)


def test_a_session_under_the_wrong_clock_is_no_second_witness(only_ours, past, cockpit, found, days_ahead):
    Path(ledger.folder(), "clock.json").unlink()
    days_ahead(40)
    past("later").spend(1)
    cockpit("day")
    days_ahead(0)
    assert found("zanzibar") == 1


def test_text_goes_once_the_clock_has_said_so_on_three_days(only_ours, cockpit, costs, days_ahead):
    for days in (40, 41, 42):
        assert holding("zanzibar")
        days_ahead(days)
        cockpit("day")
    assert (holding("zanzibar"), os.path.exists(paths.journal("s1"))) == ([], False)
    assert costs("session") == {"s1": 3}


def test_a_wrong_clock_sweeps_no_cache(player):
    player.render(status(2))
    player.hook("SessionEnd")
    clock.note_reading(time.time())
    later = time.time() + 40 * DAY_S
    sweep(clock.note_reading(later)[0], later)
    assert list(Path(paths.sessions_cache()).iterdir())


def _overwrite(offset):
    def damage(path):
        with open(path, "r+b") as file:
            file.seek(offset)
            file.write(b"damage" * 20_000)

    return damage


DAMAGES = {
    "emptied": lambda path: os.truncate(path, 0),
    "cut": lambda path: os.truncate(path, os.path.getsize(path) // 2),
    "a byte short": lambda path: os.truncate(path, os.path.getsize(path) - 1),
    "zeroed": lambda path: Path(path).write_bytes(bytes(os.path.getsize(path))),
    "deleted": os.unlink,
    "its start": _overwrite(0),
    "its tables": _overwrite(4096),
}


@pytest.mark.parametrize("how", DAMAGES)
def test_the_text_of_a_deleted_transcript_survives_its_index(only_ours, found, costs, how):
    for _ in range(2):
        DAMAGES[how](database.database_path())
        assert (found("zanzibar"), costs("session")) == (1, {"s1": 3})


@pytest.mark.parametrize("how", ["emptied", "cut", "zeroed", "deleted"])
def test_the_index_mends_the_file_of_texts(only_ours, found, how):
    for path in (ledger.RecordFile("texts").path, database.database_path()):
        DAMAGES[how](path)
        assert found("zanzibar") == 1


def test_titles_and_the_times_of_calls_survive_the_index(past, told):
    session = past()
    session.prompt("Build it")
    session.row("ai-title", aiTitle="The build")
    session.reply(call := {"type": "tool_use", "id": "c1", "name": "Bash", "input": {"command": "make"}})
    told("day")
    session.go(session.now + 20).result(call)
    before = told("day")["slowest"], told("usage", "session")["rows"]
    assert (before[0][0]["duration_s"], before[1][0]["title"]) == (pytest.approx(20, abs=0.01), "The build")
    session.path.unlink()
    os.unlink(database.database_path())
    assert (told("day")["slowest"], told("usage", "session")["rows"]) == before


@pytest.fixture
def exports(past, cockpit, home):
    """Of two machines, neither of them this one."""
    made = []
    for name, usd in (("laptop", 1), ("desktop", 2)):
        session = past(name).spend(usd)
        session.prompt(f"Asked on the {name}")
        cockpit("export", home / name)
        made.append((home / name).read_bytes())
        session.path.unlink()
        shutil.rmtree(ledger.folder())
    return made


def _each_line(change):
    return lambda both: "".join(
        change(json.loads(line)) + "\n" for line in b"".join(both).splitlines()
    ).encode()


def _reversed_within(export):
    first, *middle, last = export.splitlines(keepends=True)
    return b"".join([first, *reversed(middle), last])


SPELLINGS = {
    "joined": b"".join,
    "each with a BOM": lambda both: b"".join(b"\xef\xbb\xbf" + each for each in both),
    "one twice": lambda both: b"".join([*both, both[0]]),
    "sorted keys": _each_line(lambda fields: json.dumps(fields, sort_keys=True)),
    "reversed keys": _each_line(lambda fields: json.dumps(dict(reversed(fields.items())))),
    "reversed lines": lambda both: b"".join(map(_reversed_within, both)),
}


@pytest.mark.parametrize("how", SPELLINGS)
def test_every_export_in_a_file_is_imported(exports, cockpit, costs, found, home, how):
    (home / "both").write_bytes(SPELLINGS[how](exports))
    assert cockpit("import", home / "both") == "Imported 2 new requests.\n"
    assert (costs("session"), found("Asked on")) == ({"laptop": 1, "desktop": 2}, 2)


def test_a_cut_export_is_refused_wherever_it_stands(exports, cockpit, costs, home):
    whole, cut = exports[0], b"".join(exports[1].splitlines(keepends=True)[:-1])
    for content in (whole + cut, cut + whole, whole + exports[1].partition(b"\n")[2]):
        (home / "both").write_bytes(content)
        assert "Nothing was imported" in cockpit("import", home / "both", status=1)
    assert costs("session") == {}


def test_an_import_says_what_was_too_old_to_keep(past, cockpit, found, home):
    configure("[history]\nkeep_days = 0")
    (session := past(at=time.time() - 50 * DAY_S)).spend(1).prompt("The plan for zanzibar")
    cockpit("export", home / "old")
    session.path.unlink()
    shutil.rmtree(ledger.folder())
    configure("")
    assert "1 event is older than `history.keep_days`" in " ".join(cockpit("import", home / "old").split())
    configure("[history]\nkeep_days = 60")
    cockpit("import", home / "old")
    assert found("zanzibar") == 1


def test_a_running_session_is_forgotten_in_every_file_and_is_otherwise_the_same(client, cockpit, told, found):
    cockpit("budget", "set", 10)
    session = client("s1").begin_turn("The plan for zanzibar")
    session.hook("PreToolUse", tool_name="Bash", tool_input={"command": "grep zanzibar"}, tool_use_id="c1")
    session.hook("PostToolUseFailure", tool_name="Bash", error="no zanzibar", tool_use_id="c1")
    session.spend(2)
    session.says(2, session_name="About zanzibar")
    session.player.register("busy")
    cockpit("report", "s1", "--save")
    next(Path.cwd().glob("*-report.md")).unlink()
    assert found("zanzibar") and len(holding("zanzibar")) > 3

    def state():
        [row] = told("ls")["sessions"]
        return row["status"], row["cost_usd"], told("budget", "show")["budgets"][0]["standings"][0]["spent"]

    assert state() == ("working", pytest.approx(2), pytest.approx(2))
    cockpit("forget", "--session", "s1", "--yes")
    assert (holding("zanzibar"), state()) == ([], ("working", pytest.approx(2), pytest.approx(2)))
    assert "working" in session.says(2, session_name="About zanzibar")
    cockpit("report", "s1", "--save")
    assert holding("zanzibar") == []
    session.end_turn().hook("SessionEnd", reason="prompt_input_exit")
    session.player.die()
    until(lambda: not found("zanzibar") and not holding("zanzibar"), lambda: str(holding("zanzibar")))


def test_what_a_forgotten_session_does_afterwards_is_kept(client, cockpit, found):
    session = client("s1").begin_turn("The plan for zanzibar")
    session.spend(2)
    cockpit("forget", "--session", "s1", "--yes")
    session.begin_turn("Now for timbuktu")
    assert (found("zanzibar"), found("timbuktu"), holding("zanzibar")) == (0, 1, [])


def test_all_before_a_time_of_day_is_forgotten(past, cockpit, found):
    past("early", time.time() - 7200).spend(1).prompt("The plan for zanzibar")
    past("late").spend(2).prompt("Now for timbuktu")
    cockpit("forget", "--before", "30m", "--yes")
    assert (found("zanzibar"), found("timbuktu")) == (0, 1)


def test_forgetting_reaches_an_index_that_was_set_aside(only_ours, cockpit, found):
    with open(database.database_path(), "r+b") as file:
        file.write(b"damage" * 10)
    assert found("zanzibar") == 1 and any("damaged" in name for name in holding("zanzibar"))
    cockpit("forget", "--session", "s1", "--yes")
    assert holding("zanzibar") == []


def test_a_purge_says_first_that_the_transcripts_still_have_what_was_forgotten(past, cockpit):
    past().spend(1)
    assert "transcripts" not in cockpit("usage") + cockpit("uninstall", "--purge", "--dry-run")
    cockpit("forget", "--session", "s1", "--yes")
    asked = " ".join(cockpit("uninstall", "--purge", stdin="n\n", status=1).split())
    assert asked.index("Claude Code's own transcripts") < asked.index("[y/N]")


def test_sessions_whose_replies_share_an_id_are_each_counted(past, costs):
    for number in range(3):
        session = past(f"s{number}", time.time() - 600 + number)
        for _ in range(2):
            session.spend(1.5, "msg_same", row={"requestId": f"req_{number}"})
    for _ in range(2):
        assert costs("session") == {"s0": 1.5, "s1": 1.5, "s2": 1.5}
        os.unlink(database.database_path())


@pytest.mark.parametrize("kind", ["user", "api-request"])
@pytest.mark.parametrize("report", ["usage", "day"])
def test_a_reply_that_was_written_onto_a_torn_line_is_counted(past, told, costs, kind, report):
    session = past().spend(1, "a")
    session.row(kind, message={"role": "user", "content": "x" * 50_000})
    session.path.write_bytes(session.path.read_bytes()[:-20_000])
    session.spend(2, "b", output_tokens=0)
    told(report)
    assert (costs("session"), told("report", "s1")["cost_usd"]) == ({"s1": 3}, pytest.approx(3))
