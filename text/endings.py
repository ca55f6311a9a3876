"""Shortens prose to the sentences that matter: the last ones, or the one that a search has found."""

import re

from .cells import cells, clip_start

_SENTENCE_END = r"(?<!\b\d)(?<!\b\d\d)(?<!\b\w\.\w)[.!?][\"'”’)]* +|[。！？](?=.)| · "  # Not `1.` or `e.g.`


def ending(text: str, width: int) -> str:
    """The end in at most `width` cells: from a sentence's start, or else after `…` from a word's start."""
    if cells(text) <= width:
        return text
    kept = clip_start(text, width, "")
    first = len(text) - len(kept)
    starts = (each.end() for each in re.compile(_SENTENCE_END).finditer(text, max(0, first - 4)))
    start = next((each for each in starts if each >= first), len(text))
    if cells(text[start:]) * 3 >= width > 0:
        return text[start:]
    rest = clip_start(text, width)
    words = rest.partition(" ")[2]
    is_within_a_word = text[-len(rest)] != " " if rest else False
    return f"…{words}" if is_within_a_word and cells(words) * 2 >= width else rest


def around(text: str, words: list[str], most: int) -> str:
    """The sentence that has the most of the words, cut to about `most` characters around the first."""
    ended = (re.sub(_SENTENCE_END, r"\g<0>\n", line) for line in text.split("\n"))
    patterns = [re.compile(re.escape(word), re.IGNORECASE) for word in words]
    sentences = [each.strip() for line in ended for each in line.split("\n")]
    best = max(sentences, key=lambda each: sum(bool(pattern.search(each)) for pattern in patterns))
    first = min((found.start() for pattern in patterns if (found := pattern.search(best))), default=0)
    start = max(0, min(first - most // 3, len(best) - most))
    return "…" * bool(start) + best[start : start + most] + "…" * (start + most < len(best))
