"""A tab in a real terminal."""

import json
import signal

import psutil
import pytest

from support.waiting import until

MODES = "#{alternate_on} #{cursor_flag} #{mouse_any_flag} #{wrap_flag}"


@pytest.fixture
def tab(window, session_in):
    def run(name="turns", env=""):
        window.keys(f"{env} cockpit-pane {name}; echo ended $?", "Enter")
        window.wait_for("? help")

    window.writer = session_in()
    return run


@pytest.mark.parametrize("ending", ["q", "C-c", signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT])
def test_the_terminal_is_given_back_however_it_ends(window, tab, ending):
    tab()
    assert window.format(MODES) == "1 0 1 0"
    if isinstance(ending, str):
        window.keys(ending)
    else:
        psutil.Process(int(window.format("#{pane_pid}"))).children()[0].send_signal(ending)
    until(lambda: window.format(MODES) == "0 1 0 1")
    window.keys("echo typed$((1+1))")
    window.wait_for("typed$((1+1))")
    assert "Traceback" not in window.screen()


def test_ctrl_z_gives_it_back_and_fg_takes_it_again(window, tab):
    tab()
    window.keys("C-z")
    window.wait_for("Stopped")
    assert window.format(MODES) == "0 1 0 1"
    window.keys("fg", "Enter")
    window.wait_for("Mend the cart")


def test_it_ends_with_its_terminal(window, tab):
    window.tmux("new-window", "-d")
    tab(env="trap '' HUP;")
    process = psutil.Process(int(window.format("#{pane_pid}"))).children()[0]
    window.tmux("kill-pane", "-t", "%0")
    until(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.parametrize("env", ["", "NO_COLOR=1"])
def test_keys_clicks_and_the_wheel(window, tab, env):
    for number in range(30):
        window.writer.prompt(f"Prompt {number}.")
    tab("agents", env)
    assert ("38;5;" in window.screen("-e")) == (not env)
    column = window.screen().split("\n")[1].index("Turns") + 1
    window.keys("-l", f"\x1b[<0;{column};2M\x1b[<0;{column};2m")
    window.wait_for("Duration")
    window.keys("-l", "\x1b[<65;10;10M")
    window.wait_for("Duration", present=False)
    window.keys("Down", "j", "Enter")
    window.wait_for("Turn 30")
    window.keys("y")
    window.wait_for("Copied")
    assert window.tmux("show-buffer") == "Prompt 28."
    window.keys("Escape")
    window.wait_for("newest first")


def test_it_reflows_and_repaints_only_what_changed(window, tab, home):
    tab()
    window.resize(30)
    window.wait_for("1 2 3 4 Turns 5 6")
    window.tmux("pipe-pane", "-t", "%0", f"cat > {home}/written")
    window.writer.reply("Done.")
    window.wait_for("✓ 1 Mend")
    written = until(lambda: (text := (home / "written").read_text()) and "✓" in text and text)
    assert ("\x1b[2J" in written, "? help" in written, "help" in written) == (False, False, False)


def test_e_runs_the_editor_at_the_line_in_a_zoomed_pane(window, control, session_in, program, home):
    writer = session_in()
    writer.cwd.mkdir()
    (writer.cwd / "a $b.py").write_text("a\nc\n")
    writer.edit("a $b.py", "a\nb\n", "a\nc\n")
    program("ed", 'echo "editing $*"; read _')
    control("open", "diffs", EDITOR="ed --wait")
    window.wait_for("+1 −1", pane="%1")
    window.keys("e", pane="%1")
    window.wait_for(f"editing --wait +2 {writer.cwd}/a $b.py", pane="%1")
    assert window.format("#{window_zoomed_flag}") == "1"
    window.keys("Enter", pane="%1")
    window.wait_for("? help", pane="%1")
    assert window.format("#{window_zoomed_flag}") == "0"


def test_once_and_json_outside_tmux(session_in, cockpit_pane):
    session_in()
    frame = cockpit_pane("turns", "--once", COLUMNS="44")
    assert ("Mend the cart" in frame, "\x1b" in frame, max(map(len, frame.split("\n")))) == (True, False, 44)
    assert json.loads(cockpit_pane("TURNS", "--json", "--session", "s"))["turns"][0]["status"] == "running"
