"""What arrives, through a real tmux and a real notification daemon."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
from click.testing import CliRunner

from agent_cockpit.alerts.channels import desktop, terminal
from agent_cockpit.cli.group import cockpit as command
from agent_cockpit.keeper.control import keeper_pid
from support.alerts import MARKS
from support.player import configure, logged
from support.repos import git, repository
from support.waiting import until

ODD = """#(touch ran) #S ## ##[a] #[fg=red] 100%s %H "a" 'b' <b>&amp; \\n $(touch ran);"""
BUS = """<busconfig><type>session</type><listen>unix:path={}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


@pytest.fixture
def screen(attached, window, home):
    """The user's terminal, and a function that gives every byte that it was sent."""
    outer = attached(200, 20)
    outer.tmux("pipe-pane", "-t", "%0", f"cat >> {home}/bytes")
    until((home / "bytes").exists)
    return outer, (home / "bytes").read_bytes


@pytest.fixture
def dunst(home, outer_env):
    """On a bus and a display of its own. Gives their variables, and a function that asks it."""
    if sys.platform != "linux":
        pytest.skip("a Linux desktop")
    for name in ("dbus-daemon", "dbus-send", "dunst", "dunstctl", "gdbus", "notify-send", "Xvfb"):
        found = shutil.which(name, path=outer_env["PATH"])
        assert found, f"{name} is needed: run `make setup`"
        (home.parent / "bin" / name).symlink_to(found)
    (home / "bus.conf").write_text(BUS.format(home / "bus"))
    with ExitStack() as stack:

        def start(*command, **env):
            child = subprocess.Popen(command, env=os.environ | env, stdout=subprocess.PIPE, text=True)
            stack.enter_context(child)
            stack.callback(child.terminate)
            return child.stdout

        env = {
            "DBUS_SESSION_BUS_ADDRESS": start(
                "dbus-daemon", f"--config-file={home}/bus.conf", "--print-address"
            )
            .readline()
            .strip(),
            "DISPLAY": ":" + start("Xvfb", "-displayfd", "1", "-nolisten", "tcp").readline().strip(),
        }
        (home / "dunstrc").write_text("[global]\nmarkup = full\n[urgency_normal]\ntimeout = 0\n")
        start("dunst", "-config", str(home / "dunstrc"), **env)

        def ask(*words):
            tools = {"PATH": f"{os.environ['PATH']}:/usr/bin:/bin"}
            done = subprocess.run(
                ["dunstctl", *words], env=os.environ | env | tools, capture_output=True, text=True
            )
            return done.stdout.strip()

        until(lambda: ask("count", "displayed") == "0")
        yield env, ask


@pytest.mark.slow
def test_a_desktop_notification_shows_as_text_and_goes_with_the_answer(asker, dunst, home):
    env, ask = dunst
    git(shop := repository(home / "sh<o>p"), "switch", "-qc", "#(x)%s<i>")
    session = asker("s1", cwd=shop, TERM_PROGRAM="vscode", **env).work().ask(command=ODD)
    until(lambda: ask("count", "displayed") == "1", logged)
    ask("close")
    [shown] = json.loads(ask("history"))["data"][0]
    escaped = ODD.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    what, where, how = shown["body"]["data"].split("\n")
    assert (shown["summary"]["data"], what) == ("sh<o>p needs you", f"wants to run Bash: {escaped}")
    assert where.startswith("sh&lt;o&gt;p · #(x)%s&lt;i&gt; · VS Code")
    assert how == "Go to its terminal, and allow or refuse it"

    session.answer().ask(command="again")
    until(lambda: ask("count", "displayed") == "1", logged)
    session.answer()
    until(lambda: ask("count", "displayed") == "0", logged)
    assert logged() == ""


