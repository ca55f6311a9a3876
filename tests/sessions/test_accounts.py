"""A session's account by day, and today's figures, which come from the journals without the transcripts."""

import os
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest
from msgspec.structs import astuple
from pytest import approx

from agent_cockpit.config import paths
from agent_cockpit.config.prices import Prices
from agent_cockpit.sessions.spend.counter import SpendCounter
from agent_cockpit.sessions.spend.reported import ReportedSpend, day_of
from agent_cockpit.sessions.spend.store import (
    Account,
    Sums,
    all_accounts,
    larger_usd,
    load_account,
    save_account,
)
from agent_cockpit.sessions.spend.today import Today
from agent_cockpit.state import files, journal
from agent_cockpit.state.journal import READING, WAITED, Event
from agent_cockpit.state.keeper_state import KeeperState
from agent_cockpit.text.times import midnight
from support.desk import Writer, ref_of
from support.player import logged

TODAY = midnight(time.time())
YESTERDAY = TODAY - 3600


def note(at, event, session="s1", **fields):
    journal.append(session, Event(t=at, event=event, pid=1, **fields))


def reply(at, usd, name="s1", message_id=None, **row):
    writer = Writer(name)
    writer.clock = lambda: at
    writer.charge(message_id or f"m{at}", "claude-sonnet-5", row, input_tokens=round(usd * 500_000))
    return writer


def counted(name="s1", prices=None):
    counter = SpendCounter(ref_of(name), Prices(prices))
    counter.open(time.time())
    counter.refresh(time.time())
    counter.save()
    return counter


def by_day(name="s1"):
    """By the client, and by the transcripts: yesterday's, and today's."""
    days = counted(name).account.days
    return [astuple(days.get(day_of(at), Sums()))[:2] for at in (YESTERDAY, TODAY)]


def test_each_day_has_the_rise_of_the_clients_total_and_its_own_requests():
    note(YESTERDAY, "SessionStart", cause="startup")
    reply(YESTERDAY, 1), reply(TODAY + 1, 2)
    for at, usd in ((YESTERDAY + 1, 1.25), (YESTERDAY + 2, 1.5), (TODAY + 2, 3.5), (TODAY + 3, 4)):
        note(at, READING, usd=usd)
    assert by_day() == [(1.5, 1), (2.5, 2)]
    assert (load_account("s1").total, load_account("s1").started_at) == (Sums(4, 3), YESTERDAY)


def test_a_first_total_that_takes_in_earlier_days_is_not_that_days():
    reply(YESTERDAY, 1), reply(TODAY + 1, 2)
    note(TODAY + 2, READING, usd=3.5), note(TODAY + 3, READING, usd=4)
    assert by_day() == [(0, 1), (0.5, 2)]


def test_without_readings_the_transcripts_and_the_saved_total_count():
    reply(YESTERDAY, 1)
    reply(TODAY + 1, 2).row("cost-state", totalCostUSD=3.5)
    assert (by_day(), load_account("s1").total) == ([(1, 1), (2.5, 2)], Sums(3.5, 3))


def test_what_the_last_reading_missed_comes_from_the_saved_total():
    reply(TODAY + 1, 2).row("cost-state", totalCostUSD=3)
    note(TODAY + 2, READING, usd=2.5)
    assert by_day() == [(0, 0), (3, 2)]


def test_a_total_that_was_carried_over_a_clear_is_not_the_new_sessions():
    note(TODAY, "SessionStart", cause="clear")
    note(TODAY + 1, READING, usd=5.25, earlier_usd=5)
    reply(TODAY + 2, 1).row("cost-state", totalCostUSD=6.5)
    note(TODAY + 3, READING, usd=6.25)
    assert (by_day(), load_account("s1").total) == ([(0, 0), (1.5, 1)], Sums(1.5, 1))
    assert ReportedSpend("s1").catch_up().usd_on(day_of(TODAY)) == 1.25


@pytest.mark.parametrize("has_hooks", [True, False])
def test_a_forks_days_leave_out_what_it_took_along(has_hooks):
    reply(YESTERDAY, 1, "origin", "copied", sessionId="origin")
    reply(YESTERDAY, 1, "s1", "copied", sessionId="s1", session_id="origin" if not has_hooks else "s1")
    reply(TODAY + 5, 2, sessionId="s1").row("cost-state", totalCostUSD=3.5)
    if has_hooks:
        note(TODAY, "SessionStart", cause="fork")
        note(TODAY + 1, READING, usd=1.5), note(TODAY + 6, READING, usd=3.25)
    assert (by_day(), load_account("s1").total) == ([(0, 0), (2, 2)], Sums(3.5, 3))


