"""Prompts to the real client, from the command and from the Sessions tab."""

import json
import os
import signal

import pytest

from agent_cockpit.actions import letters
from agent_cockpit.config.errors import CockpitError
from agent_cockpit.sessions.ref import live_sessions
from support import dialogs
from support.dialogs import COMMAND, ask, waiting
from support.repos import git
from support.rig import OLDEST, PINNED
from support.scripted_api import Reply, text
from support.waiting import until


def times_told(rig, words):
    return json.dumps(rig.api.last_request.get("messages")).count(json.dumps(words)[1:-1])


def arrives(rig, words):
    until(lambda: times_told(rig, words), rig.terminal.described)


@pytest.mark.parametrize("version", [PINNED, OLDEST])
def test_several_lines_are_one_prompt_and_the_draft_stays(rig, cockpit, cockpit_pane):
    dialogs.start(rig)
    name = rig.registry()["sessionId"]
    rig.terminal.keys("-l", "half a thought")
    rig.terminal.wait_for("half a thought")
    words = "- add $(zanzibar) `coupons`;\n\n- then “test” #{it}"
    cockpit("send", name, "-", stdin="\ufeff" + words.replace("\n", "\r\n") + "\r\n")
    arrives(rig, words)
    assert (times_told(rig, "half a thought"), times_told(rig, "plugin sent")) == (0, 0)
    rig.terminal.wait_for("❯ half a thought")
    until(lambda: "zanzibar" in cockpit_pane("turns", "--once", "--session", name))
    assert "zanzibar" in cockpit("search", "zanzibar")
    refused = cockpit("send", name, "/clear now", status=1)
    assert "is a command" in refused and "/clear now" in refused
    cockpit("send", name, "git", "push", "--all")
    arrives(rig, "git push --all")
    cockpit("send", name, "/etc/hosts is wrong" + " very" * 19_000)
    arrives(rig, "`/etc/hosts` is wrong")


def test_a_dialog_is_untouched_and_a_queued_prompt_arrives_once_even_after_esc(rig, cockpit):
    ask(rig, "conversation", Reply([COMMAND]), Reply([text("At last.")], delay=60))
    name = waiting(rig).id
    assert "Queued for" in cockpit("send", name, "1 and then the docs")
    assert (rig.registry()["status"], dialogs.runs(rig)) == ("waiting", [])
    cockpit("answer", name, "yes")
    until(lambda: len(rig.api.ledger) > 1 and dialogs.runs(rig))
    rig.terminal.wait_for("esc to interrupt")
    assert times_told(rig, "then the docs") == 0
    rig.terminal.keys("Escape")
    rig.terminal.wait_for("This will be sent after your next prompt")
    assert "was interrupted" in cockpit("send", name, "Go on", status=1)
    rig.script(go=[])
    rig.say("Carry on")
    arrives(rig, "then the docs")
    rig.wait_status("idle")
    cockpit("send", name, "Thanks")
    arrives(rig, "Thanks")
    assert times_told(rig, "then the docs") == 1


def test_a_letter_that_was_given_up_on_never_arrives(rig, cockpit):
    dialogs.start(rig)
    [ref] = until(live_sessions)
    [reader] = [each for each in rig.clients()[0].children() if each.name() == "cat"]
    reader.suspend()
    with pytest.raises(CockpitError, match="did not respond"):
        letters.post(ref, {"kind": "prompt", "text": "Too late", "isPersons": True}, 0.2)
    reader.resume()
    cockpit("send", ref.id, "In time")
    arrives(rig, "In time")
    assert times_told(rig, "Too late") == 0
    os.kill(ref.pid, signal.SIGKILL)
    until(lambda: not reader.is_running() or reader.status() == "zombie")
    assert "has ended" in cockpit("send", ref.id, "Anyone?", status=1)


def test_the_tab_sends_a_paste_to_the_marked_and_keeps_it_where_there_is_no_link(rig, cockpit):
    dialogs.start(rig)
    terminal = rig.terminal
    terminal.new_window("-c", rig.project, "claude", "--permission-mode=default", "--safe-mode")
    tab = terminal.new_window("cockpit", "sessions")
    terminal.wait_for("2 idle", pane=tab)
    terminal.keys("M", "s", pane=tab)
    terminal.wait_for("To 2 sessions", pane=tab)
    terminal.tmux("set-buffer", "Commit it,\n" + "okay " * 2000 + "\nand say so")
    terminal.tmux("paste-buffer", "-p", "-t", tab)
    terminal.wait_for("↵and say so█", pane=tab)
    terminal.keys("Enter", pane=tab)
    terminal.wait_for("has not loaded our plugin", pane=tab)
    arrives(rig, "okay \nand say so")
    terminal.keys("Enter", "Escape", pane=tab)
    terminal.wait_for("s send to 1", pane=tab)
    terminal.keys("s", pane=tab)
    terminal.wait_for("↵and say so█", pane=tab)
    said = cockpit("send", "--all", "Rest now", status=1)
    assert "Delivered to" in said or "Queued for" in said
    assert "1 of 2 sessions did not get it" in said
    arrives(rig, "Rest now")
    assert times_told(rig, "Commit it,") == 1


def test_the_tab_starts_a_task_and_finishes_it(rig):
    dialogs.start(rig)
    terminal, worktree = rig.terminal, rig.project / ".claude/worktrees/coupons"
    tab = terminal.new_window("cockpit", "sessions")
    terminal.wait_for("c new task", pane=tab)
    terminal.keys("c", "main Add coupons", "Enter", pane=tab)
    terminal.wait_for("there is a branch main already", pane=tab)
    terminal.wait_for("main Add coupons█", pane=tab)
    terminal.keys("C-u", "coupons Add coupons", "Enter", pane=tab)
    terminal.wait_for("✓ Started coupons", pane=tab)
    arrives(rig, "Add coupons")
    (worktree / "coupons.py").touch()
    terminal.keys("/", "coupons", "Enter", pane=tab)
    terminal.wait_for("Done.", pane=tab)
    terminal.keys("d", pane=tab)
    terminal.wait_for("Uncommitted 1 file", pane=tab)
    terminal.keys("Y", pane=tab)
    terminal.wait_for("cannot be finished yet", pane=tab)
    git(worktree, "add", "."), git(worktree, "commit", "-m", "Add coupons")
    terminal.keys("Left", "d", pane=tab)
    terminal.wait_for("Y merge and finish", pane=tab)
    terminal.keys("Y", pane=tab)
    until(lambda: not worktree.exists(), lambda: terminal.described(tab))
    assert (rig.project / "coupons.py").exists()


def test_a_session_of_up_still_takes_prompts_after_the_last_rule_has_gone(rig, cockpit):
    cockpit("uninstall", "--yes")
    dialogs.start(rig, command=("cockpit", "up", "--"))
    [ref] = live_sessions()
    cockpit("pause", "--all")
    assert "Took the hooks" in cockpit("resume")
    cockpit("send", ref.id, "Still there?")
    arrives(rig, "Still there?")
