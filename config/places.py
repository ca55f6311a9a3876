"""Makes a hook or a render use the folders of the install, whatever `HOME` the client gives it."""

import posix

from . import paths

FILE_NAME = "places"  # Beside the launchers: the install's home, and its folders for config and cache.
_USUAL_STATE = "/.local/state"


def described() -> bytes:
    bases = (paths.config_file().rsplit("/", 2)[0], paths.cache_dir().rpartition("/")[0])
    return "\0".join((paths.home(), *bases)).encode(errors="surrogateescape")


def _set(name: str, value: str) -> None:
    posix.environ[name.encode()] = value.encode(errors="surrogateescape")


def _is_a_profile(folder: str) -> bool:
    return posix.access(f"{folder}/sessions", posix.F_OK) or posix.access(f"{folder}/projects", posix.F_OK)


def adopt(launcher: str, code_cache: str) -> None:
    """Points `paths`, and any keeper that we start, at the install's folders.

    Only our environment changes.
    """
    state, is_launcher, _ = launcher.rpartition("/agent-cockpit/launchers/")
    if not is_launcher or not state.startswith("/"):
        return
    try:
        with open(f"{state}/agent-cockpit/launchers/{FILE_NAME}", "rb", buffering=0) as file:
            home, config, cache = file.readall().decode(errors="surrogateescape").split("\0")
    except (OSError, ValueError):  # An older install has no such file, so use the launcher's own paths.
        home = state.removesuffix(_USUAL_STATE) if state.endswith(_USUAL_STATE) else paths.home()
        config, cache = "", code_cache.rsplit("/", 2)[0]
    if home != paths.home():
        if not paths.env("CLAUDE_CONFIG_DIR") and _is_a_profile(paths.default_profile()):
            _set("CLAUDE_CONFIG_DIR", paths.default_profile())
        _set("HOME", home)
    for name, base, present in (
        ("XDG_STATE_HOME", state, paths.state_dir()),
        ("XDG_CACHE_HOME", cache, paths.cache_dir()),
        ("XDG_CONFIG_HOME", config, paths.config_file()),
    ):
        if base and not present.startswith(f"{base}/agent-cockpit"):
            _set(name, base)
