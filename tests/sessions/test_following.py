"""A session while it runs, and files that are not as they should be."""

import codecs
import json
import os
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_cockpit.cli.demo.transcript_writer import use
from agent_cockpit.config.features import TABS
from agent_cockpit.config.prices import Prices
from agent_cockpit.sessions.detail.session import SessionDetail
from agent_cockpit.system import jsonl
from support import homes
from support.desk import SONNET, Viewer, Writer, data, ref_of, session_of
from support.player import logged
from support.strategies import JSON


def statuses(session):
    session.refresh(time.time())
    return {agent.id: agent.status for agent in session.agents.values()}


@pytest.fixture
def live(player):
    writer = Writer(cwd=player.cwd)
    player.transcript = writer.path
    player.hook("SessionStart", source="startup")
    return writer


def test_with_no_keeper_a_change_of_the_clients_settings_shows_at_the_next_event(
    no_keeper, live, player, home
):
    live.prompt("Go")
    session = session_of()
    assert session.watcher.keeper.settings.auto_compact
    (home / ".claude/settings.json").write_text('{"autoCompactEnabled": false}')
    player.hook("UserPromptSubmit", prompt="On")
    session.refresh(time.time())
    assert not session.watcher.keeper.settings.auto_compact


def test_an_agent_runs_rests_for_its_own_agent_and_ends(live):
    live.prompt("Go")
    outer = live.start("outer")
    session = session_of()
    assert statuses(session) == {"outer": "running"}
    inner = live.start("inner", by=outer)
    outer.reply("I wait.")
    live.reply("They run.")
    assert (statuses(session), session.turns[0].status) == ({"outer": "idle", "inner": "running"}, "running")
    inner.reply("Done.")
    assert (statuses(session), session.turns[0].status) == ({"outer": "done", "inner": "done"}, "done")


def test_an_agent_that_is_sent_a_message_runs_again(live):
    live.prompt("Go")
    agent = live.start("a")
    agent.reply("Done.")
    live.notify("a", agent.launch, "completed", "Finished")
    session = session_of()
    live.call("SendMessage", to="a", message="More")
    agent.prompt("More", "coordinator")
    assert statuses(session) == {"a": "running"}


def test_a_late_return_belongs_to_the_prompt_that_caused_it(live):
    live.prompt("First")
    agent = live.start("a")
    live.reply("It runs.")
    live.prompt("Second")
    live.charge("second", input_tokens=100_000)
    live.charge("late", to=agent, input_tokens=1_000_000)
    live.notify("a", agent.launch, "completed", "Finished")
    live.charge("noted", input_tokens=1_000_000)
    assert [round(turn["cost_usd"], 1) for turn in data("turns")["turns"]] == [6.0, 0.3]


def test_what_a_killed_client_left_open_has_stopped(live, player):
    live.prompt("Go")
    live.start("a").reply(use("Bash", command="sleep 99"))
    session = session_of()
    assert [call.status for call in session.turns[0].commands] == ["running"]
    player.die()
    session.refresh(time.time() + 2)
    assert (statuses(session), session.turns[0].status) == ({"a": "stopped"}, "interrupted")
    assert ([call.status for call in session.turns[0].commands], session.activity.state) == (
        ["stopped"],
        "ended",
    )


def test_a_call_shows_from_its_hook_and_once_when_the_transcript_has_it(live, player):
    live.prompt("Go")
    viewer, call = Viewer("turns"), use("Bash", command="npm test")
    player.hook(
        "PreToolUse",
        tool_name="Bash",
        tool_input=call["input"],
        tool_use_id=call["id"],
        prompt_id=live.prompt_id,
    )
    assert viewer.text.count("● npm test") == 1
    live.reply(call)
    live.result(call, "Exit code 2", failed=True)
    assert (viewer.text.count("npm test"), "exit 2" in viewer.text) == (1, True)


def test_with_no_transcript_the_hooks_still_show(player):
    player.hook("UserPromptSubmit", prompt="Fix it", prompt_id="p1")
    for event in ("PreToolUse", "PostToolUse"):
        player.hook(event, tool_name="Bash", tool_input={"command": "ls"}, tool_use_id="c1", prompt_id="p1")
    player.hook("SubagentStart", agent_id="a", agent_type="Explore", prompt_id="p1")
    assert [(turn["prompt"], turn["status"], len(turn["commands"])) for turn in data("turns")["turns"]] == [
        ("Fix it", "running", 1)
    ]
    assert [each["status"] for each in data("agents")["agents"]] == ["running"]
    assert "written no transcript" in Viewer("turns").text


def test_the_tabs_and_the_pills_agree(live, player):
    live.prompt("Go")
    live.reply("Done.", context=141_000)
    line, context = player.render(), data("context")
    assert f"${context['cost_usd']:.2f}" in line
    assert f"{context['context_percent']:.0f}% {context['context_tokens'] // 1000}k" in line


def test_a_huge_line_half_a_line_and_a_truncation_count_nothing_twice():
    writer = Writer()
    writer.prompt("x" * 5_000_000)
    session = session_of()
    line = json.dumps(
        {"type": "assistant", "message": {"id": "m1", "model": SONNET, "usage": {"input_tokens": 1000}}}
    )
    seen = []
    for piece in (line[:40], line[40:], "\n"):
        with open(writer.path, "a") as file:
            file.write(piece)
        session.refresh(time.time())
        seen.append(session.cost.cost_usd)
    writer.path.write_text(line + "\n")
    session.refresh(time.time())
    assert [*seen, session.cost.cost_usd] == [None, 0.003, 0.003, 0.003]
    assert session.problems == ["A transcript was cut or rewritten, and was read again."]


