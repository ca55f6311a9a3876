"""Follows the end of a transcript for the few facts that neither hooks nor the status line are given."""

from datetime import datetime

from ..hooks.events import subject_of
from ..state import codec, files
from ..state.codec import Json, items, number, string, table

_MAX_BYTES = 2 << 20  # Only the latest of each fact counts, so whatever lies further back is skipped.
_INTERRUPTED = "[Request interrupted by user"
_MARKERS = (
    *(b'"compact_boundary"', _INTERRUPTED.encode(), b'"preventContinuation"'),
    *(b'"cache_read_input_tokens"', b'"cache_creation', b'"quotaLimits"'),
)
_INPUTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_CACHE_LIVES_S = {"ephemeral_1h_input_tokens": 3600, "ephemeral_5m_input_tokens": 300}


class TranscriptTail:
    def __init__(self, path: str, first_bytes: int = _MAX_BYTES) -> None:
        self.path, self._most = path, first_bytes
        self.tokens: float | None = None  # Of the last request.
        self._block: Json = {}
        self.compacted_at = 0.0
        self.compacted_to_tokens: float | None = None
        self.interrupted_at = self.refused_at = 0.0
        self.limit_resets_at = 0.0  # By the last refusal for a usage limit.
        self.cache_expires_at: float | None = None
        self._cache_life_s = 300
        self._stamp: files.Stamp | None = None
        self._offset = 0

    @property
    def last_call(self) -> tuple[str, str] | None:
        """The tool and its subject, if the last reply ended in a call."""
        tool = string(self._block.get("name"))
        return (tool, subject_of(table(self._block.get("input")))) if tool else None

    def catch_up(self) -> None:
        stamp = files.stamp(self.path)
        if stamp is None or stamp == self._stamp:
            return
        _, size, inode = stamp
        if size < self._offset or (self._stamp and inode != self._stamp[2]):
            self._offset = 0
        self._stamp, start = stamp, max(self._offset, size - self._most)
        self._most = _MAX_BYTES
        try:
            with open(self.path, "rb") as file:
                file.seek(start)
                data = file.read(size - start)
        except OSError:
            return
        whole = data[: data.rfind(b"\n") + 1]
        self._offset = start + len(whole)
        for line in whole.split(b"\n"):
            if any(marker in line for marker in _MARKERS):
                try:
                    row = codec.loads(line)
                    self._add(row, datetime.fromisoformat(string(row.get("timestamp"))).timestamp())
                except (ValueError, OverflowError):
                    continue

    def _add(self, row: Json, at: float) -> None:
        if row.get("isSidechain") is True:
            return
        message = table(row.get("message"))
        if row.get("subtype") == "compact_boundary":
            self.compacted_at = at
            self.compacted_to_tokens = number(table(row.get("compactMetadata")).get("postTokens"))
        elif row.get("preventContinuation") is True:
            self.refused_at = at
        elif row.get("isApiErrorMessage") is True:
            self.limit_resets_at = number(table(row.get("quotaLimits")).get("resetsAt"), 1e11) or 0
        elif row.get("type") == "user":
            content = message.get("content")
            texts = [string(content), *(string(table(block).get("text")) for block in items(content))]
            if any(text.startswith(_INTERRUPTED) for text in texts):
                self.interrupted_at = at
        elif row.get("type") == "assistant":
            usage = table(message.get("usage"))
            self.tokens = sum(number(usage.get(kind)) or 0 for kind in _INPUTS) or self.tokens
            self._block = table(next(reversed(items(message.get("content"))), None))
            written = [
                life for kind, life in _CACHE_LIVES_S.items() if table(usage.get("cache_creation")).get(kind)
            ]
            self._cache_life_s = max(written, default=self._cache_life_s)  # A read renews what was written.
            if written or usage.get("cache_read_input_tokens") or usage.get("cache_creation_input_tokens"):
                self.cache_expires_at = at + self._cache_life_s
