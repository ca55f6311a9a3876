import os
import subprocess
import sys
from pathlib import Path

from agent_cockpit.tmux import keys
from agent_cockpit.tmux.server import Tmux
from support.waiting import until

ROOT = Path(__file__).parents[3]
TABS = "#{@cockpit-tab}"


def test_the_keys_and_the_menu_open_switch_and_close(window, cockpit, attached):
    assert "Press C-b a" in cockpit("tmux", "bind", **window.env())
    outer = attached(160)
    outer.keys("C-b", "a", "d")
    until(lambda: window.panes(TABS) == ["", "diffs"])
    outer.keys("C-b", "a", "m")
    outer.wait_for("Window of tabs 1 to 6")
    outer.keys("f")
    until(lambda: window.panes(TABS) == ["", "tree"])
    outer.keys("C-b", "a", "Space")
    until(lambda: window.panes() == ["%0"])
    assert window.format("#{pane_in_mode}") == "0"


def test_a_key_that_fails_says_so_in_tmux(window, cockpit, attached):
    cockpit("tmux", "bind", **window.env())
    outer = attached(58, 10)
    outer.keys("C-b", "a", "w")
    until(lambda: "six panes need a larger window" in window.tmux("show-messages"))
    assert window.format("#{pane_in_mode}") == "0"


def test_a_key_that_is_in_use_stays_the_users(window, cockpit):
    window.tmux("bind-key", "a", "send-prefix")
    before = window.tmux("list-keys")
    for _ in range(2):
        assert "C-b a is in use, so we took C-b A." in cockpit("tmux", "bind", **window.env())
    assert "'agent-cockpit' A " in cockpit("tmux", "conf", **window.env())
    cockpit("tmux", "bind", "--key", "C-g", **window.env())
    assert window.tmux("list-keys", "-T", "prefix").count("-T cockpit") == 1
    cockpit("tmux", "unbind", **window.env())
    assert window.tmux("list-keys").split() == before.split()


def test_the_lines_for_tmux_conf_work_from_any_path(window, attached, home, monkeypatch):
    (python := home / 'it\'s #S #(x) "py";').write_text(f'#!/bin/sh\nexec {sys.executable} "$@"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    (home / "tmux.conf").write_text(keys.conf("a"))
    window.tmux("source-file", home / "tmux.conf")
    attached(160).keys("C-b", "a", "3")
    until(lambda: window.panes(TABS) == ["", "context"])


def test_the_repository_is_a_tpm_plugin(window):
    window.tmux("set-option", "-g", "@cockpit-key", "y")
    subprocess.run([ROOT / "agent-cockpit.tmux"], env=os.environ | window.env(), check=True)
    assert "prefix y switch-client -T cockpit" in " ".join(window.tmux("list-keys", "-T", "prefix").split())


def test_a_message_stays_text(window, attached, home):
    outer, text = attached(160), f"100% #S #(touch {home}/ran);"
    window.tmux("set-option", "-g", "display-time", 20_000)
    Tmux(str(window.socket)).say(text, "%0")
    outer.wait_for(text)


def test_with_no_server_bind_says_so(cockpit):
    assert "no tmux server is running" in cockpit("tmux", "bind", status=1)
    assert "takes a tmux key" in cockpit("tmux", "conf", "--key", "a; kill-server", status=1)


def test_a_new_tab_gets_its_number_as_a_key_and_in_the_help():
    code = (
        "from agent_cockpit.config import features; features.TABS += ('new',);"
        "features.TAB_TABLE['new'] = ('New', 'New', '', True);"
        "from agent_cockpit.tmux import keys; from agent_cockpit.panes import help;"
        "print(keys.ACTIONS['9',][0], next(iter(help.EVERYWHERE)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "New 1-9 Tab\n"


def test_side_panes_refuse_the_tmux_that_the_doctor_calls_old(program, cockpit_pane):
    program("tmux", "echo tmux 3.2")
    assert "too old" in cockpit_pane("open", status=1, TMUX="/nowhere,1,0", TMUX_PANE="%0")
