"""One of Claude Code's settings files, read strictly: we rewrite no file that we cannot read whole."""

import codecs
import json
from typing import Any, NamedTuple, NoReturn

from ..config.errors import CockpitError
from .json_text import respelled

MAX_BYTES = 8 << 20
Document = dict[str, Any]


def _without_repeats(pairs: list[tuple[str, Any]]) -> Document:
    document: Document = {}
    for key, value in pairs:
        if key in document:
            raise ValueError(f"the key {json.dumps(key)} stands twice in one object")
        document[key] = value
    return document


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def _parse(data: bytes) -> Document:
    text = data.decode("utf-8-sig")
    if not text.strip(" \t\r\n"):
        return {}
    document: Document = json.loads(text, object_pairs_hook=_without_repeats, parse_constant=_refuse)
    if type(document) is not dict:
        raise ValueError("it must hold one JSON object")
    hooks: Document = document.get("hooks") or {}
    if type(hooks) is not dict:
        raise ValueError('"hooks" must be an object')
    return document


class SettingsFile(NamedTuple):
    path: str
    data: bytes | None  # None when there is no file.
    document: Document

    @staticmethod
    def read(path: str) -> "SettingsFile":
        try:
            with open(path, "rb") as file:
                data = file.read(MAX_BYTES + 1)
            if len(data) > MAX_BYTES:
                raise ValueError(f"it is larger than {MAX_BYTES >> 20} MB")
            return SettingsFile(path, data, _parse(data))
        except FileNotFoundError:
            return SettingsFile(path, None, {})
        except OSError as error:
            cause = f"it cannot be read: {error.strerror}"
        except UnicodeDecodeError:
            cause = "it is not UTF-8 text"
        except json.JSONDecodeError as error:
            cause = f"not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}"
        except RecursionError:
            cause = "it is nested too deeply"
        except ValueError as error:
            cause = str(error)
        raise CockpitError(f"{path}: {cause}")

    def spelling(self, document: Document) -> bytes:
        """The file's bytes if it held `document`."""
        data = self.data or b""
        mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        text = respelled(data.decode("utf-8-sig"), self.document, document)
        return mark + text.encode(errors="backslashreplace")  # That is JSON's escape for a lone surrogate.
