"""Hides keys, tokens and passwords. A hook runs this, so ordinary text passes with a few quick tests."""

from .secrets import assignments, commands, prose
from .secrets.programs import PROGRAMS
from .secrets.random_words import random_words
from .secrets.shapes import holds_any, shaped_secrets
from .secrets.words import HIDDEN, IN_OTHER_LANGUAGES

# One of these is in each name of a secret; the short ones as a word of their own.
_IN_NAMES = (
    *("pass", "pw", "secret", "token", "key", "cred", "auth", "signature", "login", "phrase"),
    *(name for name in IN_OTHER_LANGUAGES if "pass" not in name),
)
_SHORT_NAMES = frozenset(b"sig pat psk pin otp totp jwt salt pepper mnemonic log sign".split())
_BETWEEN_NAMES = bytes.maketrans(b"_-=:.?&\"'`(/", b" " * 12)
_BETWEEN_PROGRAMS = bytes.maketrans(b".\"'`(/", b" " * 6)


def redact(text: str, is_code: bool = False) -> str:
    """`text` with each secret replaced by HIDDEN. In code, `token = next(words)` holds none."""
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
    if not spans:
        return text
    pieces, done = list[str](), -1
    for start, end in sorted(spans):
        if start > done:
            pieces += [text[max(0, done) : start], HIDDEN]
        done = max(done, end)
    return "".join(pieces) + text[done:]
