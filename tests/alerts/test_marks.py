"""The marks on windows and the status segment, as the real keeper keeps them."""

import os
import signal
import time

import psutil
import pytest

from agent_cockpit.config import paths
from agent_cockpit.keeper.control import keeper_pid, stop_keeper
from agent_cockpit.state import journal
from agent_cockpit.state.journal import Event
from support.alerts import MARKS
from support.desk import Writer
from support.waiting import until


def marks(window, wanted):
    def seen():
        return " ".join(window.tmux("list-windows", "-F", MARKS).split())

    until(lambda: seen() == wanted, seen)


def options(window):
    each = [window.tmux("show-options", "-w", "-t", name) for name in window.panes("#{window_id}")]
    return [
        *each,
        window.tmux("show-options", "-g"),
        sorted(window.tmux("list-keys").split()),
        window.panes(),
    ]


def segment(window, wanted):
    until(lambda: window.format("#{@cockpit-status}") == wanted, lambda: window.format("#{@cockpit-status}"))


def test_the_bar_shows_a_mark_and_the_segment_and_gets_its_own_formats_back(asker, window, attached, cockpit):
    cockpit("config", "set", "alerts.message", "false")
    outer, pane = attached(160), window.new_window()
    window.tmux("set-option", "-w", "-t", pane, "window-status-format", "<#I;>\\;")
    window.tmux("set-option", "-w", "-t", pane, "automatic-rename", "off")
    before = options(window)
    cockpit("tmux", "status", "--add", **window.env())
    session = asker("s1", window, pane).work()
    session.says(1.5)
    outer.wait_for("● 1 working $1.50 today")
    session.ask(command="make")
    outer.wait_for("◆<1;>;")
    outer.wait_for("◆ 1 waiting $1.50 today")
    session.answer()
    marks(window, "@0 @1")
    stop_keeper()
    cockpit("tmux", "status", "--remove", **window.env())
    assert options(window) == before


def test_a_finished_windows_mark_stays_until_the_person_looks(asker, window, attached):
    outer = attached()
    session = asker("s1", window, window.new_window()).work().finish()
    marks(window, "@0 @1✓")
    finished_at = time.time()
    until(lambda: time.time() > finished_at + 1)  # tmux counts in seconds.
    outer.keys("C-b", "n")
    marks(window, "@0 @1")
    assert session.reason[0] == "finished"


def test_a_mark_follows_its_pane_and_goes_when_the_client_is_killed(asker, window):
    pane = window.tmux("split-window", "-dPF", "#{pane_id}", "cat").strip()
    session = asker("s1", window, pane).work().ask(command="make")
    asker("s2", window)
    marks(window, "@0◆")
    window.tmux("break-pane", "-d", "-s", pane)
    marks(window, "@0 @1◆")
    session.player.process.kill()  # Nobody reaps it.
    marks(window, "@0 @1")
    segment(window, "")


def test_a_held_session_is_marked_and_counted(asker, window, cockpit):
    asker("s1", window).work()
    cockpit("pause")
    marks(window, "@0■")
    assert cockpit("tmux", "status") == "■ 1 held\n"
    cockpit("resume")
    marks(window, "@0")


def test_uninstalling_leaves_nothing_in_tmux_even_after_a_keeper_was_killed(
    asker, window, cockpit, cockpit_pane
):
    window.tmux("set-option", "-w", "automatic-rename", "off")
    before = options(window)
    cockpit("install", "--yes")
    cockpit("tmux", "bind", **window.env())
    cockpit("tmux", "status", "--add", **window.env())
    cockpit_pane("open", **window.env())
    session = asker("s1", window).work().ask(command="make")
    marks(window, "@0◆")
    os.kill(keeper_pid(), signal.SIGKILL)
    session.player.die()
    cockpit("uninstall", "--yes")
    assert options(window) == before


@pytest.mark.parametrize("also_its_helper", [False, True])
def test_a_killed_keepers_segment_and_marks_do_not_stay(asker, window, cockpit, also_its_helper):
    session = asker("s1", window).work().ask(command="make")
    marks(window, "@0◆")
    until(lambda: "1 waiting" in window.format("#{@cockpit-status}"))
    keeper = psutil.Process(keeper_pid())
    helpers = until(lambda: [each for each in keeper.children() if each.name() == "sh"])
    for process in (*helpers * also_its_helper, keeper):
        process.kill()
    session.player.die()
    if also_its_helper:
        until(lambda: not keeper_pid())
        cockpit("ls")
    segment(window, "")
    marks(window, "@0")


def test_uninstalling_also_finds_a_server_that_never_had_a_session(window, cockpit):
    before = options(window)
    cockpit("tmux", "bind", **window.env())
    cockpit("tmux", "status", "--add", **window.env())
    cockpit("uninstall", "--yes")
    assert options(window) == before


def test_a_jump_counts_as_a_look(asker, window, cockpit):
    asker("outside").work().ask()
    asker("s1", window, window.new_window()).work().finish()
    marks(window, "@0 @1✓")
    assert "has finished" in cockpit("jump", "--any")
    marks(window, "@0 @1")


def test_a_question_keeps_its_mark_and_is_jumped_to_until_the_next_prompt(asker, window, cockpit):
    session = asker("s1", window, window.new_window()).work()
    session.reply("Red?")
    session.finish()
    marks(window, "@0 @1◆")
    assert "asks: Red?" in cockpit("jump")
    marks(window, "@0 @1◆")
    session.work()
    marks(window, "@0 @1")


def test_todays_cost_counts_each_session_once_however_it_is_known(asker, window, told, cockpit):
    yesterday = time.time() - 86400
    journal.append("old", Event(t=yesterday, event="SessionStart", cause="startup"))
    journal.append("old", Event(t=yesterday, event="Reading", usd=50.0))
    old = asker("old", window, source="resume")
    old.says(50)
    old.says(51)
    asker("new", window).says(2)
    waiting = asker("waits", window).work()
    waiting.spend(3)  # Its dialog keeps the status line from reporting it.
    waiting.ask(command="make")
    unheard = Writer("unheard")
    unheard.prompt("Go")
    unheard.reply("Done.")
    usd = told("context", "--session", "unheard", command="cockpit-pane")["cost_usd"]
    assert not os.path.exists(paths.journal("unheard"))
    stop_keeper()
    old.says(51)
    until(
        lambda: window.format("#{@cockpit-status}").endswith(f" ${6 + usd:.2f} today"),
        lambda: window.format("#{@cockpit-status}"),
    )
    assert told("sessions", command="cockpit-pane")["today_usd"] == pytest.approx(6 + usd)
    cockpit("budget", "set", 100, "--daily")
    assert told("budget", "show")["budgets"][0]["standings"][0]["spent"] == pytest.approx(6 + usd)
