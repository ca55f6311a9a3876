import csv
import io
import json
from datetime import date, datetime
from pathlib import Path

import pytest

from agent_cockpit.config import paths
from agent_cockpit.history.dates import day_named, month_of
from agent_cockpit.history.index.database import database_path
from agent_cockpit.state import journal
from agent_cockpit.state.journal import Event
from support import homes
from support.desk import data
from support.payloads import five_hour
from support.player import configure
from support.repos import git, repository

ARN = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/ab12"


def test_a_reply_on_three_lines_counts_once_also_over_two_reads(past, costs):
    session = past()
    for output in (2, 2):
        session.charge("m1", input_tokens=1000, output_tokens=output)
    assert costs("session") == {"s1": 0.00303}
    session.charge("m1", input_tokens=1000, output_tokens=400)
    assert costs("session") == {"s1": 0.009}


@pytest.mark.parametrize("side_first", [False, True])
def test_a_side_chains_copy_is_the_main_threads(past, costs, side_first):
    session = past()
    for is_side in (side_first, not side_first):
        session.charge("m1", row={"isSidechain": is_side}, input_tokens=10_000, output_tokens=1000)
    assert costs("agent") == {"main": 0.045}


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_forks_copy_is_its_parents_whichever_is_read_first(past, costs, order):
    for name in order:
        past(name).charge("m1", row={"session_id": "a"}, input_tokens=100_000)
        if name == "b":
            past(name).charge("m2", input_tokens=50_000)
        costs()
    assert costs("session") == {"a": 0.3, "b": 0.15}


def test_agents_and_workflows_count_once_and_not_on_top_of_the_clients_total(past, costs, told):
    session = past()
    session.charge("m", input_tokens=100_000)
    session.charge(
        "a", to=session.agent(_made(session.agents), "a", "", "Go", agentType="Explore"), input_tokens=200_000
    )
    session.charge(
        "b", to=session.agent(_made(session.agents / "workflows/wf_1"), "b", "", "Go"), input_tokens=300_000
    )
    session.row("cost-state", totalCostUSD=1.85)
    assert costs("agent") == {"workflow-subagent": 0.9, "Explore": 0.6, "main": 0.3}
    assert told("usage")["unattributed_usd"] == pytest.approx(0.05)


def _made(folder):
    folder.mkdir(parents=True, exist_ok=True)
    return folder


STEPS = [
    {"type": "message", "cache_read_input_tokens": 100_000},
    {"type": "advisor_message", "model": "claude-opus-4-7", "input_tokens": 100_000, "output_tokens": 1000},
    {"type": "message", "cache_read_input_tokens": 101_000},
]
SPLIT = {"ephemeral_5m_input_tokens": 40_000, "ephemeral_1h_input_tokens": 60_000}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "usage", "usd"),
    [
        ("claude-sonnet-4-6", {"cache_read_input_tokens": 201_000, "iterations": STEPS}, 0.5853),
        ("claude-sonnet-4-6", {"cache_creation_input_tokens": 100_000, "cache_creation": SPLIT}, 0.51),
        ("claude-sonnet-4-6", {"cache_creation_input_tokens": 100_000}, 0.375),
        ("claude-opus-5-5", {"input_tokens": 100_000, "output_tokens": 10_000, "speed": "fast"}, 1.2),
        ("claude-sonnet-4-6", {"input_tokens": 300_000, "output_tokens": 1000}, 0.915),
        (
            "claude-haiku-5-5",
            {"input_tokens": 1000, "cache_read_input_tokens": 99_000, "output_tokens": 1000},
            0.00159,
        ),
        (
            "claude-haiku-5-5",
            {"input_tokens": 1001, "cache_read_input_tokens": 99_000, "output_tokens": 1000},
            0.0079505,
        ),
        ("global.anthropic.claude-sonnet-4-6", {"input_tokens": 100_000, "inference_geo": "us"}, 0.33),
        (
            "claude-sonnet-4-5@20250929",
            {"input_tokens": 100_000, "server_tool_use": {"web_search_requests": 2}},
            0.32,
        ),
    ],
)
def test_each_request_is_priced_on_its_own_and_as_the_tabs_price_it(past, told, model, usage, usd):
    for name in ("m1", "m2"):
        past().charge(name, model, **usage)
    assert told("usage")["totals"]["cost_usd"] == pytest.approx(2 * usd)
    assert data("context")["cost_usd"] == pytest.approx(2 * usd)


