"""Codex's rollouts, of old clients and new, in the history and in the tabs."""

import json
import random
import shutil
import time

import pytest

from agent_cockpit.clients.codex.client import Codex
from agent_cockpit.clients.codex.rollouts import thread_of
from agent_cockpit.clients.records import BULK, DETAIL, EVENTS, MONEY, Cursor, File
from agent_cockpit.cost.request import Request, RequestRows
from agent_cockpit.text.ids import short_id
from support.desk import Viewer, data
from support.rollouts import Rollout, restore

pytestmark = pytest.mark.slow
KEYS = ("requests", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
# What the scripted API served in each recording.
SERVED = {
    "0.46.0": (5, 45, 405, 80_000, 0),
    "0.77.0": (5, 45, 405, 80_000, 0),
    "0.140.0": (6, 4050, 410, 80_000, 0),
    "0.140.0-migrated": (6, 4050, 410, 80_000, 0),
    "0.177.3": (16, 150, 1410, 280_000, 14_000),
}


def figures(totals):
    return tuple(totals[key] for key in KEYS)


def requests_in(path, cursor=None, depth=MONEY):
    parts = Codex().read(File("main", str(path), thread_of(str(path))), cursor or Cursor(), depth).records()
    return [each for part in parts for each in part if isinstance(each, Request)]


def stored_of(path, depth, cursor=None):
    """What the history takes from a reading: the requests, and the time of the last row that it needs."""
    reader = Codex().read(File("main", str(path), thread_of(str(path))), cursor or Cursor(), depth)
    rows = []
    for each in (each for part in reader.records() for each in part):
        if isinstance(each, RequestRows):
            rows += [(each.model, each.flags, each.branch, *row) for row in each.rows]
        elif isinstance(each, Request):
            row = (each.key, int(each.at), each.rank, each.replaces, *each.figures)
            rows.append((each.model, each.flags, each.branch, *row))
    return rows, reader.last_at


@pytest.mark.parametrize("version", SERVED)
def test_each_request_counts_once_and_every_view_has_the_same_cost(told, version):
    restore(version)
    usage = told("usage", "session")
    assert figures(usage["totals"]) == SERVED[version] and usage["skipped_lines"] == 0
    for row in usage["rows"]:
        assert row["client"] == "codex" and row["project"] == "/home/dev/shop"
        assert data("context", short_id(row["key"]))["cost_usd"] == pytest.approx(row["cost_usd"])
        assert sum(turn["cost_usd"] or 0 for turn in data("turns", row["key"])["turns"]) == pytest.approx(
            row["cost_usd"]
        )


@pytest.mark.parametrize("version", SERVED)
def test_its_prompt_calls_failure_and_edit_are_there_once(told, version):
    name = thread_of(str(restore(version)[0]))
    found = told("search", "nothere", "--since", "2026-12-01")["results"]
    assert sorted(each["kind"] for each in found) == ["command", "failure"]
    assert found[0]["resume"] == f"cd /home/dev/shop && codex resume {name}"
    first = data("turns", name)["turns"][0]
    assert "] mend" in first["prompt"] and first["status"] == "done"
    assert all(each["added"] == 1 for each in data("diffs", name)["files"]) and data("diffs", name)["files"]


def test_a_migration_and_an_archiving_count_nothing_twice(told, home):
    restore("0.140.0")
    before = told("usage")["totals"]
    restore("0.140.0-migrated")
    assert told("usage")["totals"] == before
    shutil.move(home / ".codex/sessions/2026/12/31", home / ".codex/archived_sessions")
    shutil.rmtree(home / ".local/state/agent-cockpit")
    assert told("usage")["totals"] == before


def test_the_turns_tell_a_refusal_an_interrupt_an_error_and_an_agent():
    name = thread_of(str(restore("0.177.3")[0]))
    turns = data("turns", name)["turns"]
    assert [turn["status"] for turn in turns] == [
        "done",
        "interrupted",
        "done",
        "interrupted",
        "failed",
        "done",
        "done",
    ]
    assert [each["description"] for each in data("agents", name)["agents"]] == ["helper"]
    assert len(data("context", name)["compactions"]) == 1
    assert "Codex reports no total" in " ".join(Viewer("context", name).lines())


@pytest.mark.parametrize("version", SERVED)
def test_a_reading_in_parts_and_at_any_depth_gives_the_same_requests(version, home):
    chance = random.Random(version)
    for path in restore(version):
        data, whole, cursor, in_parts = path.read_bytes(), requests_in(path), Cursor(), []
        assert requests_in(path, depth=EVENTS) == requests_in(path, depth=DETAIL) == whole
        assert stored_of(path, BULK) == stored_of(path, MONEY)
        for end in [*sorted(chance.sample(range(len(data)), 30)), len(data)]:
            path.write_bytes(data[:end])
            in_parts += requests_in(path, cursor)
        assert in_parts == whole and cursor.skipped == 0


@pytest.mark.parametrize("seed", range(30))
def test_a_bulk_reading_follows_each_change_of_model_and_speed(seed, home):
    chance, one, cursor, in_parts = random.Random(seed), Rollout(), Cursor(), []
    for _ in range(25):
        one.model = chance.choice([one.model] * 3 + ["gpt-5.5", "gpt-6.3-astra"])
        one.prompt("Go", tier=chance.choice(["default"] * 3 + ["priority"]))
        for _ in range(chance.randrange(3)):
            chosen, one.model = one.model, chance.choice([None, None, one.model, "gpt-5.4-mini"])
            one.request(chance.choice([1000, 1000, 300_000]))
            one.model = chosen
        if chance.random() < 0.1:
            in_parts += stored_of(one.path, BULK, cursor)[0]
    rest, last_at = stored_of(one.path, BULK, cursor)
    assert stored_of(one.path, BULK) == stored_of(one.path, MONEY) == (in_parts + rest, last_at)
    assert in_parts + rest == stored_of(one.path, DETAIL)[0]


def change_rows(one, change):
    rows = [json.loads(line) for line in one.path.read_text().splitlines()]
    change(rows)
    one.path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))


