"""Finds secrets in sentences: "the password is …", "use … as the token", "log in with admin / …"."""

from .commands import Word, words_of
from .random_words import is_hash_or_id
from .words import (
    PASSWORD_NAMES,
    Span,
    could_be_a_password,
    holds_no_secret,
    is_code,
    is_plainly_a_password,
    is_secret_name,
    names_a_method,
    value_at,
    word_set,
)

_AS_SPACES = str.maketrans("\"'`(),;", " " * 7)
_PASSWORDS = (*PASSWORD_NAMES, "pw", "pwd", "pin")
_PHRASES = ("passphrase", "mnemonic", "seed phrase", "recovery phrase")
_SIGN_INS = ("login", "log in", "sign in", "logins")
_LINKS = ("is", "ist", "es", "est", "é", "was", "to", "as", "be", "now", "->", "-", "–", "—", "→", "=", ":")
# What a sentence says about a password, in the place where it could say the password.
_PLAIN = word_set("""
    a an the this that it its my your our their in on at of to for from with by and or but not no now too
    very still also always never only just there here what when if so be empty blank wrong right correct
    incorrect invalid valid weak strong long short same different optional null set reset sent shown hidden
    kept read plain secret secure insecure fine ok good bad visible present unknown case broken gone bcrypt
    argon scrypt something anything one new old another log logs disk
""")
_WORDS_AFTER, _WORDS_BEFORE = 9, 4


def _is_plain(word: str) -> bool:
    return (
        word.lower() in _PLAIN
        or names_a_method(word)
        or is_code(word)
        or (word.isalpha() and word.endswith(("ed", "ing", "ly", "able")))
    )


def _stated(text: str, words: list[Word], index: int, name: str) -> Span | None:
    """What stands right after the name, or after an "is" that follows it."""
    ahead = words[index + 1 : index + 1 + _WORDS_AFTER]
    is_far = bool(ahead) and ahead[0][1] in ("for", "of", "on")  # "the password for staging is …"
    links = [at for at, (_, word) in enumerate(ahead) if word.rstrip(":") in _LINKS or word.endswith(":")]
    first = next((at + 1 for at in links if is_far or at == 0), 0)
    while first and first < len(ahead) and ahead[first][1] in _LINKS:
        first += 1
    if first >= len(ahead):
        return None
    start, word = ahead[first]
    if text[start - 1] in "\"'`" and text[start - 2] == " ":
        is_named = name.endswith(_PASSWORDS) and (first or words[index][1].isupper() or word[0] != "-")
        if is_named and text[words[index][0] - 1] not in "\"'":
            return value_at(text, start - 1)
    word = word.rstrip(".:?")
    end = start + len(word)
    has_link = bool(first) or words[index][1].endswith(":")
    if name in _PHRASES and has_link:
        rest = text[start : start + 400].partition(".")[0].partition("\n")[0]
        if len(rest.split()) > 2 and sum(map(_is_plain, rest.split()[:4])) < 2 and word != "not":
            return start, start + len(rest)
    if name.endswith(_PASSWORDS) and word.isdigit():
        return (start, end) if has_link or len(word) > 4 else None
    if name.endswith(_PASSWORDS) and has_link and name != "pin" and word.isascii():
        is_last = text[end : end + 1] in ("", ".", ",", "\n")
        is_sure = ahead[0][1].rstrip(":") == "is" or is_last or not word.isalpha()
        return (start, end) if is_sure and not _is_plain(word) else None
    is_uuid = len(word) == 36 and word.count("-") == 4
    return (start, end) if is_hash_or_id(word) and (len(word) >= 16 or is_uuid) else None


def _nearby(text: str, words: list[Word]) -> list[Span]:
    spans: list[Span] = []
    for start, whole in words:
        word = whole.rstrip(".:?")
        if ":" in word or (word.count("/") == 1 and "." not in word and not word.islower()):
            user = word.partition(":" if ":" in word else "/")[0]  # `admin:…`
            start, word = start + len(user) + 1, word[len(user) + 1 :]
        is_call = text.startswith("(", start + len(word))
        is_commit = is_hash_or_id(word) and len(word) not in (20, 24, 32, 64)
        if could_be_a_password(word) and not (is_call or is_commit):
            spans.append((start, start + len(word)))
    return spans


def plain_passwords(text: str) -> list[Span]:
    words = ((at, word.rstrip(".:?")) for at, word in words_of(text.translate(_AS_SPACES)))
    return [(at, at + len(word)) for at, word in words if is_plainly_a_password(word)]


def prose_secrets(text: str) -> list[Span]:
    words, spans, before = words_of(text.translate(_AS_SPACES)), list[Span](), ""
    for index, (_, word) in enumerate(words):
        name = word.strip(".:?!*").lower()
        pair, before = f"{before} {name}", name
        name = pair if pair in _PHRASES or pair in _SIGN_INS else name
        is_word = name.replace("_", "").replace("-", "").isalpha() and name[0] != "-"
        is_name = name in _PHRASES or (is_word and name != "auth" and is_secret_name(word.strip(".:?!*")))
        if is_name and (span := _stated(text, words, index, name)):
            spans += [] if holds_no_secret(text[span[0] : span[1]]) else [span]
        if is_name or name in _SIGN_INS:
            spans += _nearby(text, words[max(0, index - _WORDS_BEFORE) : index + 1 + _WORDS_AFTER])
    return spans
