"""The tab of every session."""

import json
import time
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wcwidth import wcswidth

from agent_cockpit.panes import prompting
from agent_cockpit.sessions.notes import note_of
from agent_cockpit.state import files
from agent_cockpit.state.keeper_state import keeper_state_path
from support.clients import Listener
from support.desk import Viewer, data
from support.payloads import five_hour
from support.player import logged
from support.repos import repository
from support.terminal import Terminal
from support.waiting import until

ODD = "設計 \x1b[2J\x1b]0;x\x07\u202e #(ls) API_KEY=hunter2hunter2 end"


def listed():
    return {each["id"]: each["status"] for each in data("sessions")["sessions"]}


def test_with_no_session_it_says_so_and_draws_no_zero(cockpit_pane):
    text = cockpit_pane("sessions", "--once")
    assert ("No session is running" in text, "$" in text) == (True, False)


def test_those_that_wait_come_first_across_profiles(asker, home):
    asker("idle")
    shop = repository(home / "shop")
    working = asker("works", cwd=shop).work().call(command="npm test")
    working.hook("SubagentStart", agent_id="a", agent_type="Explore")
    working.says(4.18, session_name="cart", **five_hour(38, time.time() + 7700))
    elsewhere = asker("first", CLAUDE_CONFIG_DIR=str(home / "work"))
    elsewhere.player.profile = home / "work"
    elsewhere.work().ask(command="make")
    asker("second").work().ask("AskUserQuestion")
    asker("done").work().finish()
    assert list(listed()) == ["first", "second", "done", "works", "idle"]
    text = Viewer("sessions", width=120).text
    assert "◆ 2 waiting ✓ 1 finished ● 1 working ○ 1 idle $4.18 today" in text
    assert "38% ↻ 2h09" in text
    assert "shop main cart Bash: npm test ◈ 1 25% $4.18" in text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ahead_s", "timer", "color"), [(0, "", ""), (40, "4", "blue"), (130, "▲ 2m", "amber")]
)
def test_an_action_shows_its_timer_after_30_s_and_amber_after_2_minutes(asker, ahead_s, timer, color):
    asker("s1").work().call(command="make")
    viewer = Viewer("sessions", width=60)
    viewer.ahead_s = ahead_s
    viewer.lines()
    line = next(line for line in viewer.frame.lines if any(span.text == "Bash: make" for span in line))
    before = line[[span.text for span in line].index("Bash: make") - 1]
    assert (before.text.strip()[: len(timer) or None], before.style.removeprefix("on-selected").strip()) == (
        timer,
        color,
    )


def test_the_wait_for_a_permission_is_no_part_of_an_actions_time(asker):
    session = asker("s1").work().call(command="make").ask(command="make")
    session.register("busy", statusUpdatedAt=(time.time() + 100) * 1000)
    viewer = Viewer("sessions", width=60)
    viewer.ahead_s = 110
    assert "▌ Bash: make" in viewer.text


@pytest.mark.slow
def test_a_nickname_is_typed_kept_and_carried_over_a_clear(asker, cockpit):
    session = asker("s1").work()
    viewer = Viewer("sessions").press("n", *"my q8", "enter")
    assert ("my q8" in viewer.selected, viewer.left) == (True, None)
    assert "at most 40" in viewer.press("n", *"x" * 40, "enter").frame.message.text
    assert note_of("s1").nickname == "my q8"
    assert cockpit("name", "the", "cart") == "Session s1 is now the cart.\n"
    assert "is now the cart" in cockpit("name", "the cart", "--session", "The Cart")
    assert "the cart" in cockpit("ls")
    until(lambda: files.stamp(keeper_state_path("s1")))
    session.player.session_id = "s2"
    session.hook("SessionStart", source="clear")
    until(lambda: note_of("s2").nickname == "the cart")
    assert list(listed()) == ["s2"]


def test_the_selection_stays_on_top_until_it_is_moved(asker):
    first, second = asker("s1").work("One"), asker("s2").work("Two")
    viewer = Viewer("sessions", width=60, height=30)
    second.ask(command="make")
    assert "make" in viewer.selected
    assert "One" in viewer.press("down").selected
    second.answer()
    first.finish()
    assert "One" in viewer.selected
    assert viewer.press("escape").left == "escape"


