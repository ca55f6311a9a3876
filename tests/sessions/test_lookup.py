import json
import os
import time

import pytest

from agent_cockpit.config.errors import CockpitError
from agent_cockpit.guard.rules import read_rules
from agent_cockpit.reports.target import find_session
from agent_cockpit.sessions import by_place
from agent_cockpit.sessions.by_place import Place
from agent_cockpit.sessions.notes import set_nickname
from agent_cockpit.sessions.spend.store import Account, save_account
from support.desk import Writer, data
from support.payloads import status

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
    assert (find_session("ABD").id, find_session("abc1").id) == ("abd", "abc1")
    with pytest.raises(CockpitError, match="'abc' could be 2 sessions: abc1, abc12"):
        find_session("abc")
    with pytest.raises(CockpitError, match="no session is called"):
        find_session("../x")


@pytest.mark.slow
@pytest.mark.parametrize("env", [{}, {"CLAUDE_CODE_SESSION_ATTENDED": "0"}])
def test_a_client_that_the_session_started_does_not_take_its_pane(players, env):
    started(players("a"))
    time.sleep(0.02)  # A process's start is known to a hundredth of a second.
    started(players("b"), **env)
    assert by_place.of_window(PLACE).id == "a"
    assert by_place.of_folder_or_newest(os.getcwd()).id == ("a" if env else "b")


def test_a_hook_without_a_pane_or_of_another_server_is_in_no_window(players):
    started(players("a"), pane=None)
    started(players("b"), server="76")
    assert by_place.of_window(Place("/s/tmux", 77, time.time(), PLACE.panes)) is None


def test_the_pane_that_is_followed_comes_first_and_keeps_its_last_session(players):
    first, _ = started(players("a")), started(players("b"), "%2")
    shown = by_place.of_window(PLACE)
    first.die()
    assert (shown.id, by_place.of_window(PLACE, shown).id, by_place.of_window(PLACE).id) == ("a", "a", "b")


def test_after_a_clear_the_hooks_outrank_the_registry(player):
    started(player).register("idle", pid=player.process.pid)
    player.session_id = "s2"
    player.hook("SessionStart", source="clear")
    assert by_place.of_window(PLACE).id == "s2"


def test_the_registry_names_no_server_so_the_process_must_be_in_the_pane(player):
    player.register("busy", pid=player.process.pid, tmux="main:@0.%1", startedAt=time.time() * 1000)
    assert by_place.of_window(Place("/s/tmux", 77, 0, {"%1": os.getpid()})).id == "s1"
    assert by_place.of_window(Place("/s/tmux", 77, 0, {"%1": 2**22})) is None


@pytest.mark.slow
@pytest.mark.parametrize("name", ["CHECKOUT", "Mend the cart", "session-s1", "S1"])
def test_every_command_takes_every_name_of_a_session(name, player, cockpit, cockpit_pane, no_keeper):
    writer = Writer(player.session_id)
    writer.prompt("Go")
    writer.charge("m", output_tokens=1000)
    Writer("other").prompt("Go")
    player.transcript = writer.path
    player.hook("SessionStart", source="startup")
    player.render(status(session_name="Mend the cart"))
    cockpit("name", "checkout", "--session", player.session_id)
    assert json.loads(cockpit_pane("turns", "--json", "--session", name))["session_id"] == player.session_id
    assert json.loads(cockpit("report", name, "--json"))["session_ids"] == [player.session_id]
    assert "s1" in cockpit("name", "checkout", "--session", name)
    assert "Go" in cockpit("replay", "--session", name, "--once")
    assert "session s1" in cockpit("forget", "--session", name, "--yes")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["checkout", "Mend the cart"])
def test_a_rule_takes_the_name_that_the_sessions_tab_shows(name, player, cockpit):
    player.hook("SessionStart", source="startup")
    player.render(status(session_name="Mend the cart"))
    cockpit("name", "checkout", "--session", player.session_id)
    cockpit("budget", "set", "5", "--session", name)
    cockpit("pause", "--session", name)
    rules = read_rules()
    assert [each.session for each in (*rules.budgets, *rules.pauses)] == [player.session_id] * 2
    cockpit("resume", "--session", name)
    assert read_rules().pauses == []


def test_a_name_that_several_sessions_have_names_them(cockpit):
    for number in range(6):
        Writer(f"id{number}").prompt("Go")
        cockpit("name", "twin", "--session", f"id{number}") if number < 2 else None
    with pytest.raises(CockpitError, match=r"'twin' could be 2 sessions: id0, id1$"):
        find_session("twin")
    with pytest.raises(CockpitError, match="6 sessions: id0, id1, id2, id3 and 2 more"):
        find_session("id")


def test_forget_never_picks_a_session_by_surprise(cockpit):
    ended = Writer("face1000")
    ended.prompt("Go")
    ended.charge("m", output_tokens=1)
    assert "is called 's'" in cockpit("forget", "s", "--yes", status=1)
    assert "is called 'session-fa'" in cockpit("forget", "session-fa", "--yes", status=1)
    save_account(Account("face1000", leads=["shipping"], related=["mate"]))
    assert "name one of face1000, mate" in cockpit("forget", "shipping", "--yes", status=1)
    set_nickname("unrecorded", "face")
    assert "is not a session in the history" in cockpit("forget", "face", "--yes", status=1)
    assert "face1000" in cockpit("usage", "session")


def test_the_title_that_the_history_shows_names_an_ended_session(cockpit):
    writer = Writer()
    writer.prompt("Go")
    writer.charge("m", output_tokens=1)
    writer.row("ai-title", aiTitle="Ended title")
    assert "Ended title" in cockpit("usage", "session")
    assert find_session("ended title").id == "s1"