def test_an_unknown_model_is_named_and_a_new_price_needs_no_transcript(past, costs, cockpit, told):
    session = past()
    for model in ("claude-newthing-9", ARN, "claude-sonnet-4-6[1m]", "us.anthropic.claude-sonnet-4-6"):
        session.charge(model, model, input_tokens=100_000)
    assert costs("model") == {"claude-sonnet-4-6": 0.6, "claude-newthing-9": None, "profile ab12": None}
    assert told("usage")["unpriced_models"] == ["claude-newthing-9", "profile ab12"]
    said = cockpit("usage", "model")
    assert ("≥$0.60" in said, "No price for claude-newthing-9" in said, "123456789012" in said) == (
        True,
        True,
        False,
    )
    session.path.unlink()
    configure(f'[prices]\n"{ARN}" = "claude-sonnet-4-6"\nclaude-newthing-9 = {{ input = 1, output = 1 }}')
    assert costs("model") == {"claude-sonnet-4-6": 0.6, "claude-newthing-9": 0.1, "profile ab12": 0.3}


def test_a_total_that_starts_again_or_is_carried_over_a_clear(told):
    for usd in (2, 5, 0.1, 0.6):
        journal.append("a", Event(event="Reading", usd=usd, pid=1))
    journal.append("b", Event(event="SessionStart", cause="clear"))
    for usd in (5.0, 5.25):
        journal.append("b", Event(event="Reading", usd=usd, earlier_usd=5.0, pid=1))
    rows = told("usage", "session")["rows"]
    assert {row["key"]: row["unattributed_usd"] for row in rows} == pytest.approx({"a": 5.6, "b": 0.25})


def test_days_are_local_and_both_ends_of_a_period_are_in_it(past, costs):
    past(at="2026-03-10T23:30:00Z").spend(1).go("2026-03-11T02:00:00Z").spend(2)
    assert costs(TZ="Asia/Tokyo") == {"2026-03-11": 3}
    assert costs(TZ="America/Los_Angeles") == {"2026-03-10": 3}
    assert costs("--until", "20260310", TZ="UTC") == {"2026-03-10": 1}
    assert costs("session", "--since", "2026-03-11", "--until", "2026-03-11", TZ="UTC") == {"s1": 2}
    assert (costs("weekly"), costs("monthly")) == ({"2026-03-09": 3}, {"2026-03": 3})
    configure("[history]\nbilling_day = 11")
    assert costs("monthly", TZ="UTC") == {"2026-02-11": 1, "2026-03-11": 2}


@pytest.mark.parametrize(
    ("day", "month"),
    [("2026-02-27", "2026-01-31"), ("2026-02-28", "2026-02-28"), ("2026-03-30", "2026-02-28")],
)
def test_a_short_month_begins_on_its_last_day(day, month):
    assert month_of(date.fromisoformat(day), 31) == month


def test_dates(cockpit):
    assert [(date.today() - day_named(text)).days for text in ("Today", " yesterday", "7D")] == [0, 1, 7]
    for text in ("2026-02-30", "2026-0311", "13.13.2026", "9999-01-01", "-1d"):
        assert "is no date" in cockpit("usage", f"--since={text}", status=2)
    assert "is after --until" in cockpit("usage", "--since", "today", "--until", "7d", status=1)


