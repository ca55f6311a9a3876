"""Changes a JSON text so that what did not change stays as its author typed it."""

import json
import re
from typing import Any

_SPACE = re.compile(r"[ \t\r\n]*")
_COLON = re.compile(r"[ \t\r\n]*:[ \t\r\n]*")
_decoder = json.JSONDecoder()


def _after(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _members(text: str) -> tuple[list[tuple[str, str]], str]:
    """Splits a non-empty object or array into members, each (text before the value, value), and its end."""
    members: list[tuple[str, str]] = []
    start = 1
    while True:
        at = _after(_SPACE, text, start)
        if text[0] == "{":
            at = _after(_COLON, text, _decoder.raw_decode(text, at)[1])
        end = _decoder.raw_decode(text, at)[1]
        members.append((text[start:at], text[at:end]))
        start = _after(_SPACE, text, end) + 1
        if text[start - 1] != ",":
            return members, text[end:]


class _Speller:
    def __init__(self, text: str) -> None:
        self.newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'\n([ \t]+)"', text)
        self.unit = indented[1] if indented else "  "

    def fresh(self, value: object, margin: str) -> str:
        spelled = json.dumps(value, indent=self.unit, ensure_ascii=False)
        return spelled.replace("\n", self.newline + margin)

    def changed(self, text: str, old: Any, new: Any, margin: str) -> str:
        if old == new:
            return text
        if not (old and new and text[0] in "{[" and text[0] == json.dumps(new)[0]):
            return self.fresh(new, margin)
        members, ending = _members(text)
        if "\n" not in members[0][0]:
            return self.fresh(new, margin)
        margin = re.split(r"[^ \t]", members[0][0].rpartition("\n")[2])[0]
        lead = self.newline + margin
        pieces: list[str] = []
        has_keys = text[0] == "{"
        places: dict[str, int] = {json.dumps(item): index for index, item in enumerate(old)}
        for item in new:
            place = places.get(json.dumps(item))
            if place is None:
                value = f": {self.fresh(new[item], margin)}" if has_keys else ""
                pieces.append(lead + self.fresh(item, margin) + value)
            else:
                head, body = members[place]
                pieces.append(head + (self.changed(body, old[item], new[item], margin) if has_keys else body))
        return text[0] + ",".join(pieces) + ending


def respelled(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    """`text`, which spells `old` with no key twice, changed to spell `new`."""
    body = text.strip(" \t\r\n")
    speller = _Speller(text)
    if not body:
        return speller.fresh(new, "") + speller.newline
    before, _, after = text.partition(body)
    return before + speller.changed(body, old, new, "") + after
