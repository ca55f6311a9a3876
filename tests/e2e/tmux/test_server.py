"""Every tmux call has a deadline, and leaves no process behind."""

import math
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psutil
import pytest

from agent_cockpit.clients.claude.client import ClaudeCode
from agent_cockpit.system.process import ClientProcess
from agent_cockpit.tmux import server
from agent_cockpit.tmux.controller import Controller
from agent_cockpit.tmux.interrupt import interrupt
from agent_cockpit.tmux.objects import server_of
from agent_cockpit.tmux.server import Tmux, TmuxTimeoutError
from support.clients import Listener
from support.waiting import until

NO_ANSWER = "tmux did not answer within 5 s"


def waiting_calls():
    """The tmux processes of this test that we started: ours all begin with -u."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            words = process.cmdline()
            if words[:2] == ["tmux", "-u"] and "new-session" not in words:
                found += [words] * (process.environ().get("HOME") == os.environ["HOME"])
    return found


@contextmanager
def stopped(window):
    os.kill(pid := int(window.format("#{pid}")), signal.SIGSTOP)
    try:
        yield
        until(lambda: not waiting_calls(), waiting_calls)
    finally:
        os.kill(pid, signal.SIGCONT)


def test_commands_give_up_on_a_stopped_server_with_one_line(window, cockpit, cockpit_pane, program):
    program("claude", "echo 2.1.300")
    env = window.env()
    with stopped(window), ThreadPoolExecutor(6) as pool:
        up = pool.submit(cockpit, "up", **env)
        calls = [pool.submit(cockpit_pane, each, status=1, **env) for each in ("open", "toggle", "close")]
        calls.append(pool.submit(cockpit, "tmux", "bind", status=1, **env))
        assert [call.result() for call in calls] == [f"Error: {NO_ANSWER}\n"] * 4
        assert up.result() == f"2.1.300\ncockpit: no side pane: {NO_ANSWER}\n"
    assert window.panes() == ["%0"]


def test_jump_says_that_the_server_does_not_answer(window, asker, cockpit, no_keeper):
    asker("s1", window).work().ask()
    with stopped(window):
        assert cockpit("jump", status=1) == f"Error: {NO_ANSWER}\n"


def test_a_side_pane_outlives_a_server_that_was_stopped(window, control, session_in, no_keeper):
    session_in()
    control("open", "turns")
    window.wait_for("Mend the cart", pane="%1")
    side = psutil.Process(int(window.format("#{pane_pid}", "%1")))
    with stopped(window):
        side.send_signal(signal.SIGWINCH)
        until(waiting_calls)
    control("open", "agents")
    window.wait_for("No agents yet", pane="%1")


def test_up_outside_tmux_does_not_attach_to_a_stopped_server(window, attached, program, home):
    program("claude", "echo 2.1.300")
    (folder := home.parent / "tmp" / f"tmux-{os.getuid()}").mkdir(0o700, exist_ok=True)
    (folder / "default").symlink_to(window.socket)
    outer = attached()
    shell = outer.new_window("bash --norc")
    window.tmux("detach-client")
    with stopped(window):
        outer.keys("TMUX= cockpit up", "Enter", pane=shell)
        outer.wait_for(f"Error: {NO_ANSWER}", pane=shell)


def test_a_listing_of_libtmux_has_the_deadline_in_any_thread(window, monkeypatch):
    monkeypatch.setattr(server, "_TIMEOUT_S", 0.5)
    with stopped(window), ThreadPoolExecutor() as pool, pytest.raises(TmuxTimeoutError):
        pool.submit(lambda: server_of(Tmux(str(window.socket))).panes).result()


def test_a_call_that_a_thread_still_waits_for_ends_with_the_process(window):
    code = (
        "import sys, threading; from agent_cockpit.tmux.server import Tmux;"
        "threading.Thread(target=Tmux(sys.argv[1]).session_names, daemon=True).start(); sys.stdin.read()"
    )
    with (
        stopped(window),
        subprocess.Popen([sys.executable, "-c", code, window.socket], stdin=subprocess.PIPE),
    ):
        until(waiting_calls)


def test_no_key_is_sent_to_a_server_that_does_not_answer(window, monkeypatch):
    listener, variable = Listener(window), window.env()["TMUX"]
    monkeypatch.setattr(server, "_TIMEOUT_S", 1)
    with stopped(window):
        problem = interrupt(ClaudeCode(), ClientProcess(listener.pid, math.inf), variable, listener.pane)
    assert (problem, listener.received()) == ("no key: tmux did not answer within 1 s", b"")


def test_a_key_that_timed_out_counts_as_sent_and_arrives_once(window, monkeypatch):
    listener, variable = Listener(window), window.env()["TMUX"]
    process, pid = ClientProcess(listener.pid, math.inf), int(window.format("#{pid}"))
    monkeypatch.setattr(server, "_TIMEOUT_S", 1)
    # The last check before the key.
    monkeypatch.setattr(ClaudeCode, "shows_an_agent", lambda *_: bool(os.kill(pid, signal.SIGSTOP)))
    try:
        assert (interrupt(ClaudeCode(), process, variable, listener.pane), waiting_calls()) == ("", [])
    finally:
        os.kill(pid, signal.SIGCONT)
    assert listener.received() == b"\x03"


def test_a_side_pane_whose_split_timed_out_can_still_be_closed(window, control, monkeypatch):
    window.tmux("set-hook", "-g", "after-split-window", "wait-for never")
    monkeypatch.setattr(server, "_TIMEOUT_S", 1)
    with pytest.raises(TmuxTimeoutError):
        Controller(Tmux(str(window.socket)), "%0").open("turns", "agents")
    until(lambda: window.panes("#{@cockpit-role} #{@cockpit-tab}") == [" ", "side turns"])
    control("close")
    assert window.panes() == ["%0"]


def test_only_a_newline_ends_a_line_of_what_tmux_prints(window):
    tmux = Tmux(str(window.socket))
    tmux.run(["set-buffer", "one\u2028two\x0cthree\nfour;"])
    assert tmux.run(["show-buffer"]) == ["one\u2028two\x0cthree", "four;"]


def test_the_keeper_a_tab_and_the_list_of_commands_do_not_import_libtmux():
    code = (
        "import sys, click, agent_cockpit.keeper.loop, agent_cockpit.panes.app, agent_cockpit.cli.pane;"
        "from agent_cockpit.cli.group import cockpit; cockpit.get_help(click.Context(cockpit));"
        "print('libtmux' in sys.modules, 'agent_cockpit.tmux.interrupt' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False True\n"