def test_a_fork_that_copied_nothing_still_inherits_its_first_total():
    note(TODAY, "SessionStart", cause="fork")
    note(TODAY + 1, READING, usd=5), note(TODAY + 3, READING, usd=6)
    reply(TODAY + 2, 1)
    assert by_day() == [(0, 0), (1, 1)]


def test_what_was_lost_stays_on_its_day_and_through_a_change_of_prices():
    reply(YESTERDAY, 1)
    writer = reply(TODAY + 1, 2)
    writer.charge("new", "claude-novel-9", input_tokens=1_000_000)
    counted()
    writer.path.write_text("")
    counted()
    reply(TODAY + 2, 4)
    account = counted(prices={"opus-5": {"input": 1}}).account
    assert (account.total.recorded_usd, account.total.guessed_usd, account.unknown_models) == (
        7,
        8,
        ["Novel 9"],
    )
    assert [sums.recorded_usd for sums in account.days.values()] == [1, 6]


def test_a_closed_account_is_final_until_its_files_or_the_prices_change():
    reply(TODAY, 1)
    (counter := counted()).close()
    assert (counter.session, counter.is_alive, SpendCounter(ref_of("s1"), Prices()).is_closed()) == (
        None,
        False,
        True,
    )
    assert not SpendCounter(ref_of("s1"), Prices({"sonnet-5": {"input": 1}})).is_closed()
    note(TODAY, READING, usd=1)
    assert not counter.is_closed()
    assert (counted().account.closed, [each.id for each in all_accounts()]) == ("", ["s1"])


def test_an_account_names_its_place_and_its_teams(home):
    writer = reply(TODAY, 1)
    writer.start("a1", taskKind="in_process_teammate", name="fixer", teamName="crew")
    reply(TODAY, 1, "mate", teamName="crew", agentName="outer")
    lead, teammate = counted().account, counted("mate").account
    assert (lead.profile, lead.transcript, lead.project) == (
        f"{home}/.claude",
        str(writer.path),
        f"{home}/shop",
    )
    assert [(each.team, each.name, each.leads, each.has_teammates) for each in (lead, teammate)] == [
        ("", "", ["crew"], True),
        ("crew", "outer", [], False),
    ]


def test_a_process_costs_the_larger_of_its_two_sums_and_guesses_only_for_a_budget():
    chain = [Sums(1, 2, 4), Sums(2, 0.5, 4)]
    assert (larger_usd(chain), larger_usd(chain, guessing=True)) == (3, 10.5)


def today():
    (found := Today()).refresh((), time.time())
    return found


def test_today_has_no_cost_until_a_session_has_reported_one():
    note(TODAY, "SessionStart", cause="startup")
    assert today().cost_usd is None
    note(TODAY, READING, usd=0)
    assert today().cost_usd == 0


@pytest.mark.parametrize(
    ("born_at", "cause", "usd"),
    [
        (TODAY, "startup", 3),
        (TODAY, "clear", 3),
        (TODAY, "resume", 1),
        (TODAY, "fork", 1),
        (YESTERDAY, "startup", 1),
    ],
)
def test_a_first_reading_is_todays_only_if_the_session_began_today_at_nothing(born_at, cause, usd):
    note(born_at - 1, "SessionStart", cause="compact")
    note(born_at, "SessionStart", cause=cause), note(TODAY + 1, "SessionStart", cause="resume")
    note(TODAY + 2, READING, usd=2), note(TODAY + 3, READING, usd=3)
    assert today().cost_usd == usd


def test_today_follows_journals_and_accounts_and_begins_again_tomorrow():
    day, found = day_of(TODAY), Today()
    note(YESTERDAY, "SessionStart", cause="startup"), note(YESTERDAY, READING, usd=7)
    assert [found.refresh((), time.time()) for _ in range(2)] == [True, False]
    note(TODAY, READING, usd=8)
    found.refresh(["s1"], time.time())
    assert (found.cost_usd, found.session_usd("s1", None), found.session_usd("s1", 8)) == (1, None, 8)
    save_account(Account("s1", total=Sums(8, 9), days={day: Sums(0.5, 2)}, chain=["s2"]))
    save_account(Account("s2", days={day: Sums(1.5, 0)}, chain=["s1"]))
    save_account(Account("s3", days={day: Sums(0, 4)}))
    found.load_accounts(time.time())
    assert (found.cost_usd, found.session_usd("s1", 8), found.session_usd("s1", 10)) == (6.5, 9, 10)
    assert (found.refresh((), midnight(TODAY, 1) + 1), found.cost_usd) == (True, None)


