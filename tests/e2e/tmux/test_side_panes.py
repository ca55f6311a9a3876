import os
import shutil
from unittest.mock import patch

import psutil
import pytest

from agent_cockpit.tmux.own_pane import OwnPane
from agent_cockpit.tmux.server import Tmux
from agent_cockpit.tmux.window import LAYOUT, ROLE, read_window
from support.player import configure
from support.waiting import until

PLACES = "#{pane_id} #{pane_left},#{pane_top} #{pane_width}x#{pane_height}"
TABS = "#{@cockpit-tab}"


def test_it_opens_beside_without_focus_switches_and_gives_the_layout_back(window, control, session_in):
    session_in()
    window.tmux("split-window", "-d", "-h", "-l", 47, "-t", "%0")
    window.tmux("split-window", "-d", "-v", "-l", 9, "-t", "%0")
    layout = window.format("#{window_layout}")
    control("open", "turns")
    window.wait_for("Mend the cart", pane="%3")
    assert (window.panes(PLACES)[-1], window.format("#{pane_active}")) == ("%3 100,0 60x40", "1")

    window.keys("/", pane="%3")  # Neither a filter nor copy mode may swallow the switch.
    window.tmux("copy-mode", "-t", "%3")
    control("open", "agents")
    window.wait_for("No agents yet", pane="%3")
    control("open")
    assert window.panes(TABS) == ["", "", "", "agents"]
    control("close")
    assert (
        window.format("#{window_layout}"),
        "cockpit" in window.tmux("show-options", "-w", "-t", "%0"),
    ) == (layout, False)
    assert control("close") == ""


@pytest.mark.parametrize("key", ["q", "C-c"])
def test_closing_it_from_inside_gives_the_layout_back_too(window, control, key):
    window.tmux("split-window", "-d", "-h", "-l", 47, "-t", "%0")
    layout = window.format("#{window_layout}")
    control("open")
    window.wait_for("No session in this window", pane="%2")
    window.keys(key, pane="%2")
    until(lambda: window.format("#{window_layout}") == layout)


def test_toggle_knows_the_tab_that_a_key_chose(window, control, session_in):
    session_in()
    configure("[pane]\ntab = 'tree'\nwidth = 44")
    control("toggle")
    window.wait_for("No file is in use", pane="%1")
    assert window.format("#{pane_width}", "%1") == "44"
    window.keys("4", pane="%1")
    until(lambda: window.panes(TABS) == ["", "turns"])
    control("toggle", "diffs")
    assert window.panes(TABS) == ["", "diffs"]
    control("toggle", "2")
    assert window.panes() == ["%0"]


def test_new_gives_a_tab_a_pane_of_its_own(window, control):
    for tab in ("agents", "diffs", "diffs"):
        control("open", tab, "--new")
    # The first may move aside for a moment, until it sees that the new pane is a side pane too.
    until(lambda: window.panes(f"{TABS} #{{pane_left}}") == [" 0", "agents 100", "diffs 100"])
    control("close", "agents")
    assert window.panes(TABS) == ["", "diffs"]


def test_all_is_a_window_of_six_that_ends_with_the_one_that_it_shows(window, control, session_in):
    session_in()
    window.tmux("new-window", "-d")
    control("open", "all")
    control("open", "all")
    wall = dict(line.split() for line in window.panes(f"{TABS} #{{pane_id}}") if line[0] != " ")
    assert sorted(wall) == ["agents", "context", "diffs", "inventory", "tree", "turns"]
    window.wait_for("Mend the cart", pane=wall["turns"])
    control("toggle", "all")
    assert window.panes() == ["%0", "%1"]
    control("toggle", "all")
    window.keys("exit", "Enter")
    until(lambda: window.panes() == ["%1"])


def test_each_window_has_its_own_pane_and_session(window, control, session_in):
    window.tmux("new-window", "-d")
    session_in("%0", "s1", "In the first")
    session_in("%1", "s2", "In the second")
    control("open", "turns")
    control("open", "turns", "--pane", "%1")
    window.wait_for("In the first", pane="%2")
    window.wait_for("In the second", pane="%3")
    assert "In the first" in control("turns", "--once")


