import os
import time
from datetime import datetime

import pytest
from click.testing import CliRunner

from agent_cockpit.cli.group import cockpit as command
from support.desk import Writer
from support.player import logged


@pytest.fixture
def cockpit():
    """In this process, which is far quicker."""

    def run(*arguments, status=0, stdin="", **env):
        before = dict(os.environ)
        os.environ.update(env)
        time.tzset()
        try:
            done = CliRunner().invoke(command, list(map(str, arguments)), stdin, catch_exceptions=False)
        finally:
            os.environ.clear()
            os.environ.update(before)
            time.tzset()
        assert done.exit_code == status, done.output
        return done.output

    yield run
    assert "Error" not in logged()


@pytest.fixture
def costs(told):
    """By key."""
    return lambda *arguments, **env: {
        row["key"]: row["cost_usd"] and round(row["cost_usd"], 9)
        for row in told("usage", *arguments, **env)["rows"]
    }


class Past(Writer):
    """Its clock stands still until it is set."""

    def __init__(self, session_id="s1", at=None, **more):
        super().__init__(session_id, **more)
        self.clock = lambda: self.now
        self.go(at or time.time() - 60)

    def go(self, at):
        self.now = datetime.fromisoformat(at).timestamp() if isinstance(at, str) else at
        return self

    def spend(self, usd, name=None, **more):
        name = name or f"{self.id} {self.now}"
        self.charge(name, "claude-sonnet-5", input_tokens=round(usd * 500_000), **more)
        return self


@pytest.fixture
def past():
    return Past
