"""What the user sees of a loop."""

import os
import signal
import time
import uuid

import pytest

from agent_cockpit.alerts.sent_log import load_sent_log
from agent_cockpit.alerts.session_status import SessionStatuses
from agent_cockpit.config.settings import Settings
from agent_cockpit.keeper.control import keeper_pid
from support.alerts import statuses
from support.desk import Viewer, session_of
from support.player import journal_of
from support.waiting import until


def fail(session, times=1, **who):
    for _ in range(times):
        call = {"tool_name": "Bash", "tool_input": {"command": "npm test"}, "tool_use_id": uuid.uuid4().hex}
        session.hook("PostToolUseFailure", prompt_id=session.prompt_id, error="Exit code 1", **call, **who)


@pytest.mark.slow
def test_it_shows_everywhere_and_rings_once_also_when_the_keeper_is_killed(asker, inbox, told, cockpit):
    session, witness = asker("s1").work(), asker("w").work()
    session.spend(3)
    fail(session)
    session.spend(0.42)
    fail(session, 4)
    rung = "is looping: `npm test` failed 5 times, costing $0.42"
    assert [(each["kind"], each["what"]) for each in inbox.wait_for(1)] == [("loop", rung)]
    session.player.wait_for("↺ looping npm test ×5 $0.42")
    for listing in (told("ls"), told("sessions", command="cockpit-pane")):
        [row] = [each for each in listing["sessions"] if each["id"] == "s1"]
        assert (row["status"], row["flags"]) == ("working", ["looping"])
    assert [(each["text"], each["count"]) for each in row["loops"]] == [("npm test", 5)]
    assert "`npm test` failed 5 times" in cockpit("ls")
    assert [each.count for each in session_of("s1").watcher.loops(5)] == [5]
    for width in (40, 60, 120):
        assert "×5 $0.42 npm test" in Viewer("sessions", width=width).text

    until(lambda: any(each.rung_at for each in load_sent_log().told.values()))
    os.kill(first := keeper_pid(), signal.SIGKILL)
    until(lambda: session.render() and keeper_pid() not in (None, first))
    fail(session)
    session.player.wait_for("npm test ×6")
    assert inbox.all_before(witness) == [rung]
    session.call("PostToolUse", "Edit").player.wait_for("● working")


@pytest.mark.slow
def test_an_agents_loop_costs_only_its_own_requests_each_once(client, no_keeper):
    session, who = client("s1").begin_turn(), {"agent_id": "a1", "agent_type": "Explore"}
    agent = session.start("a1")
    session.spend(2, to=agent)
    fail(session, 5, **who)
    session.spend(7)
    streaming = session.spend(0.3, to=agent)
    followed = SessionStatuses(False)

    def costs(later_s):
        followed.refresh(time.time() + later_s, Settings())
        return [(each.loop.agent_type, round(each.cost_usd, 4)) for each in followed.by_id["s1"].loops]

    assert costs(0) == [("Explore", 0.3)]
    session.spend(0.6, to=agent, message_id=streaming)
    assert costs(10) == [("Explore", 0.6)]


@pytest.mark.slow
def test_a_loop_that_began_far_from_the_transcripts_end_is_priced_whole(asker, no_keeper):
    session = asker("s1").work()
    fail(session, 5)
    for _ in range(8):
        session.spend(0.3, padding="x" * 100_000)
    assert statuses()["s1"].loops[0].cost_usd == pytest.approx(2.4)


@pytest.mark.slow
def test_forget_takes_the_text_and_the_sums_of_a_rejected_call(asker, cockpit, no_keeper):
    session = asker("s1").work()
    call = {"tool_name": "Edit", "tool_input": {"file_path": "/a"}, "tool_use_id": "c"}
    session.hook("PostToolBatch", tool_calls=[call | {"tool_response": "<tool_use_error>No such file"}])

    def stored():
        [event] = [each for each in journal_of("s1") if each.event == "Rejected"]
        return event.text, event.cause, bool(event.input_sum or event.error_sum)

    assert stored() == ("/a", "No such file", True)
    cockpit("forget", "--session", "s1", "--yes")
    assert stored() == ("", "", False)
