"""The files in which a session has uncommitted edits. The keeper adds them, and an undo takes them away."""

from contextlib import suppress

from msgspec import Struct

from ..config import paths
from ..state import files
from ..system.git.checkout import find_checkout
from ..system.json_files import decode_with_paths, encode_with_paths

_UNDO_S = 2.0  # The time that an undo may take to write its files.


class Claims(Struct):
    v: int = 1
    edited: dict[str, tuple[str, float]] = {}  # By path: the project's root, and the time of the last edit.
    heads: dict[str, str] = {}  # By root: the commit at which its claims were last known to hold.
    undone_at: dict[str, float] = {}  # By path: when the last undo wrote it, which is no agent's work.

    def is_by_undo(self, path: str, changed_at: float) -> bool:
        return 0 <= self.undone_at.get(path, 0) - changed_at < _UNDO_S


def claims_path(session_id: str) -> str:
    return paths.session_part(session_id, "claims.json")


def load_claims(session_id: str) -> Claims:
    with suppress(OSError, ValueError):
        if (found := decode_with_paths(files.read(claims_path(session_id)), Claims)).v == 1:
            return found
    return Claims()


def save_claims(session_id: str, claims: Claims) -> None:
    with suppress(OSError):  # `doctor` reports a cache that cannot be written.
        files.replace(claims_path(session_id), encode_with_paths(claims))


def head_moved_at(root: str) -> float:
    """0 without git, or without a reflog."""
    checkout = find_checkout(root)
    return files.modified_at(f"{checkout.git_dir}/logs/HEAD") if checkout else 0.0
