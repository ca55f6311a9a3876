import ast
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from agent_cockpit.install.launchers import ENTRIES, launcher_path
from support.payloads import status
from support.player import configure, logged

ROOT = Path(__file__).parent.parent
# A folder imports only those before it.
LAYERS = [
    "config",
    "text",
    "state",
    "hooks",
    "statusline",
    "sources",
    "model",
    "history",
    "tmux",
    "alerts",
    "budget",
    "reports",
    "keeper",
    "panes",
    "city",
    "install",
    "cli",
]


def imported_layers(path):
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = [*package[: len(package) - node.level + 1], *(node.module or "").split(".")]
            yield from [base[0]] if base[0] else [alias.name for alias in node.names]
        elif isinstance(node, ast.Import | ast.ImportFrom):
            assert "agent_cockpit" not in ast.unparse(node), f"{path}: import it relatively"


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_imports_only_those_above_it(layer):
    modules = list((ROOT / layer).rglob("*.py"))
    allowed = set(LAYERS[: LAYERS.index(layer) + 1])
    assert modules
    assert {path: wrong for path in modules if (wrong := set(imported_layers(path)) - allowed)} == {}


def test_every_folder_of_the_package_is_a_layer_and_is_packaged():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert sorted(path.parent.name for path in ROOT.glob("*/__init__.py")) == sorted(LAYERS)
    folders = [
        path.parent.relative_to(ROOT).parts
        for layer in LAYERS
        for path in (ROOT / layer).rglob("__init__.py")
    ]
    assert sorted(listed) == sorted(
        ["agent_cockpit", *(".".join(["agent_cockpit", *parts]) for parts in folders)]
    )


@pytest.mark.parametrize("launcher", ENTRIES)
def test_a_hook_or_a_render_imports_nothing_slow(player, launcher):

    def imports(*arguments):
        payload = player.payload(
            status(hook_event_name="PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
        )
        command = [sys.executable, "-I", "-S", "-X", "importtime", *arguments]
        lines = (
            subprocess.run(command, input=payload, capture_output=True, check=True)
            .stderr.decode()
            .splitlines()
        )
        return {line.rpartition("|")[2].strip() for line in lines}

    configure('[statusline]\nstyle = "rounded"')
    imports(launcher_path(launcher))  # The first run parses the settings and bundles the code.
    extra = imports(launcher_path(launcher)) - imports("-c", "pass")
    assert {"agent_cockpit.launch"} <= extra <= {"_json", "gc", "select", "agent_cockpit.launch"}
    assert logged() == ""


def test_the_command_loads_no_subcommand_until_it_is_asked_for():
    code = "import sys, agent_cockpit.cli.group; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "click" in loaded
    assert not {"psutil", "tomlkit", "agent_cockpit.cli.install"} & set(loaded)
