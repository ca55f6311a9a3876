"""Finds the secrets that a pattern describes best: known prefixes, URLs, headers, pipes and SQL.

Importing `re` and compiling a pattern each cost more than a whole hook. So a pattern comes with
markers, one of which is in any lower-cased text that it matches, and is compiled only then.
"""

from .words import Span, holds_no_secret

_QUOTED = r"""\\"[^"]{0,999}"|"(?:\\.|[^"\\]){0,999}"|'[^']{0,999}'"""
_VALUE = rf"(?:{_QUOTED}|[^\s;|]+)"
_READERS = (  # Commands that read a secret from stdin.
    *("-stdin", "pass stdin", "--with-token", "--with-api-key", "sudo -s", "passwd", "passphrase-fd"),
    *(" login", "secret put", "secret set", "secret create", "secrets ", "env add", "kinit", "cryptsetup"),
    *("pass insert", "vault ", "keyring ", "secret-tool ", "gpg ", " signin", " unlock"),
)
_READER = f"(?:{'|'.join(_READERS)})"
_ECHO = r"""\b(?:echo|printf)(?: +-\w+)*(?: +["']?%s(?:\\n)?["']?)? +"""

# (markers, pattern). Group 1 stays; the rest of the match is the secret.
_KEYS = (
    (("private key",), r"(?s)()-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$)"),
    (
        ("sk-", "k_live_", "k_test_", "whsec_"),
        r"()(?<![A-Za-z0-9])(?:sk-|[sr]k_live_|[sr]k_test_|whsec_)[\w-]{12,}",
    ),
    (
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "xapp-", "pypi-ag"),
        r"()(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|pypi-Ag)[\w-]{10,}",
    ),
    (
        ("npm_", "hf_", "gsk_", "xai-", "hvs.", "pplx-"),
        r"()(?<![A-Za-z0-9])(?:npm_|hf_|gsk_|xai-|hvs\.|pplx-)[A-Za-z0-9]{20}[\w-]*",
    ),
    (("akia", "asia", "aiza", "ya29."), r"()(?:(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,})"),
    (("sg.",), r"()SG\.[\w-]{16,}\.[\w-]{16,}"),
    (("eyj",), r"()eyJ[\w-]{8,}\.[\w.-]{8,}"),
)
_PATTERNS = (
    *_KEYS,
    (("@",), r"(://[^\s:/@]*:)(?!\d+(?:/|\s|$))\S+(?=@)|(https?://)[\w-]{20,}(?=@)"),
    (("@tcp(",), r"(\w:)[^\s:]+(?=@tcp\()"),
    (("hooks.slack.com/", "/api/webhooks/"), r"(hooks\.slack\.com/|/api/webhooks/)[\w/-]+"),
    (("authorization",), r"""(?i)((?:authorization["']?\s*[:=]\s*["']?(?:[a-z]+ +)?+)(?=\S))[^\s"']+"""),
    (("cookie",), r"""(?i)(cookie:\s*(?=[\w.-]+=)|--cookie +["']?\w+=)[^"'\n]+"""),
    (("bearer ",), r"(?i)(bearer +)(?!authentication|authorization)[\w.~+/=-]{8,}"),
    (
        ("sqlplus", "expdp", "impdp", "oracle:thin:"),
        r"((?:(?:sqlplus|expdp|impdp)[^|;&]{0,200}?\s|oracle:thin:)\w+/)[^\s@]+",
    ),
    (("identified ",), rf"(?i)(identified (?:with \S+ )?by +(?:password +)?){_VALUE}"),
    (("set password",), rf"(?i)(set password for \S+ *= *(?:password\()?){_VALUE}"),
    (("crypt(",), r"(\bcrypt\()'[^']+'"),
    (("insert into",), r"(?i)(insert into[^(;]{1,80}\([^)]{0,300}pass[^)]{0,300}\) *values *\()[^)]+"),
    (
        ("</pass", "</secret", "</token", "key>"),
        r"(?i)(<\w{0,20}(?:passw(?:or)?d|passphrase|secret|token|[a-z]key)>)[^<]+(?=</)",
    ),
    (
        ("value:", "value="),
        rf"""(?i)((?:passw(?:or)?d|secret|token|_key)["']?,?\s+["']?value["']?[:=] *){_VALUE}""",
    ),
    (
        ("vault login", "bao login", "operator unseal"),
        r"((?:(?:vault|bao) login|operator unseal) +)[^\s=;|-][^\s=;|]*+(?!=)",
    ),
    (("mc alias set", "mc config host add"), rf"(mc (?:alias set|config host add)(?: +\S+){{3}} +){_VALUE}"),
    (("machine ",), r"(machine +\S+\s+login +\S+\s+password +)\S+"),
    (
        ("auth(", "login(", "authenticate(", "credential(", "credentials(", "connect("),
        rf"(?i)((?:auth|login|authenticate|credentials?|connect)\((?:(?:{_QUOTED}), *){{1,2}})"
        rf"(?:{_QUOTED})(?=[,)])",
    ),
    (("hc-ping.com/",), r"(hc-ping\.com/)[\w-]+"),
    # Text that an earlier version cut before it knew these.
    (("…",), r"()(?<![A-Za-z0-9])(?:gsk_|xai-|hvs\.|pplx-|r8_|shpat_|dop_v1_|lin_api_)[\w-]+(?=…$)"),
    (("…",), rf"""({_ECHO}["']?)(?=\S*\d)(?=\S*[a-z])[^\s|$"'/]{{6,}}(?=["']? *\|.*…$)"""),
    (("net use",), rf"(net user +\S+ +|net use .{{0,200}}?/user:\S+ +)(?!/){_VALUE}"),
)
# These need one of `|<>` in the text too.
_PIPES = (
    (_READERS, rf"(?i)({_ECHO})(?:{_QUOTED}|[^|;&\"']){{1,200}}?(?= *\|(?!\|)[^;&]{{0,200}}?{_READER})"),
    (_READERS, rf"(?i)({_READER}[^|;&]{{0,200}}?<<< *){_VALUE}"),
    (_READERS, rf"""(?is)({_READER}[^|;&]{{0,200}}?<<-? *["']?(\w+)["']?\s+).{{1,4000}}?(?=\s\2\b|$)"""),
    (("base64",), rf"""({_ECHO}["']?[\w.@-]+:)[^\s"'|]+(?=["']? *\| *base64)"""),
    (("pass", "secret", "token"), rf"({_ECHO}){_VALUE}(?= *>>? *\S{{0,200}}(?:pass|secret|token))"),
)
_MARKERS = tuple(marker for markers, _ in _PATTERNS for marker in markers)


