"""Hides keys, tokens, passwords and the credentials in connection strings.

Importing `re` and compiling a pattern each cost more than a whole hook. So a pattern comes with
markers, one of which is in any lower-cased text that it matches, and is compiled only then.
"""

HIDDEN = "[redacted]"

_QUOTED = r"""\\"[^"]*"?|"(?:\\.|[^"\\])*"?|'[^']*'?"""
_VALUE = rf"(?:{_QUOTED}|[^\s\"'])(?:[^\s\"',;&]|[,;&](?=[^\s&\"'])(?![\w-]+=))*"
_IN_CODE = rf"""(?:"[^"]{{6,}}"|'[^']{{6,}}'|(?<=(?-i:[A-Z0-9])=){_VALUE})"""  # Quoted, or as in a shell.
_NO_SECRET = r"""(?!["']?(?:true|false|null|none|[\^~]?\d+\.\d+\.\d+)["']?(?:[\s,;]|$))"""
_NAMES = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "sig")
_NAME = (
    r"(?:passw(?:or)?d|passphrase|secret|token|credentials?|signature|(?<![a-z])(?:pass|pwd|auth|sig)"
    r"|(?:api ?|access ?|secret ?|private ?|account|client|auth|[_?&-])key|(?-i:KEY|PASS|(?<=[a-z])Key))"
)
_ENDINGS = r"(?:[_-]?(?:key|base|id|hash|prod|production|staging|dev|live|\d+)|(?-i:_[A-Z]+)){0,4}"

# (markers, pattern). Group 1 stays; the rest of the match is hidden.
_RULES = (
    (("private key",), r"(?s)()-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$)"),
    (("://",), r"(://[^\s:/@]*:)(?!\d+(?:/|\s|$))\S+(?=@)"),
    (("://",), r"(https?://)[\w-]{20,}(?=@)"),
    (("@tcp(",), r"(\w:)[^\s:]+(?=@tcp\()"),
    (("hooks.slack.com/", "/api/webhooks/"), r"(hooks\.slack\.com/|/api/webhooks/)[\w/-]+"),
    (("authorization",), r"""(?i)((?:authorization["']?\s*[:=]\s*["']?(?:[a-z]+ +)?)(?=\S))[^\s"']+"""),
    (("cookie:",), r"""(?i)(cookie:\s*)[^"'\n]+"""),
    (("bearer ",), r"(?i)(bearer +)[\w.~+/=-]{8,}"),
    (
        ("sk-", "k_live_", "k_test_", "whsec_"),
        r"()(?<![A-Za-z0-9])(?:sk-|[sr]k_live_|[sr]k_test_|whsec_)[\w-]{12,}",
    ),
    (
        (
            "ghp_",
            "gho_",
            "ghu_",
            "ghs_",
            "ghr_",
            "github_pat_",
            "glpat-",
            "npm_",
            "pypi-",
            "hf_",
            "xox",
            "xapp-",
        ),
        r"()(?:(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-)[\w-]{10,}|(?:npm_|hf_)[A-Za-z0-9]{30,}|pypi-Ag[\w-]+)",
    ),
    (("akia", "asia", "aiza", "ya29."), r"()(?:(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,})"),
    (("sg.",), r"()SG\.[\w-]{16,}\.[\w-]{16,}"),
    (("eyj",), r"()eyJ[\w-]{8,}\.[\w.-]{8,}"),
    (("curl",), rf"(\s(?:-u\s*|--user[ =])[\"']?[^\s:]+:){_VALUE}"),
    (("mysql", "mariadb"), rf"((?:mysql|mariadb)[^|;&]{{0,200}}?\s-p){_VALUE}"),
    (
        ("sshpass", "docker login", "mongo"),
        rf"((?:sshpass|docker login|mongo)[^|;&]{{0,200}}?\s-p(?! *\d+:\d)\s*){_VALUE}",
    ),
    (("secret set",), rf"(secret set[^|;&]{{0,200}}?\s(?:-b|--body|--value)[ =]+){_VALUE}"),
    (("sqlplus",), r"(sqlplus[^|;&]{0,200}?\s\w+/)[^\s@]+"),
    (("identified by",), rf"(?i)(identified by +){_VALUE}"),
    (("</pass", "</secret", "</token", "key>"), rf"(?i)(<\w{{0,20}}{_NAME}>)[^<]+(?=</)"),
    (("env ",), rf"(ENV +\w{{0,40}}?(?i:{_NAME}{_ENDINGS}) +(?!=)){_VALUE}"),
    (("redis-cli",), rf"(redis-cli[^|;&]{{0,200}}?\s-a\s+){_VALUE}"),
    (
        ("password is ", "passphrase is ", "token is ", "secret is ", "key is "),
        rf"(?i)((?:(?:password|passphrase) is:? |(?:token|secret|key) is:? (?=\S*\d))){_VALUE}",
    ),
    (
        ("password ", "secret ", "token ", "key ", "passphrase "),
        r"(?i)((?:--[\w-]{0,30}(?:password|passphrase|secret|token|key)"
        r"|_(?:secret_access_key|authtoken)) +(?![-=: ])"
        rf"|password (?=[\"']|\S*\d)){_VALUE}",
    ),
)
_MARKERS = (*_NAMES, *(marker for markers, _ in _RULES for marker in markers))
_ASSIGNMENT = rf"""(?i)({_NAME}{_ENDINGS}\\?["']?\]?\s*(?:: ?[a-z\[\] |]{{1,20}} =|:=|=>|[:=])\s*)(?![=:])"""


def redact(text: str, is_code: bool = False) -> str:
    """`text` with each secret replaced by HIDDEN. In code, `token = next(words)` holds none."""
    lowered = text.lower()
    if not _holds(lowered, _MARKERS):
        return text
    patterns = [pattern for markers, pattern in _RULES if _holds(lowered, markers)]
    if ("=" in text or ":" in text) and _holds(lowered, _NAMES):
        patterns.append(_ASSIGNMENT + _NO_SECRET + (_IN_CODE if is_code else _VALUE))
    if patterns:
        import re

        for pattern in patterns:
            text = re.sub(pattern, lambda found: found[1] + HIDDEN, text)
    return text


def _holds(text: str, markers: tuple[str, ...]) -> bool:
    for marker in markers:  # noqa: SIM110 (`any` takes twice as long)
        if marker in text:
            return True
    return False
