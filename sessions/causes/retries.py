"""The requests of loops, past ones too. `live/loops.py` says what a loop is."""

from collections import Counter
from collections.abc import Iterator

from ...hooks.failures import fields_of
from ...state import journal
from ...state.journal import Event
from ...text.clean import summary
from ..detail.records import ToolCall
from ..live.loops import LOOP_FAILURES, Loop, Streaks
from .bills import Conversation
from .cause import Cause


def _as_event(call: ToolCall, place: int, may_loop: bool) -> Event:
    """As a hook would have told of the call's end. Its time is kept apart from that of the call before."""
    kind = journal.TOOL_END if call.status in ("done", "running") else journal.TOOL_FAILURE
    event = Event(t=(call.ended_at or call.at) + place * 1e-6, event=kind, tool=call.tool, call_id=call.id)
    event.text, event.multiline = summary(call.subject), "\n" in call.subject
    event.interrupted = not may_loop
    if may_loop:
        error = call.run.client.output_at(call.result, call.id)[0]
        event.cause = summary(error)
        vars(event).update(fields_of(call.input().fields, error, False))
    return event


def loops(conversation: Conversation) -> Iterator[Cause]:
    """The first try was needed. The request of each further try is the loop's."""
    calls = [(place, call) for place, bill in enumerate(conversation.bills) for call in bill.calls]
    failures = Counter((call.tool, call.subject) for _, call in calls if call.status == "failed")
    if max(failures.values(), default=0) < LOOP_FAILURES:
        return
    streaks, places, found, run = Streaks(), dict[float, tuple[int, str]](), dict[float, Loop](), None
    for number, (place, call) in enumerate(calls):
        streaks, run = streaks if call.run is run else Streaks(), call.run
        may_loop = call.status == "failed" and failures[call.tool, call.subject] >= LOOP_FAILURES
        streaks.add([event := _as_event(call, number, may_loop)])
        if may_loop:
            places[event.t] = (place, event.text)
            found |= {each.since: each for each in streaks.loops(LOOP_FAILURES, 0, lambda _: 0)}
    for loop in found.values():
        tries = {
            place
            for at, (place, text) in places.items()
            if loop.since < at <= loop.last_at and text == places[loop.since][1]
        }
        if bills := [conversation.bills[place] for place in sorted(tries - {places[loop.since][0]})]:
            usd, what = sum(bill.take_all() for bill in bills), f"{loop.words()} in the same way"
            advice = f"`cockpit budget set --loop {LOOP_FAILURES}` holds an agent that does this."
            yield Cause("loop", "Loops of failures", usd, bills[0].run, what, advice)
