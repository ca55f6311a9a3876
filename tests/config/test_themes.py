import pytest

from agent_cockpit.config.themes import THEMES, theme, theme_name


def luminance(color):
    index = int(color.removeprefix("5;"))
    assert 16 <= index <= 255  # The first 16 are whatever the terminal makes them.
    levels = [8 + 10 * (index - 232)] * 3
    if index < 232:
        levels = [(0, 95, 135, 175, 215, 255)[(index - 16) // step % 6] for step in (36, 6, 1)]
    linear = [
        level / 255 / 12.92 if level <= 10 else ((level / 255 + 0.055) / 1.055) ** 2.4 for level in levels
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(one, other):
    low, high = sorted((luminance(one), luminance(other)))
    return (high + 0.05) / (low + 0.05)


@pytest.mark.parametrize("name", THEMES)
@pytest.mark.parametrize("row", [0, 1])
def test_all_text_has_the_contrast_that_wcag_asks_for(name, row):
    terminal = "5;231" if name.startswith("light") else "5;234"
    ratios = {
        tone: min(contrast(text, fill), contrast(soft, fill), contrast(ink, terminal))
        for tone, (text, fill, soft, ink) in theme(name, {}, row).items()
    }
    assert {tone: ratio for tone, ratio in ratios.items() if ratio < 4.5} == {}


@pytest.mark.parametrize(
    ("chosen", "clients", "colorfgbg", "name"),
    [
        ("auto", "", "", "dark"),
        ("auto", "light-ansi", "", "light"),
        ("auto", "dark-daltonized", "", "dark-colorblind"),
        ("auto", "auto", "0;15", "light"),
        ("auto", "dark", "0;15", "dark"),
        ("colorblind", "light", "", "light-colorblind"),
        ("dark", "light-daltonized", "", "dark"),
    ],
)
def test_the_theme_follows_the_client_unless_it_is_set(chosen, clients, colorfgbg, name):
    assert theme_name(chosen, clients, colorfgbg) == name
