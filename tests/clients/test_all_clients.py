"""The history of several clients side by side: `--client`, their folders, and files that we cannot read."""

import json
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from support.desk import Writer
from support.rollouts import Rollout

pytestmark = pytest.mark.slow
NAMES = ["claude", "codex", "gemini", "opencode"]
AT = time.time() - 30
SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE session (id, parent_id, directory, title, time_created, time_updated);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE part (id, message_id, session_id, data);
"""


def write_chat(home, name="session-2026-12-31T10-00-3d293b45.jsonl", prompt=1000, session="3d293b45-1"):
    stamp = datetime.fromtimestamp(AT, UTC).isoformat()
    tokens = {"input": prompt, "output": 70, "cached": 400, "thoughts": 30}
    messages = [
        {"id": "u", "timestamp": stamp, "type": "user", "content": "Feed the walrus"},
        {
            "id": "g",
            "timestamp": stamp,
            "type": "gemini",
            "content": "Fed.",
            "tokens": tokens,
            "model": "gemini-2.5-pro",
        },
    ]
    heading, path = {"sessionId": session, "startTime": stamp}, home / ".gemini/tmp/shop/chats" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    (path.parent.parent / ".project_root").write_text("/work/shop")
    lines = "".join(json.dumps(row) + "\n" for row in (heading, *messages, messages[1]))
    path.write_text(lines if name.endswith("l") else json.dumps(heading | {"messages": messages}, indent=2))
    return path


def write_database(path, model="claude-sonnet-4-6", **more):
    path.parent.mkdir(parents=True, exist_ok=True)
    at, name = int(AT * 1000), "ses_d32fdf768ffeRNAOm2vtI0uUOp"
    tokens = {"input": 1000, "output": 70, "reasoning": 30, "total": 1100, "cache": {"read": 0, "write": 0}}
    reply = {"role": "assistant", "tokens": tokens, "modelID": model, "finish": "stop"} | more
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(SCHEMA)
        db.execute("INSERT INTO session VALUES (?, NULL, '/work/shop', 'Walrus', ?, ?)", (name, at, at))
        for key, fields in (("u", {"role": "user"}), ("a", reply)):
            data = json.dumps(fields | {"time": {"created": at}})
            db.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", (key, name, at, at, data))
        db.execute(
            "INSERT INTO part VALUES ('p', 'u', ?, ?)", (name, '{"type": "text", "text": "Feed the walrus"}')
        )
    return path


@pytest.fixture
def database(home):
    return home / ".local/share/opencode/opencode.db"


@pytest.fixture
def all_four(home, database):
    one = Writer()
    one.prompt("Feed the walrus")
    one.reply("Fed.")
    Rollout(at=AT).prompt("Feed the walrus").request().answer("Fed.")
    write_chat(home)
    write_database(database)


def clients(told, *options, **env):
    return sorted(row["key"] for row in told("usage", "client", *options, **env)["rows"])


def test_usage_compares_the_clients_and_each_report_filters_by_one(all_four, told, cockpit):
    usage = told("usage", "client")
    assert clients(told) == NAMES and usage["totals"] == pytest.approx(told("usage", "model")["totals"])
    for row in usage["rows"]:
        only = ("--client", row["key"])
        for grouping in ("daily", "commit", "blocks"):
            assert told("usage", grouping, *only)["totals"]["cost_usd"] == pytest.approx(row["cost_usd"])
        [hit] = told("search", "walrus", *only)["results"]
        assert f"&& {row['key']} " in hit["resume"] and hit["resume"].endswith(hit["session_id"])
        day = datetime.fromisoformat(hit["time"]).astimezone().date()
        assert told("day", day, *only)["cost_usd"] == pytest.approx(row["cost_usd"])
        assert "Feed the walrus" in cockpit("replay", day, "--session", hit["session_id"], "--once")
    assert clients(told, "--client", "Gemini CLI") == ["gemini"]
    assert "choose from claude, codex" in cockpit("usage", "--client", "cursor", status=2)


def test_an_export_names_the_clients_on_a_machine_that_has_none(all_four, told, cockpit, home):
    (other := home / "other").mkdir()
    cockpit("export", "codex.jsonl", "--client", "codex")
    cockpit("import", "codex.jsonl", HOME=str(other))
    assert clients(told, HOME=str(other)) == ["codex"]
    cockpit("export", "all.jsonl")
    cockpit("import", "all.jsonl", HOME=str(other))
    assert told("usage", "client", HOME=str(other))["rows"] == told("usage", "client")["rows"]


@pytest.mark.parametrize("scope", [(), ("--project", "/work/shop"), ("--before", "1s")])
@pytest.mark.parametrize("name", NAMES[1:])
def test_forget_takes_one_client_for_good(all_four, told, cockpit, home, name, scope):
    assert "Forgot 1 request of 1 session" in cockpit("forget", "--client", name, *scope, "--yes")
    (home / ".local/state/agent-cockpit/history/index.sqlite").unlink()
    assert clients(told) == [each for each in NAMES if each != name]
    assert len(told("search", "walrus")["results"]) == 3


def test_each_clients_variable_moves_its_folder(home, told):
    Rollout(folder=home / "a").prompt("Feed the walrus").request()
    write_chat(home / "b")
    write_database(home / "c/opencode/opencode-dev.db")
    assert clients(told) == []
    env = {"CODEX_HOME": "a/", "GEMINI_CLI_HOME": f"{home}/b", "XDG_DATA_HOME": f"{home}/c"}
    assert clients(told, **env) == clients(told) == NAMES[1:]
    resumes = " ".join(each["resume"] for each in told("search", "walrus")["results"])
    assert all(f"{name}={home}/" in resumes for name in env)


def test_opencode_db_names_one_database(home, told):
    assert clients(told, OPENCODE_DB=str(write_database(home / "mine.sqlite"))) == ["opencode"]


def test_a_file_that_we_do_not_know_is_reported_and_stops_nothing(all_four, told, cockpit, home, database):
    strange = [
        home / ".codex/sessions/rollout-2026-12-31T10-00-00-new.jsonl",
        home / ".codex/sessions/rollout-2026-12-31T10-00-00-packed.jsonl.zst",
        home / ".gemini/tmp/shop/chats/session-new.jsonl",
        home / ".gemini/tmp/shop/chats/session-new.json",
        database.with_name("opencode-junk.db"),
    ]
    for path in strange:
        path.write_text('{"version": 9, "entries": []}\n')
    with closing(sqlite3.connect(other := database.with_name("opencode-next.db"))) as db:
        db.execute("CREATE TABLE threads (id)")
    for _ in range(2):
        said = "".join(cockpit("doctor").split())
        assert [said.count(f"/{path.name}:") for path in (*strange, other)] == [1] * 6
        assert clients(told) == NAMES and len(told("usage", "session")["rows"]) == 4
        assert cockpit("ls").count("nothing in its transcript can be read") == 2


def test_a_purge_and_a_replay_name_the_client(all_four, cockpit, window, home):
    window.keys("cockpit replay --session 3d293b45", "Enter")
    window.wait_for("Of Gemini CLI, only prompts and calls are replayed.")
    window.keys("q")
    window.wait_for("only prompts and calls", present=False)
    cockpit("forget", "--client", "codex", "--yes")
    assert "Codex's own transcripts, in ~/.codex" in " ".join(
        cockpit("uninstall", "--purge", "--dry-run").split()
    )


def test_what_only_the_history_has_is_said(all_four, cockpit, cockpit_pane):
    def said(*arguments, run=cockpit, **more):
        return " ".join(run(*arguments, **more).split())

    assert "of Gemini CLI, which we do not follow" in said(
        "turns", "--once", "--session", "3d293b45", run=cockpit_pane, status=1
    )
    assert "does not count Gemini CLI or OpenCode" in said("budget", "set", "50", "--daily", "--warn")
    assert "the sessions of OpenCode" in said("why", "--since", "1d")
    assert "only the history" in said("new", "x", "--client", "gemini", status=2)
    assert "runs no status line" in said("usage", "limits", "--client", "codex", status=1)


@pytest.mark.parametrize(
    ("prompt", "usd"), [(200_000, 0.2495 + 0.00005 + 0.001), (200_001, 0.4990025 + 0.0001 + 0.0015)]
)
def test_gemini_pays_for_thoughts_as_output_and_more_for_a_long_prompt(home, told, prompt, usd):
    write_chat(home, prompt=prompt)
    write_chat(home, "session-2026-12-31T10-00-3d293b45.json", prompt)  # What it was resumed from.
    totals = told("usage")["totals"]
    assert (totals["requests"], totals["input_tokens"], totals["output_tokens"]) == (1, prompt - 400, 100)
    assert totals["cost_usd"] == pytest.approx(usd)


@pytest.mark.parametrize(
    ("model", "more", "usd", "output"),
    [
        ("claude-sonnet-4-6", {"cost": 9}, 0.0045, 100),
        ("some-model", {"cost": 0.25}, 0.25, 100),
        ("local-model", {"cost": 0}, None, 100),
        (
            "gpt-5",
            {"providerID": "openai", "tokens": {"input": 1000, "output": 70, "reasoning": 30}},
            0.00195,
            70,
        ),
    ],
)
def test_opencodes_own_price_counts_for_a_model_that_we_do_not_list(database, told, model, more, usd, output):
    write_database(database, model, **more)
    totals = told("usage")["totals"]
    assert (totals["cost_usd"], totals["output_tokens"], totals["cache_missed_usd"]) == (
        pytest.approx(usd),
        output,
        0,
    )


def test_opencodes_database_is_left_as_it_was_and_its_writer_goes_on(database, told):
    before = write_database(database).read_bytes()
    assert clients(told) == ["opencode"]
    assert [path.name for path in database.parent.iterdir()] == [
        database.name
    ] and database.read_bytes() == before
    with closing(sqlite3.connect(database, timeout=0, isolation_level=None)) as db:
        later = "time_created + ?2, 0, json_set(data, '$.time.created', time_created + ?2)"
        copy = f"INSERT INTO message SELECT ?1, session_id, {later} FROM message WHERE id = 'a'"
        db.execute(copy, ("b", 1))
        db.execute("BEGIN EXCLUSIVE")
        db.execute(copy, ("c", 2))
        assert told("usage")["totals"]["requests"] == 2
        db.execute("COMMIT")
        assert told("usage")["totals"]["requests"] == 3
