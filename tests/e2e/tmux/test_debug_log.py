"""`COCKPIT_DEBUG=1`."""

import re
from pathlib import Path

import pytest

from agent_cockpit.config import paths
from agent_cockpit.keeper.control import keeper_pid
from agent_cockpit.state import log
from agent_cockpit.system.git.command import would_track
from agent_cockpit.tmux import server
from agent_cockpit.tmux.server import Tmux, TmuxError
from support.waiting import until


def debug_log():
    return Path(paths.state_dir(), "debug.log")


def calls():
    """(process, ending, command) of each line."""
    lines = debug_log().read_text().splitlines()
    return [re.fullmatch(r"\d+\.\d{3} \[(\d+)\] \d+\.\d ms, (.+?): (.+)", line).groups() for line in lines]


def test_the_controller_and_its_side_pane_log_their_calls_and_print_none(window, control):
    control("close")
    assert not debug_log().exists()
    assert control("open", COCKPIT_DEBUG="1") == ""
    window.wait_for("No session", pane="%1")
    assert [ending for _, ending, command in calls() if " split-window " in command] == ["exit 0"]
    side = window.format("#{pane_pid}", "%1")
    until(lambda: any(pid == side and " list-panes " in command for pid, _, command in calls()))
    assert "list-panes" not in window.screen(pane="%1")


def test_a_keeper_logs_if_the_session_that_started_it_has_the_variable(window, client):
    client("s1", COCKPIT_DEBUG="1", **window.env()).begin_turn()
    until(lambda: debug_log().exists() and str(keeper_pid()) in [pid for pid, _, _ in calls()])


def test_a_line_has_the_ending_and_neither_secrets_nor_control_characters(window, home, monkeypatch):
    monkeypatch.setenv("COCKPIT_DEBUG", "1")
    monkeypatch.setattr(server, "_TIMEOUT_S", 1)
    tmux, secret = Tmux(str(window.socket)), "ghp_" + "aB3d" * 9
    would_track(f"{home}/file")
    tmux.run(["set-buffer", f"one\n\x1b[2Jtwo {secret}"])
    for command in (["kill-pane", "-t", "%9"], ["wait-for", "never"]):
        with pytest.raises(TmuxError):
            tmux.run(command)
    assert [(ending, command.split()[0]) for _, ending, command in calls()] == [
        ("exit 128", "git"),
        ("exit 0", "tmux"),
        ("exit 1", "tmux"),
        ("timed out", "tmux"),
    ]
    assert ("one two" in calls()[1][2], secret in calls()[1][2]) == (True, False)


@pytest.mark.slow
def test_the_log_is_capped():
    for _ in range(4000):
        log.log_call("git status " * 100, 0.01, "exit 0")
    sizes = {path.name: path.stat().st_size <= 1 << 20 for path in debug_log().parent.iterdir()}
    assert sizes == {"debug.log": True, "debug.log.1": True}
