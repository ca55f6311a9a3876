"""`cockpit watch`, and the team tab."""

import shutil
import signal
import subprocess
import sys
import time

import pytest

from agent_cockpit.cli.demo.transcript_writer import use
from agent_cockpit.reports.snapshots import snapshots
from support.desk import Viewer
from support.player import logged
from support.waiting import until


@pytest.fixture
def lead(client):
    made = client("lead0001").begin_turn()
    made.fixer = made.teammate("fixer", "Fix the cart")
    made.config = made.list_members(fixer="in-process")
    yield made
    assert logged() == ""


@pytest.fixture
def plain(home):
    started = []

    def start(*arguments):
        with open(home / "log", "w") as log:
            child = subprocess.Popen(["cockpit", "watch", "--plain", *arguments], stdout=log, stderr=log)
        started.append(child)
        child.says = lambda text: until(lambda: text in (home / "log").read_text(), (home / "log").read_text)
        child.says("Alerts")
        return child

    yield start
    for child in started:
        child.kill()
        child.wait()


@pytest.mark.slow
def test_plain_logs_each_change_and_ends_with_the_team(lead, client, plain):
    client("newer").begin_turn()  # Not a team.
    watcher = plain("--stuck-timeout", "2")
    watcher.says("session-lead0001")
    lead.task(1, "Fix the total", "in_progress", owner="fixer")
    lead.task(2, "Check it", blockedBy=["1"])
    lead.call("SendMessage", by=lead.fixer, to="team-lead", summary="Nearly there", message="Nearly there")
    for line in (
        "task #1 Fix the total: in progress, fixer",
        "task #2 Check it: blocked by #1",
        "message fixer -> team-lead: Nearly there",
        "agent fixer (Sonnet 4.6): stuck",
        "alert fixer made no progress for 2s",
    ):
        watcher.says(line)
    lead.player.die()
    shutil.rmtree(lead.config.parent)
    assert watcher.wait(20) == 0
    watcher.says("session-lead0001 has ended. Saved a snapshot")
    (saved,) = snapshots()
    assert (saved.is_live, len(saved.tasks), saved.agents[1].asked) == (False, 2, "Please: Fix the cart")
    assert "fixer made no progress for 2s" in [alert.text for alert in saved.alerts]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 0), (signal.SIGTERM, 143), (signal.SIGHUP, 129)]
)
def test_a_signal_saves_a_snapshot(lead, plain, number, status):
    watcher = plain()
    watcher.send_signal(number)
    assert (watcher.wait(20), [each.team for each in snapshots()]) == (status, ["session-lead0001"])


@pytest.mark.slow
def test_a_second_ctrl_c_does_not_wait_for_anything(lead, plain, home):
    watcher = plain("--budget", "5")
    locking = (
        "import fcntl, sys; fcntl.flock(file := open(sys.argv[1]), fcntl.LOCK_EX); print(flush=True); input()"
    )
    lock = home / ".local/state/agent-cockpit/budgets.lock"
    with subprocess.Popen([sys.executable, "-c", locking, lock], stdin=-1, stdout=-1) as locker:
        locker.stdout.readline()
        lead.player.die()
        watcher.says("Saved a snapshot")  # Now it waits to clear its budget.
        watcher.send_signal(signal.SIGINT)
        assert watcher.wait(20) == -signal.SIGINT
        locker.communicate(b"\n")


@pytest.mark.slow
def test_its_budget_is_the_guards_and_outlives_it(lead, plain, cockpit):
    watcher = plain("--budget", "$2", "--pause")
    lead.spend(2.1, to=lead.fixer)
    watcher.says("alert budget spent: team session-lead0001")
    watcher.send_signal(signal.SIGINT)
    watcher.says("The budget stays in force")
    assert (watcher.wait(20), lead.is_held) == (0, True)


@pytest.mark.slow
def test_a_budget_that_was_not_spent_ends_with_the_team(lead, plain, told, home):
    watcher = plain("--budget", "2", "--kill")
    lead.player.die()
    assert watcher.wait(20) == 0
    assert (told("budget", "show")["budgets"], (home / ".claude/settings.json").exists()) == ([], False)


def test_on_screen_it_follows_a_clear_and_gives_the_terminal_back(lead, client, terminal):
    terminal.open(100)
    terminal.keys("cockpit watch; echo ended $?", "Enter")
    terminal.wait_for("● fixer working")
    lead.hook("SessionEnd", reason="clear")
    client("later", source="clear", at=lead).begin_turn().spend(3)
    terminal.wait_for("$3.0")
    terminal.keys("C-c")
    terminal.wait_for("Saved a snapshot: cockpit report session-lead0001 ended 0")
    assert terminal.format("#{cursor_flag} #{alternate_on}") == "1 0"

    terminal.keys("cockpit watch session-le; echo ended $?", "Enter")
    terminal.wait_for("7 Team")
    lead.player.die()
    terminal.wait_for("has ended. Saved a snapshot: cockpit report session-lead0001 ended 0")


def test_waiting_for_the_person_or_a_command_is_not_being_stuck(lead):
    lead.teammate("builder").reply(use("Bash", command="make all"))
    lead.fixer.reply(use("Read", file_path="cart.py"))
    lead.hook("PermissionRequest", tool_name="Edit", prompt_id=lead.prompt_id)
    lead.player.register("waiting", waitingFor="permission prompt")
    viewer = Viewer("team")
    until(lambda: "◆ team-lead" in viewer.text, lambda: viewer.text)
    viewer.ahead_s = 170
    assert "stuck" not in viewer.text
    viewer.ahead_s = 190
    for row in ("◆ team-lead Sonnet 4.6 waiting", "▲ fixer Sonnet 4.6 stuck", "● builder Sonnet 4.6 working"):
        assert row in viewer.text


def test_a_teammate_that_asks_through_its_lead_is_not_stuck(lead, client):
    client("mate", team=lead.usual_team, name="outer").begin_turn().reply(use("Edit", file_path="cart.py"))
    lead.player.register("waiting", waitingFor="permission prompt")
    viewer = Viewer("team", "lead")
    viewer.ahead_s = 190
    assert "◆ outer Sonnet 4.6 waiting" in viewer.text


def test_the_tab_says_when_the_budget_will_be_spent(client, cockpit):
    one = client("s1")
    one.clock = lambda: time.time() - 590
    one.prompt("Go"), one.spend(3)
    cockpit("budget", "set", 12)
    viewer = Viewer("team")
    assert "budget $3.00 of $12.00" in viewer.text
    burn = viewer.frame.data.report().burn_usd_per_hour
    assert 16 < burn < 19
    assert f"spent in {-int(-9 / burn * 60 // 1)}m" in viewer.text


@pytest.mark.slow
@pytest.mark.parametrize("width", [20, 30, 40, 60, 120])
def test_at_any_width_each_agent_keeps_its_mark_and_its_cost(lead, width):
    lead.spend(1200, to=lead.teammate("a-very-long-name-of-a-teammate-日本語"))
    lines = Viewer("team", width=width).lines()
    assert any("● " in line and "$1,200.00" in line for line in lines[3:])


def test_a_crowd_leaves_room_for_the_tasks_until_all_are_asked_for(lead):
    for number in range(30):
        lead.start(f"a{number}", f"Worker {number}")
    lead.task(1, "Fix the total")
    viewer = Viewer("team", height=40)
    assert ("x 16 more" in viewer.text, "#1 Fix the total" in viewer.text) == (True, True)
    assert "Worker 28" in viewer.press("x").text
    assert "Please: Fix the cart" in viewer.open("fixer").text
