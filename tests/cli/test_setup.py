import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcswidth

from agent_cockpit.cli.setup.choices import BudgetChoice, Choices, TmuxChoice
from agent_cockpit.cli.setup.form import Form
from agent_cockpit.cli.setup.view import frame
from agent_cockpit.config.options import checked
from agent_cockpit.config.settings import Settings
from agent_cockpit.guard.rules import Budget, Rules, read_rules
from agent_cockpit.state.keeper_state import ClientSettings
from support.player import configure

KEYS = [*"jkJK p05.,", *(f"KEY_{name}" for name in ("TAB", "BTAB", "LEFT", "END", "PGUP", "BACKSPACE"))]


@pytest.fixture
def screen(window, program):
    program("claude", "echo 2.1.358")

    def start():
        window.keys(r"printf '\033c'; cockpit setup; echo ended $?", "Enter")
        window.wait_for("a made-up session")
        return window

    return start


def budgets():
    return {each.scope: (each.amount, each.action) for each in read_rules().budgets}


def test_the_preview_follows_each_choice_and_the_end_installs_them(screen, home, cockpit):
    configure("# Mine\n[currency]\nsymbol = '€'\nrate = 2\n")
    shown = screen()
    shown.wait_for("(€8.36)")
    shown.keys("Space", "Down", "J", "J", "End", "Up", "Up", "Space")
    shown.wait_for("+128")
    shown.keys("Enter", "Left")
    shown.wait_for("[& 3 agents] [> ")
    shown.keys("Enter", "Down", "Down", "Space", "End", "Space", "Enter", "1", "0")
    shown.wait_for("$8.20/$10.00")
    shown.keys("Down", "Right", "Enter")
    shown.wait_for("set a budget of $10.00 for each session")
    assert not (home / ".claude").exists()
    shown.keys("Enter")
    shown.wait_for("ended 0")

    values = json.loads(cockpit("config", "show", "--json"))
    pills = values["statusline.pills"]
    assert (pills[:3], pills[-1], "brand" in pills) == (["budget", "agents", "activity"], "lines", False)
    assert (values["statusline.style"], values["alerts.bell"]) == ("ascii", False)
    assert (len(values["alerts.kinds"]), "budget" in values["alerts.kinds"]) == (12, False)
    assert (home / ".config/agent-cockpit/config.toml").read_text().startswith("# Mine\n")
    assert budgets() == {"each": (10, "kill")}
    assert "Already installed" in cockpit("install")


def test_the_keys_and_the_segment_work_at_once_and_can_be_taken_back_exactly(screen, home, cockpit):
    (conf := home / ".tmux.conf").write_bytes(before := b"set -g mouse on  # caf\xe9")
    shown = screen()
    right = shown.format("#{status-right}")
    shown.keys("b")
    for text in ("[✓] keys", "[✓] status bar", "these lines of ~/.tmux.conf", "+ run-shell -b"):
        shown.wait_for(text)
    shown.keys("Enter")
    shown.wait_for("Press C-b a, and then s")
    shown.wait_for("ended 0")
    assert "prefix a switch-client -T cockpit" in " ".join(shown.tmux("list-keys", "-T", "prefix").split())
    assert shown.format("#{status-right}").startswith("#{@cockpit-status}")

    screen().keys("b", "Down", "Space", "Down", "Space")
    shown.wait_for("- run-shell -b")
    shown.keys("Enter")
    shown.wait_for("ended 0")
    assert (conf.read_bytes(), shown.format("#{status-right}")) == (before, right)
    assert "cockpit" not in shown.tmux("list-keys")
    screen().keys("b")
    shown.wait_for("change nothing")


def test_in_a_small_terminal_the_last_page_scrolls_to_the_end_of_the_change(screen):
    shown = screen()
    shown.tmux("resize-window", "-t", "%0", "-x", 40, "-y", 24)
    shown.keys("b")
    shown.wait_for("↓ more")
    shown.keys("End")
    shown.wait_for("↓ more", present=False)
    assert "status--add>/dev/null" in "".join(shown.screen().split())
    shown.keys("Home")
    shown.wait_for("▸ install for")


def test_what_the_user_has_set_up_by_hand_is_not_offered(screen, home):
    (home / ".tmux.conf").write_text("set -g status-right '#{@cockpit-status}'\n")
    shown = screen()
    shown.keys("b")
    shown.wait_for("[✓] keys")
    assert "status bar" not in shown.screen()


def test_it_begins_from_what_is_set_and_can_clear_a_budget_and_install_nowhere(screen, home, cockpit):
    cockpit("budget", "set", "5", "--warn")
    cockpit("budget", "set", "7.5", "--daily", "--warn")
    shown = screen()
    shown.keys("BTab", "BTab")
    shown.wait_for("[7.5 ]")
    shown.keys("BSpace", "0", "Enter")
    shown.wait_for("It takes dollars")
    shown.keys("BSpace", "Enter", "Left")
    shown.wait_for("clear the budget for each session")
    shown.keys("Enter")
    shown.wait_for("ended 0")
    assert budgets() == {"daily": (7.5, "warn")}
    assert not (home / ".claude").exists()


@pytest.mark.parametrize("key", ["q", "C-c"])
def test_leaving_changes_nothing_and_gives_the_terminal_back(screen, home, key):
    shown = screen()
    shown.keys("-l", "\x1b[<0;6;6M")  # A click on the first pill.
    shown.wait_for("[ ] brand")
    shown.keys(key)
    shown.wait_for("Nothing was changed. ended")
    assert (list(home.iterdir()), shown.format("#{cursor_flag} #{alternate_on}")) == ([], "1 0")


def test_the_last_page_says_that_your_own_line_is_replaced(screen, home):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"statusLine": {"command": "mine"}}')
    shown = screen()
    shown.keys("b")
    shown.wait_for("into ~/.claude/settings.json, in place of yours")


def test_it_says_why_it_cannot_run(window, cockpit, home):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text("{,")
    window.keys("cockpit setup", "Enter")
    window.wait_for("not valid JSON")
    assert "needs a terminal" in cockpit("setup", status=1)
    configure("[statusline")
    window.keys("cockpit setup", "Enter")
    window.wait_for("not valid TOML")


@given(st.lists(st.sampled_from(KEYS), max_size=60), st.integers(10, 200), st.integers(1, 60))
def test_any_keys_leave_valid_settings_and_a_frame_that_fits(keys, width, height):
    form = Form(
        Choices(Settings(), Rules(), "user", {"user": "install"}, TmuxChoice(offered=["keys", "segment"]))
    )
    for key in keys:
        form.press(key)
    lines = frame(form, ClientSettings(), width, height).lines
    assert len(lines) == height
    assert max(wcswidth(re.sub(r"\x1b\[[\d;]*[mK]", "", line)) for line in lines) <= width
    for option, value in form.choices.changed_settings().items():
        assert checked(option, value) == value


def test_a_new_share_of_a_limit_spares_the_same_sessions():
    before = Budget("limit", 80, "pause", window="5h", spared=["s1"])
    wanted = BudgetChoice(before, before, "85", "pause").wanted()
    assert (wanted.amount, wanted.spared) == (85, ["s1"])


def test_a_second_click_on_a_text_field_types_nothing():
    form = Form(Choices(Settings(), Rules(), "user", {"user": "install"}, TmuxChoice(offered=[])))
    while not (rows := [row for row, field in enumerate(form.fields) if field.takes_words]):
        form.press("KEY_TAB")
    form.click(rows[0])
    form.click(rows[0])
    assert form.fields[rows[0]].value == ""
