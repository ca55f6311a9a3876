import codecs
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.config import editor, paths
from agent_cockpit.config.options import OPTIONS
from agent_cockpit.config.reader import parse, read_values
from agent_cockpit.config.toml_text import template
from agent_cockpit.state.settings_cache import load_settings
from support.player import configure, logged

CLEAN = '[statusline]\nstyle = "ascii"\ntheme = "colorblind"\nmax_rows = 3\n'
VALUES = {"statusline.style": "ascii", "statusline.theme": "colorblind", "statusline.max_rows": 3}


def read(home, data):
    (home / "c.toml").write_bytes(data)
    return read_values(str(home / "c.toml"))


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\n\n  ").encode(),
        CLEAN.upper().encode(),
        CLEAN.replace("colorblind", "Colour-blind").replace("max_rows = 3", 'max-rows = "3"').encode(),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(home, data):
    assert read(home, data) == (VALUES, [])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("[statusline]\nstyle = ascii", "line 2, column 9"),
        ('[statusline]\nstyle = "asci"', "did you mean ascii?"),
        ('style = "ascii"', "did you mean statusline.style?"),
        ("[statusline]\nmax_rows = 0", "whole number from 1 to 10, not 0"),
        ("[statusline]\nmax_rows = true", "not True"),
        ('[statusline]\npills = ["cost", "cost"]', "names cost twice"),
        ("[currency]\nrate = nan", "takes a number"),
        ('[colors]\ncost = "256"', "0 to 255"),
        ("a = " + "[" * 50_000, "nested too deeply"),
        ("#" * 300_000, "larger than 256 kB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(home, text, problem):
    values, [found] = read(home, text.encode())
    assert values == {}
    assert problem in found


def test_utf16_is_refused_by_name(home):
    assert read(home, CLEAN.encode("utf-16")) == ({}, ["it is not UTF-8 text; save it as UTF-8"])


def test_one_wrong_key_spoils_no_other_and_a_change_is_seen_at_once():
    configure(CLEAN + "pils = []")
    assert load_settings().statusline_style == load_settings().statusline_style == "ascii"
    assert "did you mean statusline.pills?" in logged()
    configure("[statusline]\nstyle = 'rounded'")
    assert (load_settings().statusline_style, load_settings().problems) == ("rounded", [])


def test_the_template_sets_nothing_and_each_of_its_lines_is_the_default():
    assert parse(template()) == ({}, [])
    lines = [line.removeprefix("# ") if " = " in line else line for line in template().split("\n")]
    assert parse("\n".join(lines)) == ({key: option.default for key, option in OPTIONS.items()}, [])


@given(st.sampled_from(list(OPTIONS)), st.text() | st.integers() | st.floats() | st.lists(st.text()))
def test_any_value_is_taken_or_named(key, value):
    values, problems = parse(editor.changed("", OPTIONS[key], value))
    assert list(values) == [key] or key in problems[0] or "not valid TOML" in problems[0]


@given(st.text(st.characters()))
def test_any_session_id_stays_in_our_folder(session_id):
    assert Path(paths.journal(session_id)).resolve().parent == Path(paths.state_dir(), "journals")
    assert Path(paths.session_part(session_id, "x")).resolve().parent.parent == Path(paths.sessions_cache())


def test_no_command_is_copied_into_the_cache():
    configure("[command]\nrun = 'echo hunter2'\n[alerts]\ncommand = 'echo hunter2'")
    load_settings()
    assert "hunter2" not in Path(paths.cache_dir(), "settings.json").read_text()
