"""Sets of keys at eight bytes each, a tenth of what Python's own sets take."""

from array import array
from bisect import bisect_left
from collections.abc import Collection, Container, Iterable, Iterator, Set
from typing import TypeVar

T = TypeVar("T")


class KeySet(Set[int]):
    """Of numbers that fit in 64 bits with a sign."""

    __slots__ = ("_keys",)

    def __init__(self, keys: Iterable[int] = ()) -> None:
        self._keys = array("q")  # Sorted.
        for key in keys:
            self.add(key)

    def add(self, key: int) -> bool:
        """Returns whether the key is new."""
        return self.place(key)[1]

    def place(self, key: int) -> tuple[int, bool]:
        """Adds the key. Returns its index, and whether it is new."""
        index = bisect_left(self._keys, key)
        if is_new := index == len(self._keys) or self._keys[index] != key:
            self._keys.insert(index, key)
        return index, is_new

    def remove_at(self, index: int) -> None:
        del self._keys[index]

    def index(self, key: object) -> int | None:
        """The key's place in the order of all of them."""
        if not isinstance(key, int):
            return None
        index = bisect_left(self._keys, key)
        return index if index < len(self._keys) and self._keys[index] == key else None

    def __contains__(self, key: object) -> bool:
        return self.index(key) is not None

    def __iter__(self) -> Iterator[int]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


class CommonKeys(Set[int]):
    """The keys that are in both. It copies neither."""

    def __init__(self, one: Collection[int], other: Container[object]) -> None:
        self._one, self._other = one, other

    @classmethod
    def _from_iterable(cls, it: Iterable[T], /) -> set[T]:  # What `&`, `|` and `-` give.
        return set(it)

    def __contains__(self, key: object) -> bool:
        return key in self._one and key in self._other

    def __iter__(self) -> Iterator[int]:
        return (key for key in self._one if key in self._other)

    def __len__(self) -> int:
        return sum(1 for _ in self)
