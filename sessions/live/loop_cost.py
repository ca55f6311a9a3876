"""What an agent's own requests have cost since its loop began."""

from ...clients.client import Reader
from ...clients.records import MONEY, Cursor, File
from ...config.prices import Prices
from ...cost.dedupe import Counted
from ...cost.request import Request
from ...cost.tally import Tally
from ...state import files
from ...system.jsonl import Rewritten
from ..ref import SessionRef

_BACK_BYTES = (256 << 10, 2 << 20, 16 << 20)  # How far from a transcript's end the loop's start is sought.
_KEPT = 64  # The lines of one reply lie close together, so only the latest requests can come again.


class LoopCost:
    def __init__(self, agent_id: str, since: float, prices: Prices) -> None:
        self._agent_id, self._since, self._prices = agent_id, since, prices
        self._reader: Reader | None = None
        self._tally = Tally()
        self._latest: dict[int, Counted[tuple[str, int]]] = {}

    def usd(self, ref: SessionRef) -> float | None:
        """Reads what is new. None until a request with a price is in the transcript."""
        try:
            if self._reader:
                self._read(self._reader)
            elif file := self._file(ref):
                self._begin(ref, file)
        except Rewritten:
            self._reader = None  # The next call begins anew.
        return self._tally.cost_usd if self._tally.requests else None

    def _file(self, ref: SessionRef) -> File | None:
        main = File("main", ref.transcript, ref.id)
        if not (self._agent_id and ref.transcript):
            return main if ref.transcript else None
        side_files = ref.client.side_files(main)  # A workflow's agents have a folder of their own.
        listed = side_files.catch_up(False) if side_files else None
        return next((each for each in listed or () if each.agent_id == self._agent_id), None)

    def _begin(self, ref: SessionRef, file: File) -> None:
        for back in _BACK_BYTES:
            start = max(0, files.size(file.path) - back)
            self._tally, self._latest = Tally(), {}
            self._reader = reader = ref.client.read(file, Cursor(start, None if start else 0), MONEY)
            self._read(reader)
            if not start or 0 < reader.first_at < self._since:
                return

    def _read(self, reader: Reader) -> None:
        for records in reader.records():
            for record in records:
                if isinstance(record, Request) and record.at > self._since:
                    self._add(record)

    def _add(self, request: Request) -> None:
        counted = Counted(request.at, request.rank, (request.model, request.flags), request.figures)
        if earlier := self._latest.pop(request.key, None) or self._latest.pop(request.replaces, None):
            self._tally.charge(*earlier.owner, earlier.figures, self._prices, sign=-1)
            counted = earlier.merged(counted)
        self._tally.charge(*counted.owner, counted.figures, self._prices)
        self._latest[request.key] = counted
        if len(self._latest) > _KEPT:
            del self._latest[next(iter(self._latest))]
