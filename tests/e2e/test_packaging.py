"""Installed outside the checkout, under a path with a space, as a user would."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from support.payloads import status
from support.repos import repository
from support.waiting import until

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
WHEELS = Path(sys.prefix, "wheels")  # Our dependencies, as `make setup` fetched them: tests have no network.


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(home):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "build", "dist", "*.egg-info", "node_modules")
    return repository(shutil.copytree(ROOT, home / "my code", ignore=ignored), {".keep": ""})


def wheel_of(source):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", source)
    return next(source.glob("dist/*.whl"))


def test_the_wheel_holds_every_module_and_the_page_and_nothing_else(source):
    expected = {
        f"agent_cockpit/{path.relative_to(source)}"
        for path in (
            *source.rglob("*.py"),
            *source.glob("city/web/**/*.*"),
            *source.glob("hooks/*.ts"),
            *source.glob("statusline/*.sh"),
        )
        if path.relative_to(source).parts[0] not in ("tests", "benchmarks", "scripts")
        and not path.name.endswith(".d.ts")
    }
    assert {
        name for name in zipfile.ZipFile(wheel_of(source)).namelist() if "dist-info" not in name
    } == expected


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_it_works_once_installed_and_is_silent_once_removed(home, source, kind, monkeypatch):
    assert WHEELS.is_dir(), "run `make setup`"
    venv = home / "my tools" / "it's cockpit"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = (sys.executable, "-m", "pip", "--python", venv / "bin" / "python")
    wanted = wheel_of(source) if kind == "wheel" else f"git+{source.as_uri()}"
    run(*pip, "install", "--no-index", "--find-links", WHEELS.as_uri(), wanted)
    shutil.rmtree(source)
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "my state"))

    run(venv / "bin" / "cockpit", "install", "--yes")
    settings = json.loads((home / ".claude" / "settings.json").read_text())
    shop = repository(home / "my shop")

    def call(command, **fields):
        payload = json.dumps(status(session_id="s", cwd=str(shop), **fields))
        return run(*command, input=payload, env=os.environ | {"NO_COLOR": "1", "COLUMNS": "200"})

    line = ("sh", "-c", settings["statusLine"]["command"])
    hook = ("sh", "-c", settings["hooks"]["Stop"][0]["hooks"][0]["command"])
    assert call(hook, hook_event_name="UserPromptSubmit") == ""
    until(lambda: "my shop │ main" in call(line), "the keeper never ran")
    assert "working" in call(line)
    assert "$1.23" in call([venv / "bin" / "cockpit-statusline"])
    assert "FAIL" not in run(venv / "bin" / "cockpit", "doctor")

    run(*pip, "uninstall", "--yes", "agent-cockpit")
    assert (call(line), call(hook, hook_event_name="Stop")) == ("", "")
    shutil.rmtree(venv)
    assert (call(line), call(hook, hook_event_name="Stop")) == ("", "")
