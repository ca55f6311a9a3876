"""What `reopen` brings back after tmux has gone down."""

import time
from functools import partial

import pytest

from agent_cockpit.keeper.layouts import Layouts
from agent_cockpit.sessions.crashed import Crashes
from agent_cockpit.sessions.windows import window_of
from agent_cockpit.tmux import server
from support.alerts import statuses
from support.player import configure
from support.terminal import Terminal
from support.waiting import until

NAME = "it's #S;"


@pytest.fixture
def crash(asker, window, cockpit_pane, program, home):
    (home / "shop").mkdir()
    program("claude", 'echo "$*"; cat')
    with Terminal(home.parent / "doomed.sock") as doomed:
        doomed.open(160, 40)
        panes = {"s1": "%0", "s2": doomed.new_window(), "s3": doomed.new_window()}
        panes["s4"] = doomed.tmux("split-window", "-PF#D", "-t", panes["s3"], "cat").strip()
        sessions = [asker(name, doomed, pane).work() for name, pane in panes.items()]
        for session in sessions[1:]:
            session.finish()
        until(lambda: window_of("s4"))
        for name, title in {"s1": "api", "s2": NAME, "s3": "pair"}.items():
            doomed.tmux("rename-window", "-t", panes[name], server.as_argument(server.as_format(title)))
        doomed.tmux("swap-window", "-s", panes["s1"], "-t", panes["s2"])
        configure("[pane]\nwidth = 44")
        cockpit_pane("open", "diffs", **doomed.env())
        cockpit_pane("open", "turns", "--new", **doomed.env())
        until(lambda: window_of("s1").tabs == ("diffs", "turns"), lambda: window_of("s1"))
    configure("")
    for session in sessions:
        session.hook("SessionEnd", reason="other")
        session.player.die()


@pytest.mark.usefixtures("crash")
@pytest.mark.parametrize(
    "order", [["--all"], ["--session=s3", "--session=s1", "--session=s4", "--session=s2"]]
)
def test_names_order_and_side_panes_come_back(cockpit, window, order):
    listed = [line.split("  ")[::2] for line in cockpit("reopen").splitlines()[:2]]
    assert listed == [
        ["s2", f"shop · window 0 {NAME}"],
        ["s1", "shop · cut off in a turn · window 1 api · side pane diffs, turns"],
    ]
    said = "".join(cockpit("reopen", each, **window.env()) for each in order)
    assert said.count("cut off in a turn") == 1
    panes = partial(window.panes, "#W|#{@cockpit-opened-for}#{?@cockpit-tab,#{@cockpit-tab} #{pane_width},}")
    wanted = [f"{NAME}|s2", "api|s1", "api|diffs 44", "api|turns 44", "pair|s3", "pair|s4"]
    until(lambda: panes()[1:] == wanted, panes)


@pytest.mark.usefixtures("no_keeper")
def test_only_an_open_turn_or_a_running_agent_was_cut_off(asker):
    sessions = {name: asker(name).work() for name in ("works", "asks", "done", "agent")}
    sessions["asks"].ask(command="make")
    sessions["done"].finish()
    sessions["agent"].hook("SubagentStart", agent_id="a", agent_type="Explore")
    sessions["agent"].finish([{"id": "a", "type": "subagent", "status": "running"}])
    for session in sessions.values():
        session.player.die()
    found = {each.ref.id: each.was_cut_off for each in Crashes().find([], [], time.time())}
    assert found == {"works": True, "asks": True, "done": False, "agent": True}


@pytest.mark.usefixtures("no_keeper")
def test_tmux_is_hardly_asked_while_nobody_does_anything(asker, window, monkeypatch):
    asker("s1", window)
    watchers, layouts, began = [each.watcher for each in statuses().values()], Layouts(), time.time()
    calls, run = [], server.run_tmux
    monkeypatch.setattr(server, "run_tmux", lambda words: calls.append(words) or run(words))
    monkeypatch.setattr("agent_cockpit.keeper.layouts.in_thread", lambda _, work: work())
    for second in range(7200):
        if second == 3600:
            calls.clear()
        layouts.refresh(watchers, began + second)
    assert len(calls) == 12