def test_a_wait_over_midnight_is_split_between_its_days():
    note(YESTERDAY, WAITED, duration_ms=5000), note(TODAY + 10, WAITED, duration_ms=30_000)
    note(TODAY + 60, WAITED, duration_ms=2000)
    assert (today().all_waited_s, today().waited_s("s1"), today().waited_s("other")) == approx((12, 37, 0))


def test_a_transcript_that_loses_its_end_keeps_the_difference_and_goes_on_with_the_last_day():
    for at in (YESTERDAY, TODAY + 1, TODAY + 2):
        (writer := reply(at, 1)).charge(f"new{at}", "claude-novel-9", input_tokens=1_000_000)
    counted()
    writer.path.write_text("".join(writer.path.read_text().splitlines(keepends=True)[:4]))
    assert (counted().account.lost_usd, load_account("s1").lost_guessed_usd) == (1, 8)
    reply(TODAY + 3, 0.5)
    assert [sums.recorded_usd for sums in counted().account.days.values()] == [1, 2.5]


def test_a_model_that_has_got_a_price_is_no_longer_unknown():
    Writer().charge("m", "novel", input_tokens=1_000_000)
    assert counted().account.unknown_models == ["Novel"]
    assert counted(prices={"novel": "sonnet-5"}).account.unknown_models == []


def test_an_account_began_with_the_earliest_sign_of_its_session():
    note(TODAY + 9, "SessionStart", cause="resume"), reply(TODAY + 1, 1)
    assert counted().account.started_at == TODAY + 1


@pytest.mark.parametrize("is_closed", [False, True])
def test_a_counter_follows_its_session_into_the_process_that_resumed_it(is_closed):
    reply(TODAY, 1)
    counter = counted()
    if is_closed:
        counter.close()
    counter.move_to(replace(ref_of("s1"), pid=os.getpid()))
    reply(TODAY + 1, 2)
    counter.open(time.time()), counter.refresh(time.time())
    assert (counter.ref.pid, counter.account.total.recorded_usd) == (os.getpid(), 3)
    counter.close()
    assert counter.ref.pid == os.getpid()


def test_an_account_is_not_closed_before_its_agents_are_read():
    writer = reply(TODAY, 1)
    for name in "abc":
        writer.start(name)
    (counter := SpendCounter(ref_of("s1"), Prices())).open(time.time(), patience_s=0)
    counter.close()
    assert (bool(counter.session), counter.account.closed) == (True, "")


def test_a_reading_counts_once_however_often_the_journal_is_followed():
    readings = ReportedSpend("s1")
    for at, usd in enumerate((1, 3, 0.5)):
        note(TODAY + at, READING, usd=usd)
        readings.catch_up()
    assert (readings.spend.total_usd, readings.rises) == (3.5, {day_of(TODAY): 2.5})


def test_today_begins_with_the_accounts_that_were_written_today():
    save_account(Account("s1", total=Sums(4), days={day_of(TODAY): Sums(4)}))
    found = today()
    assert found.cost_usd == 4
    found.refresh((), midnight(TODAY, 1) + 1)
    assert found.session_usd("s1", None) is None


@pytest.mark.parametrize(
    ("cause", "first_at", "first_usd", "status", "is_reported"),
    [
        ("startup", TODAY, 1, "busy", True),
        ("startup", TODAY, 1, "waiting", False),
        ("startup", None, 0, "busy", False),
        ("resume", TODAY, 1, "busy", False),
        ("resume", TODAY, 0, "busy", True),
        ("resume", YESTERDAY, 1, "busy", True),
    ],
)
def test_the_transcripts_are_spared_only_where_readings_tell_the_whole_day(
    cause, first_at, first_usd, status, is_reported
):
    note(first_at or TODAY, "SessionStart", cause=cause)
    if first_at:
        note(first_at, READING, usd=first_usd)
    assert today().is_reported(SimpleNamespace(id="s1", keeper=KeeperState(status=status))) == is_reported


def test_an_account_that_cannot_be_stored_is_logged():
    files.replace(f"{paths.state_dir()}/accounts", b"")
    save_account(Account("s1"))
    assert "account: " in logged()
