"""A scan can fall between an edit and the user's formatter, and our own hook can start after both."""

import json
import os
import signal
import time
from pathlib import Path

import pytest

from agent_cockpit.changes import log
from agent_cockpit.changes.log import Change, Version
from agent_cockpit.changes.scan import Scan
from agent_cockpit.changes.tracker import Project, Tracker
from agent_cockpit.changes.writers import HOOK, Writer
from agent_cockpit.config import paths
from agent_cockpit.hooks.events import event_of
from agent_cockpit.keeper.control import keeper_pid
from agent_cockpit.sessions.live.ended_calls import EndedCalls
from agent_cockpit.sessions.live.open_calls import CallPairs
from agent_cockpit.state import journal
from support.worker import tree


@pytest.mark.parametrize(("changed_at", "makers"), [(100.09, [[f"{HOOK}c1"]]), (100.3, [])])
def test_a_change_before_the_batch_ended_is_the_hooks_and_a_later_one_is_not(
    home, monkeypatch, changed_at, makers
):
    def scan(since, began_at, at, before, after):
        change = Change(path, at, Version(0o644, before), Version(0o644, after))
        tracker.match(project, Scan(since, began_at, 0, [change]), [])

    path, tracker, project, logged = f"{home}/a.py", Tracker(), Project(str(home)), []
    monkeypatch.setattr(log, "append", lambda _session, entry: logged.extend(entry.changes))
    project.writers = [
        Writer("s1", "c1", path, True, 100, 100.1, [path]),
        Writer("s1", f"{HOOK}c1", path, False, 100.1, 100.2, [path], prompted_at=100),
    ]
    scan(99, 100.05, 100.04, "old", "edited")
    scan(100.05, 101, changed_at, "edited", "formatted")
    assert [each.calls for each in logged if each.calls] == [["c1", f"{HOOK}c1"], *makers]


def batch_end(at, last_call, **more):
    return at, {"hook_event_name": "PostToolBatch", "tool_calls": [{"tool_use_id": last_call}], **more}


@pytest.mark.parametrize(
    ("before_its_end", "pause"),
    [
        ([batch_end(10.02, "earlier")], (10.1, 15)),
        ([batch_end(10.09, "c")], (10.1, 10.1)),
        ([batch_end(10.09, "c"), batch_end(10.095, "other", agent_id="b")], (10.1, 10.1)),
    ],
)
def test_only_an_edits_own_batch_ends_its_pause_from_ahead(before_its_end, pause):
    edit, ended, pairs = {"tool_name": "Edit", "tool_use_id": "c"}, EndedCalls(), CallPairs()
    start, end = ({"hook_event_name": name, **edit} for name in ("PreToolUse", "PostToolUse"))
    for at, payload in [(10, start), *before_its_end, (10.1, end), batch_end(15, "later")]:
        (event := event_of(payload, 1)).t = at
        ended.add(event, pairs.add(event))
    assert [each[1:] for each in ended.pauses] == [pause]


def add_formatter(matcher="Edit", **more):
    hooks = [{"matcher": matcher, "hooks": [{"type": "command", "command": "format", **more}]}]
    Path(paths.profile(), "settings.json").write_text(json.dumps({"hooks": {"PostToolUse": hooks}}))


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("formatter", "counts"), [({}, True), ({"matcher": "Bash"}, False), ({"async": True}, False)]
)
def test_a_formatter_in_the_settings_counts_however_quick_it_is(agent, shop, formatter, counts, order):
    add_formatter(**formatter)
    call = agent.begin("Edit", file_path=str(shop / "cart.txt"))
    named, now = {"tool": "Edit", "call_id": call["id"]}, time.time()
    ends = [
        journal.Event(event="PostToolUse", t=now, **named),
        journal.Event(event=journal.TOOLS_END, t=now, last_call_id=call["id"]),
    ]
    for event in ends[::order]:
        journal.append(agent.id, event)
    agent.settle(call), agent.look()
    assert any(HOOK + call["id"] in entry.watched for entry in log.read(agent.id, 0)[0]) == counts


@pytest.mark.slow
def test_a_scan_waits_for_the_end_of_a_formatter_that_it_has_seen_at_work(agent, shop, cockpit):
    add_formatter()
    before, agent.waits = tree(shop), False
    os.kill(pid := keeper_pid(), signal.SIGSTOP)  # So one scan sees both changes.
    try:
        call = agent.edit("cart.txt", "line 1\n", "one\n")
        (shop / "cart.txt").write_text((shop / "cart.txt").read_text().upper())
    finally:
        os.kill(pid, signal.SIGCONT)
    time.sleep(1)  # The formatter goes on, for longer than a scan usually waits.
    agent.hook("PostToolBatch")
    agent.settle({"id": HOOK + call["id"]})
    agent.hook("Stop")
    cockpit("undo", "--session", agent.id, "--turn", 2, "--yes")
    assert tree(shop) == before