def test_a_transcript_that_is_replaced_by_a_longer_one_is_read_again():
    writer = Writer()
    writer.prompt("Old")
    viewer = Viewer("turns").open("Old")
    writer.path.write_text("")
    writer.prompt("New and longer")
    assert ("New and longer" in viewer.text, "Old" in viewer.text) == (True, False)


def test_damage_is_named_and_the_rest_shows(monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_LINE_BYTES", 10_000)
    writer = Writer()
    writer.prompt("First")
    writer.prompt("y" * 3_000_000)
    with open(writer.path, "ab") as file:
        file.write(b"\x00\xff junk\n" + b"[" * 5000 + b"\n")
    writer.prompt("Second")
    with open(writer.path, "a") as file:
        file.write('{"type": "user", "mess')
    os.utime(writer.path, (1, 1))
    shown = data("turns")
    assert [turn["prompt"] for turn in shown["turns"]] == ["First", "Second"]
    assert shown["problems"] == [
        "Skipped 3 damaged or oversized lines of the transcripts.",
        "A transcript is cut off in the middle of a line.",
    ]


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_an_unreadable_transcript_is_named_and_the_agents_still_show(make):
    writer = Writer()
    writer.start("a", "Map the code")
    writer.path.unlink()
    make(writer.path)
    text = Viewer("agents", "s1").text
    assert ("The transcript cannot be read" in text, "Map the code" in text) == (True, True)


@pytest.mark.slow
def test_a_transcript_as_an_editor_saves_it_reads_the_same(home):
    homes.unpack("agents")
    clean = [data(tab) for tab in TABS]
    for path in home.glob(".claude/projects/**/*.json*"):
        path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().strip().replace(b"\n", b"\r\n\r\n"))
    assert [data(tab) for tab in TABS] == clean


def test_half_an_emoji_and_a_line_separator_lose_no_row():
    writer = Writer()
    writer.prompt("cut \ud83d here\u2028too")
    writer.call("Bash", "out \udc80", command="echo \ud83d")
    (turn,) = data("turns")["turns"]
    assert (turn["prompt"], turn["commands"][0]["status"]) == ("cut \ufffd here too", "done")


@pytest.mark.slow
@settings(max_examples=50)
@given(st.data())
def test_no_value_anywhere_in_a_row_breaks_a_tab(tmp_path_factory, drawn):
    writer = Writer(tmp_path_factory.mktemp("s").name)
    writer.prompt("Go")
    writer.edit("a.py", "a\n", "b\n")
    writer.call("Bash", "out", kept={"backgroundTaskId": "b1"}, command="cat a.py")
    writer.start("a")
    writer.call("SendMessage", to="a", message={"type": "x"})
    writer.attach("instructions", files=[{"path": "/m", "type": "User", "content": "text"}])
    writer.row("system", subtype="compact_boundary", compactMetadata={"preTokens": 5, "postTokens": 1})
    rows = [json.loads(line) for line in writer.path.read_text().splitlines()]
    holder = drawn.draw(st.sampled_from(rows))
    while True:
        key = drawn.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (isinstance(holder[key], dict | list) and holder[key] and drawn.draw(st.integers(0, 3))):
            break
        holder = holder[key]
    holder[key] = drawn.draw(JSON)
    writer.path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    viewer = Viewer("agents", writer.id, 60, 30)
    for number in "12345":
        viewer.press(number, "down", "enter")
    assert logged() == ""


def test_a_turn_that_is_interrupted_before_any_reply_keeps_its_time(live, player):
    live.clock = lambda: time.time() - 6
    live.prompt("Go")
    player.hook("Interrupt", prompt_id=live.prompt_id)
    live.clock = time.time
    live.prompt("Again")
    first = data("turns")["turns"][0]
    assert (first["status"], first["duration_s"] >= 6) == ("interrupted", True)


def test_a_crowd_is_read_in_steps_that_say_so_and_add_up_to_the_same():
    homes.unpack("agents")
    whole = session_of("e113")
    stepped = SessionDetail(ref_of("e113"), Prices(), time.time(), patience_s=0)
    assert len(stepped.agents) == 1
    assert stepped.problems == [f"Still reading: {len(whole.agents) - 1} of the agents are not counted yet."]
    while stepped.transcripts.unread:
        assert stepped.refresh(time.time(), patience_s=0)

    def figures(session):
        return [(each.id, each.parent_id, each.status, each.tally.tokens) for each in session.agents.values()]

    assert (figures(stepped), stepped.problems) == (figures(whole), [])
    assert stepped.cost.recorded_usd == pytest.approx(whole.cost.recorded_usd)


def test_a_stop_that_names_no_task_ends_no_other_call(live, player):
    live.prompt("Go")
    live.call("TaskStop", shell_id="b1")
    live.reply(recorded := use("Bash", command="make"))
    player.hook("PreToolUse", tool_name="Read", tool_use_id="heard")
    session = session_of()
    assert [session.call(name).status for name in (recorded["id"], "heard")] == ["running", "running"]
