import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.state import fold
from agent_cockpit.state.journal import Event
from agent_cockpit.state.spend import Spend
from support import recordings
from support.scene import Scene


def test_an_unknown_cost_is_absent_and_a_real_zero_is_drawn():
    assert Scene("a").report(usd=None).pill("cost") is None
    assert Scene("b").report(usd=0).pill("cost") == "cost $0.00"


def test_the_turn_runs_from_the_persons_prompt_through_the_returns_of_its_agents():
    scene = Scene().report(usd=1).prompt("p").report(usd=1.5).hook("Stop")
    scene.prompt("q", "<task-notification><status>completed</status>").report(usd=2.25).hook("Stop")
    assert scene.pill("cost") == "cost $2.25 +$1.25 turn"
    assert scene.prompt("r").report(usd=2.35).pill("cost") == "cost $2.35 +$0.10 turn"


def test_a_total_that_starts_again_loses_nothing_and_makes_no_negative_turn():
    scene = Scene().report(usd=2).report(usd=5).prompt("p").report(usd=0.1).report(usd=0.6)
    assert scene.pill("cost") == "cost $5.60 +$0.60 turn"


def test_a_total_that_is_carried_over_a_clear_stays_with_the_old_session():
    old = Scene("old").report(usd=5)
    new = Scene("new").hook("SessionStart", source="clear").report(usd=5).report(usd=5.25)
    assert new.pill("cost") == "cost $0.25"
    assert fold.current(old.id).cost_usd + fold.current(new.id).cost_usd == 5.25


def test_what_a_killed_client_forgot_is_kept():
    scene = Scene().report(usd=3)
    scene.pid += 1
    assert scene.report(usd=0).report(usd=0.5).pill("cost") == "cost $3.50"


def test_a_resume_counts_its_past_once():
    scene = Scene().report(usd=3)
    scene.pid += 1
    assert scene.report(usd=3.02).report(usd=3.5).pill("cost") == "cost $3.50"


def test_the_burn_rate_is_of_the_last_ten_minutes():
    scene = Scene().report(usd=50)
    for minute in range(1, 21):
        scene.later(59).report(usd=50 + minute * 0.1)
    assert scene.pill("cost") == "cost $52.00 $6.00/h"
    assert scene.later(601).pill("cost") == "cost $52.00"


def test_a_second_currency():
    scene = Scene(currency_symbol="R$", currency_rate=5.5).report(usd=2)
    assert scene.pill("cost") == "cost $2.00 (R$11.00)"


@given(st.lists(st.tuples(st.integers(1, 3), st.floats(0, 100)), min_size=1))
def test_spend_never_falls(readings):
    spend, before = Spend(), 0
    for at, (pid, usd) in enumerate(readings):
        spend.add(Event(t=at, pid=pid, usd=usd))
        assert spend.total_usd >= before - 1e-9
        before = spend.total_usd


@pytest.mark.parametrize("name", recordings.NAMES)
def test_at_every_moment_of_a_recording_the_cost_is_the_clients_own(name):
    truth, rows = recordings.load(name)
    for row, scene in recordings.replay(rows):
        if "statusline" in row:
            assert fold.current(scene.id).cost_usd == row["statusline"]["cost"]["total_cost_usd"]
    costs = {session_id: fold.current(session_id).cost_usd for session_id in truth["cost_by_session"]}
    assert costs == truth["cost_by_session"]


def test_the_burn_rate_goes_on_over_a_restart_and_keeps_few_samples():
    spend = Spend()
    for second in range(121):
        spend.add(Event(t=second, pid=1 + (second > 60), usd=10 if second <= 60 else (second - 61) / 59))
    assert (spend.burn_usd_per_hour(120), len(spend.samples)) == (pytest.approx(30), 8)
    assert spend.burn_usd_per_hour(2000) is None
