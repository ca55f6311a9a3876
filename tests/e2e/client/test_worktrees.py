"""`new`, `done` and `reopen` with the real client."""

import json
import os
import signal
from functools import partial

import pytest

from agent_cockpit.sessions import notes
from agent_cockpit.sessions.windows import window_of
from support.player import journal_of
from support.repos import git
from support.rig import OLDEST, PINNED, reply
from support.scripted_api import Reply, text, tool
from support.waiting import until

MANUAL = ("--", "--permission-mode", "default")


@pytest.fixture
def run(rig, cockpit, monkeypatch):
    """The command, as typed in the project's folder in the first pane."""
    rig.run("true", columns=200)
    monkeypatch.chdir(rig.project)
    return lambda *arguments, **more: cockpit(*arguments, **rig.env | rig.terminal.env() | more)


def type_in(rig, words):
    rig.terminal.keys("-l", words, pane="%1")
    rig.terminal.wait_for(f"❯ {words}", pane="%1")
    rig.terminal.keys("Enter", pane="%1")


def writes(path, then):
    return [reply(9000, tool("Write", file_path=str(path), content="x\n")), reply(9000, then)]


@pytest.mark.parametrize("version", [PINNED, OLDEST])
def test_a_task_from_start_to_finish(rig, run, told):
    shop, tree = rig.project, rig.project / ".claude/worktrees/coupons"
    git(shop, "clone", "--bare", shop, remote := shop.parent / "remote.git")
    git(shop, "remote", "add", "origin", remote)
    git(shop, "fetch")
    git(shop, "commit", "--allow-empty", "-m", "Not pushed")
    rig.script(go=[writes(shop / "stray", "")[0], *writes(tree / "coupon.py", "All written.")])
    assert "goes to its window" in run("new", "coupons", "- [[go]] add\n- it's $(coupons);", *MANUAL)
    rig.terminal.wait_for("All written.", pane="%1")
    assert "- [[go]] add\\n- it's $(coupons);" in json.dumps(rig.api.last_request)
    assert (git(tree, "log", "-1", "--format=%s"), (shop / "stray").exists()) == ("Not pushed\n", False)
    rig.terminal.wait_for("No agents yet", pane="%2")
    rig.wait_status("idle")
    assert "  coupon.py\n" in run("done", "coupons", "--merge", status=1)
    git(tree, "add", ".")
    git(tree, "commit", "-m", "Add coupons")
    (listed,) = told("ls")["sessions"]
    assert listed["title"] == "coupons"
    assert f"Cost         ${listed['cost_usd']:.2f}\n" in run("done", "coupons", "--merge", stdin="y\n")
    assert ((shop / "coupon.py").exists(), tree.exists(), rig.terminal.panes()) == (True, False, ["%0"])
    assert (rig.clients(), run("reopen")) == ([], "No session was ended by a crash or a reboot.\n")


def test_leaving_the_client_keeps_the_worktree_and_a_word_is_no_subcommand(rig, run):
    run("new", "a", "doctor", *MANUAL, CLAUDECODE="1", CLAUDE_CODE_CHILD_SESSION="1")
    rig.terminal.wait_for("● Done.", pane="%1")
    type_in(rig, "/clear")
    until(lambda: len(notes.called("a")) == 2)
    type_in(rig, "/exit")
    until(lambda: rig.terminal.panes() == ["%0"], lambda: rig.terminal.described("%1"))
    assert rig.transcripts()
    assert "Removed the worktree" in run("done", "a", "--yes")


def test_in_a_new_repository_the_client_asks_about_trust_first(rig, run, home):
    state = json.loads((home / ".claude.json").read_text())
    (home / ".claude.json").write_text(json.dumps(state | {"projects": {}}))
    assert "may have a question" in run("new", "a", "Say hello", *MANUAL)
    rig.terminal.wait_for("Trust this repository?", pane="%1")
    assert "A client still runs" in run("done", "a", "--yes", status=1)
    rig.terminal.keys("Down", pane="%1")
    rig.terminal.wait_for("❯ Yes", pane="%1")
    rig.terminal.keys("Enter", pane="%1")
    rig.terminal.wait_for("● Done.", pane="%1")


def test_a_killed_client_is_resumed_in_the_window_that_it_still_has(rig, run):
    run("new", "a", "Say hello", *MANUAL)
    until(lambda: any("Done." in path.read_text() for path in rig.transcripts()))
    until(lambda: any(each.event == "Stop" for each in journal_of(rig.registry()["sessionId"])))
    os.kill(rig.registry()["pid"], signal.SIGKILL)
    rig.terminal.wait_for("It ended with status 137", pane="%1")
    run("reopen", "--all")
    until(rig.clients)
    rig.terminal.wait_for("● Done.", pane="%1")
    assert rig.terminal.panes() == ["%0", "%1", "%2"]


def test_the_clients_own_worktree_is_finished_too(rig, run):
    rig.terminal.new_window()
    rig.start("--worktree", "own")
    said = run("done", rig.registry()["sessionId"], "--yes", TMUX_PANE="%1")
    assert ("Deleted the branch worktree-own" in said, rig.terminal.panes()) == (True, ["%1"])


def test_with_nothing_installed_a_task_comes_back_after_tmux_went_down(rig, run, cockpit, told):
    cockpit("uninstall", "--yes")
    terminal, stray = rig.terminal, rig.project / "stray"
    rig.script(slow=[Reply([text("Late.")], delay=60)], go=writes(stray, "Tried."))
    run("new", "coupons", "[[slow]] think", *MANUAL)
    session = rig.registry()["sessionId"]
    until(lambda: rig.api.ledger and rig.transcripts() and (saved := window_of(session)) and saved.tabs)
    terminal.tmux("kill-server")
    until(
        lambda: "cut off in a turn · window 1 coupons · side pane agents" in cockpit("reopen"),
        partial(cockpit, "reopen"),
    )
    terminal.open(200, 50, rig.project, os.environ | rig.env)
    run("reopen", "--all")
    assert terminal.panes("#I #W #{@cockpit-tab}")[1:] == ["1 coupons ", "1 coupons agents"]
    terminal.wait_for("think", pane="%1")
    terminal.wait_for("✦", pane="%1")
    until(lambda: [each["flags"] for each in told("sessions")["sessions"]] == [["cut_off"]])
    type_in(rig, "[[go]] on")
    terminal.wait_for("Tried.", pane="%1")
    until(lambda: [each["flags"] for each in told("sessions")["sessions"]] == [[]])
    assert (stray.exists(), rig.registry()["cwd"]) == (False, str(rig.project / ".claude/worktrees/coupons"))
    assert "Closed its window" in run("done", "coupons", "--yes")
