"""Finds values that follow the name of a secret: `DB_PW=…`, `"token": "…"`, `setPassword("…")`."""

from .words import (
    PASSWORD_NAMES,
    Span,
    could_be_a_password,
    holds_no_secret,
    is_code,
    is_secret_name,
    value_at,
)

# Alone, these are everyday words too: `auth: fix the form`, `sorted(rows, key=len)`.
_EVERYDAY_BEFORE_EQUALS = ("key", "pat")
_EVERYDAY = (*_EVERYDAY_BEFORE_EQUALS, "auth", "pass", "sig", "signature", "pin", "salt", "jwt", "otp")
_EVERYDAY_IN_A_SENTENCE = ("token", "secret", "credential", "credentials")  # `token: fix the count`
_QUOTES = ('"', "'", '\\"')
_SHORTEST_IN_CODE = len('"secret"')


def _name_before(text: str, end: int) -> str:
    head = text[max(0, end - 100) : end].rstrip(" \t").removesuffix("]").rstrip("\\\"'*`")
    start = len(head)
    while start and (head[start - 1].isalnum() or head[start - 1] in "_-"):
        start -= 1
    is_qualified = head[:start].lower().endswith(("api ", "access ", "secret ", "private ", "?", "&"))
    return "api_" * is_qualified + head[start:]


def _value_start(text: str, at: int) -> int:
    """Where the value starts, after the operator and any type, as in `password: str = …`. 0 if none does."""
    if text.startswith("::", at) or text[at - 1] in "=:!<>":
        return 0
    kind, equals, _ = text[at + 1 : at + 24].partition(" =")
    is_typed = text[at] == ":" and equals and not kind.strip("abcdefghijklmnopqrstuvwxyzS[]| ")
    start = at + 1 + (len(kind) + 2 if is_typed else 0)
    while text[start : start + 1] in (" ", "\t", "=", ">"):
        start += 1
    return 0 if text.startswith("==", at) and not text.startswith(_QUOTES, start) else start


def _is_secret(name: str, operator: str, value: str, in_code: bool) -> bool:
    is_quoted = value.startswith(_QUOTES)
    if operator == "(":
        return is_quoted and name.lower().endswith(PASSWORD_NAMES)
    if in_code and not (operator == "=" and name.isupper()):  # Only a shell's variable needs no quotes.
        return is_quoted and len(value) >= _SHORTEST_IN_CODE and name != "key"
    if name == "KEY" or name.lower() not in (_EVERYDAY if operator == ":" else _EVERYDAY_BEFORE_EQUALS):
        return True
    return could_be_a_password(value.strip("\\\"'")) or (name.lower() == "pin" and value.isdigit())


def assigned_secrets(text: str, in_code: bool) -> list[Span]:
    """The spans of the assigned secrets. In code, `token = next(words)` holds none."""
    spans: list[Span] = []
    for operator in "=:(,":
        at = done = 0
        while (at := text.find(operator, max(at + 1, done))) > 0:
            if operator == "," and not _follows_a_first_argument(text, at):
                continue
            if not is_secret_name(name := _name_before(text, at)) or not (start := _value_start(text, at)):
                continue
            span = _tuple_at(text, start) or value_at(text, start)
            value, is_spaced = text[span[0] : span[1]], text[at - 1] == " "
            if operator == "," and not value.startswith(_QUOTES):
                continue
            is_closed = text[start : start + 1] in ("'", '"') and text[start:].startswith(" ", 1)
            if is_code(value) or (is_closed and text.endswith(text[start] + name, 0, at)):  # `rg 'token=' …`
                continue
            is_sentence = value.isalpha() and text[span[1] : span[1] + 2].strip().isalpha()
            if operator == ":" and is_sentence and name.lower() in _EVERYDAY_IN_A_SENTENCE:
                continue
            spelled = f" {operator}" if is_spaced and in_code else operator
            if not holds_no_secret(value) and _is_secret(name, spelled, value.lstrip("("), in_code):
                spans.append(span)
                done = span[1]
    return spans


def _follows_a_first_argument(text: str, comma: int) -> bool:
    """Whether the comma follows a quoted first argument, as in `define("DB_PASSWORD", "…")`."""
    quote = text[comma - 1]
    return quote in "\"'" and text[max(0, comma - 80) : comma - 1].rpartition(quote)[0].endswith("(")


def _tuple_at(text: str, start: int) -> Span | None:
    """The span of a tuple of strings, as in `auth=("admin", "…")`."""
    end = text.find(")", start, start + 200) if text.startswith(('("', "('"), start) else -1
    return (start, end + 1) if end > 0 else None
