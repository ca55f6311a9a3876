"""`preview`, `demo` and the help."""

import re
import subprocess

import click
import pytest
from wcwidth import wcswidth

from agent_cockpit.cli.main import cockpit as root
from agent_cockpit.cli.samples import STATES
from support.player import configure
from support.waiting import until


def commands(group=root, names=()):
    yield names, group
    if isinstance(group, click.Group):
        for name in group.list_commands(None):
            yield from commands(group.get_command(None, name), (*names, name))


@pytest.mark.parametrize("names", [names for names, _ in commands()], ids=" ".join)
def test_each_help_has_an_example_that_runs(cockpit, names):
    examples = re.findall(r"^ {4}((?:\w+=\w+ )?cockpit .*)", cockpit(*names, "--help"), re.MULTILINE)
    assert examples
    for example in examples:
        done = subprocess.run(["sh", "-c", example], capture_output=True, stdin=subprocess.DEVNULL)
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


def test_without_a_terminal_the_demo_prints_frames_and_leaves_nothing(cockpit, home):
    shown = cockpit("demo")
    for text in (
        "coupons",
        "±2",
        "◈ 3 agents",
        "◆ waiting",
        "compacts at 367k · 14k left",
        "out in",
        "$7.17",
    ):
        assert text in shown
    assert "\x1b" not in shown
    assert [*home.iterdir(), *(home.parent / "tmp").iterdir()] == []


def test_in_a_terminal_the_demo_draws_in_place_and_ctrl_c_leaves_nothing(terminal, home):
    terminal.open(100)
    terminal.keys("cockpit demo --speed 4; echo ended $?", "Enter")
    terminal.wait_for("◈ 3 agents")
    assert (terminal.screen().count("✦"), "48;5;183" in terminal.screen("-e")) == (1, True)
    terminal.keys("C-c")
    terminal.wait_for("ended 1")
    until(lambda: not list((home.parent / "tmp").glob("cockpit-demo-*")))
    assert terminal.tmux("display", "-p", "#{cursor_flag}") == "1\n"


def test_a_terminal_that_lacks_our_symbols_gets_the_rest(cockpit):
    assert "working" in cockpit("preview", PYTHONIOENCODING="ascii")
