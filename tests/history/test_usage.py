import csv
import io
from datetime import date, datetime

import pytest

from agent_cockpit.history.dates import day_named, month_of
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
    for text in ("2026-02-30", "2026-0311", "11.3.", "9999-01-01", "-1d"):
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
