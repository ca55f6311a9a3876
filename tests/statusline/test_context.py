import pytest

from support.payloads import status
from support.scene import Scene


@pytest.mark.parametrize(
    ("tokens", "percent", "size", "tone", "pill"),
    [
        (300_000, 30, 1_000_000, "calm", "▰▰▱▱▱ 30% 300k"),
        (300_000, 75, 1_000_000, "calm", "▰▰▰▰▱ 75% 300k"),
        (306_000, 77, 1_000_000, "calm", "▰▰▰▰▱ 77% 306k"),
        (307_000, 77, 1_000_000, "warning", "▰▰▰▰▱ 77% 307k ▲ compacts at 367k · 60k left"),
        (346_000, 87, 1_000_000, "warning", "▰▰▰▰▱ 87% 346k ▲ compacts at 367k · 21k left"),
        (353_000, 88, 1_000_000, "danger", "▰▰▰▰▱ 88% 353k ▲▲ compacts at 367k · 14k left"),
        (150_000, 75, 200_000, "warning", "▰▰▰▰▱ 75% 150k ▲ compacts at 167k · 17k left"),
        (372_000, 48, 1_000_000, "calm", "▰▰▱▱▱ 48% 372k"),
        (300_000, 100, 200_000, "plain", "300k of 200k?"),
    ],
)
def test_the_tone_follows_the_distance_to_the_real_compaction(tokens, percent, size, tone, pill):
    scene = Scene().report(tokens=tokens, percent=percent, size=size)
    assert (scene.tone("context"), scene.pill("context")) == (tone, f"context {pill}")


def test_the_window_is_found_from_the_percentage():
    assert Scene("a").report(tokens=300_000, percent=75).session().context.left == 67_000
    assert Scene("b").report(tokens=300_000, percent=30).session().context.left == 667_000


def test_the_last_replys_output_counts_against_what_is_left():
    assert "· 4k left" in Scene().report(tokens=353_000, percent=88, output=10_000).pill("context")


def test_the_thresholds_are_settings():
    assert "67k left" in Scene(context_warn_points=20).report(tokens=300_000, percent=75).pill("context")


@pytest.mark.parametrize("percent", [25, 83])
def test_a_window_from_the_clients_settings(percent):
    scene = Scene()
    scene.keeper.settings.window = 300_000
    assert "83% 250k ▲ compacts at 267k · 17k left" in scene.report(tokens=250_000, percent=percent).pill(
        "context"
    )


@pytest.mark.parametrize(
    ("variable", "value", "percent", "point"),
    [
        ("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "1000000", 20, 967_000),
        ("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "250000", 80, 217_000),
        ("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "50", 20, 490_000),
        ("DISABLE_AUTO_COMPACT", "1", 20, None),
    ],
)
def test_a_window_from_the_environment(monkeypatch, variable, value, percent, point):
    monkeypatch.setenv(variable, value)
    assert Scene().report(tokens=200_000, percent=percent).session().context.compacts_at == point


def test_with_compaction_off_there_is_no_countdown():
    scene = Scene()
    scene.keeper.settings.auto_compact = False
    assert scene.report(tokens=150_000, percent=75, size=200_000).pill("context") == "context ▰▰▰▰▱ 75% 150k"


def test_after_a_compaction_the_size_is_approximate_until_the_next_reply():
    scene = Scene().report(usd=2, tokens=160_000, percent=80, size=200_000).later(5)
    scene.hook("SessionStart", source="compact")
    assert scene.pill("context") == "context compacted"
    scene.keeper.compacted_at, scene.keeper.compacted_to_tokens = scene.now, 20_000
    assert (scene.pill("context"), scene.pill("cost")) == ("context ▰▱▱▱▱ ~10% ~20k", "cost $2.00")
    assert (
        scene.report(usd=2, tokens=24_000, percent=12, size=200_000).pill("context")
        == "context ▰▱▱▱▱ 12% 24k"
    )


def test_a_reply_with_no_usage_changes_nothing_and_a_new_session_has_no_figure():
    scene = Scene()
    assert scene.pill("context") is None
    scene.report(tokens=90_000, percent=45, size=200_000)
    for percent in (0, None):
        assert (
            scene.report(tokens=0, percent=percent, size=200_000).pill("context") == "context ▰▰▱▱▱ 45% 90k"
        )


def test_what_the_last_turn_added():
    scene = Scene().report(tokens=100_000, percent=25).prompt("p").report(tokens=108_300, percent=27)
    assert scene.pill("context") == "context ▰▱▱▱▱ 27% 108k +8.3k"


def test_after_a_resume_the_share_is_still_of_the_compaction_window():
    scene = Scene().hook("SessionStart", source="resume").report(status(tokens=353_000, percent=35))
    assert "88% 353k ▲▲ compacts at 367k" in scene.pill("context")
