"""Review, undo and collisions, on the real client."""

import json
import os
import signal
from pathlib import Path

import pytest

from agent_cockpit.changes import log
from agent_cockpit.changes.claims import load_claims
from agent_cockpit.config import paths
from agent_cockpit.keeper.control import keeper_pid
from support import ceilings, dialogs
from support.alerts import statuses
from support.repos import git
from support.rig import OLDEST, PINNED
from support.scripted_api import Reply, text, tool
from support.waiting import until
from support.worker import tree

BOTH = pytest.mark.parametrize("version", [PINNED, OLDEST])
LINES = "".join(f"\tline {number}\r\n" for number in range(1, 2000))


def script(*calls):
    return [*(Reply([each]) for each in calls), Reply([text("All done.")])]


def bash(command):
    return tool("Bash", command=command)


def edit(path, old, new):
    return tool("Read", file_path=str(path)), tool(
        "Edit", file_path=str(path), old_string=old, new_string=new
    )


def turn(rig, name, *calls):
    rig.script(**{name: script(*calls)})
    rig.say(f"[[{name}]] now")
    until(
        lambda: (
            f"[[{name}]]" in told_to(rig)
            and len(calls) <= told_to(rig).rpartition(f"[[{name}]]")[2].count('"tool_result"')
        )
    )
    rig.wait_status("idle")


def told_to(rig):
    return json.dumps(rig.api.last_request.get("messages"))


def colliding():
    return sorted(name for name, each in statuses().items() if "collision" in each.flags)


@pytest.fixture
def long(rig):
    """Too long for the client to keep, with tabs and CRLF."""
    (path := rig.project / "long.txt").write_bytes(LINES.encode())
    git(rig.project, "add", ".")
    git(rig.project, "commit", "-qm", "Long")
    return path


@BOTH
def test_a_turn_is_shown_whole_undone_and_redone_and_the_agent_is_told_once(rig, long, cockpit, cockpit_pane):
    dialogs.start(rig, "--allowedTools", "Bash")
    rig.wait_for("shop │ main")
    (rig.project / "cart.py").write_text("mine = 1\nrate = 2\n")
    before = tree(rig.project)
    turn(
        rig,
        "work",
        *edit(long, "\tline 7\n", "\tseven\n"),
        bash("sed -i s/2/3/ cart.py"),
        tool("Write", file_path=str(rig.project / "make.sh"), content="echo made > made.txt\n"),
        bash("sh make.sh"),
        bash("git add -A && git -c user.name=Dev -c user.email=dev@example.com commit -qm Work"),
    )
    shown = json.loads(cockpit_pane("diffs", "--source", "turn", "--json"))
    assert [tuple(each.values()) for each in shown["files"]] == [
        ("cart.py", "M", 1, 1),
        ("long.txt", "M", 1, 1),
        ("made.txt", "A", 1, 0),
        ("make.sh", "A", 1, 0),
    ], Path(log.log_path(shown["session_id"])).read_text()
    after = tree(rig.project)
    assert "is told at its next prompt" in cockpit("undo", "--turn", 1, "--yes")
    assert tree(rig.project) == before
    turn(rig, "second")
    assert "made.txt (removed)" in told_to(rig) and "has undone" not in rig.terminal.screen()
    cockpit("undo", "--redo", "--yes")
    assert tree(rig.project) == after
    cockpit("send", rig.registry()["sessionId"], "A third")
    until(lambda: "A third" in told_to(rig))
    assert (told_to(rig).count("The user has undone"), told_to(rig).count("The user has put back")) == (1, 1)


@pytest.mark.parametrize("pause_s", [0, 0.6])
def test_what_the_users_formatter_changes_after_an_edit_is_undone_with_it(rig, cockpit, pause_s):
    settings = json.loads(rig.settings.read_text())
    formats = {"type": "command", "command": f"sleep {pause_s}; sed -i s/total/TOTAL/ *.py"}
    settings["hooks"]["PostToolUse"].append({"matcher": "Edit|Write", "hooks": [formats]})
    rig.settings.write_text(json.dumps(settings))
    dialogs.start(rig)
    rig.wait_for("shop │ main")
    before, new = (
        tree(rig.project),
        tool("Write", file_path=str(rig.project / "new.py"), content="total = 1\n"),
    )
    turn(rig, "work", *edit(rig.project / "cart.py", "sum(items)", "total(items)"), new)
    assert (rig.project / "new.py").read_text() == "TOTAL = 1\n"
    until(lambda: "Your hooks" in cockpit("diffs", "--once", command="cockpit-pane"))
    cockpit("undo", "--turn", 1, "--yes")
    assert tree(rig.project) == before


