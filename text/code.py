"""A line of a user's file, made safe to draw and to store."""

import re

from .clean import printable_line
from .redact import redact
from .secrets.words import HIDDEN

_CODE_FILE = re.compile(
    r"(?i)\.(pyi?|[cm]?[jt]sx?|go|rs|java|kts?|scala|cs|swift|rb|php|[ch](pp|c)?|exs?|lua|dart|vue|svelte|html?)$"
)
# A hunk may begin in the middle of a private key. Mixed case tells a key's line from a digest.
_KEY_LINE = re.compile(r"\s*(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9+/]{60,76}={0,2}")


def safe_line(line: str, path: str) -> str:
    text = printable_line(line[:4096])
    return HIDDEN if _KEY_LINE.fullmatch(text) else redact(text, bool(_CODE_FILE.search(path[-8:])))
