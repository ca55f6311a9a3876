import os
import time

import pytest

from agent_cockpit.config.errors import CockpitError
from agent_cockpit.model import finder
from agent_cockpit.model.finder import Place
from support.desk import Writer, data

PLACE = Place("/s/tmux", 77, 0, {"%1": 1, "%2": 1})


def started(player, pane="%1", server="77", **env):
    player.env |= {"TMUX": f"/s/tmux,{server},0", "TMUX_PANE": pane, **env}
    player.hook("SessionStart", source="startup")
    return player


def test_projects_that_share_a_folder_of_transcripts_are_told_apart(home, monkeypatch):
    for name in ("my_app", "my.app"):
        (home / name).mkdir()
        Writer(name.replace(".", "-"), home / name, folder="-w-my-app").prompt("Go")
    for name, expected in (("my_app", "my_app"), ("my.app", "my-app")):
        monkeypatch.chdir(home / name)
        assert (data("turns")["session_id"], data("turns")["project"]) == (expected, str(home / name))


def test_elsewhere_it_is_the_newest():
    for name, at in (("new", 200), ("old", 100)):
        writer = Writer(name)
        writer.prompt("Go")
        os.utime(writer.path, (at, at))
    assert data("turns")["session_id"] == "new"


def test_an_id_or_its_start():
    for name in ("abc1", "abc12", "abd"):
        Writer(name).prompt("Go")
    assert (finder.by_id("ABD").id, finder.by_id("abc1").id) == ("abd", "abc1")
    with pytest.raises(CockpitError, match="2 sessions begin with abc: abc1, abc12"):
        finder.by_id("abc")
    with pytest.raises(CockpitError, match="no session begins with"):
        finder.by_id("../x")


@pytest.mark.parametrize("env", [{}, {"CLAUDE_CODE_SESSION_ATTENDED": "0"}])
def test_a_client_that_the_session_started_does_not_take_its_pane(players, env):
    started(players("a"))
    time.sleep(0.02)  # A process's start is known to a hundredth of a second.
    started(players("b"), **env)
    assert finder.of_window(PLACE).id == "a"
    assert finder.of_folder_or_newest(os.getcwd()).id == ("a" if env else "b")


def test_a_hook_without_a_pane_or_of_another_server_is_in_no_window(players):
    started(players("a"), pane=None)
    started(players("b"), server="76")
    assert finder.of_window(Place("/s/tmux", 77, time.time(), PLACE.panes)) is None


def test_the_pane_that_is_followed_comes_first_and_keeps_its_last_session(players):
    first, _ = started(players("a")), started(players("b"), "%2")
    shown = finder.of_window(PLACE)
    first.die()
    assert (shown.id, finder.of_window(PLACE, shown).id, finder.of_window(PLACE).id) == ("a", "a", "b")


def test_after_a_clear_the_hooks_outrank_the_registry(player):
    started(player).register("idle", pid=player.process.pid)
    player.session_id = "s2"
    player.hook("SessionStart", source="clear")
    assert finder.of_window(PLACE).id == "s2"


def test_the_registry_names_no_server_so_the_process_must_be_in_the_pane(player):
    player.register("busy", pid=player.process.pid, tmux="main:@0.%1", startedAt=time.time() * 1000)
    assert finder.of_window(Place("/s/tmux", 77, 0, {"%1": os.getpid()})).id == "s1"
    assert finder.of_window(Place("/s/tmux", 77, 0, {"%1": 2**22})) is None
