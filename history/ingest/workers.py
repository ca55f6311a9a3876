"""Processes that read for the indexer, and end with it however it ends."""

import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from .forks import forked_map

Map = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]
_AHEAD = 4  # For each worker. No more results pile up when the indexer is the slower.


@contextmanager
def parallel_map(count: int) -> Generator[Map]:
    with ExitStack() as stack:

        def forked(work: Callable[[Any], Any], chunks: Sequence[Any]) -> Iterator[Any]:
            results = forked_map(work, chunks, min(count, len(chunks)), _AHEAD * count)
            return stack.enter_context(closing(results))

        if sys.platform == "linux":
            yield forked
        else:
            from .spawns import spawned_map

            yield stack.enter_context(spawned_map(count, _AHEAD * count))