def test_a_project_is_the_recorded_folder_and_has_its_worktrees(past, costs, home, cockpit):
    shop = repository(home / "my_app")
    git(shop, "worktree", "add", "-qb", "feat", home / "try")
    moving = past("a", cwd=shop).spend(1, row={"gitBranch": "main"})
    moving.cwd = home / "try"
    moving.spend(1, "second", row={"gitBranch": "feat"})
    past("b", cwd=home / "try").spend(2)
    past("c", cwd=shop / ".claude/worktrees/gone").spend(4)
    past("d", cwd=home / "my.app").spend(0.3)
    costs()
    git(shop, "worktree", "remove", home / "try")
    assert costs("project") == {str(shop): 8, f"{home}/my.app": 0.3}
    assert costs("branch", "--project", "MY_APP") == {"": 6, "feat": 1, "main": 1}
    assert "there is no project 'nope'" in cockpit("usage", "--project", "nope", status=1)


def test_a_gateway_that_gives_every_reply_one_id(past, costs):
    session = past()
    for size in (100_000, 120_000):
        session.prompt("Go")
        session.charge("x", input_tokens=size)
    assert costs("session") == {"s1": 0.66}


def test_a_prompt_that_grows_while_it_streams_counts_once(past, costs):
    session = past()
    for size, ending in ((1000, None), (100_000, "end_turn")):
        session.row(
            "assistant",
            message={
                "id": "m",
                "model": session.model,
                "usage": {"input_tokens": size},
                "stop_reason": ending,
            },
        )
        costs()
    assert costs("session") == {"s1": 0.3}


@pytest.mark.usefixtures("no_keeper")
def test_a_block_ends_at_its_recorded_reset_and_is_estimated_without_one(past, told, player):
    def at(text):
        return datetime.fromisoformat(f"2026-03-10T{text}Z").timestamp()

    for moment in ("09:40", "13:09", "13:30", "20:20"):
        past(at=at(moment)).spend(1)
    player.render({"cost": {"total_cost_usd": 1}, **five_hour(10, at("13:10"))})
    rows = told("usage", "blocks")["rows"]
    assert [
        (row["start"][11:16], row["end"][11:16], row["estimated"], round(row["cost_usd"])) for row in rows
    ] == [
        ("08:10", "13:10", False, 2),
        ("13:10", "18:10", True, 1),
        ("20:00", "01:00", True, 1),
    ]


def test_what_the_cache_saved_and_what_a_miss_cost(past, told):
    session = past()
    for name, read, written in (("a", 0, 100_000), ("b", 100_000, 0), ("c", 0, 110_000)):
        session.charge(name, cache_read_input_tokens=read, cache_creation_input_tokens=written)
    totals = told("usage")["totals"]
    assert (totals["cache_saved_usd"], totals["cache_missed_usd"]) == pytest.approx((0.27, 0.345))


@pytest.mark.parametrize(
    ("name", "reported"), [*((name, True) for name in homes.NAMES), ("lifecycle", False)]
)
def test_recorded_calls_and_the_unattributed_are_what_the_client_charged(told, name, reported):
    truth = homes.unpack(name, reported)
    # The fork's total begins with its parent's.
    charged = sum(truth["cost_by_session"].values()) - 0.4444112 * (name == "lifecycle")
    found = told("usage")
    assert found["totals"]["cost_usd"] + found["unattributed_usd"] == pytest.approx(charged)
    for grouping in ("session", "project", "model", "agent", "branch", "blocks"):
        assert sum(row["cost_usd"] for row in told("usage", grouping)["rows"]) == pytest.approx(
            found["totals"]["cost_usd"]
        )


@pytest.mark.parametrize("branch", ["=1+1", "+x", "-x", "@x"])
def test_a_cell_stays_text_in_a_spreadsheet(past, cockpit, branch):
    past().spend(3, row={"gitBranch": f'{branch},"a"'})
    [row] = csv.DictReader(io.StringIO(cockpit("usage", "branch", "--csv")))
    assert (row["key"], float(row["cost_usd"])) == (f'\'{branch},"a"', pytest.approx(3))


