"""Who used the plan's limit."""

import time

import pytest
from pytest import approx

from agent_cockpit.panes.background import Background
from agent_cockpit.reports.session_list import SessionList
from support.desk import Viewer
from support.payloads import five_hour, status
from support.waiting import until

pytestmark = pytest.mark.slow


@pytest.fixture
def report(players, no_keeper):
    """Reports a session's total and the limit, as its status line would."""
    made, resets_at = {}, time.time() + 3600

    def run(name, usd, percent, later_s=0):
        made[name] = made.get(name) or players(name)
        made[name].render(status(usd, **five_hour(percent, resets_at + later_s)))

    return run


def shares(told, *arguments):
    return {row["key"]: row["percent"] for row in told("usage", "limits", *arguments)["rows"]}


def test_each_rise_is_shared_by_cost_and_the_rest_is_its_own_row(report, told, cockpit):
    report("a", 0, 10)
    report("b", 0, 10, later_s=3)
    report("b", 1, 10)
    report("a", 3, 18)
    report("b", 1, 12)  # An idle session's old figure.
    report("b", 3, 22)
    report("a", 3, 25)  # Nothing was spent here.
    report("a", 3.5, 46)  # Far more than that half dollar explains.
    assert shares(told) == approx({"a": 6 + 1, "b": 2 + 4, None: 10 + 3 + 20})
    said = " ".join(cockpit("usage", "limits").split())
    assert "a ~7.0%" in said and "elsewhere ~33.0%" in said and "Total 46.0%" in said
    assert cockpit("usage", "limits", "--csv").splitlines()[1].startswith("a,five_hour,7.0,3.5,True")


def test_a_session_with_no_status_line_counts_by_its_requests(report, past, told):
    report("a", 0, 0)
    began = time.time()
    until(lambda: time.time() // 1 > began)
    past("script", time.time()).spend(3)
    report("a", 1, 8)
    assert shares(told) == approx({"script": 6, "a": 2})


def test_the_sessions_tab_has_each_ones_share(report, told):
    for step in ("a", 0, 0), ("b", 0, 0), ("b", 1, 0), ("a", 3, 20):
        report(*step)
    assert {each["id"]: each["five_hour_percent"] for each in told("sessions")["sessions"]} == {
        "a": 15,
        "b": 5,
    }
    viewer = Viewer("sessions", width=120)
    viewer.frame.show_session_list(SessionList(follows_shares=True), Background())
    until(lambda: "Of 5h" in viewer.text and "~15%" in viewer.text, lambda: viewer.text)


def test_with_no_limit_it_says_why(past, cockpit):
    past().spend(1)
    assert "Only a subscription" in cockpit("usage", "limits")


def test_a_limit_that_is_lifted_early_begins_anew(report, told):
    for step in ("a", 0, 0), ("a", 10, 60), ("b", 0, 60), ("b", 1, 2), ("b", 6, 30):
        report(*step)
    assert shares(told) == approx({"b": 30})
    assert shares(told, "--since", "1d") == approx({"a": 60, "b": 30})