def test_it_follows_a_clear_and_a_restart_but_not_a_child(window, control, session_in):
    first = session_in()
    control("open", "turns")
    window.wait_for("Mend the cart", pane="%1")
    child = session_in("%0", "child", "By claude -p")
    first.call("Bash", command="claude -p")
    window.wait_for("✓ claude -p", pane="%1")
    assert "Mend the cart" in control("turns", "--once")
    child.player.die()

    first.player.hook("SessionEnd", reason="clear")
    first.player.session_id, first.player.transcript = "s2", first.path.with_name("s2.jsonl")
    first.player.hook("SessionStart", source="clear")
    window.wait_for("No turns yet", pane="%1")
    first.player.die()
    window.wait_for("ended", pane="%1")
    session_in("%0", "s1", "Back again")
    window.wait_for("2 Back again", pane="%1")
    window.wait_for("ended", pane="%1", present=False)


@pytest.mark.parametrize("count", [1, 2])
def test_it_keeps_its_place_when_the_window_is_laid_out_anew(window, control, count):
    for tab in ("agents", "diffs")[:count]:
        control("open", tab, "--new")
    window.wait_for("No session", pane="%1")
    for _ in range(2):
        window.tmux("split-window", "-d", "-t", "%1", ";", "select-layout", "-t", "%0", "main-vertical")
    until(
        lambda: window.panes("#{@cockpit-role} #{pane_left} #{pane_width}").count("side 100 60") == count,
        lambda: window.panes(PLACES),
    )
    assert sum(line.endswith(" 100") for line in window.panes("#{pane_id} #{pane_left}")) == count
    assert window.format("#{pane_active}") == "1"


def test_it_keeps_its_width_when_a_neighbour_closes_and_goes_with_the_last(window, control):
    window.tmux("new-window", "-d", ";", "split-window", "-d", "-h", "-t", "%0")
    window.tmux("set-option", "-g", "remain-on-exit", "off")
    control("open")
    window.wait_for("No session", pane="%3")
    process = psutil.Process(int(window.format("#{pane_pid}", "%3")))
    window.tmux("kill-pane", "-t", "%2")
    until(lambda: window.format("#{pane_width}", "%3") == "60")
    window.keys("exit", "Enter")
    until(lambda: window.panes() == ["%1"])
    until(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)


def test_panes_go_by_id_whatever_the_indexes_the_locale_and_the_folders(window, control, session_in, home):
    (odd := home / "C#Sharp␞\nline").mkdir()
    window.tmux("set-option", "-g", "base-index", 1, ";", "set-option", "-g", "pane-base-index", 1)
    window.tmux("new-window", "-c", str(odd).replace("#", "##"))
    session_in("%1")
    control("open", "turns", "--pane", "%1", LC_ALL="C", TMUX_PANE="")
    window.wait_for("Mend the cart", pane="%2")
    control("close", "--pane", "0:1", LC_ALL="C", TMUX_PANE="")
    control("open", "all", LC_ALL="C", TMUX_PANE="")
    assert window.panes("#{@cockpit-follows}") == ["", "", *["%1"] * 6]


def test_a_side_pane_does_not_start_through_the_users_shell(window, control, program):
    window.tmux("set-option", "-g", "default-shell", program("odd-shell", "exit 1"))
    control("open", EDITOR="it's;")
    window.wait_for("No session", pane="%1")
    assert psutil.Process(int(window.format("#{pane_pid}", "%1"))).environ()["EDITOR"] == "it's;"


@pytest.mark.parametrize(("columns", "flags"), [(120, ["--popup"]), (70, [])])
def test_a_popup_floats_and_a_narrow_window_gets_one(window, control, session_in, attached, columns, flags):
    session_in()
    outer = attached(columns)
    until(lambda: window.format("#{window_width}") == str(columns))
    control("open", "turns", *flags)
    outer.wait_for("Mend the cart")
    assert window.panes() == ["%0"]
    outer.keys("Escape")
    outer.wait_for("Mend the cart", present=False)


