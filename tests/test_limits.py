"""Input far past each stated limit is refused within a cap on memory and on processor time."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from agent_cockpit.config import paths
from agent_cockpit.install import launchers
from support.desk import Writer
from support.player import logged
from support.repos import repository

pytestmark = pytest.mark.slow

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no working cap on memory")
HUGE_BYTES = 1 << 30
DEEP = b"[" * 100_000


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def capped(*command, stdin=subprocess.DEVNULL):
    done = subprocess.run(command, stdin=stdin, capture_output=True, text=True, preexec_fn=cap, timeout=120)
    said = done.stdout + done.stderr + logged()
    assert done.returncode in (0, 1, 2), said
    assert not any(word in said for word in ("Traceback", "MemoryError", "RecursionError")), said
    return " ".join(said.split())


def spoil(path, how, start=b'{"a":'):
    """What the file has stays before it. A huge one takes no room on the disk."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "ab") as file:
        file.write(start + (DEEP if how == "deep" else b'"'))
        file.flush()
        if how == "huge":
            file.truncate(HUGE_BYTES)
        file.write(b"\n")
    return path


@pytest.mark.slow
@pytest.mark.parametrize("launcher", ["statusline", "hook"])
@pytest.mark.parametrize(("how", "cause"), [("huge", "stdin is larger than"), ("deep", "not valid JSON")])
def test_stdin(home, launcher, how, cause):
    launchers.write()
    with open(spoil(home / "stdin", how)) as given:
        assert cause in capped("sh", "-c", launchers.command(launcher), stdin=given)


@pytest.mark.slow
@pytest.mark.parametrize(("how", "cause"), [("huge", "larger than"), ("deep", "nested too deeply")])
def test_config_and_settings(home, how, cause):
    spoil(home / ".claude/settings.json", how)
    assert cause in capped("cockpit", "install", "--yes")
    assert cause in capped("cockpit", "doctor")
    spoil(paths.config_file(), how, b"a = ")
    assert cause in capped("cockpit", "preview", "--width", "40")
    assert cause in capped("cockpit", "config", "set", "pane.width", "40")


@pytest.mark.slow
@pytest.mark.parametrize("how", ["huge", "deep"])
def test_a_transcripts_line(how):
    writer = Writer()
    writer.prompt("Go")
    spoil(writer.path, how)
    writer.charge("m", input_tokens=1_000_000)
    assert "$3.00" in (said := capped("cockpit", "usage"))
    assert "Skipped 1 broken line" in said
    assert "$3.00" in (said := capped("cockpit-pane", "context", "--once"))
    assert "Skipped 1" in said


@pytest.mark.slow
@pytest.mark.parametrize("how", ["huge", "deep"])
def test_the_clients_small_files(home, how):
    writer = Writer()
    writer.prompt("Go")
    writer.start("a1").reply("Done.")
    (meta := writer.agents / "agent-a1.meta.json").unlink()
    names = (".claude.json", ".claude/sessions/1.json", ".claude/teams/t/config.json", ".claude/agents/a.md")
    for path in (meta, home / ".claude/tasks/session-s1/1.json", *(home / name for name in names)):
        spoil(path, how)
    for tab in ("agents", "team", "inventory"):
        assert "shop" in capped("cockpit-pane", tab, "--once", "--session", "s1")
    assert "Total" in capped("cockpit", "usage", "agent")


@pytest.mark.slow
@pytest.mark.parametrize("how", ["huge", "deep"])
def test_an_import(home, how):
    assert "Error:" in capped("cockpit", "import", spoil(home / "export", how))


def test_a_changed_file(home):
    writer = Writer(cwd=repository(home / "shop"))
    writer.prompt("Go")
    with open(writer.cwd / "new.txt", "w") as file:
        file.write("a line\n" * 2000)
        file.truncate(HUGE_BYTES)
    assert "new.txt" in capped("cockpit-pane", "diffs", "--once", "--source", "git")


def test_a_search():
    assert "400 characters" in capped("cockpit", "search", "a " * 50_000)
    assert not os.path.exists(f"{paths.state_dir()}/history/ledger.jsonl")
