"""JSON through the standard library's C core: `import json` alone would double the time of a render."""

from _json import encode_basestring_ascii, make_encoder, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Json = dict[str, object]


class _Grammar:
    strict = False
    object_hook = object_pairs_hook = array_hook = None
    parse_int = int
    parse_float = parse_constant = float


_grammar: "Any" = _Grammar()
_scan = make_scanner(_grammar)


def loads(data: bytes | bytearray) -> "dict[str, Any]":
    """The JSON object that `data` starts with. Raises ValueError for anything else."""
    try:
        value = _scan(data.decode(errors="replace").lstrip("\ufeff \t\r\n"), 0)[0]
    except (StopIteration, RecursionError, SystemError, ValueError):
        # Python 3.11 raises SystemError for bad JSON unless `json.decoder` has been imported.
        raise ValueError("not valid JSON") from None
    if type(value) is not dict:
        raise ValueError("not a JSON object")
    return value  # pyright: ignore[reportUnknownVariableType]


def dumps(value: object) -> bytes:
    """One line of ASCII. An object of ours is written as its attributes."""
    encode = make_encoder(None, vars, encode_basestring_ascii, None, ":", ",", False, False, True)
    return "".join(encode(value, 0)).encode()


# Outside JSON may hold anything anywhere. These return the value, or an empty one if its type is wrong.


def table(value: "Any") -> Json:
    return value if type(value) is dict else {}  # pyright: ignore[reportUnknownVariableType]


def items(value: "Any") -> list[object]:
    return value if type(value) is list else []  # pyright: ignore[reportUnknownVariableType]


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def number(value: object, high: float = 1e13) -> float | None:
    """A number from 0 to `high`, else None."""
    return value if (type(value) is float or type(value) is int) and 0 <= value <= high else None
