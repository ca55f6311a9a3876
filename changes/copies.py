"""Copies of the user's files, compressed, and named after their content."""

import os
import re
import threading
import zlib
from contextlib import suppress

from xxhash import xxh3_128_hexdigest

from ..config import paths
from ..state import files
from ..system.listing import names_in
from ..text.secrets.shapes import holds_a_key
from .log import copies_in_logs

KEPT_S = 7 * 86400
SPARE_S = 3600  # For a copy that no session's change refers to. The keeper renews those that it still needs.
_OF_SECRETS = re.compile(
    r"(?i)(^|/)(\.env(\.(?!example$|sample$|template$)[^/]*)?|[^/]*\.(env|pem|key|p12|pfx|jks|keystore|tfvars)"
    r"|id_(rsa|dsa|ecdsa|ed25519)|\.(netrc|npmrc|pypirc|pgpass|htpasswd|envrc|git-credentials)"
    r"|(credentials|secrets?)(\.(json|ya?ml|toml|ini|txt))?)$"
)
_writing = threading.Lock()  # A draft is named after the process, and not the thread.


def name_of(data: bytes) -> str:
    return xxh3_128_hexdigest(data)


def may_copy(path: str, data: bytes) -> bool:
    return not (_OF_SECRETS.search(path) or holds_a_key(data.decode("latin-1")))


class Copies:
    def __init__(self, folder: str = "") -> None:
        self.folder = folder or f"{paths.cache_dir()}/copies"
        self.added_bytes = 0

    def renew(self, name: str) -> bool:
        """Returns whether the copy is still there."""
        with suppress(FileNotFoundError):
            os.utime(f"{self.folder}/{name}")
            return True
        return False

    def put(self, data: bytes) -> str:
        with _writing:
            if not self.renew(name := name_of(data)):
                files.replace(f"{self.folder}/{name}", packed := zlib.compress(data, 1))
                self.added_bytes += len(packed)
        return name

    def get(self, name: str) -> bytes | None:
        """None if it has been removed, or is damaged."""
        with suppress(OSError, zlib.error):
            return zlib.decompress(files.read(f"{self.folder}/{paths.file_name(name)}"))
        return None

    def prune(self, now: float, max_bytes: float, spare_s: float = SPARE_S) -> int:
        """Removes old copies, and then the oldest until the rest fit. Returns the size of the rest."""
        with _writing:
            stamps = {name: files.stamp(f"{self.folder}/{name}") for name in names_in(self.folder)}
            wanted, total, self.added_bytes = copies_in_logs() if stamps else set[str](), 0, 0
            for (at_ns, size, _), name in sorted(
                ((s, name) for name, s in stamps.items() if s), reverse=True
            ):
                age_s = now - at_ns / 1e9
                if age_s >= (KEPT_S if name in wanted else spare_s) or total + size > max_bytes:
                    files.remove(f"{self.folder}/{name}")
                else:
                    total += size
            return total
