"""What the guard does in each of its rounds."""

import os
import shutil
import time
from pathlib import Path

import pytest

from agent_cockpit.config import paths
from agent_cockpit.guard import audit_log, guard
from agent_cockpit.guard.checks import catalog
from agent_cockpit.guard.hold_reason import HoldReason
from agent_cockpit.guard.rules import Budget, Pause
from agent_cockpit.guard.saved_state import held_clients, load_state, state_path
from agent_cockpit.guard.status import GuardStatus
from agent_cockpit.sessions.spend.store import load_account
from agent_cockpit.state import files, holds
from support.clients import Listener, logged_actions
from support.desk import Writer
from support.payloads import five_hour
from support.player import logged


def test_a_hold_is_logged_once_checked_once_and_released(rounds, client):
    one = client("s1").begin_turn()
    one.spend(3), one.end_turn()
    rounds.set_rules(budget := Budget("each", 2, "pause")).run()
    assert (one.is_held, rounds.guard.is_busy, rounds.held.outcomes) == (True, True, None)
    assert load_state().revision == rounds.rules.revision
    rounds.run(0.5)
    assert rounds.done == ["warn", "hold"]
    rounds.run(0.5, 1.5)
    assert (rounds.done, rounds.guard.is_busy) == (["warn", "hold", "check"], False)
    assert logged_actions("check") == ["main: already idle"]
    assert (held_clients(), len(rounds.told)) == ([rounds.held], 1)

    budget.amount = 10
    rounds.set_rules(budget).run()
    assert (one.is_held, rounds.done[3:], load_state().held_clients) == (False, ["release"], {})
    assert (rounds.guard.has_sessions, rounds.guard.is_done) == (True, False)
    assert rounds.set_rules().run().guard.is_done


def test_a_check_that_is_added_to_the_catalog_holds_and_releases(rounds, client, monkeypatch):
    unlucky = {"s1"}

    def check(rules, groups, now, saved):
        for group in groups:
            if any(map(group.has, unlucky)):
                yield HoldReason(
                    "luck", "pause", "bad luck", "luck", "touch wood", group.running, alerts=True
                )

    monkeypatch.setattr(catalog, "CHECKS", [*catalog.CHECKS, check])
    one, other = client("s1").begin_turn(), client("s2").begin_turn()
    gauge = rounds.set_rules(Budget("each", 100, "pause")).run().guard.gauge_of("s1")
    assert (one.is_held, other.is_held, gauge.reason, gauge.release) == (True, False, "luck", "touch wood")
    assert rounds.told == ["luck. To go on: touch wood"]
    assert [each.reason for each in GuardStatus(rounds.rules).hold_reasons] == ["bad luck"]
    unlucky.clear()
    rounds.run(0.1)
    assert (one.is_held, rounds.done) == (False, ["hold", "release"])


def test_only_a_session_at_work_keeps_the_guard_busy(rounds, client):
    one = client("s1")
    assert not rounds.set_rules(Budget("each", 2, "pause")).run().guard.is_busy
    one.begin_turn()
    assert rounds.run(0.1).guard.is_busy
    one.hook("SubagentStart", agent_id="a1", agent_type="Explore"), one.end_turn()
    assert rounds.run(0.1).guard.is_busy
    one.player.die()
    assert not rounds.run(3, 3).guard.is_busy
    assert rounds.guard.has_sessions, "one that runs no hooks may start, and would start no keeper"
    assert not rounds.set_rules(Budget("each", 2)).run(3).guard.has_sessions


def test_a_pause_is_told_once_and_its_end_is_not_logged_for_a_client_that_has_gone(rounds, client):
    one = client("s1")
    rounds.set_rules(Pause(session="s1")).run(0, 1)
    assert rounds.told == ["paused. To go on: cockpit resume"]
    one.player.die()
    assert (rounds.run(3, 3).done, load_state().held_clients) == (["hold", "check"], {})


def test_the_pill_has_the_nearest_budget_and_the_hold_that_is_hardest_to_lift(rounds, client):
    client("s1").begin_turn().spend(3)
    near, far, unknown = Budget("each", 4, "pause"), Budget("daily", 100), Budget("limit", 90, window="5h")
    gauge = rounds.set_rules(near, far, unknown).run().guard.gauge_of("s1")
    assert (gauge.budget_id, gauge.used, gauge.is_share, gauge.is_held) == (near.id, 3, False, False)
    assert rounds.guard.gauge_of("other") is None
    near.amount = 2
    gauge = rounds.set_rules(near, Pause()).run().guard.gauge_of("s1")
    assert (gauge.reason, gauge.release) == ("budget $3.00 of $2.00", "cockpit budget raise 2")
    assert (gauge.held_at, rounds.held.release) == (rounds.now, gauge.release)
    assert rounds.set_rules(unknown).run().guard.gauge_of("s1") is None


