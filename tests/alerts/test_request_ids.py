"""Which tool call an open dialog is for."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.sessions.live.open_calls import OpenCalls
from agent_cockpit.state import journal
from agent_cockpit.state.journal import Event
from support.alerts import statuses
from support.desk import data

pytestmark = pytest.mark.usefixtures("no_keeper")


def test_both_listings_have_the_id_while_the_dialog_is_open(asker, told):
    session = asker("s1").work().call(call_id="mine", command="make").ask(command="make")
    for listed in (data("sessions"), told("ls")):
        assert listed["sessions"][0]["request_id"] == "mine"
    session.answer()
    assert data("sessions")["sessions"][0]["request_id"] is None


@pytest.mark.parametrize("command", ["make", "cd a\nmake", "echo so\n" * 60], ids=["short", "lines", "long"])
def test_of_several_open_calls_the_one_with_the_same_text_is_meant(asker, command):
    session = asker("s1").work().call(call_id="mine", command=command).call(call_id="later", command="ls")
    assert session.ask(command=command) and statuses()["s1"].request_id == "mine"


def test_an_agents_call_is_found_behind_all_that_others_did_since(asker):
    session = asker("s1").work()
    session.hook("SubagentStart", agent_id="a", agent_type="Explore")
    session.call(call_id="mine", agent="a", command="make").ask(command="make", agent="a")
    for number in range(3000):
        journal.append("s1", Event(t=time.time(), event="PreToolUse", tool="Bash", call_id=f"c{number}"))
    assert statuses()["s1"].request_id == "mine"


def start(at, call_id, tool="Bash", **more):
    return Event(t=at, event="PreToolUse", call_id=call_id, tool=tool, **more)


EVENTS = [
    start(1, "refused", text="make"),
    Event(t=3, event="PostToolBatch"),
    start(4, "ended", text="make"),
    Event(t=5, event="PostToolUse", call_id="ended"),
    start(6, "earlier", text="a"),
    start(7, "latest", text="b"),
    start(8, "an agent's", text="make", agent_id="x"),
    start(8, "another tool's", "Read", text="make"),
    start(20, "after the request", text="make"),
]


@given(st.permutations(EVENTS))
def test_with_no_same_text_it_is_the_latest_open_call_of_that_agent_and_tool(events):
    open_calls = OpenCalls()
    open_calls.add(events)
    assert open_calls.call_of(Event(t=9, tool="Bash", text="make")).call_id == "latest"
    assert open_calls.call_of(Event(t=9, tool="Edit")) is None
