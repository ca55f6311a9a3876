"""A hook or a render with another HOME uses the folders of the install."""

import os
from pathlib import Path

import pytest

from agent_cockpit.config import paths, places
from agent_cockpit.keeper.control import keeper_pid
from support.player import configure, journal_of
from support.waiting import until


@pytest.mark.slow
@pytest.mark.parametrize("is_first_release", [False, True])
@pytest.mark.parametrize("names", [["HOME"], ["XDG_STATE_HOME", "XDG_CACHE_HOME"]])
def test_nothing_is_lost_and_no_second_folder_appears(player, home, names, is_first_release):
    configure("[statusline]\nstyle = 'ascii'")
    if is_first_release:
        os.unlink(f"{paths.launchers_dir()}/{places.FILE_NAME}")
    (other := home.parent / "other").mkdir()
    player.env |= dict.fromkeys(names, str(other))
    player.hook("UserPromptSubmit", prompt="Go on")
    line = player.render()
    until(keeper_pid)
    assert ("Go on" in [event.text for event in journal_of("s1")], "> working" in line) == (True, True)
    assert list(other.iterdir()) == []


def test_no_home_at_all(player):
    player.env["HOME"] = None
    player.hook("UserPromptSubmit", prompt="Go on")
    assert Path(paths.journal("s1")).exists()


@pytest.mark.slow
def test_a_hold_holds_too(client, cockpit, home):
    session = client("s1", HOME=str(home.parent / "other")).begin_turn()
    cockpit("pause", "--session", "s1")
    with session.at_gate() as waiting:
        cockpit("resume")
        assert waiting.wait(20) == 0
