"""Suggestions for a mistyped name."""

from collections.abc import Iterable


def nearest(word: str, known: Iterable[str]) -> str:
    """Empty if nothing is near."""
    from difflib import get_close_matches  # Only an error needs it.

    close = get_close_matches(word.lower(), list(known))
    swapped = (each for each in close if sorted(each) == sorted(word.lower()))  # The likeliest slip.
    return next(swapped, "".join(close[:1]))


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """What to add to an error."""
    return f" (did you mean {near}?)" if (near := nearest(word, known)) else ""
