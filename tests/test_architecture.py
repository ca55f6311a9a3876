import ast
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from agent_cockpit.clients.claude.tool_names import KINDS
from agent_cockpit.guard.checks.catalog import CHECKS
from agent_cockpit.install.launchers import ENTRIES, launcher_path
from agent_cockpit.state import journal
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
    "system",
    "cost",
    "clients",
    "sessions",
    "changes",
    "history",
    "tmux",
    "alerts",
    "guard",
    "actions",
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


@pytest.mark.slow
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


@pytest.mark.slow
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
    given = [launcher_path(launcher), *["record", "/home/dev/.codex"] * (launcher == "codex")]
    imports(*given)  # The first run parses the settings and bundles the code.
    extra = imports(*given) - imports("-c", "pass")
    assert {"agent_cockpit.launch"} <= extra <= {"_json", "gc", "select", "agent_cockpit.launch"}
    assert logged() == ""


def test_the_command_loads_no_subcommand_until_it_is_asked_for():
    code = "import sys, agent_cockpit.cli.group; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "click" in loaded
    assert not {"psutil", "tomlkit", "agent_cockpit.cli.commands.install"} & set(loaded)


def test_a_keeper_starts_without_what_only_a_desktop_alert_or_a_diff_needs():
    code = "import sys, agent_cockpit.keeper.loop, agent_cockpit.guard.guard; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "agent_cockpit.alerts.channels.desktop" in loaded and not loaded & {"html", "difflib"}


def test_only_config_reads_or_writes_toml():
    users = {
        (found[1], str(path.relative_to(ROOT)))
        for layer in LAYERS
        for path in (ROOT / layer).rglob("*.py")
        for found in re.finditer(r"(?m)^ *(?:import|from) (toml\w*)", path.read_text())
    }
    assert users == {
        ("tomllib", "config/reader.py"),
        ("tomli_w", "config/toml_text.py"),
        ("tomlkit", "config/editor.py"),
    }


@pytest.mark.parametrize("name", ["usage", "day", "search"])
def test_a_history_command_loads_no_other_report(name):
    code = f"import sys, agent_cockpit.cli.commands.{name}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    views = {each for each in ("usage", "day", "search") if f"agent_cockpit.cli.views.{each}" in loaded}
    assert views == {name}


@pytest.mark.slow
def test_every_check_is_in_the_catalog_and_nothing_else_makes_a_hold_reason():
    checks = set((ROOT / "guard/checks").glob("*.py")) - {
        ROOT / "guard/checks" / name for name in ("__init__.py", "catalog.py")
    }
    assert sorted(check.__module__.rpartition(".")[2] for check in CHECKS) == sorted(p.stem for p in checks)
    sources = {path: path.read_text() for layer in LAYERS for path in (ROOT / layer).rglob("*.py")}
    assert {path for path, text in sources.items() if "HoldReason(" in text} == checks
    # Outside the folder, only the catalog and the figures of budgets are used.
    used = {
        (node.module.rpartition("checks")[2], alias.name)
        for path, text in sources.items()
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.ImportFrom) and "checks" in (node.module or "").split(".")
        for alias in node.names
    }
    assert used == {(".catalog", "run_checks"), (".budget", "BudgetUse"), (".budget", "budget_uses")}


def sources_outside(*allowed):
    paths = (path for layer in LAYERS for path in (ROOT / layer).rglob("*.py"))
    named = ((str(path.relative_to(ROOT)), path) for path in paths)
    return {name: ast.parse(path.read_text()) for name, path in named if not name.startswith(allowed)}


def imported_modules(name, tree):
    package = name.split("/")[:-1]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            yield from (".".join([*base, *filter(None, [node.module, alias.name])]) for alias in node.names)


def users_of(module, *allowed):
    return [
        name
        for name, tree in sources_outside(*allowed).items()
        if any(f"{each}.".startswith(f"{module}.") for each in imported_modules(name, tree))
    ]