def test_a_new_guard_releases_and_warns_of_nothing_until_it_has_read_every_agent(rounds, client, monkeypatch):
    one = client("s1").begin_turn()
    for name in "abc":
        one.spend(1, to=one.start(name))
    rounds.set_rules(budget := Budget("each", 3, "pause")).run()
    shutil.rmtree(f"{paths.state_dir()}/accounts")
    monkeypatch.setattr(guard, "_READ_S", 0)
    rounds.restart()
    rounds.set_rules(budget).run()
    assert (one.is_held, rounds.guard.is_busy, load_state().revision == rounds.rules.revision) == (
        True,
        True,
        False,
    )
    rounds.run(*[0.01] * 5)
    assert (one.is_held, rounds.done, load_state().revision) == (
        True,
        ["warn", "hold"],
        rounds.rules.revision,
    )


def test_a_flag_is_written_only_when_it_is_wrong_or_gone(rounds, client):
    one = client("s1")
    rounds.set_rules(Pause(session="s1")).run()
    flag = Path(holds.flag_path(holds.flag_name(one.pid)))
    stamp = files.stamp(str(flag))
    assert (holds.flag_names(), rounds.run(0.1) and files.stamp(str(flag))) == ([flag.name], stamp)
    for damage in (flag.unlink, lambda: holds.Flag().save(str(flag))):
        damage()
        assert not one.is_held
        assert rounds.run(0.1) and one.is_held


def test_a_full_disk_still_holds(rounds, client, monkeypatch):
    one = client("s1")
    monkeypatch.setattr(holds.Flag, "save", lambda *_: None)
    rounds.set_rules(Pause(session="s1")).run()
    assert one.is_held


def test_a_guard_that_starts_on_damaged_rules_stays_for_the_holds(rounds, client):
    one = client("s1")
    rounds.set_rules(Pause()).run()
    for path in Path(paths.state_dir()).glob("budgets*.json"):
        path.write_text("{")
    rounds.restart()
    assert (rounds.run().guard.has_sessions, one.is_held) == (True, True)
    holds.release_all()
    assert (rounds.run().guard.has_sessions, held_clients()) == (False, [])


def test_the_empty_flag_of_a_full_disk_is_filled_in_once_there_is_room(rounds, client, monkeypatch):
    client("s1").spend(3)
    with monkeypatch.context() as full:
        full.setattr(holds.Flag, "save", lambda *_: None)
        rounds.set_rules(Budget("daily", 1, "pause")).run()
    assert holds.is_held(1, paths.profile(), rounds.now + 2 * 86400)
    rounds.run()
    assert [holds.is_held(1, paths.profile(), rounds.now + days * 86400) for days in (0, 2)] == [True, False]
    assert not os.path.exists(paths.error_log())


def test_a_share_of_a_limit_holds_one_profile_and_outlasts_the_cache(rounds, client, home):
    ours, theirs = client("s1"), client("s2", CLAUDE_CONFIG_DIR=str(home / "work"))
    ours.says(0, **five_hour(95, time.time() + 100))
    rounds.set_rules(Budget("limit", 90, "pause", window="5h")).run()
    assert (ours.is_held, holds.is_held(theirs.pid, str(home / "work"), rounds.now)) == (True, False)
    assert (rounds.held.session, rounds.held.reason) == (
        "s1",
        "the budget for the 5h limit is spent, 95% of 90%",
    )
    shutil.rmtree(paths.cache_dir())
    assert rounds.run(3) and ours.is_held
    assert rounds.run(100) and holds.flag_names() == []


def test_warnings_come_again_after_a_raise_and_go_with_their_budget(rounds, client):
    one = client("s1").begin_turn()
    one.spend(8.7)
    rounds.set_rules(budget := Budget("each", 10)).run(0, 0.1)
    budget.amount = 20
    rounds.set_rules(budget).run(0.1)
    one.spend(3.9)
    rounds.run(0.1, 0.1)
    assert rounds.told == [
        "shop s1 is at $8.70 of $10.00, 87% of its budget",
        "shop s1 is at $12.60 of $20.00, 63% of its budget",
    ]
    rounds.set_rules(other := Budget("daily", 10)).run(0.1)
    assert [key.split()[0] for key in load_state().warned] == [other.id]
    assert rounds.told[2:] == ["budget spent: today, $12.60 of $10.00. Nothing is held"]


def test_a_warning_names_a_model_whose_price_is_guessed(rounds, client):
    client("s1").begin_turn().charge("m", "claude-novel-9", input_tokens=1_000_000)
    assert rounds.set_rules(Budget("each", 10)).run().told[0].endswith("counts at the rates of fable-5-2)")


