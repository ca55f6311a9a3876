"""Checks the programs that we work with, and our own files."""

import tempfile
import time
from collections.abc import Iterator

from ...config import paths
from ...config.reader import read_values
from ...state import files, log
from ...text.numbers import duration
from ...tmux.keys import opener_of
from ...tmux.server import OLDEST as OLDEST_TMUX
from ...tmux.server import Tmux, TmuxError, is_too_old
from .. import tmux_conf
from ..client_version import OLDEST, Version, printed_by, spelled
from .finding import Finding

_ERRORS_SHOWN = 5
_ERRORS_FOR_S = 86400


def check_client(version: Version | None) -> Finding:
    if version is None:
        remedy = "Put it on PATH and run `cockpit install`, which registers the events that it knows."
        return Finding("client", "warn", "`claude` is not on PATH, or gives no version", remedy)
    name = f"Claude Code {spelled(version)}"
    if version < OLDEST:
        return Finding("client", "fail", f"{name} is older than {spelled(OLDEST)}", "Run `claude update`.")
    return Finding("client", "ok", name)


def check_tmux() -> Finding:
    said, remedy = printed_by("tmux", "-V").strip(), f"Install tmux {OLDEST_TMUX} or later."
    if not said:
        return Finding("tmux", "warn", "not on PATH; the pills work without it", remedy)
    if is_too_old(said):
        return Finding("tmux", "warn", f"{said} is old", remedy)
    return Finding("tmux", "ok", said)


def check_keys() -> Finding:
    server, is_saved = Tmux.of_this_terminal() or Tmux(), tmux_conf.has_keys()
    try:
        is_running = server.is_running()
        opener = opener_of(server) if is_running else ""
    except TmuxError as error:
        return Finding("keys", "warn", str(error))
    if opener:
        until = "" if is_saved else ", until this tmux ends; `cockpit tmux bind --save` keeps them"
        return Finding("keys", "ok", f"{opener} opens them{until}")
    if is_saved and not is_running:
        return Finding("keys", "ok", "tmux.conf binds them")
    remedy = "Run `cockpit tmux bind`" + ("." if is_saved else "; with --save, they stay for good.")
    return Finding("keys", "warn", "no key of ours is bound in tmux", remedy)


def check_git() -> Finding:
    if said := printed_by("git", "--version").strip():
        return Finding("git", "ok", said)
    return Finding("git", "warn", "not on PATH, so changed files are not counted", "Install git.")


def check_config() -> Iterator[Finding]:
    path = paths.config_file()
    _, problems = read_values(path)
    for problem in problems[:20]:
        yield Finding("config", "fail", f"{path}: {problem}", "Run `cockpit config edit`.")
    if not problems:
        yield Finding("config", "ok", path if files.stamp(path) else "all defaults")


def check_storage() -> Finding:
    for folder in (paths.state_dir(), paths.cache_dir()):
        try:
            files.make_folder(folder)
            with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
                for _ in range(2):  # On a disk that is nearly full, the first write is only cut short.
                    file.write(bytes(4096))
        except OSError as error:
            remedy = "Free some space, or mend that folder's owner and mode."
            return Finding("storage", "fail", f"cannot write in {folder}: {error.strerror}", remedy)
    return Finding("storage", "ok", paths.state_dir())


def check_errors() -> Iterator[Finding]:
    now, path = time.time(), paths.error_log()
    logged = [*log.entries(f"{path}.1", 200), *log.entries(path, 200)]
    latest = {message: at for at, message in logged if now - at < _ERRORS_FOR_S}
    recent = sorted(latest, key=latest.__getitem__)[-_ERRORS_SHOWN:]
    for message in recent:
        remedy = (
            f"All are in {path}; delete it once their cause is mended." if message == recent[-1] else None
        )
        yield Finding("errors", "warn", f"{duration(now - latest[message])} ago, {message}", remedy)
    if not recent:
        yield Finding("errors", "ok", "none in the last day")