def test_a_miss_of_the_hours_cache_costs_its_own_rate(past, told):
    session, written = past(), {"cache_creation": {"ephemeral_1h_input_tokens": 100_000}}
    for name in "ab":
        session.charge(name, input_tokens=7, cache_creation_input_tokens=100_000, **written)
    totals = told("usage")["totals"]
    assert (totals["input_tokens"], totals["cache_missed_usd"]) == (14, pytest.approx(0.1 * (6 - 0.3)))


def test_a_row_has_every_kind_of_token_and_a_session_its_title_and_project(past, told, home):
    session, split = past(), {"cache_creation": {"ephemeral_1h_input_tokens": 3}}
    for name, model in (("a", session.model), ("b", "claude-newthing-9")):
        tokens = {"input_tokens": 1, "output_tokens": 20, "cache_read_input_tokens": 300}
        session.charge(name, model, cache_creation_input_tokens=4000, **tokens, **split)
    for kind, title in (("ai", "Guessed"), ("custom", "Mine"), ("ai", "Guessed again")):
        session.row(f"{kind}-title", **{f"{kind}Title": title})
    found = told("usage", "session")
    figures = {"input_tokens": 2, "output_tokens": 40, "cache_read_tokens": 600, "cache_write_tokens": 8000}
    figures |= {"requests": 2, "unpriced_requests": 1, "unattributed_usd": 0}
    assert found["totals"].items() >= figures.items()
    assert found["rows"][0].items() >= (figures | {"title": "Mine", "project": f"{home}/shop"}).items()


def test_rows_in_time_come_by_date_and_the_others_dearest_first(past, costs):
    past("a", "2026-03-10T12:00Z").spend(1), past("b", "2026-03-11T12:00Z").spend(2)
    assert (list(costs()), list(costs("session"))) == (["2026-03-10", "2026-03-11"], ["b", "a"])


@pytest.mark.parametrize("outputs", [(2, 400), (400, 2)])
def test_the_largest_line_of_a_reply_counts_within_one_reading(past, costs, outputs):
    for output in outputs:
        past().charge("m1", input_tokens=1000, output_tokens=output)
    assert costs("session") == {"s1": 0.009}


def test_what_no_model_was_paid_for_is_no_request(past, told):
    session = past().spend(1)
    session.charge("a", "<synthetic>", input_tokens=5)
    session.charge("b", row={"isApiErrorMessage": True}, input_tokens=5)
    session.charge("c", input_tokens=0)
    session.charge("d", output_tokens=5)
    session.row("assistant", message={"id": "e"})
    assert told("usage")["totals"]["requests"] == 2


def test_a_reply_that_never_ended_is_not_replaced_by_the_next_turns_of_the_same_id(past, costs):
    session = past()
    for size in (100_000, 200_000):
        session.prompt("Go")
        session.row("assistant", message={"id": "x", "model": session.model, "usage": {"input_tokens": size}})
    assert costs("session") == {"s1": 0.9}


def test_a_teammate_in_a_pane_is_its_own_kind_of_agent(past, costs):
    past("lead").spend(1, row={"teamName": "crew", "agentName": "team-lead"})
    past("mate").spend(2, row={"teamName": "crew", "agentName": "fixer"})
    past("side").spend(4, row={"isSidechain": True})
    assert costs("agent") == {"main": 1, "teammate": 2, "agent": 4}


@pytest.mark.parametrize(
    ("between", "read", "written", "missed"),
    [
        ("", 60_000, 50_000, 40_000),
        ("", 0, 90_000, 90_000),
        ("", 0, 40_000, 0),
        ("compact_boundary", 0, 110_000, 0),
    ],
)
def test_a_miss_is_only_what_the_cache_had_and_was_written_again(past, told, between, read, written, missed):
    session = past()
    session.charge("a", input_tokens=500, cache_creation_input_tokens=100_000)
    session.row("system", subtype=between)
    for output in (1, 2):
        session.charge(
            "b", cache_read_input_tokens=read, cache_creation_input_tokens=written, output_tokens=output
        )
    assert told("usage")["totals"]["cache_missed_usd"] == pytest.approx(missed * (3.75 - 0.3) / 1e6)


