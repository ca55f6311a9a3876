"""Finds long words that look random, whoever issued them. Commits, UUIDs, paths and names stay."""

from .words import Span, has_extension

_LOWER, _DIGITS = "abcdefghijklmnopqrstuvwxyz", "0123456789"
_HEX = _DIGITS + "abcdefABCDEF"
# After each letter from a to z, those that often follow it in English and in code. Nine of ten pairs in
# real words are here, and a third of random pairs.
_PAIRS = """
    a:bcdgiklmnprstuvy b:aeilorsu c:aehiklortu d:adeilorsu e:acdefglmnpqrstvwxy f:aefiloru g:ehinrsu h:aeio
    i:abcdefglmnoprstvxz j:eos k:eis l:adefilostuy m:abeimopsu n:acdefgiknostuv o:bcdfgklmnoprstuvw
    p:aeiloprstuy q:u r:acdegimnorstuy s:acehilopstuy t:acehiloprstuy u:abceilmnprst v:aei w:aehior x:ept
    y:ps z:e
"""
_FOLLOWERS = {entry[0]: entry[2:] for entry in _PAIRS.split()}
_JOINERS = "_-+/=.~!#$%^&*@:"
_SHORTEST = 16
_LONG_RUN = b"x" * _SHORTEST
_ABOUT_HASHES = ("sha", "md5", "hash", "sum", "digest", "commit", "git", "gist", "docker", "image", "trace")


def _table(classes: dict[str, str]) -> bytes:
    table = bytearray(b" " * 256)
    for characters, mark in classes.items():
        for code in characters.encode():
            table[code] = ord(mark)
    return bytes(table)


_CLASSES = _table({_LOWER: "a", _LOWER.upper(): "A", _DIGITS: "0", _JOINERS: "_"})
_RUNS = _table({"aA0": "x"})


def is_hash_or_id(word: str) -> bool:
    """Hexadecimal digits, maybe with dashes."""
    return len(word) > 6 and not word.strip(_HEX + "-")


def _natural_share(word: str) -> float:
    """The share of neighbouring characters that are usual: about 0.2 if random, and over 0.6 for a name."""
    pairs = [pair for at in range(len(word) - 1) if (pair := word[at : at + 2]).isalnum()]
    natural = sum(
        b.isdigit() if a.isdigit() else b.lower() in _FOLLOWERS[a.lower()] and (a.isupper() or b.islower())
        for a, b in pairs
    )
    return natural / len(pairs) if len(pairs) > 10 else 1


def _is_hex_key(run: str, before: str, text: str) -> bool:
    """A commit has 40 digits. Keys and checksums both have 32 or 64, so the text around them decides."""
    digits = len(run) - len(run.rstrip(_HEX))
    if digits < 32 or run.isdigit():
        return False
    if before.endswith("_") or digits < len(run):  # A provider's prefix.
        return True
    return digits != 40 and not any(each in text.lower() for each in _ABOUT_HASHES)


def _is_random(word: str, classes: bytes, around: str) -> bool:
    at = 0
    for marks in classes.split(b"_"):
        run, before, at = word[at : at + len(marks)], word[:at], at + len(marks) + 1
        is_ulid = len(run) == 26 and run.startswith("01") and run.isupper()
        if len(run) < _SHORTEST or len(set(run)) < 8 or is_ulid:
            continue
        if _is_hex_key(run, before, around):
            return True
        is_mixed = b"a" in marks and b"A" in marks and b"0" in marks
        most = 0.5 if is_mixed or len(run) >= 24 else 0.35
        if run[1:].strip(_HEX) and _natural_share(run) < most + 0.1 * (len(run) >= 32 and b"a" not in marks):
            return True
    # Base64 and made-up passwords have symbols between their runs.
    is_mixed = min(classes.count(b"a"), classes.count(b"A")) >= len(word) / 6
    return (
        is_mixed and classes.count(b"aA") >= 2 and _natural_share(word) < (0.42 if len(word) >= 24 else 0.3)
    )


def _is_path(word: str) -> bool:
    """Base64 has slashes too, but no dots or dashes, and it is random all along."""
    return "/" in word and (any(each in word for each in ".-_~") or _natural_share(word) >= 0.45)


def _pieces(word: str, is_url: bool) -> list[str]:
    """Splits a word at one-character separators, so that a name or a host beside a secret is kept."""
    padding = len(word) - len(word.rstrip("="))
    body = word[: len(word) - padding]
    for separator in "=:@/&" if is_url else "=:":
        body = body.replace(separator, " ")
    *pieces, last = body.split(" ")
    return [*pieces, last + "=" * padding]


def random_words(text: str) -> list[Span]:
    classes = text.encode("ascii", "replace").translate(_CLASSES)
    if _LONG_RUN not in classes.translate(_RUNS) and classes.count(b"aA") < 2:
        return []
    spans, after = list[Span](), 0
    for marks in classes.split(b" "):
        at, after = after, after + len(marks) + 1
        word = text[at : after - 1].rstrip(".:")
        for piece in _pieces(word, "://" in word) if len(word) >= _SHORTEST else ():
            start, end, at = at, at + len(piece), at + len(piece) + 1
            is_checksum = piece.startswith(("sha1-", "sha256-", "sha384-", "sha512-"))
            is_session = len(piece) == 30 and piece.startswith("ses_") and is_hash_or_id(piece[4:16])
            if len(piece) < _SHORTEST or is_checksum or is_session or has_extension(piece) or _is_path(piece):
                continue
            if _is_random(piece[:400], classes[start:end][:400], text[max(0, start - 80) : end + 80]):
                spans.append((start, end))
    return spans