@pytest.mark.parametrize("stamp", [None, "0001-01-01T00:00:00Z"])
def test_a_request_with_no_time_is_on_the_day_of_its_turn_and_has_one_key(stamp, home):
    one = Rollout(at=time.time() - 4 * 86400)
    for pause_s in (0, 0, 0, 2 * 86400):
        one.at += pause_s
        one.prompt("Go").request()
    change_rows(one, lambda rows: rows[-2].update(timestamp=stamp))
    keys, times = zip(
        *(stored_of(one.path, depth)[0][-1][3:5] for depth in (BULK, MONEY, EVENTS)), strict=True
    )
    assert len(set(keys)) == 1 and all(one.at - at < 5 for at in times)


def test_a_refused_choice_does_not_hide_the_same_choice_after_it(home):
    one = Rollout(model="gpt-5.4-mini").prompt("Go").request()
    one.model = None
    for turn in (7, "a"):
        one.row("turn_context", turn_id=turn, cwd=one.cwd, model="gpt-5.5")
    one.request()
    for odd in ("x", None):
        settings = {"model": "gpt-5.5", "service_tier": "priority"}
        one.row("event_msg", type="thread_settings_applied", thread_settings=settings, info=odd)
    rows = stored_of(one.request().path, BULK)[0]
    assert [(row[0], bool(row[1])) for row in rows[1:]] == [("gpt-5.5", False), ("gpt-5.5", True)]


def test_where_no_turn_names_a_model_an_earlier_request_does(home):
    one = Rollout(model=None).prompt("Go")
    for model in ("gpt-5.5", None):
        one.model = model
        one.request()
    assert [row[0] for row in stored_of(one.path, BULK)[0]] == ["gpt-5.5"] * 2


@pytest.mark.parametrize("spell", [int, str, float])
def test_a_copy_ends_at_its_ordinal_in_any_spelling(spell, home):
    one = Rollout(subagent_history_start_ordinal=3).request(1000).request(2000)
    change_rows(one, lambda rows: [row.update(ordinal=spell(row["ordinal"])) for row in rows])
    assert [each.context_tokens for each in requests_in(one.path)] == [2000]


