"""What a client kept of an edit's texts."""

from typing import NamedTuple


class EditTexts(NamedTuple):
    """CRLF may have become LF in each."""

    before: str | None = None  # The whole file.
    after: str | None = None
    old: str | None = None  # The passage that was replaced. None for an edit that wrote the whole file.
    new: str = ""
