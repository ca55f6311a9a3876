import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcswidth

from agent_cockpit.text import numbers
from agent_cockpit.text.cells import _NARROW, cells, clip
from agent_cockpit.text.clean import paragraphs, printable, summary

SCRIPTS = st.text(alphabet="abc é設計한글ｶ🚀e\u0301✦▰·")


def test_a_branch_in_chinese_is_measured_in_cells():
    assert cells("設計-ui") == 7


@given(SCRIPTS)
def test_cells_agree_with_wcwidth(text):
    assert cells(text) == wcswidth(text)


def test_our_own_symbols_are_narrow():
    assert dict.fromkeys(_NARROW, 1) == {symbol: wcswidth(symbol) for symbol in _NARROW}


@given(SCRIPTS, st.integers(0, 20))
def test_clipped_text_fits_and_says_so(text, width):
    clipped = clip(text, width)
    assert cells(clipped) <= width
    assert clipped == text if cells(text) <= width else text.startswith(clipped.removesuffix("…"))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("café.txt", "café.txt"),
        ("a\x1b[31mred\x1b[0m", "ared"),
        ("\x1b]0;title\x07x", "x"),
        ("\x1b]8;;http://cut-short", ""),
        ("two\r\nlines\u2028here", "two lines here"),
        ("\x9b2Jevil\u202egnp.exe\x00", "2Jevilgnp.exe"),
        ("half \udc80", "half "),
    ],
)
def test_control_characters_never_stay(text, shown):
    assert printable(text) == shown


@given(st.text(st.characters()))
def test_any_text_becomes_one_line_of_valid_utf8(text):
    line = summary(text)
    assert len(line) <= 200
    assert not {unicodedata.category(character) for character in line} & {"Cc", "Cs", "Zl", "Zp"}


@pytest.mark.parametrize(
    ("function", "figure", "text"),
    [
        (numbers.money, 1234.5, "$1,234.50"),
        (numbers.money, 0.004, "$0.00"),
        (numbers.tokens, 999, "999"),
        (numbers.tokens, 8_340, "8.3k"),
        (numbers.tokens, 9_990, "10k"),
        (numbers.tokens, 999_600, "1M"),
        (numbers.percent, 99.7, "99%"),
        (numbers.percent, 12.5, "13%"),
        (numbers.duration, -3, "0s"),
        (numbers.duration, 245, "4m05s"),
        (numbers.duration, 7740, "2h09"),
        (numbers.countdown, 1799.5, "30m"),
        (numbers.gauge, 0, "▱▱▱▱▱"),
        (numbers.gauge, 1, "▰▱▱▱▱"),
        (numbers.gauge, 150, "▰▰▰▰▰"),
    ],
)
def test_figures(function, figure, text):
    assert function(figure) == text


@given(st.floats(0, 1e11))
def test_a_time_never_outgrows_its_room(seconds):
    assert max(len(numbers.duration(seconds)), len(numbers.countdown(seconds))) <= numbers.DURATION_CELLS


def test_a_long_text_is_cut_between_words_so_that_no_half_of_a_secret_shows():
    assert (summary("a" * 200), summary("a" * 201)) == ("a" * 200, "a" * 199 + "…")
    assert summary("a" + " " * 4085 + "ghp_" + "Zq9" * 12, 5000).replace(" ", "") == "a…"
    assert paragraphs("a\n  b ghp_" + "Zq9" * 12, 14) == ["a", "  b …"]
    assert paragraphs("a b", 3) == ["a b"]


def test_a_long_text_with_no_spaces_keeps_its_start():
    assert paragraphs("設計" * 9000, 200) == ["設計" * 100 + " …"]
    assert paragraphs("a " + "設" * 9000, 200) == ["a " + "設" * 198 + " …"]


@pytest.mark.parametrize("secret", ["ghp_" + "Zq9" * 12, "postgres://me:Zq9密Zq9@db"])
def test_no_cut_of_a_text_with_no_spaces_shows_half_of_a_secret(secret):
    for limit in range(200, 250):
        assert "Zq" not in paragraphs("設" * 200 + secret + "。" * 9000, limit)[0]
    # Escapes are dropped, which draws the end of what was looked at into view.
    for count in range(1000, 1080):
        assert "Zq" not in paragraphs("\x1b[0m" * count + secret + "。" * 9000, 200)[0]


def test_a_nerd_fonts_icons_are_drawn():
    assert printable("\ue0a0 main\0 \U000f0001") == "\ue0a0 main \U000f0001"


def test_paragraphs_keep_their_indentation_and_lose_control_characters():
    assert paragraphs("\ta\x1b[31m\x07\n\xa0b") == ["    a", " b"]
