from agent_cockpit.sessions.live.open_calls import CallPairs
from agent_cockpit.state import journal
from agent_cockpit.state.journal import Event


def test_ended_calls_are_dropped_but_not_the_latest_nor_one_that_runs():
    pairs = CallPairs()
    pairs.add(Event(t=1, event=journal.TOOL_START, call_id="runs"))
    for number in range(400):
        for kind in (journal.TOOL_START, journal.TOOL_END):
            pairs.add(Event(t=2 + number, event=kind, call_id=f"call{number}"))
        pairs.trim()
        again = Event(t=2 + number, event=journal.TOOL_START, call_id=f"call{max(0, number - 95)}")
        assert pairs.add(again) is None and len(pairs) <= 128
    assert pairs["runs"].start and not pairs["runs"].end
