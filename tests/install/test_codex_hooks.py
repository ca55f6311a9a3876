"""Our hooks in Codex's hooks.json: shown, backed up, and exactly undone."""

import json
import os
import subprocess

import pytest

from agent_cockpit.config import paths
from support.player import logged

pytestmark = pytest.mark.slow
THEIRS = (
    b'\xef\xbb\xbf{\r\n\t"hooks": {\r\n\t\t"Stop": '
    b'[{"hooks": [{"type": "command", "command": "say done"}]}]\r\n\t}\r\n}'
)


@pytest.fixture
def hooks(home):
    (home / ".codex").mkdir()
    return home / ".codex/hooks.json"


def commands(hooks, event):
    groups = json.loads(hooks.read_bytes())["hooks"][event]
    return [hook["command"] for group in groups for hook in group["hooks"]]


@pytest.mark.parametrize("before", [None, THEIRS])
@pytest.mark.parametrize("has_claude", [False, True])
def test_an_uninstall_gives_back_the_same_bytes(hooks, cockpit, home, before, has_claude):
    if before:
        hooks.write_bytes(before)
    if has_claude:
        (home / ".claude").mkdir()
    assert "codex.sh" in cockpit("install", "--dry-run") and hooks.exists() == bool(before)
    said = " ".join(cockpit("install", "--yes").split())
    assert "until you trust it" in said and ("Backup:" in said) == bool(before)
    assert commands(hooks, "Stop")[:-1] == ["say done"] * bool(before)
    assert (home / ".claude").exists() == has_claude and os.listdir(hooks.parent) == ["hooks.json"]
    installed = hooks.read_bytes()
    assert "Already installed" in cockpit("install", "--yes") and hooks.read_bytes() == installed
    cockpit("uninstall", "--yes")
    assert (hooks.read_bytes() if hooks.exists() else None) == before
    assert not os.path.exists(paths.launchers_dir())


def test_without_codex_nothing_is_said_of_it(cockpit):
    assert "codex" not in (cockpit("install", "--yes") + cockpit("uninstall", "--yes")).lower()


def test_a_broken_file_is_left_alone_and_claude_code_is_installed(hooks, cockpit, home):
    (home / ".claude").mkdir()
    hooks.write_text("{")
    assert "not valid JSON" in " ".join(cockpit("install", "--yes").split())
    assert hooks.read_text() == "{" and (home / ".claude/settings.json").exists()
    cockpit("uninstall", "--yes")


def test_the_hooks_keep_their_launchers_when_a_project_is_uninstalled(hooks, cockpit, home):
    cockpit("install", "--yes")
    cockpit("install", "--project", home, "--yes")
    assert "Still installed in" in cockpit("uninstall", "--project", home, "--yes")
    assert os.path.exists(paths.launchers_dir()) and commands(hooks, "Stop")


@pytest.mark.parametrize(
    "payload", ["", "nonsense", '{"hook_event_name": "PreModelRequest", "session_id": 7}']
)
def test_a_hook_is_silent_and_exits_0_whatever_happens(hooks, cockpit, payload):
    cockpit("install", "--yes")
    lines = commands(hooks, "PreModelRequest")
    for _ in range(2):
        for line in lines:
            done = subprocess.run(["bash", "-c", line], input=payload, capture_output=True, text=True)
            assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        assert "Error" not in logged()
        cockpit("uninstall", "--yes")
