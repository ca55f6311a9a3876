"""Which lines are ours, and that no other is touched."""

import json

import pytest

from agent_cockpit.install import entries, gate, launchers
from agent_cockpit.install.json_text import respelled

THEIRS = {"hooks": [{"type": "command", "command": "guard.sh"}]}


def installed(document, events=("Stop",)):
    return entries.with_ours(
        document, list(events), launchers.command("statusline"), launchers.command("hook")
    )


def test_a_second_install_leaves_the_order_of_hooks_as_the_user_made_it():
    document = installed({})
    document["hooks"]["Stop"].append(THEIRS)
    assert installed(document) == document


def test_either_the_line_or_a_hook_is_an_install():
    document = installed({})
    assert [entries.holds_ours({key: document[key]}) for key in document] == [True, True]
    assert not entries.holds_ours({"hooks": {"Stop": [THEIRS]}})


@pytest.mark.parametrize(
    "document", [{}, {"hooks": {}}, {"hooks": {"Stop": [{"hooks": []}]}, "statusLine": {}}]
)
def test_an_uninstall_where_we_are_not_changes_nothing(document):
    assert entries.without_ours(document, {"command": "old.sh"}) == document


def test_a_command_that_only_looks_like_ours_is_the_users():
    hook, line = launchers.command("hook"), gate.command()
    for command in (
        f"{hook} # mine",
        f"echo {launchers.MARK}",
        f"'{launchers.MARK}",
        hook.replace("agent-", ""),
        5,
    ):
        assert not entries.is_ours({"command": command})
    for command in ("[ -e x ] || exit 0; say hello", f"true; {line}", hook):
        assert not gate.is_gate({"command": command})
    assert (entries.is_ours({"command": hook}), gate.is_gate({"command": line})) == (True, True)
    assert not entries.runs_ours(installed({}))


@pytest.mark.parametrize("indent", ["\t", 4, 2])
@pytest.mark.parametrize("old", [{"a": [1]}, {"a": {}}, {"a": {"x": 1}}, {"a": "text"}, {"b": 1}])
def test_what_is_new_is_indented_as_the_rest(old, indent):
    new = old | {"a": {"x": [1, {"y": 2}]}}
    text = f"\n{json.dumps(old, indent=indent)}\n\n"
    assert respelled(text, old, new) == f"\n{json.dumps(new, indent=indent)}\n\n"


@pytest.mark.parametrize(("text", "ending"), [("", "\n"), ('{"a": 1}', ""), ("{}\n", "\n")])
def test_a_file_with_no_layout_gets_the_usual_one(text, ending):
    assert respelled(text, json.loads(text or "{}"), {"a": 2}) == '{\n  "a": 2\n}' + ending
