"""A session's requests, from which each cause takes its tokens. What one has taken, no other can."""

from collections import defaultdict
from dataclasses import dataclass

from ...config.prices import Prices
from ...cost.tally import Tally
from ..detail.records import MAIN, Run, ToolCall
from ..detail.session import SessionDetail

# Places in FIGURES.
_INPUT, _OUTPUT, _READ, _WRITE_5M, _WRITE_1H, _MISSED_5M, _MISSED_1H = 1, 2, 3, 4, 5, 7, 8
_NEW, _OLD = (_WRITE_1H, _WRITE_5M, _INPUT, _READ), (_READ, _INPUT, _WRITE_5M, _WRITE_1H)


class Bill:
    """One request. Each `take` returns dollars, which are 0 for a request that is not to be counted."""

    def __init__(self, at: float, run: Run, model: str, flags: int, figures: tuple[int, ...]) -> None:
        self.at, self.run, self.model, self.flags, self.figures = at, run, model, flags, figures
        self.prompt, self.output = figures[_INPUT] + sum(figures[_READ : _WRITE_1H + 1]), figures[_OUTPUT]
        self.missed = figures[_MISSED_5M] + figures[_MISSED_1H]
        self.calls: list[ToolCall] = []  # Those that its reply made.
        self.left = list(figures)
        self.prices: Prices | None = None

    def _tally(self, figures: list[int], model: str = "") -> Tally:
        tally = Tally()
        if self.prices:
            tally.charge(model or self.model, self.flags, figures, self.prices, self.prompt)
        return tally

    def left_usd(self, model: str = "") -> float:
        """What no cause has taken, at the prices of the request's own model or of another."""
        return self._tally(self.left, model).usd

    def take_all(self) -> float:
        usd, self.left = self.left_usd(), [0] * len(self.left)
        return usd

    def take_miss(self) -> float:
        """What writing cost more than reading. The tokens then count as read."""
        left, usd = self.left, self._tally(self.left).missed_usd
        for missed, written in ((_MISSED_5M, _WRITE_5M), (_MISSED_1H, _WRITE_1H)):
            left[_READ], left[written], left[missed] = (
                left[_READ] + left[missed],
                left[written] - left[missed],
                0,
            )
        return usd

    def take_tokens(self, tokens: int, are_new: bool) -> float:
        """Tokens of the prompt. New ones were written to the cache, and older ones read from it."""
        taken = [0] * len(self.left)
        for place in _NEW if are_new else _OLD:
            taken[place] = min(tokens, self.left[place])
            self.left[place] -= taken[place]
            tokens -= taken[place]
        return self._tally(taken).usd


@dataclass
class Conversation:
    """The requests of the conversation or of one agent, in order."""

    agent_id: str
    bills: list[Bill]
    compacted_at: list[float]

    def between_compactions(self) -> list[list[Bill]]:
        """Its requests, cut at each compaction."""
        by_count = defaultdict[int, list[Bill]](list)
        for bill in self.bills:
            by_count[sum(at < bill.at for at in self.compacted_at)].append(bill)
        return list(by_count.values())


def conversations_of(session: SessionDetail, prices: Prices, start: float, end: float) -> list[Conversation]:
    """Only the requests from `start` to `end` count, and not those that a fork has copied."""
    transcripts, bills = session.transcripts, dict[int, Bill]()
    copied, by_agent = transcripts.copied_keys(), defaultdict[str, list[Bill]](list)
    for key, request in transcripts.requests.by_key.items():
        if request.figures[0] and request.owner[0].opener != "compaction":
            bill = bills[key] = Bill(request.at, *request.owner, request.figures)
            bill.prices = prices if start <= bill.at < end and key not in copied else None
            by_agent[bill.run.agent_id].append(bill)
    for call in transcripts.tool_calls.ended_calls:
        if bill := bills.get(call.request_key):
            bill.calls.append(call)
    told = {MAIN: transcripts.main} | {name: each.transcript for name, each in transcripts.agents.items()}
    return [
        Conversation(
            name, sorted(own, key=lambda bill: bill.at), [each.at for each in told[name].compactions]
        )
        for name, own in by_agent.items()
    ]
