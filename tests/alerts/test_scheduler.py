"""When the real keeper sends an alert."""

import os
import signal
import time

import pytest

from agent_cockpit.alerts.channels.dispatch import is_quiet
from agent_cockpit.alerts.sent_log import load_sent_log
from agent_cockpit.config.options import OPTIONS, checked
from agent_cockpit.config.settings import Settings
from agent_cockpit.keeper.control import keeper_pid
from support.alerts import MARKS, statuses
from support.payloads import five_hour
from support.player import journal_of
from support.waiting import until


@pytest.mark.slow
def test_a_wait_is_sent_once_also_when_the_keeper_is_killed_and_is_recorded(asker, inbox, told):
    session, witness = asker("s1").work().ask(command="make"), asker("w").work()
    [alert] = inbox.wait_for(1)
    assert (alert["session_id"], alert["reminder"], alert["pane"]) == ("s1", False, None)
    until(lambda: any(each.rung_at for each in load_sent_log().told.values()))
    os.kill(first := keeper_pid(), signal.SIGKILL)
    until(lambda: session.render() and keeper_pid() not in (None, first))
    session.hook(
        "Notification", notification_type="permission_prompt", message="Claude needs your permission"
    )
    assert inbox.all_before(witness) == ["wants to run Bash: make"]

    session.answer()
    [waited] = until(lambda: [each for each in journal_of("s1") if each.event == "Waited"])
    asked_at = next(each.t for each in journal_of("s1") if each.event == "PermissionRequest")
    assert waited.duration_ms / 1000 == pytest.approx(waited.t - asked_at, abs=0.5)
    listed = {each["id"]: each for each in told("sessions", command="cockpit-pane")["sessions"]}
    assert listed["s1"]["waited_s"] == waited.duration_ms / 1000


@pytest.mark.slow
def test_many_at_once_become_one_with_the_waits_first(asker, inbox):
    sessions = [asker(f"s{number}").work().call("PermissionRequest", command="make") for number in range(8)]
    until(lambda: keeper_pid() and load_sent_log().profiles)
    for session in reversed(sessions):
        session.register("waiting", waitingFor="permission prompt")
    inbox.wait_for(8)
    [batch] = inbox.rings
    assert (batch["title"], batch["session_id"]) == ("8 sessions need you", "s7")
    assert "and 3 more" in batch["text"]


@pytest.mark.slow
def test_it_reminds_of_a_wait_but_not_of_an_end(asker, inbox):
    inbox.configure("remind_s = 1")
    asker("s1").work().finish()
    inbox.wait_for(1)
    asker("s2").work().ask(command="make")
    assert [(each["kind"], each["reminder"]) for each in inbox.wait_for(4)[:4]] == [
        ("finished", False),
        ("permission", False),
        ("permission", True),
        ("permission", True),
    ]
    assert " has waited for " in inbox.rings[2]["title"]


def test_a_kind_can_be_left_out(asker, inbox):
    inbox.configure('kinds = ["permission"]')
    asker("s1").work().finish()
    assert inbox.all_before(asker("w").work()) == []


@pytest.mark.slow
def test_a_limit_rings_once_for_all_the_sessions_of_a_profile(asker, inbox):
    resets_at = time.time() + 3600
    for number in range(3):
        asker(f"s{number}").work().says(1, **five_hour(91 + number, resets_at + number))
    inbox.wait_for(1)
    assert len(inbox.all_before(asker("w").work())) == 1


def test_quiet_hours_only_mark_and_what_still_waits_rings_after_them(asker, inbox, window):
    hour = time.localtime().tm_hour
    inbox.configure(f'quiet_hours = "{hour}-{(hour + 2) % 24}"')
    first = asker("s1", window).work().ask(command="one")
    asker("s2", window, window.new_window()).work().ask(command="two")
    until(lambda: window.tmux("list-windows", "-F", MARKS).split() == ["@0◆", "@1◆"])
    until(lambda: time.time() - max(each.since for each in load_sent_log().told.values()) > 1.5)
    first.answer()
    until(lambda: window.tmux("list-windows", "-F", MARKS).split() == ["@0", "@1◆"])
    inbox.configure("")
    assert [each["what"] for each in inbox.wait_for(1)] == ["wants to run Bash: two"]


