import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcswidth

from agent_cockpit.cli.samples import STATES, sample
from agent_cockpit.config.features import PRIORITY
from agent_cockpit.config.options import STYLES, color_pair
from agent_cockpit.config.settings import Settings
from agent_cockpit.state.keeper_state import ClientSettings
from agent_cockpit.statusline.draw import draw

ESCAPES = re.compile(r"\x1b\[[0-9;]*m|\x1b]8;;[^\x07]*\x07")
SETTINGS = st.fixed_dictionaries(
    {
        "statusline_pills": st.lists(st.sampled_from([*PRIORITY, "break"]), unique=True, min_size=4),
        "statusline_max_rows": st.integers(1, 4),
        "statusline_style": st.sampled_from(STYLES),
    }
)


def session(state="working", padding=0, **settings):
    return sample(state, Settings(settings), ClientSettings(padding=padding))


def plain(columns, state="working", **settings):
    return draw(session(state, **settings), columns, color=False).split("\n")


def test_the_brand_shortens_then_labels_go_and_only_then_is_there_a_second_row():
    steps = []
    for columns in range(300, 100, -1):
        rows = plain(columns)
        step = ("cockpit" in rows[0], "context" in rows[0], len(rows))
        steps += [step] if step not in steps[-1:] else []
    assert steps == [(True, True, 1), (False, True, 1), (False, False, 1), (False, False, 2)]


@pytest.mark.parametrize(
    ("columns", "rows"),
    [
        (60, ["[◆ waiting] [coupons ±3 ↑2] [ctx 35%] [$4.18] [5h 38%]"]),
        (40, ["[◆ waiting 12s] [ctx 35%] [$4.18]"]),
        (20, ["[◆ waiting]"]),
    ],
)
def test_waiting_context_and_cost_stay_longest(columns, rows):
    assert plain(columns, "waiting", statusline_max_rows=1) == rows


def test_the_priority_is_a_setting():
    assert "Opus" in plain(20, statusline_max_rows=1, statusline_priority=["model"])[0]


def test_order_and_row_breaks_are_settings():
    rows = plain(200, statusline_pills=["model", "brand", "break", "agents"])
    assert rows == ["[Opus 5.6 high effort] [✦ cockpit]", "[◈ 3 agents]"]


@pytest.mark.parametrize("columns", [80, 120])
def test_the_compaction_warning_is_whole_in_an_ordinary_terminal(columns):
    assert "compacts at 367k · 14k left" in "".join(plain(columns, "compacting"))


@given(SETTINGS, st.sampled_from(list(STATES)), st.integers(1, 260), st.integers(0, 3), st.booleans())
def test_no_row_is_too_wide_and_each_closes_its_colours_and_links(settings, state, columns, padding, color):
    shown = session(state, padding, **settings)
    shown.statusline.name, shown.statusline.pr_url = (
        "設計 🚀 " * 9,
        "https://example.com/pull/482",
    )
    rows = draw(shown, columns, color).splitlines()
    assert len(rows) <= settings["statusline_max_rows"]
    for row in rows:
        assert 0 < wcswidth(ESCAPES.sub("", row)) <= columns - 4 - 2 * padding
        assert not row.startswith(" ")  # The client would trim it.
        assert row.endswith("\x1b[0m") if color else "\x1b" not in row
        assert row.count("\x1b]8;;h") == row.count("\x1b]8;;\x07")


@given(SETTINGS, st.sampled_from(list(STATES)), st.integers(30, 260))
def test_time_alone_never_changes_the_number_of_rows(settings, state, columns):
    shown, counts = session(state, **settings), set()
    for step_s in (0, 1, 50, 120, 50, 400, 600, 2400, 3000):
        shown.now += step_s
        shown.duration_s += step_s
        counts.add(len(draw(shown, columns).split("\n")))
    assert len(counts) == 1


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize("columns", [40, 100, 400])
def test_the_ascii_style_is_ascii_and_the_default_needs_no_special_font(state, columns):
    assert draw(session(state, statusline_style="ascii", statusline_pills=PRIORITY), columns).isascii()
    assert not re.search("[\ue000-\uf8ff]", draw(session(state, statusline_pills=PRIORITY), columns))


@pytest.mark.parametrize(("style", "glyph"), [("rounded", "\ue0b6"), ("powerline", "\ue0b0")])
def test_the_nerd_font_styles_have_their_glyphs_in_256_colours(style, glyph):
    line = draw(session(statusline_style=style), 200)
    assert glyph in line
    assert not re.search(r"[34]8;2;", line)


def test_a_colour_is_a_setting():
    line = draw(session(statusline_pills=["cost"], colors={"cost": color_pair("16 on #ffaf00")}), 200)
    assert line.startswith("\x1b[48;2;255;175;0m \x1b[22;38;5;16mcost")
