"""The project that the demo works on, and the set-up of the Claude Code that it stands in for."""

import json
from pathlib import Path

from ...state import files
from .transcript_writer import TranscriptWriter

CART = '''\
"""The shopping cart."""

from decimal import Decimal

from .prices import price_of


def total(items):
    """What the customer pays."""
    amount = sum(price_of(item) for item in items)
    return round(amount, 2)


def is_empty(items):
    return not items
'''
COUPONS = '''\
"""Coupons, by their code."""

RATES = {"WELCOME": 0.10, "SPRING": 0.25}


def discount(code, amount):
    return amount * RATES.get(code, 0)
'''
TESTS = """\
from shop.cart import total


def test_a_coupon_takes_its_share_off():
    assert total(["mug", "mug"], "SPRING") == 18
"""
FAILURE = """\
FAILED tests/test_coupons.py::test_a_coupon_takes_its_share_off
TypeError: unsupported operand type(s) for *: 'Decimal' and 'float'
1 failed, 12 passed in 0.41s"""

_LINT = {"type": "command", "command": "sh lint.sh"}
_PROJECT = {
    "src/shop/cart.py": CART,
    "src/shop/prices.py": 'def price_of(item):\n    return CATALOGUE[item]["price"]\n',
    "tests/test_cart.py": "def test_nothing_costs_nothing(): ...\n",
    "logs/orders.log": "order 1041 paid 24.00\n",
    "README.md": "# Shop\n",
    "CLAUDE.md": "Money is Decimal, never float. Run `pytest` before you say that it works.\n",
    ".mcp.json": '{"mcpServers": {"orders": {"command": "python3", "args": ["orders_server.py"]}}}\n',
    ".claude/agents/reviewer.md": "---\nname: reviewer\ndescription: Knows the shop's rules\n---\n",
    ".claude/commands/deploy.md": "---\ndescription: Deploy the shop to staging\n---\n",
    ".claude/settings.json": json.dumps({"hooks": {"Stop": [{"hooks": [_LINT]}]}}),
}
_PROFILE = {
    "agents/reviewer.md": "---\nname: reviewer\ndescription: Reviews any change\n---\n",
    "skills/release/SKILL.md": "---\ndescription: Write the notes and tag a release\n---\n",
}


def write_files(project: Path, profile: Path) -> None:
    for folder, contents in ((project, _PROJECT), (profile, _PROFILE)):
        for name, text in contents.items():
            files.replace(f"{folder}/{name}", text.encode())


def list_setup(writer: TranscriptWriter, project: Path) -> None:
    """What the client tells the model with the first prompt."""
    tools = [
        {"name": name, "description": "A built-in tool.", "schema": "." * 7000}
        for name in ("Agent", "Bash", "Edit", "Read")
    ]
    writer.attach("prompt_snapshot", systemPrompt=["." * 9000], tools=tools)
    writer.attach("skill_listing", names=["release", "deploy"], isInitial=True)
    writer.attach("agent_listing_delta", addedTypes=["reviewer", "Explore", "Plan", "general-purpose"])
    writer.attach("deferred_tools_delta", addedNames=["mcp__orders__find", "mcp__orders__refund"])
    writer.attach(
        "instructions",
        files=[{"path": f"{project}/CLAUDE.md", "type": "Project", "content": _PROJECT["CLAUDE.md"]}],
    )
