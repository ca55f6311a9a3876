"""The keeper, our one background process. A hook or a render starts it, and it ends by itself."""

import os
import signal
import sys
import time
from contextlib import ExitStack, suppress

from ..config import paths
from ..state import files, presence
from ..state.log import log


def _installation() -> tuple[int, int] | None:
    """Changes when the package is upgraded or removed."""
    try:
        status = os.stat(__file__)
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns


def main() -> None:
    if os.fork():  # The leader of a process group cannot leave its terminal.
        os._exit(0)
    os.setsid()
    os.chdir("/")
    os.closerange(3, 1024)  # Descriptors that the client left open in the hook that started us.
    with ExitStack() as stack:
        # Loading is slow. If many did it at once, each would be slower yet, and hooks would start more.
        with suppress(OSError):
            if (loading := files.try_lock(presence.loading_lock())) is None:
                return
            stack.callback(os.close, loading)
        from ..system import subprocesses
        from .loop import Keeper

        if (lock := files.try_lock(paths.keeper_lock())) is None:
            return
    os.ftruncate(lock, 0)
    os.write(lock, f"{os.getpid()}\n".encode())
    installation, lock_inode = _installation(), os.fstat(lock).st_ino

    def is_wanted() -> bool:
        # The keeper must end if its lock file is deleted, because the next keeper would lock a new file.
        stamp = files.stamp(paths.keeper_lock())
        return _installation() == installation and stamp is not None and stamp[2] == lock_inode

    signal.signal(signal.SIGTERM, lambda _number, _frame: sys.exit())
    keeper = Keeper()
    try:
        keeper.round(thorough=True, now=time.time())
        with suppress(OSError):
            files.remove(presence.start_mark())
        keeper.run(is_wanted)
    finally:
        subprocesses.kill_all()
        keeper.close()
        os.ftruncate(lock, 0)


if __name__ == "__main__":
    try:
        main()
    except Exception as error:
        log("keeper", error)