@BOTH
@pytest.mark.parametrize("is_keeper_behind", [False, True])
def test_a_command_that_the_user_interrupts_can_be_undone(rig, cockpit, version, is_keeper_behind):
    dialogs.start(rig, "--allowedTools", "Bash")
    turn(rig, "first", bash("touch first.txt"))
    until(lambda: any(each.watched or each.unwatched for each in log.read(rig.registry()["sessionId"], 0)[0]))
    before = tree(rig.project)
    rig.script(go=script(bash("sed -i s/sum/max/ cart.py; sleep 60")))
    os.kill(pid := keeper_pid(), signal.SIGSTOP if is_keeper_behind else 0)
    try:
        rig.say("[[go]] now")
        until(lambda: "max" in (rig.project / "cart.py").read_text())
        rig.terminal.keys("Escape")
        rig.wait_status("idle")
        journal = Path(paths.journal(rig.registry()["sessionId"]))
        until(lambda: version == OLDEST or '"Interrupt"' in journal.read_text())
    finally:
        os.kill(pid, signal.SIGCONT)
    cockpit("undo", "--turn", 2, "--yes")
    assert tree(rig.project) == before


def test_comments_from_the_tab_arrive_as_one_prompt(rig, long):
    dialogs.start(rig)
    turn(rig, "work", *edit(long, "line 7\n", "seven\n"))
    tab = rig.terminal.new_window("cockpit-pane", "diffs")
    rig.terminal.wait_for("seven", pane=tab)
    rig.terminal.keys("Enter", "C", "Why in words?", "Enter", "End", "c", "And this?", "Enter", "S", pane=tab)
    rig.terminal.wait_for("2 comments sent", pane=tab)
    until(lambda: "And this?" in told_to(rig))
    assert (
        "1. long.txt:7\\n```diff\\n-  line 7\\n+  seven\\n```\\nWhy in words?\\n\\n2. long.txt:10"
        in told_to(rig)
    )


def test_one_session_overwrites_anothers_edit(rig, long, cockpit_pane, inbox):
    dialogs.start(rig)
    turn(
        rig,
        "work",
        *edit(rig.project / "cart.py", (old := (rig.project / "cart.py").read_text()), f"{old}mine = 1\n"),
    )
    first, stale = rig.registry()["sessionId"], f"# theirs\n{old}"
    path = str(rig.project / "cart.py")
    rig.script(other=script(tool("Read", file_path=path), tool("Write", file_path=path, content=stale)))
    rig.terminal.new_window("-c", rig.project, "claude", "--permission-mode", "default", "[[other]] now")
    until(lambda: len(colliding()) == 2, rig.terminal.described, 40)
    rig.wait_for("collision cart.py with")
    until(lambda: [each for each in inbox.alerts if each["kind"] == "collision"])
    assert "overwrote lines in cart.py" in cockpit_pane("diffs", "--session", first, "--once", COLUMNS="80")
    tab = rig.terminal.new_window("cockpit-pane", "diffs", "--session", first)
    rig.terminal.wait_for("P put back", pane=tab)
    rig.terminal.keys("P", "y", pane=tab)
    until(lambda: (rig.project / "cart.py").read_text() == f"{stale}mine = 1\n")
    assert sum(each["kind"] == "collision" for each in inbox.alerts) == 1


@pytest.mark.parametrize("helper", ["subagent", "tmux", "child"])
def test_a_lead_and_its_own_agents_do_not_collide(rig, long, helper):
    rig.env["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"] = "1"
    rig.settings.write_text(json.dumps(json.loads(rig.settings.read_text()) | {"teammateMode": "tmux"}))
    dialogs.start(rig, "--allowedTools", "Bash")
    named = {"name": "helper"} if helper == "tmux" else {}
    starts = tool("Agent", description="Help", prompt="[[help]] now", **named)
    starts = bash("claude --permission-mode default -p '[[help]] now'") if helper == "child" else starts
    rig.script(help=script(*edit(long, "line 900\n", "theirs\n"), bash("sleep 30")))
    rig.script(go=script(*edit(long, "line 7\n", "seven\n"), starts))
    rig.say("[[go]] now")
    until(lambda: "theirs" in long.read_text(), rig.terminal.described, 40)

    def claims():
        return [each for name in statuses() if (each := load_claims(name).edited.get(str(long)))]

    changed_at = long.stat().st_ctime
    until(lambda: sum(at == pytest.approx(changed_at, abs=0.001) for _, at in claims()), claims)
    assert len(claims()) == (1 if helper == "subagent" else 2)
    (rig.project / "witness").touch()
    rig.wait_for("2 changed|±2")
    assert colliding() == []


def test_a_conversation_does_not_collide_with_itself_after_clear_or_in_the_background(rig, long):
    dialogs.start(rig)
    turn(rig, "one", *edit(long, "line 7\n", "seven\n"))
    ceilings.command(rig, "/clear")
    rig.wait_for(r"cost \$0\.00")
    turn(rig, "two", *edit(long, "line 8\n", "eight\n"))
    rig.script(three=script(*edit(long, "line 9\n", "nine\n")))
    ceilings.command(rig, "/bg [[three]] now")
    until(lambda: "nine" in long.read_text(), rig.terminal.described, 40)
    changed_at = long.stat().st_ctime
    until(
        lambda: any(
            at >= changed_at - 0.001 for name in statuses() for _, at in load_claims(name).edited.values()
        )
    )
    (rig.project / "witness").touch()
    until(
        lambda: any(
            each.watcher.keeper.git.changed == 2 for each in statuses().values() if each.watcher.keeper.git
        )
    )
    assert colliding() == []
