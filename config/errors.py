"""The error that a person is meant to read."""


class CockpitError(Exception):
    """Names the cause and, where there is one, the way out. Shown without a traceback."""
