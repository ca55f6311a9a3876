import pytest

from agent_cockpit.statusline.draw import draw
from support.payloads import five_hour
from support.scene import START, Scene

RESET = START + 3600


def test_no_limits_no_pills():
    scene = Scene().report()
    assert (scene.pill("5h"), scene.pill("7d")) == (None, None)


def test_one_limit_one_pill():
    scene = Scene().report(rate_limits={"seven_day": {"used_percentage": 21.4, "resets_at": RESET}})
    assert (scene.pill("5h"), scene.pill("7d")) == (None, "7d 21% resets in 1h00")


@pytest.mark.parametrize(
    ("percent", "pill"),
    [
        (1_800_000_000, None),
        (None, None),
        (0, "5h 0% resets in 1h00"),
        (76, "5h 76% resets in 1h00 ▲"),
        (100, "5h 100% resets in 1h00 ▲▲"),
    ],
)
def test_a_garbled_share_is_unknown_and_zero_is_real(percent, pill):
    assert Scene().report(**five_hour(percent, RESET)).pill("5h") == pill


def test_an_idle_session_shows_what_a_busy_one_heard():
    busy, idle = Scene("a", pid=1), Scene("b", pid=2)
    assert "62%" in busy.report(**five_hour(62, RESET)).pill("5h")
    assert "62%" in idle.report(**five_hour(40, RESET)).pill("5h")
    assert idle.later(3600).pill("5h") == "5h reset"
    assert idle.report().pill("5h") == "5h reset"  # The client has dropped it.
    assert " 3% " in busy.later(3600).report(usd=2, **five_hour(3, RESET + 5 * 3600)).pill("5h")
    assert " 3% " in idle.pill("5h")


def test_a_pace_that_runs_out_before_the_reset_is_a_warning_while_it_is_kept_up():
    scene = Scene().report(**five_hour(20, START + 3 * 3600))
    assert scene.pill("5h") == "5h 20% resets in 3h00"
    scene.later(599).report(usd=2, **five_hour(30, START + 3 * 3600))
    assert (scene.tone("5h"), scene.pill("5h")) == ("warning", "5h 30% resets in 2h50 ▲ out in 1h10")
    assert scene.later(1800).pill("5h") == "5h 30% resets in 2h20"


def test_each_profile_has_its_own_limits(home, monkeypatch):
    def shown(session_id, profile, percent):
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", f"{home}/{profile}")
        return Scene(session_id).report(**five_hour(percent, RESET)).pill("5h").split()[1]

    assert [shown("a", "work", 80), shown("b", "own", 5), shown("c", "work/", 70)] == ["80%", "5%", "80%"]


def test_a_red_limit_outstays_calm_pills():
    scene = Scene().report(rate_limits={"seven_day": {"used_percentage": 93, "resets_at": RESET}})
    scene.settings.statusline_max_rows = 1
    line = draw(scene.session(), 44, color=False)
    assert ("93%" in line, "Opus" in line) == (True, False)
