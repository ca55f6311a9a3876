"""The error that is shown to the user."""


class CockpitError(Exception):
    """Names the cause and, where there is one, the way out. Shown without a traceback."""