def test_a_blank_line_after_a_short_one_is_skipped(told):
    one = Rollout().prompt("Go").request()
    with one.path.open("a") as file:
        file.write('{"timestamp":"","type":"world_state"}\n\n')
    one.request()
    assert told("usage")["totals"]["requests"] == 2


def test_a_request_that_is_written_twice_counts_once(told):
    one = Rollout().prompt("Go").request().request().request()
    lines = one.path.read_bytes().splitlines(keepends=True)
    one.path.write_bytes(b"".join(lines + lines[-4:]))
    assert figures(told("usage")["totals"]) == (3, 3000, 300, 0, 0)


@pytest.mark.parametrize(
    "respell",
    [
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.replace(b"\n", b"\n\n").rstrip(),
        lambda data: b"".join(
            json.dumps(json.loads(line), sort_keys=True).encode() + b"\n" for line in data.splitlines()
        ),
    ],
)
@pytest.mark.parametrize("version", ["0.140.0", "0.177.3"])
def test_a_rollout_that_another_program_has_saved_gives_the_same(told, respell, version):
    for path in restore(version):
        path.write_bytes(respell(path.read_bytes()))
    usage = told("usage", "session")
    assert (figures(usage["totals"]), usage["skipped_lines"]) == (SERVED[version], 0)
    assert len(usage["rows"]) == (2 if version == "0.140.0" else 1)


ODD = [None, True, -1, 1e300, 10**30, "", "x", "\0", [], [None], {}, {"type": 7}]


@pytest.mark.parametrize("version", SERVED)
def test_any_field_may_hold_anything(version):
    for seed in range(60):
        read_with_odd_fields(random.Random(seed), restore(version)[0])


def read_with_odd_fields(chance, path):
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    for row in chance.sample(rows, 12):
        while (
            isinstance(inner := row[key := chance.choice(list(row))], dict)
            and inner
            and chance.random() < 0.9
        ):
            row = inner
        row[key] = chance.choice(ODD)
    path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))
    assert requests_in(path, depth=DETAIL) == requests_in(path, depth=EVENTS)
    # A row with no time takes that of the last row that was parsed.
    bulk, money = ([row[:3] + row[5:] for row in stored_of(path, depth)[0]] for depth in (BULK, MONEY))
    assert bulk == money


@pytest.mark.parametrize(
    ("model", "tier", "given", "usd"),
    [
        ("gpt-6.3-astra", "default", 200_000, 0.72 + 0.04 + 0.1 + 0.04),
        ("gpt-6.3-astra", "default", 272_001, 2.592016 + 0.08 + 0.2 + 0.06),
        ("gpt-6.3-astra", "priority", 200_000, 2 * 0.9),
        ("gpt-5.5", "priority", 200_000, 2.5 * (0.45 + 0.05 + 0.05 + 0.03)),
        ("gpt-5.5-2026-04-23", "flex", 200_000, 0.5 * 0.58),
        ("openai/GPT-6.2-Astra", "ultrafast", 200_000, 3 * 0.9),
    ],
)
def test_cached_written_and_long_prompts_and_speeds_are_priced_as_openai_does(told, model, tier, given, usd):
    one = Rollout(model=model).prompt("Go", tier).request(given, 1000, cached=100_000, written=10_000)
    assert told("usage")["totals"]["cost_usd"] == pytest.approx(usd)
    assert data("context", one.id)["cost_usd"] == pytest.approx(usd)


def test_sessions_of_one_minute_are_told_apart_and_equal_figures_are_no_copies(told, cockpit):
    one, other = (Rollout(at=1798735463).prompt("Go").request() for _ in range(2))
    assert one.id[:8] == other.id[:8] and told("usage")["totals"]["requests"] == 2
    assert short_id(one.id) in cockpit("usage", "session")
    cockpit("forget", short_id(one.id), "--yes")
    one.prompt("More")
    assert [row["key"] for row in told("usage", "session")["rows"]] == [other.id]


