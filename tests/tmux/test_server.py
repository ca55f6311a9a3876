import os
import signal

import pytest

from agent_cockpit.tmux import server
from agent_cockpit.tmux.server import Tmux, TmuxError


def test_a_server_that_has_stopped_keeps_nobody_waiting(window, monkeypatch):
    monkeypatch.setattr(server, "_TIMEOUT_S", 0.2)
    os.kill(pid := int(window.format("#{pid}")), signal.SIGSTOP)
    try:
        with pytest.raises(TmuxError, match=r"did not answer within 0\.2 s"):
            Tmux(str(window.socket)).run(["list-panes"])
    finally:
        os.kill(pid, signal.SIGCONT)


def test_a_command_of_the_persons_waits_for_a_slow_server(window, monkeypatch):
    monkeypatch.setattr(server, "_TIMEOUT_S", 0.01)
    monkeypatch.setenv("TMUX", window.env()["TMUX"])
    assert Tmux.required().run(["run-shell", "sleep 0.1"], ["display-message", "-p", "done"]) == ["done"]


def test_only_a_newline_ends_a_line_of_what_tmux_prints(window):
    tmux = Tmux(str(window.socket))
    tmux.run(["set-buffer", "one\u2028two\x0cthree\nfour;"])
    assert tmux.run(["show-buffer"]) == ["one\u2028two\x0cthree", "four;"]