def texts_in(tree):
    """The strings of the code, without docstrings."""
    docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Constant) and id(node) not in docstrings)
    return [node.value for node in nodes if isinstance(node.value, str)]


# The installer writes Claude Code's settings, and the demo plays its part.
KNOW_CLAUDE = ("clients/claude/", "install/", "cli/demo/")


@pytest.mark.slow
def test_a_clients_code_is_reached_only_through_the_catalog():
    assert users_of("clients.claude", *KNOW_CLAUDE) == ["clients/catalog.py"]


@pytest.mark.slow
@pytest.mark.parametrize("client", ["codex", "gemini", "opencode"])
def test_another_client_is_named_only_by_the_catalog_the_prices_and_the_installer(client):
    allowed = (f"clients/{client}/", "clients/catalog.py", "config/prices.py", "config/model_names.py")
    allowed += ("install/", "cli/setup/command.py", "cli/views/install.py")
    allowed += ("cli/commands/install.py", "cli/commands/uninstall.py")
    assert [
        name for name, tree in sources_outside(*allowed).items() if client in ast.unparse(tree).lower()
    ] == []


def test_with_only_claude_code_no_reader_of_another_client_is_loaded():
    code = "import sys; from agent_cockpit.cli.group import cockpit as c; "
    code += "[c([each], standalone_mode=False) for each in ('usage', 'ls')]; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    parts = {
        each.split(".")[3]
        for each in loaded
        if re.match(r"agent_cockpit.clients.(codex|gemini|opencode)\.", each)
    }
    assert parts == {"client", "tool_names"}


@pytest.mark.slow
def test_only_a_clients_own_code_names_its_files():
    theirs = re.compile(
        r"/(projects|subagents|teams|tasks|workflows)(/|$)|\.meta\.json|^/sessions|\.claude\.json"
    )
    trees = sources_outside(*KNOW_CLAUDE, "config/", "clients/codex/", "clients/gemini/")
    assert {
        name: found for name, tree in trees.items() if (found := list(filter(theirs.search, texts_in(tree))))
    } == {}


@pytest.mark.slow
def test_only_a_clients_own_code_and_the_fast_path_know_its_names_for_tools_hooks_and_fields():
    hooks = [value for name, value in vars(journal).items() if name.isupper() and isinstance(value, str)]
    names = {
        *KINDS,
        *hooks,
        "toolUseResult",
        "tool_use",
        "isSidechain",
        "cache_read_input_tokens",
        "stop_reason",
        *("statusLine", "refreshInterval", "hookSpecificOutput", "tool_input", "--agent-id", "--print"),
        "dialog open",
    }
    names -= {"Agent", "Task", "Workflow", "Edit", "Read", "Stop", "Interrupt"}  # These are labels too.
    others = ("clients/codex/", "hooks/", "state/", "statusline/payload.py", "cli/samples.py")
    trees = sources_outside(*KNOW_CLAUDE, *others)
    assert {name: found for name, tree in trees.items() if (found := names & set(texts_in(tree)))} == {}


@pytest.mark.slow
def test_only_tmux_imports_libtmux():
    assert users_of("libtmux", "tmux/") == []
    assert "tmux/controller.py" in users_of("libtmux")


@pytest.mark.slow
def test_only_the_tally_puts_a_price_on_tokens():
    trees = sources_outside("config/")
    assert [name for name, tree in trees.items() if ".of_request(" in ast.unparse(tree)] == ["cost/tally.py"]


def test_sessions_import_in_the_order_of_their_parts():
    order = ["notes", "ref", "live", "detail", "spend", "groups"]
    for name, tree in sources_outside().items():
        if name.startswith("sessions/") and (own := re.split("[/.]", name)[1]) in order:
            parts = {
                each.split(".")[1] for each in imported_modules(name, tree) if each.startswith("sessions.")
            }
            assert parts <= set(order[: order.index(own) + 1]), name
