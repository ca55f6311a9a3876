"""What every tab shares, and the details."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wcwidth import wcswidth

from agent_cockpit.cli.demo.transcript_writer import use
from agent_cockpit.config.features import SESSION_TABS
from agent_cockpit.panes.editor import editor_command
from agent_cockpit.panes.tabs.turns import TurnsTab
from agent_cockpit.panes.ui.palette import Palette
from support import homes
from support.desk import Viewer, Writer, data
from support.payloads import status
from support.player import configure, logged

KEYS = [
    *"123456jkrfaxtg[]npu/?ye",
    "enter",
    "enter",
    "down",
    "down",
    "escape",
    "pgdown",
    "end",
    "home",
    "left",
    "tab",
]


def prompts(count):
    writer = Writer()
    for number in range(count):
        writer.prompt(f"Prompt {number}.")
        writer.reply("Done.")
    return writer


@pytest.mark.slow
@pytest.mark.parametrize("name", ["agents", "edits", "workflow", "inventory"])
def test_any_keys_at_any_size_fill_the_screen_exactly(name):
    homes.unpack(name)

    @settings(max_examples=30)
    @given(st.lists(st.sampled_from(KEYS), max_size=14), st.integers(1, 160), st.integers(1, 50))
    def check(keys, width, height):
        viewer = Viewer("agents", width=width, height=height)
        for key in keys:
            assert [wcswidth(line) for line in viewer.press(key).lines()] == [width] * height
        assert logged() == ""

    check()


@pytest.mark.slow
@pytest.mark.parametrize("tab", [*SESSION_TABS, "team"])
def test_outside_text_stays_text_and_loses_its_secrets(tab, home):
    odd = "設計 \x1b[2J\x1b]0;x\x07\u202e #(ls) API_KEY=hunter2hunter2 end"
    writer = Writer()
    writer.prompt(odd)
    writer.call("Bash", odd, failed=True, command=odd)
    writer.edit(odd.replace("API_KEY", ""), "", odd, by=writer.start("a", odd, agentType=odd, name=odd))
    writer.reply(odd)
    viewer, seen = Viewer(tab, width=70), [json.dumps(data(tab))]
    for _ in range(4):
        seen += [viewer.press("down", "enter", "y").text, viewer.copied]
        assert {wcswidth(line) for line in viewer.lines()} == {70}
        viewer.press("left")
    assert not any(each in "".join(seen) for each in ("\x1b", "\x07", "\u202e", "KEY=hunter2"))


@pytest.mark.slow
@pytest.mark.parametrize("tab", [*SESSION_TABS, "team"])
def test_an_empty_session_says_so_in_each_tab_and_draws_no_zero(tab, player):
    player.hook("SessionStart", source="startup")
    text = Viewer(tab, width=60).text
    assert any(words in text for words in ("yet", "before the first", "none"))
    assert ("$0" in text, "0%" in text, logged()) == (False, False, "")


def test_the_ascii_style_draws_only_ascii():
    homes.unpack("agents")
    viewer, palette = Viewer("agents", height=40), Palette("dark", is_ascii=True)
    for keys in (*"123456?", ["4", "enter"], ["1", "enter"]):
        viewer.press(*keys)
        assert "".join(map(palette.paint, viewer.frame.lines)).isascii()


def test_the_selection_stays_put_as_rows_arrive():
    writer = prompts(30)
    viewer = Viewer("turns", height=20).press(*["down"] * 12)
    selected, row = viewer.selected, [line[0] for line in viewer.lines()].index("▌")
    writer.prompt("Another")
    writer.call("Bash", command="ls")
    assert (viewer.selected.split()[:4], [line[0] for line in viewer.lines()].index("▌")) == (
        selected.split()[:4],
        row,
    )


def test_paging_the_ends_and_the_wheel():
    prompts(30)
    viewer = Viewer("turns", height=20)
    assert "Prompt 0." in viewer.press("end").selected
    assert "Prompt 0." not in viewer.press("pgup").text
    assert "Prompt 29." in viewer.press("home").selected
    viewer.controls.wheel(5, 5, 1)
    assert "Duration" not in viewer.text


def test_the_filter_takes_digits_and_q_as_text():
    prompts(30)
    viewer = Viewer("turns", height=30).press("/", *"t 17q", "backspace")
    assert (viewer.text.count("Prompt"), viewer.frame.tab, viewer.left) == (1, "turns", None)
    assert viewer.press("enter", "down", "y").copied == "Prompt 17."
    assert viewer.press("escape").text.count("Prompt") > 1
    assert viewer.press("q").left == "q"


def test_clicks_switch_select_and_open():
    homes.unpack("edits")
    viewer = Viewer("agents", height=40).click("Turns")
    assert "Run the tests" in viewer.click("[[failures]]").selected
    assert "← Turn" in viewer.click("[[failures]]").text
    assert "Duration" in viewer.click("← Turn").text
    assert "open the file in your editor" in viewer.click("? help").text


def test_an_error_in_one_tab_stays_in_that_tab(monkeypatch):
    homes.unpack("agents")
    monkeypatch.setattr(TurnsTab, "rows", lambda *_: 1 / 0)
    viewer = Viewer("turns")
    assert "This page failed: ZeroDivisionError" in viewer.text
    assert ("Plan the refactor" in viewer.press("1").text, "ZeroDivisionError" in logged()) == (True, True)


def test_agents_are_filtered_and_have_their_detail():
    homes.unpack("agents")
    viewer = Viewer("agents")
    assert "✓ 4 done ✗ 1 failed ■ 1 stopped" in viewer.text
    assert "│ │ ✉ 1 → Map the code\n│ └─✓ Fix the cart general-purpose built-in" in viewer.text
    assert ("Audit" in viewer.press("f").text, "Map the code" in viewer.text) == (True, False)
    assert "No agent is running." in viewer.press("r").text
    detail = viewer.press("a").open("Fix the cart").text
    for text in (
        "started by Plan the refactor",
        "[[fixer]] Fix it",
        "The cart is fixed.",
        "Edit 1 ━",
        "src/cart.py +1 −1",
    ):
        assert text in detail
    assert "+ return 0 + sum" in viewer.open("Edit src/cart.py").text


def test_a_turn_and_a_command_have_their_detail():
    homes.unpack("edits")
    viewer = Viewer("turns").open("[[failures]]")
    assert all(text in viewer.text for text in ("3 failed", "One test fails.", "✗ Read src/missing.py"))
    assert "Exit code 3\n1 failed" in viewer.open("echo '1 failed'").text
    assert viewer.press("y").copied == "echo '1 failed' >&2; exit 3"


def test_a_background_commands_output_is_followed_to_its_end(home):
    writer, output = prompts(1), home / "b1.output"
    output.write_text("".join(f"line {number}\n" for number in range(50_000)))
    call = writer.call(
        "Bash", kept={"backgroundTaskId": "b1", "backgroundOutputPath": str(output)}, command="make"
    )
    viewer = Viewer("turns").open("make")
    assert ("background" in viewer.text, "line 49999" in viewer.text, "line 49000" in viewer.text) == (
        True,
        True,
        False,
    )
    writer.notify("b1", call, "failed", 'Background command "make" failed with exit code 4')
    assert "failed · exit 4" in viewer.text


def test_the_context_tab(player):
    configure('[currency]\nsymbol = "€"\nrate = 2')
    writer = Writer()
    writer.prompt("Go")
    call = use("Read", file_path=f"{writer.cwd}/big.log")
    writer.reply(call)
    writer.result(call, "x" * 400_000)
    writer.reply("Done.", context=353_000, output=0)
    player.transcript = writer.path
    player.render(
        status(4.18, tokens=353_000, percent=88, rate_limits={"five_hour": {"used_percentage": 92}})
    )
    text = Viewer("context").text
    for part in (
        "88% ▲▲ · 353k of 400k",
        "compacts at 367k",
        "$4.18 €8.36",
        "92% ▲▲",
        "Read shop/big.log ~100k",
    ):
        assert part in text
    assert sum(data("context")["estimate_tokens"].values()) == pytest.approx(353_000, abs=3)


def test_the_exact_count_runs_on_its_key_alone(program, home):
    prompts(1).cwd.mkdir()
    usage = {"total_tokens": 7809, "categories": [{"name": "System tools", "tokens": 7809, "kind": "used"}]}
    program("claude", f"touch {home}/ran; echo '{json.dumps({'context_usage': usage})}'")
    viewer = Viewer("context")
    assert not (home / "ran").exists()
    assert "System tools 7.8k" in viewer.press("x").text
    program("claude", "echo 'Not logged in' >&2")
    assert "No exact count: Not logged in" in viewer.press("x").text


def test_the_projects_folder_is_left_out_only_where_a_path_begins_with_it():
    writer = Writer(cwd=Path("/app"))
    writer.prompt("Go")
    writer.call("Bash", command='ls /srv/app/logs "/app/src" --to=/app/out /app/ -l')
    assert 'ls /srv/app/logs "src" --to=out /app/ -l' in Viewer("turns").open("Go").text


def test_a_tilde_stands_only_for_the_whole_home_folder(home):
    writer = Writer()
    for folder in (home, f"{home}ice"):
        writer.prompt(f"{folder}/CLAUDE.md")
        writer.reply("Done.")
    text = Viewer("context", width=200).text
    assert ("~/CLAUDE.md" in text, f"{home}ice/CLAUDE.md" in text) == (True, True)


def test_the_editor_is_the_one_that_config_edit_takes(monkeypatch):
    monkeypatch.setenv("EDITOR", "ed")
    monkeypatch.setenv("VISUAL", "vim")
    assert editor_command("a.py", 2)[2:] == ['vim "$@"', "sh", "+2", "a.py"]


def test_the_help_names_the_tab_by_its_title_in_the_table():
    Writer().prompt("Hello")
    assert "\nDiffs ─" in Viewer("diffs").press("?").text