def test_why_does_not_guess_at_instructions_from_a_large_first_request(told, home):
    one = Rollout(home / "shop")
    one.prompt("Mend it")
    for _ in range(20):
        one.request(90_000, 10)
    one.answer("Done.")
    why = told("why", short_id(thread_of(str(one.path))))
    assert why["cost_usd"] > 1 and "setup" not in [each["kind"] for each in why["causes"]]


def test_a_row_after_a_torn_line_still_counts(told):
    one = Rollout().prompt("Go")
    with one.path.open("a") as file:
        file.write(
            '{"timestamp":"2026-12-31T10:00:00.000Z","type":"response_item","payload":{"type":"message","x'
        )
    assert one.request() and told("usage")["totals"]["requests"] == 1


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_torn_line_that_begins_like_a_skipped_one_keeps_its_request(told, ending):
    one = Rollout().prompt("Go")
    for _ in range(3):
        one.row("response_item", type="reasoning", encrypted_content="x" * 500)
        one.row("response_item", type="reasoning", encrypted_content="x" * 500)
        one.path.write_bytes(one.path.read_bytes()[:-200])
        one.request()
    one.path.write_bytes(one.path.read_bytes().replace(b"\n", ending))
    assert told("usage")["totals"]["requests"] == 3


@pytest.mark.parametrize("total", [b"7", b"null"])
def test_a_request_on_a_torn_line_counts_whatever_its_total_is(told, total):
    one = Rollout().prompt("Go").request()
    one.row("response_item", type="reasoning", encrypted_content="x" * 500)
    one.path.write_bytes(one.path.read_bytes()[:-200])
    data = one.request().path.read_bytes()
    one.path.write_bytes(data.replace(b'"total_tokens":2200}}}', b'"total_tokens":%s}}}' % total))
    assert told("usage")["totals"]["requests"] == 2


def test_a_secret_is_not_stored(told, home):
    key = "sk-proj-" + "Zq7xV3bN9mK2pL8w" * 3
    Rollout().prompt(f"Use {key}").request().command(
        f"curl -H 'Authorization: Bearer {key}' x", key, 1
    ).answer(f"I used {key}")
    assert told("search", "used")["results"]
    assert not [
        path for path in (home / ".local").rglob("*") if path.is_file() and key.encode() in path.read_bytes()
    ]


def test_a_prompt_from_an_editor_is_read_again_without_its_notes():
    rollout = (
        Rollout().prompt("# Open tabs: cart.py\n## My request for Codex:\nMend it").request().answer("Done.")
    )
    shown = Viewer("turns", rollout.id).press("enter").text
    assert "Mend it" in shown and "Open tabs" not in shown


def test_an_early_clients_patch_to_two_files_has_both_diffs():
    rollout, text = Rollout().prompt("Add two"), "*** Add File: a.py\n+alpha\n*** Add File: b.py\n+beta\n"
    call = {"call_id": "call_1", "name": "apply_patch", "input": f"*** Begin Patch\n{text}*** End Patch"}
    rollout.row("response_item", type="custom_tool_call", **call)
    rollout.row("response_item", type="custom_tool_call_output", call_id="call_1", output="Success.")
    rollout.request().answer("Done.")
    assert "beta" in Viewer("diffs", rollout.id).open("b.py").text


def test_a_jump_to_a_session_that_has_ended_says_how_to_resume_it(cockpit):
    one = Rollout().prompt("Go").request()
    said = " ".join(cockpit("jump", "--session", short_id(one.id), status=1).split())
    assert "has ended. To resume it: cd " in said and f"codex resume {one.id}" in said


@pytest.mark.parametrize(
    ("version", "key"), [("0.177.3", 6265458239118019944), ("0.46.0", 4424281066161452949)]
)
def test_a_requests_key_stays_as_histories_have_stored_it(version, key):
    """With another, a rollout that is read again would count twice."""
    assert requests_in(restore(version)[0])[0].key == key
