import pytest

from support.terminal import Terminal
from support.waiting import until

SHOWN = ("list-clients", "-F", "#{pane_id}")


@pytest.fixture
def other(home):
    with Terminal(home.parent / "other.sock") as server:
        server.open()
        yield server


def test_the_key_goes_to_the_longest_wait_then_on_through_sessions_and_round(
    asker, window, attached, cockpit
):
    cockpit("tmux", "bind", **window.env())
    outer = attached()
    far = window.tmux("new-session", "-dPF", "#{pane_id}", "cat").strip()
    beside = window.tmux("split-window", "-dPF", "#{pane_id}", "-t", window.new_window(), "cat").strip()
    asker("done", window, window.new_window()).work().finish()
    sessions = [asker(name, window, pane).work().ask() for name, pane in (("z", far), ("a", beside))]
    for pane in (far, beside, far):
        outer.keys("C-b", "a", "j")
        until(lambda pane=pane: window.tmux(*SHOWN).strip() == pane, lambda: window.tmux("show-messages"))
    for session in sessions:
        session.answer()
    assert "Nobody waits for you. 1 session" in cockpit("jump", **window.env())
    outer.keys("C-b", "a", "j")
    until(lambda: window.tmux(*SHOWN).strip() == "%4")


def test_with_no_terminal_attached_it_selects_and_says_how_to_attach(asker, window, cockpit):
    pane = window.new_window()
    asker("s1", window, pane).work().ask(command="make")
    said = cockpit("jump")
    assert window.format("#{window_active}", pane) == "1"
    assert "wants to run Bash: make · tmux 0:1.0" in said
    assert f"To see it: tmux -S {window.socket} attach -t '$0'" in said


def test_it_takes_the_terminal_to_another_server(asker, window, other, attached, cockpit):
    attached()
    asker("s1", other, pane := other.new_window()).work().ask()
    cockpit("jump", **window.env())
    until(lambda: other.tmux(*SHOWN).strip() == pane)


def test_a_pane_is_never_guessed(asker, window, cockpit):
    asker("s1", TERM_PROGRAM="iTerm.app").work().ask(command="make")
    assert "It is not in tmux, but in iTerm2" in cockpit("jump", status=1, **window.env())
    gone = asker("s2", window, "%77").work().ask()
    assert "Its pane is gone" in cockpit("jump", "--session", gone.id, status=1)
    assert "no running session is called 'x'" in cockpit("jump", "--session", "x", status=1)


def test_the_popup_lists_previews_and_jumps(asker, window, attached, cockpit):
    cockpit("config", "set", "alerts.message", "false")
    cockpit("tmux", "bind", **window.env())
    outer, pane = attached(), window.new_window("echo Shall I go on; cat")
    asker("s1", window, pane).work().ask(command="make")
    outer.keys("C-b", "a", "s")
    for words in ("1 waiting", "wants to run Bash: make", "tmux 0:1.0", "│ Shall I go on"):
        outer.wait_for(words)
    outer.keys("Enter")
    outer.wait_for("1 waiting", present=False)
    assert window.tmux(*SHOWN).strip() == pane


def test_a_side_pane_goes_between_one_session_and_all(asker, window, control):
    asker("s1", window).work("Mend the cart")
    control("open", "sessions")
    window.wait_for("1 working", pane="%1")
    window.keys("4", pane="%1")
    window.wait_for("1 turn", pane="%1")
    window.keys("8", "p", pane="%1")
    window.wait_for("1 held", pane="%1")
    window.keys("r", pane="%1")
    window.wait_for("1 working", pane="%1")


def test_the_other_tabs_follow_the_selected_row_until_0(asker, window, control):
    asker("s1", window).work("Mend the cart")
    asker("s2", window, window.new_window()).work("Add coupons").ask()
    control("open", "turns")
    window.wait_for("Mend the cart", pane="%2")
    window.keys("8", pane="%2")
    window.wait_for("a answer", pane="%2")
    window.keys("4", pane="%2")
    window.wait_for("0 goes back", pane="%2")
    window.wait_for("Add coupons", pane="%2")
    window.keys("0", pane="%2")
    window.wait_for("Mend the cart", pane="%2")
    window.wait_for("0 goes back", pane="%2", present=False)