def unattributed(told, *arguments):
    found = told("usage", *arguments, TZ="UTC")
    rows = {
        row["key"]: row["unattributed_usd"] and round(row["unattributed_usd"], 9) for row in found["rows"]
    }
    return rows, round(found["unattributed_usd"], 9)


def test_the_unattributed_is_on_the_day_of_the_last_request_and_in_its_project(past, told, home):
    session = past("a", "2026-03-10T12:00Z").spend(1).go("2026-03-11T12:00Z").spend(1)
    session.go("2026-03-12T12:00Z").row("cost-state", totalCostUSD=2.5)
    past("b", "2026-03-09T12:00Z", cwd=home / "api").row("cost-state", totalCostUSD=0.25)
    assert unattributed(told) == ({"2026-03-09": 0.25, "2026-03-10": 0, "2026-03-11": 0.5}, 0.75)
    assert unattributed(told, "monthly", "--project", "shop") == ({"2026-03": 0.5}, 0.5)
    assert unattributed(told, "project", "--until", "2026-03-10") == (
        {f"{home}/shop": 0, f"{home}/api": 0.25},
        0.25,
    )
    assert unattributed(told, "model") == ({"claude-sonnet-5": None}, 0.75)


def test_an_agent_that_is_charged_after_a_clear_is_not_unattributed(past, told):
    past("old").spend(3).row("cost-state", totalCostUSD=1)
    past("new").spend(1, row={"session_id": "old"}).row("cost-state", totalCostUSD=3.5)
    past("other").spend(3).row("cost-state", totalCostUSD=1)
    assert unattributed(told, "session") == ({"old": 0, "new": 0.5, "other": 0}, 0.5)


def test_a_fork_inherits_the_total_that_its_parent_had_then(past, told):
    parent = past("a", "2026-03-10T12:00Z").spend(1, "m1")
    for minute, usd in ((1, 1.25), (2, 1.5), (30, 1.75)):
        parent.go(f"2026-03-10T12:{minute:02}Z").row("cost-state", totalCostUSD=usd)
    fork = past("b", "2026-03-10T12:00Z").spend(1, "m1", row={"session_id": "a"})
    fork.go("2026-03-10T12:10Z").spend(2).go("2026-03-10T12:40Z").row("cost-state", totalCostUSD=3.625)
    assert unattributed(told, "session") == ({"a": 0.75, "b": 0.125}, 0.875)


@pytest.mark.usefixtures("no_keeper")
def test_blocks_keep_their_bounds_for_one_project_or_day_and_through_a_rebuild(past, told, player, home):
    def blocks(*arguments):
        rows = told("usage", "blocks", *arguments, TZ="UTC")["rows"]
        return [(row["start"][8:16], row["end"][8:16], round(row["cost_usd"])) for row in rows]

    past("a", "2026-03-10T22:30Z", cwd=home / "api").spend(1)
    past("b", "2026-03-11T00:30Z").spend(2).go("2026-03-11T02:00Z").spend(4)
    player.render(five_hour(10, datetime.fromisoformat("2026-03-11T06:20Z").timestamp()))
    known = ("11T01:20", "11T06:20", 4)
    assert blocks() == [("10T22:00", "11T01:20", 3), known]
    assert blocks("--until", "2026-03-10") == blocks("--project", "api") == [("10T22:00", "11T01:20", 1)]
    Path(paths.journal("s1")).unlink(), Path(database_path()).unlink()
    assert blocks("--since", "2026-03-11") == [("10T22:00", "11T01:20", 2), known]


def test_a_process_that_was_charged_less_than_it_recorded_has_nothing_unattributed(past, told):
    past("old").spend(3).row("cost-state", totalCostUSD=1)
    past("new").spend(1, row={"session_id": "old"}).row("cost-state", totalCostUSD=2)
    assert unattributed(told, "session") == ({"old": 0, "new": 0}, 0)


