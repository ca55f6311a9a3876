"""Counts a request once. Each line of a reply repeats its usage, and forks and agents copy replies."""

from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from .request import COPY, RANKS

Owner = TypeVar("Owner")


def has_grown(known: tuple[int, ...], later: tuple[int, ...]) -> bool:
    """Compares two sets of a request's figures. The larger is the final one."""
    return sum(later[1:7]) > sum(known[1:7])


class Counted(Struct, Generic[Owner], gc=False):
    """One copy of a request, and who would pay for it."""

    at: float
    rank: int
    owner: Owner
    figures: tuple[int, ...]

    def is_older_than(self, other: "Counted[Owner]") -> bool:
        """Whether this is the original. Client 1.0 marks a resumed session's copies only by a later time."""
        return (self.rank % RANKS, self.at) <= (other.rank % RANKS, other.at)

    def merged(self, later: "Counted[Owner]") -> "Counted[Owner]":
        figures = later.figures if has_grown(self.figures, later.figures) else self.figures
        return replace(self if self.is_older_than(later) else later, figures=figures)

    def is_another_than(self, at: float, rank: int) -> bool:
        """For a request of another session with the same key: a gateway may give many replies one id."""
        has_own_id = rank // RANKS not in (0, self.rank // RANKS)
        return has_own_id and at != self.at and not (rank | self.rank) & COPY
