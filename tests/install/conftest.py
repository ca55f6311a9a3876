import pytest


@pytest.fixture
def claude(program):
    """Sets the version that `claude` says it is."""
    return lambda version: program("claude", f"echo '{version} (Claude Code)'")


@pytest.fixture
def settings(home, claude):
    claude("2.1.358")
    (home / ".claude").mkdir()
    return home / ".claude" / "settings.json"
