import codecs
import json

import pytest

from support import homes
from support.desk import Viewer, Writer, data
from support.player import logged

SECRET = "hunter2hunter2"


def listed(section):
    pieces = data("inventory")["sections"][section]
    return [(each["name"], each["origin"], each["active"]) for each in pieces if each["origin"] != "built-in"]


@pytest.mark.slow
def test_what_is_active_and_what_shadows_it():
    homes.unpack("inventory")
    assert listed("plugins") == [
        ("shop-tools@local-market", "user", True),
        ("old-tools@local-market", "user", False),
        ("team-tools@local-market", "project", True),
    ]
    assert listed("available") == [("spare-tools@local-market", "local-market", False)]
    assert listed("skills") == [
        ("deploy", "user", False),
        ("release", "user", True),
        ("lint", "project", True),
        ("release", "project", False),
        ("shop-tools:pricing", "plugin shop-tools", True),
        ("old-tools:pricing", "plugin old-tools", False),
        ("team-tools:pricing", "plugin team-tools", True),
    ]
    assert listed("commands") == [
        ("git:sync", "user", True),
        ("lint", "user", False),
        ("standup", "user", True),
        ("standup", "project", False),
        ("shop-tools:restock", "plugin shop-tools", True),
    ]
    assert listed("agents") == [
        ("checker", "project", True),
        ("checker", "user", False),
        ("shop-tools:checker", "plugin shop-tools", True),
    ]
    assert listed("mcp") == [
        ("notes", "local", True),
        ("notes", "project", False),
        ("wiki", "project", True),
        ("broken", "project", False),
        ("notes", "user", False),
        ("wiki", "user", False),
        ("plugin:shop-tools:stock", "plugin shop-tools", True),
    ]
    assert [origin for name, origin, _ in listed("hooks") if name == "Stop"] == [
        "user",
        "project",
        "plugin shop-tools",
    ]
    other = {(name.rpartition("/")[2], origin): active for name, origin, active in listed("other")}
    assert [
        other[key]
        for key in (
            ("terse", "project"),
            ("terse", "user"),
            ("prices.md", "project"),
            ("AGENTS.md", "project"),
        )
    ] == [True, False, True, False]
    text = Viewer("inventory").text
    assert all(
        each in text for each in ("shadowed by the project skill", "tools: from_local", "1 skill, 1 command")
    )


def test_the_filter_the_folds_and_a_pieces_detail(home):
    homes.unpack("inventory")
    viewer = Viewer("inventory")
    assert ("spare-tools" in viewer.text, "spare-tools" in viewer.click("Available").text) == (False, True)
    viewer.press("/", *"standup", "enter")
    assert ("Plugins" in viewer.text, viewer.text.count("Standup from")) == (False, 2)
    assert "shadowed by the user command" in viewer.open("Standup from the project").text
    assert viewer.press("e").edited == (f"{home}/shop/.claude/commands/standup.md", 1)


def test_no_value_of_env_headers_or_arguments_shows(home):
    Writer().prompt("Go")
    servers = {
        "a": {
            "command": "npx",
            "args": ["-y", "srv", SECRET, f"--k={SECRET}", "--key", f"{SECRET}.js"],
            "env": {"A": SECRET},
        },
        "b": {
            "type": "http",
            "url": f"https://u:{SECRET}@example.com/{SECRET}?k={SECRET}",
            "headers": {"X": SECRET},
        },
        "c": {"command": f"A={SECRET} node server.js -p{SECRET}"},
    }
    commands = [
        f"curl -H 'X: {SECRET}' https://example.com/{SECRET}",
        f"export A={SECRET}; sh ~/notify.sh {SECRET}",
    ]
    hooks = [
        *({"type": "command", "command": each} for each in commands),
        {"type": "prompt", "prompt": SECRET},
    ]
    (home / ".claude.json").write_text(json.dumps({"mcpServers": servers}))
    (home / ".claude/settings.json").write_text(
        json.dumps({"env": {"A": SECRET}, "hooks": {"Stop": [{"hooks": hooks}]}})
    )
    sections = data("inventory")["sections"]
    assert [each["description"] for each in [*sections["mcp"], *sections["hooks"]]] == [
        *("npx …", "https://example.com", "node server.js …"),
        *("curl …", "sh notify.sh …", "prompt"),
    ]
    assert SECRET not in json.dumps(sections) + Viewer("inventory").text


def test_definitions_as_people_write_them(home):
    Writer().prompt("Go")
    texts = {
        "a": codecs.BOM_UTF8 + b"---\r\nName: a\r\nDescription: 'Saved on Windows'\r\n---\r\n",
        "b": b"---\ndescription: >\n  Folded over\n  two lines\n---\n",
        "c": b"---\ndescription: Use when: always\n---\n",
        "d": b"\n# No header \xff\n",
    }
    (home / ".claude/agents").mkdir()
    for name, text in texts.items():
        (home / f".claude/agents/{name}.md").write_bytes(text)
    (home / ".claude/settings.json").write_text('{"a": 1,}')
    descriptions = [each["description"] for each in data("inventory")["sections"]["agents"]]
    assert descriptions == [
        "Saved on Windows",
        "Folded over two lines",
        "Use when: always",
        "No header \ufffd",
    ]
    assert ("Not valid JSON" in Viewer("inventory").text, logged()) == (True, "")


def test_the_same_hook_in_two_files_is_active_once(home):
    Writer().prompt("Go")
    for folder in (home / ".claude", home / "shop/.claude"):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "settings.json").write_text('{"hooks": {"Stop": [{"hooks": [{"command": "lint"}]}]}}')
    assert listed("hooks") == [("Stop", "user", True), ("Stop", "project", False)]
