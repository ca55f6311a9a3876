import fcntl
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.config import paths
from agent_cockpit.config.errors import CockpitError
from agent_cockpit.guard.amounts import MAX_USD, parse_limit, parse_usd
from agent_cockpit.guard.checks.budget import BudgetUse
from agent_cockpit.guard.checks.catalog import run_checks
from agent_cockpit.guard.rules import Budget, Pause, Rules, locked, read_rules
from agent_cockpit.guard.saved_state import SavedState
from agent_cockpit.guard.warnings import warn
from agent_cockpit.state import files


@pytest.mark.parametrize(
    ("text", "usd"),
    [
        ("$10", 10),
        ("10.50", 10.5),
        (" 1,000 ", 1000),
        (".5", 0.5),
        ("10$", 10),
        ("5 USD", 5),
        ("0.001", 0.001),
        ("10,50", 10.5),
        ("1.234,50", 1234.5),
    ],
)
def test_an_amount_is_read_as_people_type_it(text, usd):
    assert parse_usd(text) == usd


@pytest.mark.slow
@pytest.mark.parametrize("text", ["0", "-5", "nan", "inf", "1e3", "", "1,2,3", "ten", "2000000", "9" * 5000])
def test_a_wrong_amount_is_refused_and_nothing_is_stored(cockpit, text, home):
    assert "the amount must be dollars above 0" in cockpit("budget", "set", text, "--kill", status=1)
    assert list(home.iterdir()) == []


@given(st.text() | st.from_regex(r"[-$ ]?[0-9.,e]{1,12}", fullmatch=True))
def test_any_text_is_a_sound_amount_or_a_clear_error(text):
    try:
        assert 0 < parse_usd(text) <= MAX_USD
    except CockpitError as error:
        assert "such as 10 or 10.50" in str(error) or "could be" in str(error)


@given(st.integers(1, MAX_USD * 100))
def test_an_amount_as_we_print_it_reads_back(cents):
    assert parse_usd(f"${cents / 100:,.2f}") == pytest.approx(cents / 100)


def test_a_share_of_a_limit():
    assert [parse_limit(text) for text in ("5h:90", "7D:80%", "5h: 99.5")] == [
        ("5h", 90),
        ("7d", 80),
        ("5h", 99.5),
    ]
    for text, cause in {
        "1h:90": "5h and 7d",
        "5h": "as in 5h:90",
        "5h:0": "above 0",
        "5h:101": "up to 100",
    }.items():
        with pytest.raises(CockpitError, match=cause):
            parse_limit(text)


@pytest.mark.slow
def test_an_unknown_or_ambiguous_target_is_refused(cockpit, client):
    client("abc1"), client("abc2")
    for arguments, cause in [
        (("budget", "set", 5, "--session", "abc"), "2 sessions: abc1, abc2"),
        (("budget", "set", 5, "--session", "x"), "no session is called 'x'"),
        (("budget", "set", 5, "--team", "session-abc"), "'session-abc' could be 2 sessions"),
        (("budget", "set", 5, "--team", "x"), "no team is called 'x'"),
        (("budget", "raise", 5), "there is no budget to raise"),
        (("pause", "--session", ""), "is empty"),
        (("report", "abc"), "2 sessions: abc1, abc2"),
        (("reuse", "x"), "no team or session is called 'x'"),
        (("watch", ""), "is empty"),
    ]:
        assert cause in cockpit(*arguments, status=1)
    assert "a budget has one scope" in cockpit("budget", "set", 5, "--daily", "--each", status=2)
    assert "go with --budget" in cockpit("watch", "--kill", status=2)
    assert "a number from 1" in cockpit("watch", "--stuck-timeout", "nan", status=2)


@pytest.mark.parametrize(("used", "more"), [(10, 5), (10.04, 6), (13, 8)])
def test_the_raise_that_is_offered_leaves_half_the_budget(used, more):
    budget = Budget("each", 10)
    assert BudgetUse(budget, "", used, []).release == f"cockpit budget raise {more}"


@pytest.mark.parametrize(("used", "command"), [(91, "raise 6"), (96, "clear")])
def test_a_limit_that_cannot_be_raised_enough_is_to_be_cleared(used, command):
    budget = Budget("limit", 90, window="5h")
    assert BudgetUse(budget, "", used, []).release == f"cockpit budget {command}"


def test_a_budget_that_is_far_from_its_end_leaves_no_note_of_a_warning():
    budget, warned = Budget("daily", 10), {}
    warn(
        [BudgetUse(budget, "today", 1, []), BudgetUse(budget, "yesterday", 7, [])],
        warned,
        Rules(budgets=[budget]),
        {},
    )
    assert warned == {}


def test_a_large_budget_in_dollars_can_always_be_raised_and_is_named_among_several():
    large, other = Budget("daily", 200), Budget("team", 5, session="lead", team="my crew")
    rules = Rules(budgets=[large, other])
    assert [BudgetUse(each, "", each.amount, [], is_only=False).release for each in rules.budgets] == [
        "cockpit budget raise 100 --daily",
        "cockpit budget raise 3 --team 'my crew'",
    ]


def test_each_of_several_pauses_names_its_own_way_out():
    found = run_checks(Rules(pauses=[Pause(session="0123456789"), Pause()]), [], 0, SavedState())
    assert [(each.reason, each.release, each.holds_new_sessions) for each in found] == [
        ("paused by you", "cockpit resume --session 01234567", False),
        ("all sessions are paused by you", "cockpit resume --all", True),
    ]


def test_only_an_amount_that_a_shell_may_have_eaten_gets_that_hint():
    for text, is_hinted in (("0", True), ("", True), ("ten", False)):
        with pytest.raises(CockpitError) as caught:
            parse_usd(text)
        assert ("leave the $ out" in str(caught.value)) == is_hinted


def test_a_session_and_its_team_are_one_scope_and_no_other_is():
    own = Budget("session", 1, session="a")
    others = [Budget("team", 1, session="a"), Budget("session", 1, session="b"), Budget("daily", 1)]
    assert [own.has_scope_of(each) for each in others] == [True, False, False]
    assert [own.has_scope_of(each, lambda _: True) for each in others] == [True, True, False]


def test_a_second_command_cannot_change_the_rules_meanwhile_and_newer_rules_are_refused():
    def is_free():
        with open(f"{paths.state_dir()}/budgets.lock") as file, suppress(BlockingIOError):
            return fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB) is None

    with locked():
        assert not is_free()
    assert is_free()
    files.replace(paths.budgets_file(), b'{"v": 3}')
    with pytest.raises(CockpitError, match="newer agent-cockpit"):
        read_rules()


@pytest.mark.slow
def test_a_new_amount_alone_keeps_the_action(cockpit, told):
    def after(*arguments):
        cockpit("budget", "set", *arguments)
        [budget] = told("budget", "show")["budgets"]
        return budget["amount"], budget["action"], budget["notify"]

    assert after(10, "--kill", "--notify") == (10, "kill", True)
    assert after(20) == (20, "kill", True)
    assert after(30, "--pause") == (30, "pause", False)
    assert after(40, "--warn") == (40, "warn", False)
