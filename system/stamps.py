"""Remembers how files stood, to tell when they change."""

from ..state import files


class Stamps(dict[str, object]):
    def differs(self, name: str, value: object) -> bool:
        """Whether `value` is not the last one given under `name`. A first value differs unless it is None."""
        before, self[name] = self.get(name), value
        return value != before

    def is_new(self, path: str) -> bool:
        return self.differs(path, files.stamp(path))
