"""The parts of the cached state: small typed objects, each kept as one versioned JSON file.

An attribute's default stands on its class, and only what differs is written.
"""

from . import codec, files
from .log import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

    Field = Any  # A value from a stored file.
else:
    Field = object

VERSION = 1  # Raise it when a part changes shape. Parts of any other version are rebuilt.


class Stored:
    def __init__(self, **fields: Field) -> None:
        self.__dict__.update(fields)

    @classmethod
    def load(cls, path: str) -> "Self | None":
        """None when the file is missing, of another version or damaged."""
        try:
            document = codec.loads(files.read(path))
            return cls(**document["data"]) if document["v"] == VERSION else None
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            log("cache", f"{path} is damaged and will be rebuilt: {error}")
            return None

    def save(self, path: str) -> bool:
        """Only logs a failure, and returns False: without the cache, things are just slower."""
        try:
            files.replace(path, codec.dumps({"v": VERSION, "data": self}))
        except OSError as error:
            log("cache", error)
            return False
        return True