def test_a_session_that_reports_no_spend_is_named_once(rounds, window, client):
    client("s1", at=Listener(window, "--no-session-persistence"))
    assert rounds.set_rules(Budget("limit", 90, window="5h")).run().told == []
    rounds.set_rules(Budget("each", 2)).run(0, 0.1)
    assert rounds.told == logged_actions("warn")
    assert ["no budget counts it" in text for text in rounds.told] == [True]


def test_a_session_is_found_by_its_hooks_its_registry_or_todays_transcript(rounds, client):
    rounds.set_rules(Budget("daily", 10)).run()
    client("hooked").begin_turn().spend(3)
    assert rounds.run(0.1).guard.gauge_of("hooked").used == 3
    Writer("unhooked").charge("m", input_tokens=1_000_000)
    assert rounds.run(3).guard.gauge_of("hooked").used == 3
    assert rounds.run(20).guard.gauge_of("hooked").used == 6


@pytest.mark.parametrize(
    ("budget", "is_kept"),
    [(Budget("each", 9), False), (Budget("daily", 9), False), (Budget("session", 9, session="s1"), True)],
)
def test_a_session_that_has_ended_is_stored_and_let_go_unless_a_budget_names_it(
    rounds, client, budget, is_kept
):
    one = client("s1").begin_turn()
    one.spend(3)
    counters = rounds.set_rules(budget).run().guard._watched.tracker.counters
    assert load_account("s1").total.recorded_usd == 3
    one.player.die()
    rounds.run(2.5)
    one.spend(3)  # Its last words.
    assert rounds.run(1) and counters["s1"].session
    rounds.run(3, 3)
    assert (load_account("s1").total.recorded_usd, "s1" in counters) == (6, is_kept)
    assert load_state().used == ({budget.id: 6} if budget.is_periodic else {})
    assert (bool(load_account("s1").closed), [each for each in counters.values() if each.session]) == (
        True,
        [],
    )


def test_what_cannot_be_written_down_is_logged_and_still_done(rounds, client):
    one = client("s1")
    for path in (state_path(), paths.actions_log()):
        Path(path).mkdir()
    rounds.set_rules(Pause()).run()
    assert (one.is_held, "guard.json" in logged(), "actions.jsonl" in logged()) == (True, True, True)
    Path(paths.error_log()).unlink()


def test_the_log_of_actions_is_followed_past_a_torn_line_and_read_again_when_it_is_emptied():
    reader = audit_log.Reader()
    audit_log.record("set", "token=hunter2", "")
    files.append(paths.actions_log(), b'{"t":')
    audit_log.record("raise", "", "")
    assert [(each.action, each.reason) for each in reader.entries()] == [
        ("set", "token=[redacted]"),
        ("raise", ""),
    ]
    Path(paths.actions_log()).write_text("")
    audit_log.record("clear", "", "")
    assert [each.action for each in reader.entries()] == ["clear"]


def test_a_new_guard_releases_what_the_last_one_held(rounds, client):
    one = client("s1")
    rounds.set_rules(Pause()).run()
    rounds.restart()
    assert (rounds.set_rules().run().guard.is_done, one.is_held) == (True, False)


def test_a_limit_holds_in_the_profile_that_has_reached_it(rounds, client, home):
    theirs = client("s1", CLAUDE_CONFIG_DIR=str(home / "work"))
    theirs.player.profile = home / "work"
    theirs.says(0, **five_hour(95, time.time() + 100))
    rounds.set_rules(Budget("limit", 90, "pause", window="5h")).run()
    assert (theirs.is_held, holds.is_held(1, paths.profile(), rounds.now)) == (True, False)


def test_a_session_that_starts_later_is_held_at_once(rounds, client):
    client("s1")
    rounds.set_rules(Budget("each", 2, "pause")).run()
    (late := client("s2")).begin_turn().spend(3)
    assert rounds.run(0.1) and late.is_held


@pytest.mark.parametrize("budget", [Budget("daily", 10), Budget("session", 10, session="gone")])
def test_an_ended_session_is_kept_for_one_budget_among_several(rounds, budget):
    Writer("gone").charge("m", input_tokens=1_000_000)
    rounds.set_rules(Budget("session", 100, session="other"), budget).run(0, 3, 3, 3)
    assert "gone" in rounds.guard._watched.tracker.counters


def test_after_a_clear_the_hold_is_checked_in_the_new_session(rounds, client):
    old = client("old").begin_turn().end_turn()
    rounds.set_rules(Pause(session="old")).run()
    old.hook("SessionEnd", reason="clear")
    client("new", source="clear", at=old)
    rounds.run(0.1, 3)
    assert [entry.sessions for entry in audit_log.Reader().entries()] == [["old"], ["new"]]


def test_a_teammate_is_known_by_its_command_line_before_its_first_row(rounds, window, client):
    client("mate", at=Listener(window, "--agent-id", "fixer@crew"))
    rounds.set_rules(Budget("each", 2)).run()
    assert (load_account("mate").name, load_account("mate").team) == ("fixer", "crew")
