"""`panes/ui/` draws rows of anything, and knows nothing of sessions."""

import ast
from importlib.util import resolve_name
from pathlib import Path

UI = Path(__file__).parents[2] / "panes" / "ui"
ALLOWED = tuple(f"agent_cockpit.{name}." for name in ("config", "text", "state", "panes.ui"))


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), "agent_cockpit.panes.ui")
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_the_ui_imports_nothing_of_sessions_clients_reports_or_the_other_panes():
    found = [(path.name, name) for path in UI.glob("*.py") for name in imported_names(path)]
    assert ("viewport.py", "agent_cockpit.panes.ui.page.Page") in found
    ours = [(file, name) for file, name in found if name.startswith("agent_cockpit")]
    assert [(file, name) for file, name in ours if not name.startswith(ALLOWED)] == []