def test_a_forks_first_request_is_found_also_when_it_copied_none_that_was_paid_for(past, told):
    parent = past("a", "2026-03-10T12:00Z").spend(1)
    (
        parent.row("cost-state", totalCostUSD=1),
        parent.go("2026-03-10T12:30Z").row("cost-state", totalCostUSD=1.25),
    )
    fork = past("b", "2026-03-10T12:10Z").spend(0, "kept", row={"session_id": "a"}).spend(2)
    fork.go("2026-03-10T12:40Z").row("cost-state", totalCostUSD=3.5)
    assert unattributed(told, "session") == ({"a": 0.25, "b": 0.5}, 0.75)


@pytest.mark.parametrize("parent_first", [True, False])
def test_an_agents_copy_of_a_reply_is_the_conversations(past, costs, parent_first):
    session = past()
    agent = session.agent(session.agents, "a", "", "Go")
    for is_agent in (not parent_first, parent_first):
        session.charge("m1", to=agent if is_agent else None, input_tokens=100_000)
        costs()
    assert costs("agent") == {"main": 0.3}


def test_replies_without_an_id_are_told_apart_by_their_rows(past, told):
    session = past()
    for _ in range(2):
        session.charge(None, input_tokens=1000)
    assert told("usage")["totals"]["requests"] == 2


def test_a_write_to_the_cache_counts_toward_a_long_prompt(past, told):
    past().charge("m1", "claude-haiku-5-5", cache_creation_input_tokens=200_000)
    assert told("usage")["totals"]["cost_usd"] == pytest.approx(5 * 0.025)


def test_what_was_new_input_is_no_miss_when_it_is_written_to_the_cache(past, told):
    session = past()
    session.charge("a", input_tokens=5000, cache_creation_input_tokens=100_000)
    session.charge("b", cache_read_input_tokens=100_000, cache_creation_input_tokens=6000)
    assert told("usage")["totals"]["cache_missed_usd"] == 0


def test_a_sessions_last_activity_is_its_last_row_and_broken_lines_count_in_a_first_day_report(past, told):
    (session := past(at="2026-03-10T12:00Z")).spend(1).go("2026-03-10T15:00Z").prompt("And?")
    with open(session.path, "a") as file:
        file.write("{broken\n")
    told("day")
    found = told("usage", "session", TZ="UTC")
    assert (found["rows"][0]["last_activity_at"][:16], found["skipped_lines"]) == ("2026-03-10T15:00", 1)


def test_the_table_adds_up_all_tokens_where_it_has_room_for_one_column(past, cockpit, monkeypatch):
    past().charge(
        "m", input_tokens=1, output_tokens=20, cache_read_input_tokens=300, cache_creation_input_tokens=400
    )
    monkeypatch.setattr("agent_cockpit.cli.views.tables.terminal_columns", lambda: 80)
    assert cockpit("usage").splitlines()[2].split()[-1] == "721"


def test_a_copy_that_keeps_its_sessions_id_is_that_sessions(past, costs):
    for name in "ba":
        past(name).spend(1, "m1", row={"sessionId": "a"})
        costs()
    assert costs("session") == {"a": 1}


def test_a_long_reply_counts_among_long_lines_that_are_skipped_whatever_its_tool_was_given(past, told):
    session, text = past(), "x" * 2000
    session.prompt("Go")
    asked = {"type": "user", "message": {"role": "user", "content": text}}
    with open(session.path, "a") as file:
        for number in range(3):
            content = [{"type": "tool_use", "id": f"t{number}", "name": "mcp__chat__send", "input": asked}]
            message = {"id": f"m{number}", "content": content, "usage": {"input_tokens": 1000}}
            for row in (asked, asked, {"message": message, "type": "assistant"}):
                file.write(json.dumps(row, separators=(",", ":")) + "\n")
    assert told("usage")["totals"]["input_tokens"] == 3000
