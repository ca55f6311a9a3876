"""One name for each model, however a provider, a gateway or the user spells it."""

import re
from functools import lru_cache

_FAMILY, _VERSION = "(opus|sonnet|haiku|fable|mythos)", r"(\d{1,2}(?:-\d{1,2})?)"
_VARIANTS = "latest|default|fast|thinking|beta|nitro|online|floor"
_ENDING = rf"(?:[-@:](?:\d{{8}}|\d{{4}}-\d\d-\d\d|v\d+(?::\d+)?|\d+k|{_VARIANTS}))*(?:\[\dm\])?"
_KNOWN = re.compile(
    rf"(?:(?:.*[^a-z\d])?claude-|.*anthropic[/-])?(?:{_FAMILY}-{_VERSION}|{_VERSION}-{_FAMILY}){_ENDING}"
)
_OTHER = re.compile(rf"(?:.*[./])?claude-(.+?){_ENDING}")


@lru_cache(256)
def plain_name(model_id: str) -> str:
    """`sonnet-4-6` or `3-5-haiku`, as Anthropic's ids have it. Another maker's id only loses its capitals."""
    lowered = model_id.strip().lower()
    if found := _KNOWN.fullmatch(re.sub(r"[._ ]", "-", lowered)):
        family, version = found[1] or found[4], (found[2] or found[3]).removesuffix("-0")
        return f"{version}-{family}" if int(version.partition("-")[0]) < 4 else f"{family}-{version}"
    found = _OTHER.fullmatch(lowered)
    return found[1] if found else lowered


def model_label(model_id: str) -> str:
    """`Sonnet 4.6`. Of an ARN only the end, since the rest holds an account's number."""
    name = plain_name(model_id)
    if found := re.fullmatch(r"([a-z]+)((?:-\d+)*)", re.sub(rf"^{_VERSION}-{_FAMILY}$", r"\2-\1", name)):
        return f"{found[1].title()} {found[2][1:].replace('-', '.')}".strip()
    return f"profile {model_id.rpartition(':')[2].rpartition('/')[2]}" if name.startswith("arn:") else name


def public_id(model_id: str) -> str:
    return model_label(model_id) if model_id.lower().startswith("arn:") else model_id