def test_a_message_stays_text_the_bell_rings_and_both_come_despite_a_hanging_command(
    asker, window, screen, home
):
    configure("[alerts]\ncommand = 'sleep 600'\ncommand_timeout_s = 600\ndesktop = false")
    outer, received = screen
    asker("s1", window, window.new_window()).work().ask(command=ODD)
    outer.wait_for(f"wants to run Bash: {ODD} · 0:1.0 · cockpit jump")
    until(lambda: b"\a" in received())
    assert (list(home.parent.rglob("ran")), b"\x1b]9;" in received()) == ([], False)


def test_over_ssh_the_terminal_is_asked_to_notify(asker, window, screen, program, home):
    program("notify-send", f"touch {home}/ran")
    window.tmux("set-environment", "-t", "0", "SSH_CONNECTION", "192.0.2.1 1 192.0.2.2 22")
    asker("s1", window, window.new_window()).work().ask(command="a\x07\x1b\\b")
    until(
        lambda: (
            b" needs you: wants to run Bash: ab \xc2\xb7 " in screen[1]().partition(b"\x1b]9;cockpit: ")[2]
        )
    )
    assert not (home / "ran").exists()


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("xterm-kitty", b"\x1b]99;i=cockpit:d=0;a;b\x1b\\\x1b]99;i=cockpit:p=body;c\x1b\\"),
        ("foot", b"\x1b]777;notify;a,b;c\a"),
        ("xterm-256color iTerm2 3.5", b"\x1b]9;cockpit: a;b: c\a"),
    ],
)
def test_each_terminal_gets_the_sequence_that_it_knows(name, sent):
    ours, theirs = os.openpty()
    terminal.notify("a;b", "c", os.ttyname(theirs), name)
    assert os.read(ours, 1000) == sent
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize(("platform", "name"), [("darwin", "osascript"), ("linux", "powershell.exe")])
def test_on_macos_and_wsl_the_text_is_no_part_of_the_script(platform, name, program, monkeypatch, home):
    program(name, f'printf "%s\\n" "$@" "$COCKPIT_TEXT" > {home}/given')
    program("notify-send", "exit 1")
    monkeypatch.setattr("sys.platform", platform)
    desktop.notify("title", ODD, {})
    assert [line for line in (home / "given").read_text().split("\n") if "touch" in line] == [ODD]


def test_a_tmux_server_that_hangs_delays_no_other_channel(asker, inbox, window):
    session = asker("s1", window).work()
    until(lambda: window.format("#{@cockpit-status}"))
    os.kill(server := int(window.format("#{pid}")), signal.SIGSTOP)
    try:
        session.ask(command="make")
        assert "tmux pane %0" in inbox.wait_for(1)[0]["where"]
    finally:
        os.kill(server, signal.SIGCONT)
    until(lambda: window.format(MARKS) == "@0◆")


def test_the_test_command_tries_each_channel_and_names_the_one_that_fails(cockpit, window, screen, inbox):
    before = window.tmux("show-options", "-w")
    said = cockpit("alerts", "test", **window.env())
    assert [line.split()[:2] for line in said.splitlines()] == [
        ["sent", name] for name in ("mark", "message", "bell", "desktop", "command")
    ]
    assert (inbox.alerts[0]["pane"], window.tmux("show-options", "-w")) == ("%0", before)
    until(lambda: b"this is a test" in screen[1]())

    configure("[alerts]\nbell = 'Off'\ndesktop = 'system'\ncommand = 'echo oh >&2; exit 3'")
    said = " ".join(cockpit("alerts", "test", status=1).split())
    for words in ("off bell", "none mark", "notify-send is not installed", "FAIL command exited with 3: oh"):
        assert words in said
    assert keeper_pid() is None


def test_on_macos_the_test_command_says_what_to_allow(program, monkeypatch):
    program("osascript", "")
    monkeypatch.setattr(sys, "platform", "darwin")
    configure("[alerts]\ndesktop = 'system'")
    said = " ".join(CliRunner().invoke(command, ["alerts", "test"]).output.split())
    assert "System Settings > Notifications > Script Editor" in said