@pytest.mark.parametrize(
    ("hours", "quiet"),
    [("", []), ("22:00-07:30", [0, 7, 22, 23]), (" 7 - 8 ", [7]), ("0-24", [0, 7, 8, 22, 23])],
)
def test_which_hours_are_quiet(hours, quiet):
    settings = Settings({"alerts_quiet_hours": checked(OPTIONS["alerts.quiet_hours"], hours)})
    moments = {hour: time.mktime((2026, 3, 11, hour, 0, 0, 0, 0, -1)) for hour in (0, 7, 8, 22, 23)}
    assert [hour for hour, at in moments.items() if is_quiet(settings, at)] == quiet


def test_nothing_rings_for_the_pane_in_front_of_the_person_until_they_are_away(
    asker, inbox, window, attached
):
    inbox.configure("away_s = 3600")
    attached()
    witness = asker("w", window, window.new_window()).work()
    asker("s1", window).work().ask(command="make")
    until(lambda: any(each.watched_at for each in load_sent_log().told.values()))
    assert inbox.all_before(witness) == []
    inbox.configure("away_s = 1")
    assert inbox.wait_for(2)[1]["what"] == "wants to run Bash: make"


def test_when_they_leave_the_pane_a_wait_rings_and_an_end_does_not(asker, inbox, window, attached):
    inbox.configure("away_s = 3600")
    outer, other = attached(), window.new_window()
    asker("s1", window).work().finish()
    until(lambda: any(each.watched_at for each in load_sent_log().told.values()))
    outer.keys("C-b", "n")
    until(lambda: any(each.is_seen for each in load_sent_log().told.values()))
    asker("s2", window, other).work().ask(command="make")
    until(lambda: any(each.watched_at for each in load_sent_log().told.values()))
    outer.keys("C-b", "n")
    assert [each["what"] for each in inbox.wait_for(1)] == ["wants to run Bash: make"]


def test_a_pane_in_a_terminal_that_was_not_used_last_rings_in_all(asker, inbox, window, attached):
    inbox.configure("away_s = 3600")
    outer, attached_at = attached(), time.time()
    window.tmux("new-session", "-d", "-s", "other")
    until(lambda: time.time() > attached_at + 1)  # tmux counts in seconds.
    second, third = (outer.new_window(f"TMUX= tmux -u -S {window.socket} attach -t other") for _ in range(2))
    until(lambda: len(window.tmux("list-clients").splitlines()) == 3)
    asker("s1", window).work().ask(command="make")
    inbox.wait_for(1)
    if window.format("#{version}").startswith("3.2"):  # tmux 3.2 reports only one.
        until(lambda: any("wants to run Bash: make" in outer.screen(pane=pane) for pane in (second, third)))
        return
    for pane in ("%0", second, third):
        outer.wait_for("wants to run Bash: make", pane=pane)


@pytest.mark.slow
def test_a_session_that_is_open_twice_rings_for_each_and_outlives_the_other(asker, inbox):
    first = asker("s1").work()
    first.register("busy", pid=first.pid)
    second = asker("s1", source="resume")
    first.register("waiting", pid=first.pid, waitingFor="permission prompt")
    inbox.wait_for(1)
    assert [each.state for each in statuses().values()].count("waiting") == 1 == len(statuses()) - 1
    second.hook("SessionEnd", reason="prompt_input_exit")
    second.player.die()
    first.answer().ask(command="again")
    assert inbox.wait_for(2)[1]["what"] == "wants to run Bash: again"


def test_a_budget_reaches_the_users_command(client, inbox, cockpit):
    client("s1").begin_turn().spend(2)
    cockpit("budget", "set", 1)
    [alert] = inbox.wait_for(1)
    assert (alert["kind"], alert["what"].startswith("budget spent")) == ("budget", True)


@pytest.mark.slow
def test_projects_of_one_name_are_told_apart(asker, inbox, cockpit, home):
    one, other = (asker(name, cwd=home / name / "app").work() for name in ("clientA", "clientB"))
    one.ask(command="make")
    inbox.wait_for(1)
    other.spend(2)
    cockpit("budget", "set", 1)
    inbox.wait_for(2)
    assert ["clientA/app" in inbox.rings[0]["title"], "clientB/app" in inbox.rings[1]["title"]] == [
        True,
        True,
    ]
