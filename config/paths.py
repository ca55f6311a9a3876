"""Where our files and Claude Code's are.

The fast path uses `posix` and plain strings: `os` and `pathlib` take longer to import than a render runs.
"""

import posix
import sys

_PLAIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"


def env(name: str) -> str:
    """An environment variable; empty when it is not set."""
    return posix.environ.get(name.encode(), b"").decode(sys.getfilesystemencoding(), "surrogateescape")


def home() -> str:
    if folder := env("HOME"):
        return folder
    import pwd

    return pwd.getpwuid(posix.getuid()).pw_dir


def with_tilde(text: str) -> str:
    """Replaces the home folder with `~` at the start of a word.

    After a quote, a shell would not expand it.
    """
    folder = home().rstrip("/")
    if not folder:
        return text
    return "~" if text == folder else f" {text}".replace(f" {folder}/", " ~/")[1:]


def _ours(variable: str, default: str) -> str:
    base = env(variable)
    return f"{base if base.startswith('/') else f'{home()}/{default}'}/agent-cockpit"


def config_file() -> str:
    return _ours("XDG_CONFIG_HOME", ".config") + "/config.toml"


def state_dir() -> str:
    """The folder for data that cannot be rebuilt."""
    return _ours("XDG_STATE_HOME", ".local/state")


def cache_dir() -> str:
    """The folder for data that may be deleted at any moment."""
    return _ours("XDG_CACHE_HOME", ".cache")


def default_profile() -> str:
    return f"{home().rstrip('/')}/.claude"


def profile() -> str:
    """Claude Code's own folder, spelled one way however `CLAUDE_CONFIG_DIR` spells it."""
    return absolute(env("CLAUDE_CONFIG_DIR") or default_profile())


def absolute(path: str, cwd: str = "") -> str:
    if not path.startswith("/"):
        path = f"{cwd or posix.getcwd()}/{path}"
    return "/" + "/".join(name for name in path.split("/") if name not in ("", "."))


def file_name(key: str) -> str:
    """A safe file name for any outside text. An ordinary session id is used as it is."""
    if 0 < len(key) <= 80 and not key.strip(_PLAIN):
        return key
    return f"_{int.from_bytes(key.encode(errors='surrogatepass')) % (2**89 - 31):x}"


def journals_dir() -> str:
    return f"{state_dir()}/journals"


def journal(session_id: str) -> str:
    return f"{journals_dir()}/{file_name(session_id)}.jsonl"


def snapshots_dir() -> str:
    return f"{state_dir()}/snapshots"


def up_dir() -> str:
    """Holds the settings and the plugins that `cockpit up` hands to a client."""
    return f"{state_dir()}/up"


def sessions_cache() -> str:
    return f"{cache_dir()}/sessions"


def session_part(session_id: str, part: str) -> str:
    return f"{sessions_cache()}/{file_name(session_id)}/{part}"


def active_dir() -> str:
    """Holds an empty file for each session that the keeper should look after."""
    return f"{cache_dir()}/active"


def active_mark(session_id: str) -> str:
    return f"{active_dir()}/{file_name(session_id)}"


def forgetting_mark() -> str:
    """An empty file, written anew each time that the user has had something forgotten."""
    return f"{cache_dir()}/forgetting"


def keeper_lock() -> str:
    return f"{state_dir()}/keeper.lock"


def keeper_bell() -> str:
    """A named pipe. A byte in it wakes the keeper."""
    return f"{state_dir()}/keeper.bell"


def city_lock(port: int) -> str:
    return f"{state_dir()}/city-{port}.lock"


def budgets_file() -> str:
    return f"{state_dir()}/budgets.json"


def last_good_budgets_file() -> str:
    return f"{state_dir()}/budgets.last-good.json"


def actions_log() -> str:
    return f"{state_dir()}/actions.jsonl"


def reviews_dir() -> str:
    return f"{state_dir()}/reviews"


def holds_dir() -> str:
    return f"{state_dir()}/holds"


def error_log() -> str:
    return f"{state_dir()}/errors.log"


def launchers_dir() -> str:
    return f"{state_dir()}/launchers"


def module_command(module: str, *arguments: str) -> list[str]:
    """The command that runs one of our modules. `-P` keeps the current folder off the import path."""
    return [sys.executable, "-P", "-m", f"agent_cockpit.{module}", *arguments]