@pytest.mark.usefixtures("no_keeper")
@pytest.mark.tmux
def test_only_sessions_that_were_cut_short_are_listed_as_ended(asker, window, home):
    with Terminal(home.parent / "other.sock") as doomed:
        doomed.open()
        sessions = {
            "killed": asker("killed").work(),
            "left": asker("left").work(),
            "closed": asker("closed", window).work(),
            "with-tmux": asker("with-tmux", doomed).work(),
            "headless": asker("headless", CLAUDE_CODE_SESSION_ATTENDED="0").work(),
            "empty": asker("empty"),
        }
    for name, reason in {"left": "prompt_input_exit", "closed": "other", "with-tmux": "other"}.items():
        sessions[name].hook("SessionEnd", reason=reason)
    for session in sessions.values():
        session.player.die()
    until(lambda: listed() == {"with-tmux": "ended", "killed": "ended"}, listed)
    assert "crashed" in Viewer("sessions").press("x").selected
    assert listed() == {"killed": "ended"}
    asker("killed", source="resume").work()
    assert listed() == {"killed": "working"}


def test_enter_resumes_a_crashed_one_in_its_folder_and_profile(asker, window, program, home, monkeypatch):
    program("claude", 'echo "$PWD|$CLAUDE_CONFIG_DIR|$*"; cat')
    (folder := home / "it's #S;").mkdir()
    asker("s1", cwd=folder, CLAUDE_CONFIG_DIR=str(home / "work")).work().player.die()
    viewer = Viewer("sessions")
    assert "this is not a tmux pane" in viewer.press("enter").frame.message.text
    monkeypatch.setenv("TMUX", window.env()["TMUX"])
    viewer.press("enter", "enter")
    window.wait_for(f"{folder}|{home}/work|--resume s1", pane="%1")
    assert window.panes() == ["%0", "%1"]


def test_any_keys_at_any_size_fill_the_screen_exactly_and_outside_text_stays_text(asker, window, home):
    (folder := home / ODD).mkdir()
    pane = window.new_window("echo API_KEY=hunter2hunter2; cat")
    asker("s1", window, pane, cwd=folder).work(ODD).ask(ODD, command=ODD).says(1, session_name=ODD)
    asker("s2", cwd=folder).work(ODD).call(command=ODD).says(1234.5, **five_hour(95, time.time() + 99))
    asker("s3", cwd=folder).work(ODD).player.die()
    keys = st.sampled_from([*"jkn/?y8G", "down", "escape", "pgdown", "home", "left"])

    @settings(max_examples=40)
    @given(st.lists(keys, max_size=8), st.integers(1, 160), st.integers(1, 50))
    def check(pressed, width, height):
        viewer = Viewer("sessions", width=width, height=height)
        for key in ["home", *pressed]:
            lines = viewer.press(key).lines()
            assert [wcswidth(line) for line in lines] == [width] * height
            assert "hunter2" not in "".join(lines) + (viewer.copied or "")

    check()
    assert ("hunter2" in json.dumps(data("sessions")), logged()) == (False, "")


def test_ls_agrees_that_a_lead_works_while_its_teammate_in_a_pane_does(asker, window, told):
    lead, pane = asker("s1"), Listener(window, "--agent-id", "ann@session-s1")
    lead.list_members(ann=pane.pane)
    asker("s2", at=pane, team="session-s1", name="ann").begin_turn()
    in_ls = {each["id"]: each["status"] for each in told("ls")["sessions"]}
    assert in_ls == listed() == {"s1": "working", "s2": "working"}


def test_a_limit_that_will_not_last_at_this_pace_is_marked_as_on_its_pill(asker):
    assert "▲ out in" in asker("s1").says(1, **five_hour(50, time.time() + 4 * 3600))
    assert "50% ▲" in Viewer("sessions").text


def test_after_a_prompt_has_reached_some_a_second_enter_is_only_for_the_others(asker, monkeypatch):
    asker("s1"), asker("s2")
    sent = []

    def send(refs, _text):
        sent.append(sorted(ref.id for ref in refs))
        return [SimpleNamespace(state="failed" if ref.id == "s2" else "delivered", why="no") for ref in refs]

    monkeypatch.setattr(prompting, "send", send)
    monkeypatch.setattr(prompting, "why_no_letters", lambda ref: "it is another client" * (ref.id == "s2"))
    assert "Not sent to" in Viewer("sessions", height=30).press("M", "s").type("Go").press("enter").text
    assert sent == [["s1", "s2"], ["s2"]]
