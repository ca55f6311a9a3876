"""Tokens that entered the context once, and that every later request carried."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise, takewhile

from ...clients.facts import SetupWeight
from ...clients.records import BYTES_PER_TOKEN
from ...config import paths
from ...text.clean import summary
from ...text.folders import relative, with_relative_paths
from ...text.numbers import counted, tokens
from ..detail.records import ToolCall
from .bills import Bill, Conversation
from .cause import Cause

LARGE_TOKENS, _CARRIED_BY = 7000, 2  # A result is large from this size on, once so many requests have had it.
_SMALLEST_READ = 200  # A client answers a repeated read with a short note, which is no waste.
_LEAST_BYTES_PER_TOKEN = 1.5
HEAVY_SETUP_TOKENS = 5000  # Of what the user has added.
_USUAL_SETUP_TOKENS = 25_000  # A client's own instructions and tools, where no transcript lists them.
_LARGE_ADVICE = {
    "read": "Ask for the part that matters, or let a subagent read it and report.",
    "command": "Have the command print less, as with `--quiet` or `| tail`.",
}
_SETUP_ADVICE = {
    "Memory files": "Shorten your memory files, and move what is seldom needed into skills.",
    "Tools": "Switch off the MCP servers that this project does not use.",
    "Skills, agents": "Switch off the plugins and skills that this project does not use.",
}


def _results(bills: list[Bill]) -> Iterator[tuple[ToolCall, int, int]]:
    """Each call, its result's tokens by what the context grew, and the place of the next request."""
    for place, (bill, after) in enumerate(pairwise(bills), 1):
        grown, size = after.prompt - bill.prompt - bill.output, sum(call.result_size for call in bill.calls)
        for call in bill.calls if grown > 0 and size else ():
            yield call, int(call.result_size * min(grown / size, 1 / _LEAST_BYTES_PER_TOKEN)), place


def _carriers(bills: list[Bill], place: int, count: int) -> list[Bill]:
    """A context that is too small to hold the result has lost it, as after a rewind."""
    least = bills[place - 1].prompt + count
    return list(takewhile(lambda bill: bill.prompt >= least, bills[place:]))


def _take(carriers: list[Bill], count: int) -> float:
    return sum(bill.take_tokens(count, bill is carriers[0]) for bill in carriers)


def _output(call: ToolCall) -> str:
    return call.run.client.output_at(call.result, call.id)[0]


def carried_results(conversation: Conversation, project: str) -> Iterator[Cause]:
    for bills in conversation.between_compactions():
        read = defaultdict[tuple[str, int], list[tuple[ToolCall, int]]](list)  # By path and size.
        for call, count, place in _results(bills):
            if call.kind == "read" and call.status == "done" and count >= _SMALLEST_READ:
                (same := read[call.path, call.result_size]).append((call, place))
                kept = (
                    each for each, at in same[-4:-1] if at + len(_carriers(bills, at, count // 2)) >= place
                )
                if any(_output(call) == _output(earlier) != "" for earlier in kept):
                    yield _repeated_read(call, count, _carriers(bills, place, count), project)
                    continue
            if count >= LARGE_TOKENS and len(carriers := _carriers(bills, place, count)) >= _CARRIED_BY:
                yield _large_result(call, count, carriers, project)


def _repeated_read(call: ToolCall, count: int, carriers: list[Bill], project: str) -> Cause:
    what = f"{summary(relative(call.path, project), 80)} was read again unchanged, {tokens(count)} tokens"
    advice = "Tell the agent that it has the file already, or name the lines that matter."
    habit = "Files read again unchanged"
    return Cause("repeated_read", habit, _take(carriers, count), call.run, what, advice, True)


def _large_result(call: ToolCall, count: int, carriers: list[Bill], project: str) -> Cause:
    named = summary(f"{call.tool} {with_relative_paths(call.subject, project)}", 70)
    what = f"{named} returned {tokens(count)} tokens, which {counted(len(carriers), 'request')} carried"
    advice = _LARGE_ADVICE.get(
        call.kind, "Ask for less at a time, or let a subagent make the call and report."
    )
    habit = f"Large results of {summary(call.tool, 60)}"
    return Cause("large_result", habit, _take(carriers, count), call.run, what, advice, True)


def heavy_setup(conversation: Conversation, weights: list[SetupWeight], project: str) -> Iterator[Cause]:
    """Of the conversation. What the client itself brings cannot be avoided, and is left out."""
    first, own = conversation.bills[0], [each for each in weights if each.is_users]
    room = first.prompt - len(first.run.full_prompt()) // BYTES_PER_TOKEN
    if any(each.tokens for each in weights):
        count, carriers = min(room, int(sum(each.tokens for each in own))), conversation.bills
    else:  # Then the first request's size may be that of an attachment, so its dear write is left out.
        is_plain = not any(at < first.at for at in conversation.compacted_at)
        count, carriers = (room - _USUAL_SETUP_TOKENS) * is_plain, conversation.between_compactions()[0][1:]
    if count < HEAVY_SETUP_TOKENS:
        return
    usd = sum(bill.take_tokens(count, bill is first) for bill in carriers)
    what = (
        f"{counted(len(carriers), 'request')} carried {tokens(count)} tokens of your instructions and tools"
    )
    sizes = Counter[str]()
    for each in own:
        sizes[each.category] += int(each.tokens)
    category = max(sizes, key=sizes.__getitem__) if sizes.total() else ""
    if largest := max((each for each in own if each.name), key=lambda each: each.tokens, default=None):
        name = summary(paths.with_tilde(relative(largest.name, project)), 60)
        what += f", of which {name} has {tokens(min(count, largest.tokens))}" * (largest.category == category)
    advice = _SETUP_ADVICE.get(category, "Shorten your memory files, and switch off unused MCP servers.")
    yield Cause("setup", "Instructions and tools in every request", usd, first.run, what, advice, True)
