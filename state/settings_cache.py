"""The user's settings, parsed once and kept until config.toml changes: `tomllib` is slow to import."""

from ..config import paths, settings
from . import files
from .log import log
from .stored import Stored


class _Parsed(Stored):
    source: str = ""
    chosen: "dict[str, object] | None" = None


_loaded: dict[object, settings.Settings] = {}  # The last, for a process that draws many lines.


def load_settings() -> settings.Settings:
    key = (path := paths.config_file(), files.stamp(path))
    if key not in _loaded:
        _loaded.clear()
        _loaded[key] = _load(*key)
    return _loaded[key]


def _load(path: str, stamp: files.Stamp | None) -> settings.Settings:
    if stamp is None:
        return settings.Settings()
    # An upgrade may know keys that were refused before it.
    source = f"{stamp} {files.stamp(settings.__file__)}"
    cache = f"{paths.cache_dir()}/settings.json"
    parsed = _Parsed.load(cache)
    if parsed and parsed.source == source:
        return settings.Settings(parsed.chosen)

    from ..config.reader import read_settings
    from ..text.clean import summary

    fresh = read_settings(path)
    fresh.problems = [summary(problem, 400) for problem in fresh.problems[:20]]
    for problem in fresh.problems:
        log("config.toml", problem)
    # Only the keeper runs the commands, and it reads the file itself: a command may hold a secret.
    fresh.command_run = fresh.command_run and "set"
    fresh.pills = {name: {"run": "set"} for name in fresh.pills}
    fresh.alerts_command = fresh.alerts_command and "set"
    fresh.prices = {}  # No pill needs them, and a model's id may hold an account's number.
    _Parsed(source=source, chosen=vars(fresh)).save(cache)
    return fresh
