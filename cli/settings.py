"""The user's settings, for a command."""

from ..config import paths
from ..config.settings import Settings
from ..state import files
from .views.output import say_problems


def user_settings() -> Settings:
    if not files.stamp(paths.config_file()):
        return Settings()
    from ..config.reader import read_settings  # Slow to import.

    settings = read_settings()
    say_problems(settings.problems)
    return settings
