"""Finds the passwords that a command is given: after a flag, in a usual place, or by `set NAME VALUE`."""

from .programs import BETWEEN, FLAGS, PLACES, USER_FLAGS, USUAL_USERS
from .words import Span, could_be_a_password, holds_no_secret, is_secret_name, value_at

_SETTERS = ("set", "setenv", "setx", "env", "config")
_NOT_VALUES = ("in", "on", "to", "for", "and", "or", "from", "as", "is", "if", "with", "before", "first")
_ENDS = ("|", "||", "&&", ";", "&", "↵")
_TELLING = {*FLAGS, *USER_FLAGS, *PLACES, *USUAL_USERS, "requirepass"}

Word = tuple[int, str]  # Where it starts, and its text.


def words_of(text: str) -> list[Word]:
    words, at = list[Word](), 0
    for word in text.split():
        words.append((at := text.find(word, at), word))
        at += len(word)
    return words


def _after_flag(words: list[Word], index: int, flags: list[str]) -> int:
    """Where the value starts, if this word is one of the flags. Otherwise 0."""
    at, word = words[index]
    if word in flags:
        return words[index + 1][0]
    attached = (each[:-1] for each in flags if each.endswith("*"))
    return next((at + len(each) for each in attached if word.startswith(each) and word != each), 0)


def _is_secret_flag(word: str, value: str) -> bool:
    name = word.lstrip("-")
    if name == word or "=" in name or name.startswith(("no-", "ask-", "with-", "show-", "use-", "skip-")):
        return False
    if value.startswith("id=") or (name == "secret-id" and "/" in value):  # The value only names a secret.
        return False
    return is_secret_name(name) and (name not in ("key", "auth") or could_be_a_password(value.strip("\"'")))


def _is_set(words: list[Word], index: int) -> bool:
    """Whether this word is the name in `set -x NAME VALUE`, in any shell or `config` command."""
    name = words[index][1].strip("\"'")
    if (name.isalpha() and not name.isupper() and name != "requirepass") or "=" in name or name[:1] == "-":
        return False
    before = [word.lower() for _, word in words[max(0, index - 3) : index] if not word.startswith("-")]
    is_set = bool(before) and before[-1].lstrip("\"'(") in _SETTERS
    return is_set and is_secret_name(name) and words[index + 1][1] not in _NOT_VALUES


def _password_starts(text: str, words: list[Word]) -> list[int]:
    """Where passwords start in one simple command. The last of `words` is empty."""
    starts, flags, user_flags = list[int](), list[str](), list[str]()
    for index, (_, word) in enumerate(words[:-1]):
        if not (flags or user_flags) and word.isalpha() and word.islower() and word not in _TELLING:
            continue  # Most words of a sentence.
        (next_at, following), before = words[index + 1], words[index - 1][1]
        program = word.lstrip("\"'`$(").lower().removesuffix(".exe")
        program = program.rpartition("/")[2] if program.startswith(("/", "./")) else program
        if program != "login" or not before.startswith("-"):
            flags += [each for each in FLAGS.get(program, ()) if each not in flags]
        user_flags = USER_FLAGS.get(program, user_flags)
        if place := PLACES.get(program):
            arguments = [at for at, each in words[index + 1 : index + 9] if each and each[0] != "-"]
            is_given = program != "htpasswd" or any(w[:1] == "-" and "b" in w for _, w in words[index:][:4])
            starts += arguments[place - 1 if place > 0 else -1 :][:1] if is_given else []
        is_after_user = word in ("-p", "-P") and index > 1 and words[index - 2][1] in ("-u", "-U")
        is_after_user = is_after_user or (word in USUAL_USERS and not before.startswith("-"))
        is_cluster = word[:1] == "-" and word[1:].isalpha() and word.endswith("u") and "-u" in user_flags
        if start := _after_flag(words, index, flags):
            starts.append(start)
        elif start := next_at if is_cluster else _after_flag(words, index, user_flags):
            user = text[start : value_at(text, start)[1]]
            starts += [start + user.index(each) + 1 for each in BETWEEN if each in user][:1]
        elif word in ("-u", "--user") and could_be_a_password(following.strip("\"'").partition(":")[2]):
            starts.append(next_at + following.index(":") + 1)
        elif (
            (is_after_user and could_be_a_password(following.strip("\"'")))
            or _is_secret_flag(word, following)
            or _is_set(words, index)
        ):
            starts.append(next_at)
    return starts


def command_secrets(text: str) -> list[Span]:
    starts, command = list[int](), list[Word]()
    for at, word in (*words_of(text), (0, ";")):
        if word not in _ENDS:
            command.append((at, word))
        if word in _ENDS or word.endswith(";"):
            starts += _password_starts(text, [*command, (len(text), "")])
            command = []
    spans, done = list[Span](), 0
    for start in sorted(starts):
        if start >= done and text[start : start + 1] not in "-<>":
            value = text[start : (done := value_at(text, start)[1])]
            is_ports = ":" in value and not value.strip("0123456789.:")
            spans += [] if is_ports or holds_no_secret(value) else [(start, done)]
    return spans
