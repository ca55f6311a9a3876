"""Our own files: private to the user, and never seen half written."""

import posix

Stamp = tuple[int, int, int]


def open_private(path: str, flags: int) -> int:
    """A descriptor for `path`, which is created with its folders if need be."""
    try:
        return posix.open(path, flags | posix.O_CREAT, 0o600)
    except FileNotFoundError:
        make_folder(path.rpartition("/")[0])
        return posix.open(path, flags | posix.O_CREAT, 0o600)


def make_folder(path: str) -> None:
    end = 0
    while end >= 0:
        end = path.find("/", end + 1)
        folder = path[:end] if end > 0 else path
        if stamp(folder) is None:
            try:
                posix.mkdir(folder, 0o700)
            except FileExistsError:
                pass  # Another hook has just made it.


def read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def _write(path: str, flags: int, data: bytes) -> None:
    descriptor = open_private(path, posix.O_WRONLY | flags)
    try:
        if posix.write(descriptor, data) < len(data):
            raise OSError(28, "No space left on device", path)
    finally:
        posix.close(descriptor)


def append(path: str, data: bytes) -> None:
    """One write, so that the lines of several processes never mix."""
    _write(path, posix.O_APPEND, data)


def replace(path: str, data: bytes) -> None:
    draft = f"{path}.{posix.getpid()}.tmp"
    try:
        _write(draft, posix.O_TRUNC, data)
        posix.rename(draft, path)
    except OSError:
        remove(draft)
        raise


def touch(path: str) -> None:
    try:
        posix.utime(path)
    except FileNotFoundError:
        posix.close(open_private(path, posix.O_WRONLY))


def remove(path: str) -> None:
    try:
        posix.unlink(path)
    except (FileNotFoundError, NotADirectoryError):
        pass


def stamp(path: str) -> Stamp | None:
    """(modified in ns, size, inode): differs whenever the file does. None when there is no file."""
    try:
        status = posix.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def size(path: str) -> int:
    """The size in bytes; 0 when there is no file."""
    found = stamp(path)
    return found[1] if found else 0


def modified_at(path: str) -> float:
    """The time of the last change, in epoch seconds; 0 when there is no file."""
    return (stamp(path) or (0,))[0] / 1e9


def names(folder: str) -> list[str]:
    """The files in one of our folders, without those that are still being written."""
    try:
        return [name for name in posix.listdir(folder) if not name.endswith(".tmp")]
    except OSError:
        return []


def why_unwritable(*folders: str) -> str:
    """Names the first of the folders that exists and cannot be written; empty if there is none."""
    for folder in folders:
        if not posix.access(f"{folder}/.", posix.W_OK) and stamp(folder):
            return f"{folder} cannot be written"
    return ""


def try_lock(path: str) -> int | None:
    """A descriptor that holds the lock until it is closed, or None if another process has it."""
    descriptor = open_private(path, posix.O_RDWR)
    try:
        posix.lockf(descriptor, posix.F_TLOCK, 0)
    except (BlockingIOError, PermissionError):
        posix.close(descriptor)
        return None
    return descriptor


def is_locked(path: str) -> bool:
    """Whether another process holds the lock. The holder must not call this: closing the file unlocks it."""
    try:
        descriptor = posix.open(path, posix.O_RDWR)
    except OSError:
        return False
    try:
        posix.lockf(descriptor, posix.F_TEST, 0)
    except (BlockingIOError, PermissionError):
        return True
    finally:
        posix.close(descriptor)
    return False
