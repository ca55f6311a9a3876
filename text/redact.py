"""Hides keys, tokens and passwords. A hook runs this, so ordinary text passes with a few quick tests."""

from .secrets import assignments, commands, prose
from .secrets.programs import PROGRAMS
from .secrets.random_words import random_words
from .secrets.shapes import holds_any, shaped_secrets
from .secrets.words import HIDDEN, IN_OTHER_LANGUAGES, Span

# Every name of a secret contains one of these. The short names count only as whole words.
_IN_NAMES = (
    *("pass", "pw", "secret", "token", "key", "cred", "auth", "signature", "login", "phrase"),
    *(name for name in IN_OTHER_LANGUAGES if "pass" not in name),
)
_SHORT_NAMES = frozenset(b"sig pat psk pin otp totp jwt salt pepper mnemonic log sign".split())
_BETWEEN_NAMES = bytes.maketrans(b"_-=:.?&\"'`(/", b" " * 12)
_BETWEEN_PROGRAMS = bytes.maketrans(b".\"'`(/", b" " * 6)
# How far a sentence or a command is taken to reach into the following lines. Shapes and quotes reach further.
_REACH, _REACH_WORDS = 200, 16


def redact(text: str, is_code: bool = False) -> str:
    """`text` with each secret replaced by HIDDEN. In code, `token = next(words)` holds none."""
    return _hidden(text, _secrets_in(text, is_code))


def redacted_end(text: str, length: int) -> str:
    """At least the last `length` characters of the redacted text. The slow rules read only its last lines."""
    far = shaped_secrets(text, text.lower()) + assignments.assigned_secrets(text, False)
    size = length
    while True:
        first = max(0, len(text) - size)
        words = text[:first].rsplit(None, _REACH_WORDS)
        before = len(words[0]) if len(words) > _REACH_WORDS else 0
        start = text.rfind("\n", 0, max(0, min(before, first - _REACH))) + 1
        spans = far + [(start + at, start + end) for at, end in _secrets_in(text[start:], False)]
        last = _hidden(text[first:], [(max(0, at - first), end - first) for at, end in spans if end > first])
        if not first or len(last) >= length:
            return last
        size *= 4


def _secrets_in(text: str, is_code: bool) -> list[Span]:
    lowered = text.lower()
    plain = lowered.encode("ascii", "replace")
    spans = shaped_secrets(text, lowered) + random_words(text)
    has_name = holds_any(lowered, _IN_NAMES) or not _SHORT_NAMES.isdisjoint(
        plain.translate(_BETWEEN_NAMES).split()
    )
    if has_name:
        spans += assignments.assigned_secrets(text, is_code)
    if not is_code and ("!" in text or "@" in text or "$" in text):
        spans += prose.plain_passwords(text)
    if " " in text:
        if has_name or not PROGRAMS.isdisjoint(plain.translate(_BETWEEN_PROGRAMS).split()):
            spans += commands.command_secrets(text)
        if has_name and (not is_code or holds_any(lowered, ("password is ", "password '"))):
            spans += prose.prose_secrets(text)
    return spans


def _hidden(text: str, spans: list[Span]) -> str:
    if not spans:
        return text
    pieces, done = list[str](), -1
    for start, end in sorted(spans):
        if start > done:
            pieces += [text[max(0, done) : start], HIDDEN]
        done = max(done, end)
    return "".join(pieces) + text[done:]
