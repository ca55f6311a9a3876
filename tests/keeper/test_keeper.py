"""The real keeper, as the hooks and the renders start it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from agent_cockpit.config import paths
from agent_cockpit.keeper.cache_cleanup import KEPT_S, sweep
from agent_cockpit.keeper.control import keeper_pid
from agent_cockpit.state import files, presence
from agent_cockpit.state.keeper_state import KeeperState, keeper_state_path
from support.payloads import status
from support.player import configure, logged
from support.repos import git, repository
from support.waiting import until


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def has_ended(session_id):
    return (KeeperState.load(keeper_state_path(session_id)) or KeeperState()).ended


@pytest.fixture
def shop(players, home):
    return players(cwd=repository(home / "shop"))


@pytest.mark.slow
def test_git_follows_an_agents_write_without_waiting_for_the_interval(shop):
    configure("[git]\ninterval_s = 3600")
    (shop.cwd / "a.txt").write_text("changed")
    shop.wait_for("shop │ main │ 1 changed")
    (shop.cwd / "b.txt").touch()
    shop.hook("PostToolUse", tool_name="Write")
    shop.wait_for("2 changed")
    git(shop.cwd, "switch", "-qc", "next")
    shop.wait_for("shop │ next")


@pytest.mark.slow
def test_git_follows_an_outside_change(shop):
    configure("[git]\ninterval_s = 1")
    (shop.cwd / "b.txt").touch()
    shop.wait_for("1 changed")
    (shop.cwd / "c.txt").touch()
    shop.wait_for("2 changed")


@pytest.mark.slow
def test_the_pill_is_of_the_worktree_that_the_session_is_in(shop, home):
    git(shop.cwd, "worktree", "add", "-qb", "feat", home / "try")
    inside = status(usd=2, workspace={"project_dir": str(shop.cwd), "current_dir": str(home / "try")})
    shop.wait_for("shop │ main", status(usd=1))
    shop.wait_for("shop │ worktree try │ feat", inside)
    shutil.rmtree(home / "try")
    assert "$2.00" in shop.wait_for("[try]", inside)


@pytest.mark.slow
def test_a_hanging_git_runs_once_is_killed_at_its_deadline_and_holds_up_nothing(players, shop, home, program):
    program("git", f"echo $$ >> {home}/started; exec sleep 30")
    other = players("s2", cwd=shop.cwd)
    for number in range(50):
        with (shop, other)[number % 2].start("statusline") as child:
            child.stdin.write((shop, other)[number % 2].payload(status()))
            child.stdin.close()
            time.sleep(0.02)  # Part of the case: the client kills a render that it finds too slow.
            child.terminate()
    shop.register("waiting")
    assert "shop │ main" in shop.wait_for("waiting")
    until(lambda: "took more than" in logged(), logged)
    [pid] = (home / "started").read_text().split()
    until(lambda: is_gone(int(pid)))


def test_waiting_ends_with_the_answer_although_no_hook_fires(player):
    player.hook("UserPromptSubmit", prompt_id="p")
    player.hook("PermissionRequest", prompt_id="p", tool_name="Bash")
    player.register("waiting", waitingFor="permission prompt")
    player.wait_for("waiting for permission")
    player.register("busy")
    player.wait_for("working")


def test_a_session_without_hooks_works_by_the_registry(player):
    player.register("busy")
    player.wait_for("working")
    player.register("waiting", waitingFor="dialog open")  # The user's own: nobody waits for them.
    assert "waiting" not in player.wait_for("working", present=False)


@pytest.mark.slow
@pytest.mark.parametrize("evidence", ["registry", "transcript"])
def test_an_interrupt_is_noticed_without_its_hook(player, evidence):
    player.hook("UserPromptSubmit", prompt_id="p")
    player.hook("PreToolUse", prompt_id="p", tool_name="Bash")
    player.wait_for("working")
    if evidence == "registry":
        player.register("idle")
    else:
        player.transcribe(
            type="user", message={"content": [{"type": "text", "text": "[Request interrupted by user]"}]}
        )
    assert "working" not in player.wait_for("interrupted")


def test_an_agent_that_the_user_stops_is_noticed(player):
    for name in "ab":
        player.hook("SubagentStart", agent_id=name, agent_type="Explore")
    player.wait_for("2 agents")
    meta = player.transcript.with_suffix("") / "subagents" / "agent-a.meta.json"
    files.replace(str(meta), json.dumps({"stoppedByUser": True}).encode())
    player.wait_for("1 agent")


def test_the_size_after_a_compaction_comes_from_the_transcript(player):
    stale = status(tokens=160_000, percent=80, size=200_000)
    player.render(stale)
    player.transcribe(type="system", subtype="compact_boundary", compactMetadata={"postTokens": 20_000})
    assert "$1.23" in player.wait_for("~10% ~20k", stale)


def test_after_a_clear_one_session_lives_although_the_registry_lags(player):
    player.register("idle")
    player.hook("SessionStart", source="startup")
    player.session_id = "s2"
    player.hook("SessionStart", source="clear")
    until(lambda: has_ended("s1"))
    assert (has_ended("s2"), os.listdir(paths.active_dir())) == (False, ["s2"])


@pytest.mark.slow
def test_it_is_single_takes_no_secret_along_and_ends_after_the_last_session(players):
    sessions = [players(f"s{number}") for number in range(4)]
    children = [player.start("hook", ANTHROPIC_API_KEY="secret") for player in sessions]
    for player, child in zip(sessions, children, strict=True):
        child.stdin.write(player.payload({"hook_event_name": "SessionStart"}))
        child.stdin.flush()
    for child in children:
        child.communicate()
    keeper = psutil.Process(until(keeper_pid))
    until(lambda: all(files.stamp(keeper_state_path(player.session_id)) for player in sessions))
    assert (keeper.cwd(), "secret" in keeper.environ().values()) == ("/", False)

    for player in sessions[1:]:
        player.die()
    until(lambda: has_ended("s3"))
    assert (keeper_pid(), has_ended("s0")) == (keeper.pid, False)
    sessions[0].hook("SessionEnd")
    until(lambda: is_gone(keeper.pid))
    assert logged() == ""


@pytest.mark.slow
def test_a_killed_keeper_is_started_again_and_a_deleted_cache_is_made_again(shop):
    shop.wait_for("main")
    first = keeper_pid()
    os.kill(first, signal.SIGKILL)
    until(lambda: shop.render() and keeper_pid() not in (None, first))
    shutil.rmtree(paths.cache_dir(), ignore_errors=True)
    shop.wait_for("shop │ main")


def test_deleting_its_lock_dismisses_it(player):
    player.render()
    pid = until(keeper_pid)
    os.remove(paths.keeper_lock())
    until(lambda: is_gone(pid))


def test_the_users_command_gets_the_input_in_the_sessions_folder(shop):
    configure(
        """[command]\nrun = '''printf '\\n\\033[31m%s ' "${PWD##*/}"
        sed 's/.*display_name":"//; s/".*//' '''"""
    )
    assert shop.wait_for("[shop Opus").endswith("[shop Opus 5.6]")


def test_a_command_that_hangs_is_killed_with_its_children(player, home):
    configure(f"[command]\nrun = 'echo early; sleep 60 & echo $! > {home}/pid; wait'\ntimeout_s = 0.5")
    player.render()
    until(lambda: "command.run: took more than 0.5 s" in logged(), logged)
    until(lambda: is_gone(int((home / "pid").read_text())))
    assert "early" not in player.render()


def test_the_cache_of_old_sessions_is_swept_and_their_journals_stay():
    for path in (
        keeper_state_path("old"),
        keeper_state_path("live"),
        f"{paths.active_dir()}/live",
        paths.journal("old"),
    ):
        files.touch(path)
    sweep(time.time() + KEPT_S - 60, time.time() + 40 * 86400)
    assert len(os.listdir(paths.sessions_cache())) == 2
    sweep(time.time() + KEPT_S + 60, time.time())
    assert (os.listdir(paths.sessions_cache()), Path(paths.journal("old")).exists()) == (["live"], True)


def test_a_killed_writers_draft_is_swept_once_it_is_old():
    kept = paths.journal("s1")
    for path in (kept, draft := f"{paths.state_dir()}/accounts/s1.json.123.tmp"):
        files.touch(path)
    sweep(0, time.time() + 60)
    assert os.path.exists(draft)
    sweep(0, time.time() + 7200)
    assert (os.path.exists(draft), os.path.exists(kept)) == (False, True)


def test_while_a_keeper_loads_no_other_is_started_whatever_the_clock_says():
    os.close(files.open_private(presence.start_mark(), os.O_RDWR))
    os.utime(presence.start_mark(), (0, 0))
    starts = "from agent_cockpit.state import presence as p; p.posix.posix_spawn = None; p.start_keeper()"
    loading = files.try_lock(presence.loading_lock())
    subprocess.run([sys.executable, "-c", starts], check=True)  # A spawn would fail.
    # One that was started all the same ends before it has loaded anything.
    command = [sys.executable, "-X", "importtime", "-m", "agent_cockpit.keeper"]
    imported = subprocess.run(command, capture_output=True, timeout=60).stderr
    assert b"state.presence" in imported and b"keeper.loop" not in imported
    os.close(loading)
    os.utime(presence.start_mark(), (0, 0))
    presence.start_keeper()
    until(presence.keeper_runs)