def holds_any(text: str, markers: tuple[str, ...]) -> bool:
    for marker in markers:  # noqa: SIM110 (`any` takes twice as long)
        if marker in text:
            return True
    return False


def shaped_secrets(text: str, lowered: str) -> list[Span]:
    rules = _PATTERNS if holds_any(lowered, _MARKERS) else ()
    if ("|" in text or ">" in text or "<<" in text) and holds_any(lowered, ("echo ", "printf ", "<<")):
        rules += _PIPES
    return _matches(rules, text, lowered)


def holds_a_key(text: str) -> bool:
    """Whether the text has a private key, or a token with a known prefix. Quick enough for a whole file."""
    found = (text[start:end] for start, end in _matches(_KEYS, text, text.lower()))
    return any(map(str.isdigit, "".join(found)))  # `sk-double-bounce` is none.


def _matches(rules: tuple[tuple[tuple[str, ...], str], ...], text: str, lowered: str) -> list[Span]:
    patterns = [
        pattern
        for markers, pattern in rules
        if holds_any(lowered, markers) and (markers != ("@",) or "://" in text)
    ]
    if not patterns:
        return []
    import re

    found = (each for pattern in patterns for each in re.finditer(pattern, text))
    spans = ((each.end(1 if each[1] is not None else 2), each.end()) for each in found)
    return [(start, end) for start, end in spans if not holds_no_secret(text[start:end])]
