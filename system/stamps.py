"""Remembers how files stood, to tell when they change."""

from ..state import codec, files
from ..state.stored import Stored


class Stamps(dict[str, object]):
    def differs(self, name: str, value: object) -> bool:
        """Whether `value` is not the last one given under `name`. A first value differs unless it is None."""
        before, self[name] = self.get(name), value
        return value != before

    def is_new(self, path: str) -> bool:
        return self.differs(path, files.stamp(path))


class Written:
    """One file that is to hold what we last gave it."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._last: tuple[bytes, files.Stamp] | None = None

    def keep(self, part: Stored) -> bool:
        """Saves `part`, unless the file still has it from the last time. Returns whether it tried."""
        content = codec.dumps(part)
        if (content, files.stamp(self.path)) == self._last:
            return False
        stamp = part.save(self.path) and files.stamp(self.path)  # None if it was deleted at once.
        self._last = (content, stamp) if stamp else None
        return True
