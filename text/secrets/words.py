"""Judges one word: whether it names a secret, where a value ends, and whether it could be a password."""

Span = tuple[int, int]  # A start and an end in a text.

HIDDEN = "[redacted]"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


IN_OTHER_LANGUAGES = ("passwort", "kennwort", "wachtwoord", "contraseña", "senha", "hasło", "пароль", "passe")
PASSWORD_NAMES = ("password", "passwd", "passphrase", "passcode", *IN_OTHER_LANGUAGES)
_ENDS_OF_NAMES = (
    *PASSWORD_NAMES,
    *("secret", "token", "credential", "credentials", "signature", "pass", "pwd", "masterauth", "basicauth"),
    "proxyauth",
    *("apikey", "accesskey", "secretkey", "privatekey", "authkey", "accountkey", "clientkey", "rootpw"),
)
_SHORT_NAMES = word_set("key pw auth sig pat psk pin otp totp jwt creds salt pepper mnemonic")
_NOT_NAMES = frozenset(("bypass", "compass", "surpass", "askpass", "oldpwd"))
_AFTER_A_NAME = frozenset(["base", "id", "hash", "value", "prod", "production", "staging", "dev", "live"])
# `TOKEN_FILE` is about a secret, and `sort_key` is another kind of key.
_ABOUT = word_set("""
    file path dir url uri host endpoint name user username count limit length size ttl type mode method
    provider enabled required header prefix expiry timeout rate region
""")
_OTHER_KEYS = frozenset(["primary", "foreign", "sort", "partition", "cache", "public", "idempotency"])
_BEFORE_A_NUMBER = word_set("""
    auth oauth sha bcrypt md base argon pbkdf ed utf aes rsa hs rs es x p secp prime nistp pkcs chacha poly
    blake http https ipv tls ssl int uint float python node java html web win s ec k i l e v h d a log
    sqlite boto psycopg urllib jinja amd arm step phase part user page
""")
_UNITS = word_set("ms s sec min m h d k kb mb gb bit bits px x th st nd rd fa")
_OF_CODE = ("await", "new", "str", "string", "String", "bytes", "SecretStr", "undefined", "nil", "any")
_SYMBOLS = "!@#$%^&*?+~"


def parts_of(word: str) -> list[str]:
    """`db`, `password`, `2` for `DB_PASSWORD2` or `dbPassword2`."""
    if word.isalpha() and word.isascii() and word[1:].islower():  # Most words of a sentence.
        return [word.lower()]
    parts, before = [""], ""
    for character in word:
        is_turn = character.isdigit() != before.isdigit() or (character.isupper() and before.islower())
        if parts[-1] and (is_turn or not character.isalnum()):
            parts.append("")
        parts[-1] += character.lower() if character.isalnum() else ""
        before = character
    return parts if parts[-1] else parts[:-1]


def is_secret_name(name: str) -> bool:
    """Whether the name of a variable, a flag or a field says that it holds a secret."""
    parts = parts_of(name[-80:])
    while parts:
        last = parts.pop()
        if last in _NOT_NAMES or last in _ABOUT:
            return False
        if last in _SHORT_NAMES or last.endswith(_ENDS_OF_NAMES):
            return not (last == "key" and parts and parts[-1] in _OTHER_KEYS)
        if name.isupper() and last.endswith(("key", "pw")):
            return True
        if not (name.isupper() or last in _AFTER_A_NAME or last.isdigit()):
            return False
    return False


def value_at(text: str, start: int) -> Span:
    """The span of the value at `start`, with its quotes. A quote that is never closed runs to the end."""
    end, size = start, len(text)
    opening = next((each for each in ('\\"', "$'", "N'", *"\"'`") if text.startswith(each, start)), "")
    if opening:
        end += len(opening)
        while end < size and text[end] != opening[-1]:
            end += 2 if text[end] == "\\" and opening == '"' else 1
        end = min(size, end + 1)
        if not text[end : end + 1].isalnum():
            return start, end
    while end < size and not text[end].isspace() and text[end] not in "\"'`":
        if text[end] in ",;&" and _ends_a_value(text[end + 1 : end + 41]):
            break
        end += 1
    return start, end


def _ends_a_value(rest: str) -> bool:
    """`a,b` can be one password, but `a&page=2` and `a; ls` are not."""
    name, equals, _ = rest.partition("=")
    return rest[:1] in " \n&\"'" or bool(equals and name.replace("-", "").isidentifier())


def holds_no_secret(value: str) -> bool:
    """Whether the value is a variable, a path, a switch, a version or the shell's own syntax."""
    value = value.strip("\\\"'")
    if value.startswith(("$(", "${", "$env:", "~/", "./", "../", "|", "&&", "{{", HIDDEN)):
        return True
    if value[:1] in "$%" and value.strip("$%").isidentifier():
        return value.isupper() or (is_secret_name(value) and not any(map(str.isdigit, value)))
    if value.startswith("/"):
        return "." in value or value.islower()
    is_version = value.count(".") == 2 and value.lstrip("^~").replace(".", "").isdigit()
    is_count = value.isdigit() and len(value) < 4
    return is_version or is_count or value.lower() in ("true", "false", "null", "none", "", *"<>=-{[", "<<<")


def has_extension(word: str) -> bool:
    _, dot, end = word.rpartition(".")
    return bool(dot) and len(end) <= 5 and end[:1].isalpha() and end.islower()


def could_be_a_password(word: str) -> bool:
    """`hunter2` and `Tr0ub4dor&3` could. `oauth2`, `JIRA-123`, `auth2.py` and `1500ms` could not."""
    if len(word) < 6 or not word.isascii() or word[0] in "-@#$" or holds_no_secret(word):
        return False
    is_file = has_extension(word.partition(":")[0])
    if is_file or word.startswith("test") or any(each in word for each in "/\\[]{}<>|="):
        return False
    if not any(map(str.isalpha, word)):
        return False
    if any(each in word[:-1] for each in _SYMBOLS) and not word.islower():
        return True
    return any(map(_mixes_digits_in, word.replace("_", "-").replace(".", "-").replace(":", "-").split("-")))


def is_plainly_a_password(word: str) -> bool:
    """`Summer2024!` and `P@ssw0rd` are passwords even with no name beside them. `React@18` is not."""
    letters = word.rstrip("!")
    for sign in "@$":
        letters = letters.replace(sign, "")
    is_mixed = letters.isalnum() and not (letters.islower() or letters.isupper() or letters.isalpha())
    is_versioned = word[-1:] != "!" and not word.rpartition("@")[2][1:].strip("0123456789")
    return len(word) >= 8 and word != letters and is_mixed and not is_versioned and could_be_a_password(word)


def is_code(value: str) -> bool:
    """What code has where a value could stand: a type, a keyword, a call or a lookup."""
    name = value.partition("(")[0].partition("[")[0]
    is_applied = name != value and name.replace(".", "").isidentifier() and value.rstrip(";,")[-1] in "()[]"
    return is_applied or value.rstrip("),;") in _OF_CODE


def names_a_method(word: str) -> bool:
    """Whether the word names an algorithm or an encoding, such as `SHA-256` or `base64-encoded`."""
    return "".join(parts_of(word)[:1]) in ("sha", "md", "base", "aes", "argon", "bcrypt", "pbkdf", "utf")


def _mixes_digits_in(piece: str) -> bool:
    parts = ["", *parts_of(piece), ""]
    return len(piece) > 3 and any(
        part.isdigit() and (before not in _BEFORE_A_NUMBER if before else after and after not in _UNITS)
        for before, part, after in zip(parts, parts[1:], parts[2:], strict=False)
    )
