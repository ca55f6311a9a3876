"""Budgets as people type them, and which sessions each one covers."""

import time
from datetime import datetime

import pytest

from agent_cockpit.cli.slash import answer
from agent_cockpit.config.errors import CockpitError
from agent_cockpit.guard.amounts import parse_budget
from agent_cockpit.guard.rules import Budget
from agent_cockpit.guard.saved_state import load_state
from agent_cockpit.text.times import period_around
from support.desk import Writer
from support.payloads import five_hour
from support.repos import git, repository


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("5", (5, {})),
        ("$20/Day", (20, {"daily": True})),
        (" 10,50 / d", (10.5, {"daily": True})),
        ("100 per week", (100, {"weekly": True})),
        ("300 a month", (300, {"monthly": True})),
        ("1,000 monthly", (1000, {"monthly": True})),
        ("80 %", (80, {"limit": "5h"})),
        ("5/session", (5, {"each": True})),
        *((text, (80, {"limit": "7d"})) for text in ("80%/week", "80% 7d", "7D:80")),
    ],
)
def test_an_amount_can_name_its_scope(text, meant):
    assert parse_budget(text) == meant


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("5/hour", "a day, a week or a month"),
        ("/day", "dollars above 0"),
        ("120%", "up to 100"),
        ("5 6", "dollars"),
    ],
)
def test_what_is_no_budget_is_refused_with_its_cause(text, cause):
    with pytest.raises(CockpitError, match=cause):
        parse_budget(text)


@pytest.mark.parametrize(
    ("period", "days"), [("day", [(2, 29), (3, 1)]), ("week", [(2, 28), (3, 6)]), ("month", [(2, 1), (3, 1)])]
)
def test_a_period_runs_from_midnight_to_midnight(period, days):
    now = datetime(2028, 2, 29, 23, 59).timestamp()
    assert list(period_around(now, period)) == [datetime(2028, *day).timestamp() for day in days]


def budgets(told):
    return [(each["scope"], each["amount"], each["action"]) for each in told("budget", "show")["budgets"]]


@pytest.mark.slow
def test_the_short_forms_hold_and_a_wrong_one_changes_nothing(cockpit, told):
    for words in (["5"], ["20/day", "--kill"], ["--weekly", "100"], ["300/month", "--warn"], ["80%"]):
        cockpit("budget", *words)
    assert "one scope" in cockpit("budget", "20/day", "--weekly", status=2)
    assert "--except goes with" in cockpit("budget", "5", "--except", "x", status=2)
    assert "needs a folder" in cockpit("budget", "5", "--project", "nowhere", status=1)
    assert "stands alone" in cockpit("budget", "5", "--loop", "3", status=2)
    assert "No such command" in cockpit("budget", "shwo", status=2)
    assert budgets(told) == [
        ("each", 5, "pause"),
        ("daily", 20, "kill"),
        ("weekly", 100, "pause"),
        ("monthly", 300, "warn"),
        ("limit", 80, "pause"),
    ]


@pytest.mark.slow
def test_a_raise_is_for_the_held_session_alone_until_the_general_budget_passes_it(client, cockpit, told):
    one, two = client("s1").begin_turn(), client("s2").begin_turn()
    one.spend(3), two.spend(3)
    cockpit("budget", 2)
    assert "alone from $2.00 to $7.00" in answer(["raise", "5"], "s1")
    assert (one.is_held, two.is_held) == (False, True)
    assert "by how many dollars" in answer(["raise"], "s2")
    assert "must be dollars" in answer(["raise", "--each"], "s2")
    cockpit("budget", "raise", 2, "--each")
    assert (budgets(told), two.is_held) == ([("each", 4, "pause"), ("session", 9, "pause")], False)
    assert "It keeps $9.00" in cockpit("budget", 5)
    assert budgets(told) == [("each", 5, "pause"), ("session", 9, "pause")]
    cockpit("budget", 20)
    assert budgets(told) == [("each", 20, "pause")]


@pytest.mark.slow
def test_a_raise_for_one_session_leaves_a_shared_budget_alone(client, cockpit, told):
    client("s1").begin_turn()
    cockpit("budget", "20/day"), cockpit("budget", "100/week")
    assert "no budget of its own" in cockpit("budget", "raise", 3, "--session", "s1", status=1)
    assert "from now on" in cockpit("budget", "raise", "5/week")
    assert budgets(told) == [("daily", 20, "pause"), ("weekly", 105, "pause")]


@pytest.mark.slow
def test_a_projects_budget_covers_its_folders_and_worktrees_and_replaces_the_general_one(
    client, cockpit, home
):
    shop = repository(home / "store", {"src/a.py": ""})
    git(shop, "worktree", "add", home / "fix")
    (home / "store2").mkdir()
    folders = (shop / "src", home / "fix", home / "store2")
    sessions = [client(f"s{index}", cwd=folder).begin_turn() for index, folder in enumerate(folders)]
    for each in sessions:
        each.spend(3)
    cockpit("budget", 2)
    cockpit("budget", 4, "--project", home / "fix")
    assert [each.is_held for each in sessions] == [False, False, True]
    assert "no longer holds there" in cockpit("budget", 4, "--warn", "--project", shop)
    cockpit("budget", "clear", "--each")
    assert "$6.00 of $5.00" in cockpit("budget", "5/day", "--project", shop)
    assert [each.is_held for each in sessions] == [True, True, False]
    assert cockpit("budget", "clear", "--project", shop).count("Cleared") == 2


@pytest.mark.slow
def test_the_rest_of_a_limit_is_kept_for_the_sessions_that_are_named(client, cockpit):
    chosen, other = client("s1").begin_turn(), client("s2").begin_turn()
    other.says(0, **five_hour(85, time.time() + 3600))
    assert "except s1" in cockpit("budget", "set", "--limit", "5h:80", "--except", "s1")
    assert (chosen.is_held, other.is_held, client("s3").is_held) == (False, True, True)
    assert "except s1" in cockpit("budget", "82%")


def test_a_month_counts_ended_sessions_once_also_when_one_goes_on(rounds, client):
    budget = Budget("monthly", 99, "pause")
    ended = [client(f"s{index}") for index in range(12)]
    for each in ended:
        each.spend(1), each.player.die()
    last_month = Writer("old")
    last_month.row(
        "assistant",
        timestamp=datetime.fromtimestamp(budget.period(time.time())[0] - 60).astimezone().isoformat(),
        message={"id": "m", "model": "claude-sonnet-4-6", "usage": {"output_tokens": 10**6}},
    )
    rounds.set_rules(budget).run(*[0.1] * 5, 6, 6)
    assert (load_state().used, rounds.guard._watched.tracker.counters) == ({budget.id: pytest.approx(12)}, {})
    client("s3", source="resume").spend(2)
    rounds.run(2.5)
    assert load_state().used == {budget.id: pytest.approx(14)}


@pytest.mark.slow
def test_a_share_with_weekly_is_of_the_weekly_limit_unless_it_names_the_other(cockpit):
    assert "one scope" in cockpit("budget", "set", "80%/5h", "--weekly", status=2)
    cockpit("budget", "set", "7d:70", "--weekly")
    cockpit("budget", "set", "80%", "--weekly")
    assert "to 85%" in cockpit("budget", "raise", "5%", "--weekly")
