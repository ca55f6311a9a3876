"""Agents, turns and edits, on what the real client wrote."""

from support import homes
from support.desk import Viewer, data


def test_nested_forked_failed_and_stopped_agents():
    homes.unpack("agents")
    shown = data("agents")
    names = {agent["id"]: agent["description"] for agent in shown["agents"]}
    assert [
        (each["description"], names.get(each["parent_id"]), each["type"], each["status"])
        for each in shown["agents"]
    ] == [
        ("Plan the refactor", None, "general-purpose", "done"),
        ("Map the code", None, "Explore", "done"),
        ("Fix the cart", "Plan the refactor", "general-purpose", "done"),
        ("Write the changelog", None, "fork", "done"),
        ("Audit the prices", None, "general-purpose", "failed"),
        ("Watch the build", None, "general-purpose", "stopped"),
    ]
    assert {(names.get(each["from"]), names[each["to"]]) for each in shown["messages"]} == {
        ("Plan the refactor", "Map the code"),
        (None, "Map the code"),
    }
    assert [len(turn["agent_ids"]) for turn in data("turns")["turns"]] == [3, 1, 3]
    assert data("diffs")["files"] == [{"path": "src/cart.py", "status": "M", "added": 1, "removed": 1}]


def test_commands_have_their_exit_codes_and_a_background_one_its_real_end():
    homes.unpack("edits")
    turns = data("turns")["turns"]
    assert [(turn["status"], turn["failures"], turn["edits"]) for turn in turns] == [
        ("done", 0, 1),
        ("done", 0, 3),
        ("done", 3, 0),
        ("done", 0, 0),
    ]
    assert [(each["status"], each["exit_code"]) for each in turns[2]["commands"]] == [
        ("failed", 3),
        ("done", None),
    ]
    slow = turns[3]["commands"][1]
    assert (slow["status"], slow["exit_code"], slow["background"], round(slow["duration_s"])) == (
        "done",
        0,
        True,
        2,
    )


def test_edits_add_up_as_the_client_counts_them():
    homes.unpack("edits")
    counts = {each["path"]: (each["added"], each["removed"]) for each in data("diffs")["files"]}
    assert counts == {"src/cart.py": (1, 1), "src/shipping.py": (2, 1), "src/tax.py": (3, 1)}
    assert [each["path"] for each in data("diffs", source="turn")["files"]] == [
        "src/shipping.py",
        "src/tax.py",
    ]


def test_only_an_api_error_fails_a_turn():
    homes.unpack("attention")
    turns = data("turns")["turns"]
    assert [turn["status"] for turn in turns] == [
        "done",
        "interrupted",
        "done",
        "interrupted",
        "interrupted",
        "failed",
        "done",
    ]
    assert [each["status"] for turn in turns for each in turn["commands"]] == [
        "done",
        "denied",
        "stopped",
        "done",
    ]


def test_slash_commands_and_compactions_are_no_turns():
    homes.unpack("lifecycle")
    assert [turn["prompt"].split()[0] for turn in data("turns", "22bf")["turns"]] == [
        "[[first]]",
        "[[full]]",
        "[[overflow]]",
        "[[resumed]]",
    ]
    context = data("context", "22bf")
    assert (context["context_tokens"], context["compacts_at_tokens"]) == (19_005, 367_000)
    assert [each["trigger"] for each in context["compactions"]] == ["manual", "auto"]
    assert "▼ 2 compactions" in Viewer("context", "22bf").text


def test_a_workflow_shows_its_phases_tasks_and_results():
    homes.unpack("workflow")
    viewer = Viewer("agents")
    assert "Workflow shipping-study" in viewer.text
    assert "◈ Research ■■ 2/2" in viewer.text
    detail = viewer.open("critic").text
    assert "\n[[critic]] Criticise: The cart" in detail
    assert '"verdict": "Weight is ignored"' in detail


def test_teammates_in_the_process_are_agents_and_their_messages_no_turns():
    homes.unpack("team-in-process")
    agents = data("agents")["agents"]
    assert {each["name"] for each in agents} == {"fixer", "scout", "reviewer", None}
    assert len(data("turns")["turns"]) == 2
    assert "✉ 1 → fixer" in Viewer("agents").text


def test_teammates_in_panes_are_named_and_the_lead_is_the_default():
    homes.unpack("team-tmux")
    shown = data("agents")
    assert (shown["session_id"][:4], shown["agents"]) == ("0030", [])
    assert sorted(each["name"] for each in shown["teammates"]) == ["fixer", "reviewer", "scout"]
