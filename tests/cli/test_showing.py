"""`preview`, `demo` and the help."""

import os
import re
import shutil
import subprocess

import click
import pytest
from wcwidth import wcswidth

from agent_cockpit.cli.group import cockpit as root
from agent_cockpit.cli.samples import STATES
from support.city import City
from support.desk import Writer
from support.player import configure


def commands(group=root, names=()):
    yield names, group
    if isinstance(group, click.Group):
        for name in group.list_commands(None):
            yield from commands(group.get_command(None, name), (*names, name))


@pytest.mark.parametrize("names", [("pane",), *(names for names, _ in commands())], ids=" ".join)
def test_each_help_has_an_example_that_runs(cockpit, names, terminal, program):
    terminal.open()
    program("claude", "echo 2.1.358")
    Writer().prompt("Go")
    told = cockpit(*names, "--help") if names != ("pane",) else cockpit("--help", command="cockpit-pane")
    examples = re.findall(r"^ {4}((?:\w+=\w+ )?cockpit.*)", told, re.MULTILINE)
    assert examples
    for example in examples:
        if example.startswith("cockpit city"):  # It serves until it is ended.
            with City(*example.split()) as city:
                assert city.get("/api/state")["buildings"]
            continue
        if names in (("new",), ("done",), ("answer",), ("send",), ("undo",)):  # See test_readme.py.
            continue
        if example == "cockpit setup":  # It needs a terminal.
            terminal.keys(example, "Enter")
            terminal.wait_for("a made-up session")
            continue
        done = subprocess.run(
            ["sh", "-c", example],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            env=os.environ | terminal.env(),
            timeout=120,
        )
        assert (done.returncode, done.stderr) == (0, b""), example


def test_preview_draws_the_users_settings_in_each_state_and_width(cockpit):
    configure("[statusline]\npills = ['vim', 'cost']\n[currency]\nsymbol = '€'\nrate = 2")
    shown = cockpit("preview")
    assert re.findall(r"(\d+) columns", shown) == ["160", "80", "40"]
    assert re.findall(r"^\w+$", shown, re.MULTILINE) == list(STATES) * 3
    assert "[vim INSERT] [cost $4.18 (€8.36)" in shown


def test_preview_tries_a_style_and_a_width(cockpit):
    assert max(map(wcswidth, cockpit("preview", "--width", "50").split("\n"))) <= 50
    assert "\ue0b0" in cockpit("preview", "--style", "Powerline", "--color")
    assert "did you mean ascii?" in cockpit("preview", "--style", "asci", status=1)


@pytest.mark.slow
def test_without_a_terminal_the_demo_prints_frames_and_leaves_nothing(cockpit, home):
    shown = cockpit("demo")
    for text in (
        "coupons",
        "±2",
        "◈ 3 agents",
        "◆ waiting",
        "compacts at 367k · 14k left",
        "out in",
        "└─● Find the rounding",
        "shadowed by the project agent",
        "▌  Shall I check the orders?",
    ):
        assert text in shown
    assert "\x1b" not in shown
    assert [*home.iterdir(), *(home.parent / "tmp").iterdir()] == []


def test_in_a_terminal_the_demo_has_a_side_pane_and_ctrl_c_leaves_nothing(terminal, home):
    terminal.open(130)
    terminal.keys("cockpit demo --speed 3; echo ended $?", "Enter")
    terminal.wait_for("◈ 3 agents")
    terminal.wait_for("└─● Find the rounding")
    terminal.keys("C-c")
    terminal.wait_for("ended 0")
    assert list((home.parent / "tmp").glob("cockpit-demo-*")) == []
    assert terminal.format("#{cursor_flag} #{alternate_on}") == "1 0"


def test_the_demo_answers_and_sends_from_its_side_pane(terminal):
    terminal.open(130)
    terminal.keys("cockpit demo --speed 2; echo ended $?", "Enter")
    for shown in ("y allow", "Shall I check the orders?", "read all the order logs█", "> Yes, read all"):
        terminal.wait_for(shown)
    terminal.keys("C-c")
    terminal.wait_for("ended 0")


def test_without_tmux_the_demo_plays_the_pills_and_says_why(terminal, program):
    terminal.open(100)
    program("tmux", f'[ "$1" = -V ] || [ "$2" = -V ] && echo tmux 2.9 || exec {shutil.which("tmux")} "$@"')
    terminal.keys("cockpit demo --speed 100", "Enter")
    terminal.wait_for("That was the pills alone: tmux 2.9 is too old")


def test_a_terminal_that_lacks_our_symbols_gets_the_rest(cockpit):
    assert "working" in cockpit("preview", PYTHONIOENCODING="ascii")
