"""Writes one of the user's files atomically, following its symlink and keeping its mode."""

import os
import stat
import tempfile
from pathlib import Path

from .errors import CockpitError


def write_whole(path: str, data: bytes) -> None:
    target = Path(os.path.realpath(path))
    try:
        if not target.parent.is_dir():
            target.parent.mkdir(mode=0o700, parents=True)
        before = target.stat() if target.exists() else None
        if before and not before.st_mode & stat.S_IWUSR:
            raise CockpitError(f"{path} is read-only, and was left as it is")
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".cockpit-") as folder:
            draft = Path(folder, target.name)
            with open(draft, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if before and os.geteuid() == 0:
                os.chown(draft, before.st_uid, before.st_gid)
            draft.chmod(stat.S_IMODE(before.st_mode) if before else 0o600)
            draft.replace(target)
    except OSError as error:
        raise CockpitError(f"{path} cannot be written, and was left as it is: {error.strerror}") from None
