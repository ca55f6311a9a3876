"""One name for each model, however a provider, a gateway or the user spells it."""

import re
from functools import lru_cache

_FAMILY, _VERSION = "(opus|sonnet|haiku|fable|mythos)", r"(\d{1,2}(?:-\d{1,2})?)"
_VARIANTS = "latest|default|fast|thinking|beta|nitro|online|floor"
_ENDING = rf"(?:[-@:](?:\d{{8}}|\d{{4}}-\d\d-\d\d|v\d+(?::\d+)?|\d+k|{_VARIANTS}))*(?:\[\dm\])?"
_KNOWN = rf"(?:(?:.*[^a-z\d])?claude-|.*anthropic[/-])?(?:{_FAMILY}-{_VERSION}|{_VERSION}-{_FAMILY}){_ENDING}"
_OTHER = rf"(?:.*[./])?claude-(.+?){_ENDING}"

_OPENAI_OR_GOOGLE = r"(?:.*/)?((?:gpt-|gemini-|o\d).*?)(?:-\d{4}-\d\d-\d\d)?"


@lru_cache(256)
def plain_name(model_id: str) -> str:
    """The name as Anthropic spells it, such as `sonnet-4-6`. Another maker's id is lower-cased."""
    lowered = model_id.strip().lower()
    if found := re.fullmatch(_KNOWN, re.sub(r"[._ ]", "-", lowered)):
        family, version = found[1] or found[4], (found[2] or found[3]).removesuffix("-0")
        return f"{version}-{family}" if int(version.partition("-")[0]) < 4 else f"{family}-{version}"
    found = re.fullmatch(_OTHER, lowered) or re.fullmatch(_OPENAI_OR_GOOGLE, lowered)
    return found[1] if found else lowered


def model_label(model_id: str) -> str:
    """A label such as `Sonnet 4.6`. Only the end of an ARN is kept: the rest has an account number."""
    if (name := plain_name(model_id)).startswith("gpt-"):
        return name
    if found := re.fullmatch(r"([a-z]+)((?:-\d+)*)", re.sub(rf"^{_VERSION}-{_FAMILY}$", r"\2-\1", name)):
        return f"{found[1].title()} {found[2][1:].replace('-', '.')}".strip()
    return f"profile {model_id.rpartition(':')[2].rpartition('/')[2]}" if name.startswith("arn:") else name


def public_id(model_id: str) -> str:
    return model_label(model_id) if model_id.lower().startswith("arn:") else model_id