def test_what_cannot_be_done_is_said(window, control, cockpit_pane, program, home):
    assert "no pane %99" in control("open", "--pane", "%99", status=1)
    assert "no pane %99" in control("agents", "--once", "--pane", "%99", status=1)
    assert "choose from agents" in control("open", "x", status=1)
    assert "could be turns or tree" in control("open", "t", status=1)
    assert "attached" in control("open", "--popup", status=1)
    assert "No session yet" in control("agents", "--json", status=1)
    assert "no session is called 'zz'" in control("open", "--session", "zz", status=1)
    assert "not a tmux pane" in cockpit_pane("open", status=1)
    assert "tmux:" in cockpit_pane("open", status=1, TMUX=f"{home}/gone,1,0", TMUX_PANE="%0")
    (home / "cockpit-pane").symlink_to(shutil.which("cockpit-pane"))
    assert "tmux is not installed" in control("open", status=1, PATH=str(home))
    old = program("tmux", "echo tmux 3.1c")
    assert "tmux 3.1c is too old" in control("open", status=1)
    old.unlink()


def test_an_open_pane_takes_the_session_that_is_named_and_comes_out_of_a_zoom(window, control, session_in):
    session_in("%0", "s1", "Of this window")
    session_in("%0", "other", "Of elsewhere").player.die()
    control("open", "turns")
    window.wait_for("Of this window", pane="%1")
    window.tmux("resize-pane", "-Z", "-t", "%0")
    control("open", "--session", "oth")
    window.wait_for("Of elsewhere", pane="%1")
    assert (window.format("#{window_zoomed_flag}"), window.panes(TABS)) == ("0", ["", "turns"])


def test_a_narrower_terminal_leaves_it_readable_and_a_wider_one_gives_its_width_back(window, control):
    control("open")
    window.wait_for("No session", pane="%1")
    for columns, width in ((120, 45), (80, 30), (160, 60)):
        window.resize(columns)
        until(
            lambda width=width: window.format("#{pane_width}", "%1") == str(width),
            lambda: window.panes(PLACES),
        )


def test_a_long_list_that_first_showed_only_its_start_has_its_end_for_the_next_key(
    window, control, session_in
):
    writer = session_in(prompt="The oldest prompt")
    for number in range(80):
        writer.reply("Done.")
        writer.prompt(f"Prompt {number}")
    control("open", "agents")
    window.wait_for("No agents yet", pane="%1")
    window.keys("4", "G", pane="%1")
    window.wait_for("The oldest prompt", pane="%1")


def test_a_terminal_that_is_resized_before_its_first_look_leaves_it_readable(window):
    tmux = Tmux(window.format("#{socket_path}"))
    window.tmux("set-option", "-w", "-t", "%0", LAYOUT, window.format("#{window_layout}"))
    window.tmux("split-window", "-d", "-h", "-l", 60, "-t", "%0")
    window.tmux("set-option", "-p", "-t", "%1", ROLE, "side")
    with patch.dict(os.environ, COLUMNS="60", LINES="40"):
        own_pane = OwnPane(tmux, "%1", "turns")
    window.resize(120)
    own_pane.settle(read_window(tmux, "%1"), now=100)
    assert window.format("#{pane_width}", "%1") == "45"


def test_it_takes_its_place_again_once_a_floating_pane_has_gone(window, control):
    if "new-pane" not in window.tmux("list-commands"):
        pytest.skip("panes float since tmux 3.7")
    control("open", "agents")
    window.wait_for("No session", pane="%1")
    window.tmux("new-pane", "-d", "-t", "%0", "-x", 150, "-y", 10)
    window.tmux("split-window", "-d", "-t", "%1", ";", "select-layout", "-t", "%0", "main-vertical")
    window.tmux("kill-pane", "-t", "%2")
    until(
        lambda: "side 100 60" in window.panes("#{@cockpit-role} #{pane_left} #{pane_width}"),
        lambda: window.panes(PLACES),
    )
