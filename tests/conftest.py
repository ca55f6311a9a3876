"""Every test gets a scratch home, a scrubbed environment and a private tmux socket."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from agent_cockpit.config import paths
from agent_cockpit.keeper.control import stop_keeper
from agent_cockpit.state import files
from support.alerts import Asker, Inbox
from support.city import City
from support.clients import Client
from support.player import Player, logged
from support.terminal import Terminal
from support.waiting import until
from support.worker import Worker

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

# All that a test finds on PATH, so that none can run the machine's own `claude`.
_TOOLS = ("bash", "cat", "dirname", "env", "git", "head", "sed", "sh", "sleep", "tmux", "touch", "yes")
_TOOLS += ("chmod", "cp", "ln", "mkdir", "mkfifo", "mv", "rm")


def pytest_collection_modifyitems(items):
    for item in items:
        for fixture, mark in (
            ("terminal", "tmux"),
            ("visit", "browser"),
            ("rig", "client"),
            ("codex", "client"),
        ):
            if fixture in item.fixturenames:
                item.add_marker(mark)


@pytest.fixture(scope="session")
def outer_env():
    """For pip and npm alone, which need to know where their registries are."""
    return dict(os.environ)


@pytest.fixture(scope="session")
def tools(tmp_path_factory, outer_env):
    folder = tmp_path_factory.mktemp("tools")
    for name in _TOOLS:
        found = shutil.which(name, path=outer_env["PATH"])
        assert found, f"{name} is needed: run `make setup`"
        (folder / name).symlink_to(found)
    for name in ("cockpit", "cockpit-pane", "cockpit-statusline"):
        (folder / name).symlink_to(Path(sys.executable).with_name(name))
    return folder


@pytest.fixture(autouse=True)
def home(tools, monkeypatch):
    # Not under pytest's own folder, whose paths are too long for a socket.
    # A client's last hooks may still be writing when it goes.
    with tempfile.TemporaryDirectory(prefix="cockpit-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch).resolve()
        for name in ("home", "bin", "tmp"):
            (root / name).mkdir()
        for name in set(os.environ) - {"PYTEST_CURRENT_TEST"}:
            monkeypatch.delenv(name)
        scrubbed = {
            "HOME": root / "home",
            "PATH": f"{root / 'bin'}:{tools}",
            "TMPDIR": root / "tmp",
            "TMUX_TMPDIR": root / "tmp",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        for name, value in scrubbed.items():
            monkeypatch.setenv(name, str(value))
        monkeypatch.chdir(root / "home")
        yield root / "home"
        assert os.environ["HOME"] == str(root / "home")
        stop_keeper()


@pytest.fixture
def program(home):
    """Puts a shell script on PATH."""

    def put(name, body):
        path = home.parent / "bin" / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    return put


@pytest.fixture
def cockpit():
    """Runs the command as a person would, and checks its exit status."""

    def run(*arguments, status=0, stdin="", command="cockpit", **env):
        done = subprocess.run(
            [command, *map(str, arguments)],
            input=stdin,
            env=os.environ | env,
            capture_output=True,
            encoding="utf-8",
        )
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def cockpit_pane(cockpit):
    return partial(cockpit, command="cockpit-pane")


@pytest.fixture
def attached(terminal, home):
    """A second server, in whose one pane a client of the first is attached: a person's terminal."""
    with Terminal(home.parent / "outer.sock") as outer:

        def attach(columns=120, rows=40):
            terminal.tmux("set-option", "-g", "assume-paste-time", 0)  # No person types as fast as a test.
            terminal.tmux("set-option", "-wu", "-t", "%0", "window-size")
            outer.open(columns, rows)
            outer.keys(f"TMUX= tmux -u -S {terminal.socket} attach", "Enter")
            until(lambda: terminal.tmux("list-clients"))
            return outer

        yield attach


@pytest.fixture
def players(home):
    made = []

    def make(*arguments, **options):
        made.append(Player(*arguments, **options))
        return made[-1]

    yield make
    for player in made:
        player.die()


@pytest.fixture
def player(players):
    return players()


@pytest.fixture
def terminal(home):
    with Terminal(home.parent / "tmux.sock") as server:
        yield server


@pytest.fixture
def window(terminal):
    terminal.open(160, 40)
    yield terminal
    assert logged() == ""


@pytest.fixture
def client(players):
    """Starts a stand-in for a client that spends."""
    return partial(Client, players)


@pytest.fixture
def asker(players):
    """Starts a stand-in for a client that needs the person."""
    return partial(Asker, players)


@pytest.fixture
def worker(players):
    """Starts a stand-in for a client that changes files."""
    yield partial(Worker, players)
    assert logged() == ""


@pytest.fixture
def no_keeper(home):
    """With its lock taken, none starts."""
    lock = files.try_lock(paths.keeper_lock())
    yield
    os.close(lock)


@pytest.fixture
def inbox(home):
    yield Inbox()
    assert logged() == ""


@pytest.fixture
def told(cockpit):
    """What a command says with --json."""
    return lambda *arguments, **env: json.loads(cockpit(*arguments, "--json", **env))


@pytest.fixture
def city(home):
    with City() as served:
        yield served
    assert logged() == ""
