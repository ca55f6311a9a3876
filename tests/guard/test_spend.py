"""What counts against a budget: everything, once, and never less than before."""

import shutil
import time

import pytest
from pytest import approx

from agent_cockpit.config.prices import Prices
from agent_cockpit.guard.checks.budget import budget_uses
from agent_cockpit.guard.rules import Budget, Rules
from agent_cockpit.guard.saved_state import SavedState
from agent_cockpit.guard.watched_sessions import WatchedSessions
from agent_cockpit.text.times import midnight
from support import homes
from support.desk import Writer, ref_of

DAILY = Budget("daily", 100)


def spent(scope, prices=None):
    """As a keeper that has just been started sees it. It stores its accounts, as that would."""
    budget = scope if isinstance(scope, Budget) else Budget("session", 100, session=scope)
    watched, rules, now = WatchedSessions(Prices(prices)), Rules(budgets=[budget]), time.time()
    watched.refresh(rules, now)
    (use,) = budget_uses(
        rules, watched.tracker.groups, SavedState(past_spend=watched.past_spend(rules, now)), now
    )
    watched.settle(rules, now, ())
    return approx(use.used, abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("reported", [True, False])
@pytest.mark.parametrize(("name", "lead"), [("team-tmux", "0030"), ("team-in-process", "90f8")])
def test_a_recorded_team_costs_what_its_clients_were_charged(name, lead, reported, told):
    truth = homes.unpack(name, reported)
    report = told("report", lead)
    assert report["cost_usd"] == approx(
        sum(truth["cost_by_session"].values()), abs=1e-6 if reported else 0.005
    )
    assert sum(agent["cost_usd"] for agent in report["agents"]) == approx(report["cost_usd"])
    assert spent(ref_of(lead).id) == report["cost_usd"]


@pytest.mark.slow
def test_a_teammate_that_leaves_the_teams_file_still_counts(client, told, home):
    """Case 38."""
    lead = client("lead0001").begin_turn()
    lead.spend(0.9937)  # Its call of Agent costs the rest of a dollar.
    lead.spend(0.5, to=lead.teammate("inner"))
    teammate = client("mate", team=lead.usual_team, name="outer", folder="other", cwd=home / "other")
    teammate.begin_turn().spend(2)
    lead.says(1.5), teammate.says(2)
    config = lead.list_members(inner="in-process", outer="%7")

    def check():
        report = told("report", "lead")
        costs = {agent["name"]: round(agent["cost_usd"], 2) for agent in report["agents"]}
        assert costs == {"team-lead": 1, "inner": 0.5, "outer": 2}
        assert spent(lead.id) == spent(teammate.id) == spent(DAILY) == 3.5
        assert report["cost_usd"] == approx(3.5)

    check()
    lead.list_members(inner="in-process")
    teammate.player.die()
    check()
    shutil.rmtree(config.parent)
    lead.player.die()
    check()


def test_the_larger_of_the_clients_word_and_the_transcripts_counts(client):
    one = client("s1").begin_turn()
    one.spend(1)
    one.says(1.25)  # Side calls are in no transcript.
    assert spent("s1") == 1.25
    one.spend(1)  # Behind a dialog the status line is not run.
    assert spent("s1") == 2


def test_a_clear_lowers_nothing_and_an_agent_that_runs_through_it_counts_once(client):
    old = client("old").begin_turn()
    agent = old.agent(old.agents, "a1", old.model, "Read on")
    old.spend(1, to=agent)
    old.says(1)
    old.hook("SessionEnd", reason="clear")
    new = client("new", source="clear", at=old)
    new.says(0)
    old.spend(0.5, to=agent)  # In the old session's folder, and in the new one's total.
    new.begin_turn().spend(0.25)
    new.says(0.75)
    assert spent("old") == spent("new") == spent(DAILY) == 1.75


@pytest.mark.parametrize("comes_back_with", [0, 2])
def test_a_crash_and_a_resume_count_the_past_once(client, comes_back_with):
    first = client("s1").begin_turn()
    first.spend(2)
    first.says(2)
    first.player.die()
    assert spent("s1") == 2
    second = client("s1", source="resume")
    second.says(comes_back_with)
    second.begin_turn().spend(1)
    second.says(comes_back_with + 1)
    assert spent("s1") == spent(DAILY) == 3


def test_the_day_counts_what_a_fork_inherited_once(client):
    origin = client("origin").begin_turn()
    message_id = origin.spend(2)
    origin.says(2)
    copy = Writer("fork")
    copy.path.write_text(origin.path.read_text().replace('"sessionId"', '"sessionId": "fork", "session_id"'))
    fork = client("fork", source="fork")
    fork.says(2)
    fork.begin_turn().spend(1)
    fork.says(3)
    assert message_id in fork.path.read_text()
    assert (spent("origin"), spent("fork"), spent(DAILY)) == (3, 3, 3)  # A budget covers its forks.


@pytest.mark.parametrize("lose", [lambda path: path.unlink(), lambda path: path.write_text("")])
def test_a_transcript_that_is_lost_lowers_nothing(client, lose):
    one = client("s1").begin_turn()
    one.spend(1), one.spend(1)
    assert spent("s1") == spent(DAILY) == 2
    lose(one.path)
    assert spent("s1") == 2
    one.spend(0.5)
    assert spent("s1") == spent(DAILY) == 2.5


def test_the_day_is_todays_part_of_every_session_with_hooks_or_without(client):
    night = Writer("night")
    night.clock = lambda: midnight(time.time()) - 60
    night.prompt("Work late")
    night.charge("m1", input_tokens=1_000_000)
    night.clock = time.time
    night.charge("m2", input_tokens=100_000)
    client("s2").begin_turn().spend(1)
    assert (spent("night"), spent(DAILY)) == (3.3, 1.3)


@pytest.mark.slow
def test_an_unknown_model_counts_at_the_dearest_rates_and_the_guard_says_so(client, cockpit, told):
    one = client("s1").begin_turn()
    one.charge("m1", "claude-novel-9", input_tokens=1_000_000, output_tokens=100_000)
    assert spent("s1") == 12
    assert "Novel 9 has no price, and counts at the rates of fable-5-2" in cockpit("budget", "set", 50)
    report = told("report")
    assert (report["cost_usd"], report["alerts"][0]["kind"]) == (None, "unpriced")


def test_a_lost_transcript_keeps_what_an_unknown_model_was_counted_at(client):
    one = client("s1").begin_turn()
    for name in ("m1", "m2"):
        one.charge(name, "claude-novel-9", input_tokens=1_000_000)
    assert spent("s1") == 16
    one.path.unlink()
    assert spent("s1") == 16
    one.charge("m3", "claude-novel-9", input_tokens=500_000)
    assert spent("s1") == spent(DAILY) == 20


def test_a_mistyped_price_counts_only_until_it_is_corrected(client):
    one = client("s1").begin_turn()
    one.charge("m1", input_tokens=1_000_000)
    assert spent("s1", {"sonnet-4-6": {"input": 3000}}) == 3000
    assert spent("s1") == spent(DAILY) == 3
