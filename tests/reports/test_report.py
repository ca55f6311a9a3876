"""`report`, `reuse` and `ls`."""

import json
import os
import re
import shutil
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from pytest import approx

from agent_cockpit.config.prices import Prices
from agent_cockpit.guard import audit_log
from agent_cockpit.reports.markdown import escaped
from agent_cockpit.reports.snapshots import snapshots
from agent_cockpit.reports.team import Team
from agent_cockpit.reports.watch import TeamWatch
from agent_cockpit.sessions.notes import set_nickname
from agent_cockpit.text.clean import summary
from support import homes
from support.desk import Writer, ref_of
from support.player import logged

SECRET = "sk-ant-api03-" + "k7Qx" * 12


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "team"), [("team-tmux", "session-00302c5a"), ("team-in-process", "session-90f89425")]
)
def test_a_team_is_reported_alike_by_any_name_and_after_its_folder_is_gone(name, team, told, home):
    homes.unpack(name)
    report = told("report", team)
    assert {agent["name"]: (agent["kind"], agent["model"]) for agent in report["agents"]} == {
        "team-lead": ("lead", "claude-opus-5-6"),
        "fixer": ("teammate", "claude-haiku-5-5"),
        "scout": ("teammate", "claude-opus-5-6"),
        "reviewer": ("teammate", "claude-sonnet-5-6"),
        "Find callers": ("subagent", "claude-sonnet-5-6"),
    }
    assert [(task["status"], task["owner"], task["blocked_by"]) for task in report["tasks"]] == [
        ("completed", "fixer", []),
        ("in_progress", "reviewer", []),
        ("pending", None, ["2"]),
    ]
    assert ("fixer", "team-lead", "Cart total fixed") in [
        (message["from"], message["to"], message["text"]) for message in report["messages"]
    ]
    shutil.rmtree(home / ".claude" / "teams")
    for target in ([team.upper()], [team[:10]], [team[8:12]], [report["session_ids"][-1]], []):
        assert told("report", *target) == report


@pytest.mark.slow
def test_a_session_without_a_team_has_a_report_too(cockpit, told):
    truth = homes.unpack("agents")
    report = told("report")
    assert (report["team"], report["cost_usd"]) == (None, approx(sum(truth["cost_by_session"].values())))
    assert [alert["text"] for alert in report["alerts"]] == ["Audit the prices failed"]
    assert re.search(r"✗ Audit the prices +Fable 5.2 +failed +10k +\$0.01", cockpit("report"))


@pytest.mark.slow
def test_restarts_of_one_name_are_one_row(client, told):
    lead = client("lead0001").begin_turn()
    for _ in range(2):
        lead.spend(0.3, to=lead.teammate("inner"))
    for number in range(3):
        teammate = client(f"mate{number}", team=lead.usual_team, name="outer").begin_turn()
        teammate.spend(0.6)
        if number < 2:
            teammate.player.die()
    lead.list_members(inner="in-process", outer="%3")
    rows = [
        (each["name"], each["starts"], each["cost_usd"], each["status"]) for each in told("report")["agents"]
    ]
    assert rows[1:] == [("inner", 2, approx(0.6), "working"), ("outer", 3, approx(1.8), "working")]


@pytest.mark.slow
def test_a_saved_report_outlasts_the_transcripts(cockpit, told, home):
    homes.unpack("team-tmux")
    before, prompt = told("report"), cockpit("reuse", "--prompt")
    assert "Saved session-00302c5a-report.md" in cockpit("report", "--save")
    cockpit("report", "0030", "--save", "rpt")
    cockpit("report", "--json", "--save", "rpt")
    assert (home / "rpt-report.md").read_text() == cockpit("report", "--md")
    assert json.loads((home / "rpt-report.json").read_text()) == before
    shutil.rmtree(home / ".claude")
    assert (told("report", "session-0030"), cockpit("reuse", "0030", "--prompt")) == (before, prompt)
    assert told("ls", "--sessions")["teams"][0]["saved"]
    assert logged() == ""


def test_saving_overwrites_only_a_report(cockpit, home):
    Writer().prompt("Go")
    (home / "notes.md").write_text("# My notes\n")
    assert "is not a report" in cockpit("report", "--save", "notes.md", status=1)
    assert (home / "notes.md").read_text() == "# My notes\n"
    for _ in range(2):
        assert "Saved out/s1-report.md" in cockpit("report", "--save", "out/")


@pytest.mark.slow
def test_no_report_prompt_or_snapshot_has_a_secret_or_an_escape(client, cockpit, home):
    text = f"use {SECRET} \x1b]0;title\x07\x1b[31mnow"
    lead = client("lead0001").begin_turn(text)
    lead.teammate(f"n {text}", text), lead.start("a2", text)
    lead.call("SendMessage", to=text, message=text, summary=text)
    lead.task(1, text, owner=text)
    lead.reply({"type": "tool_use", "id": "open", "name": "Bash", "input": {"command": text}})
    commands = [
        "report",
        "report --md --save",
        "report --json",
        "reuse",
        "reuse --json",
        "watch --once",
        "ls",
    ]
    said = [cockpit(*command.split()) for command in commands]
    said += [path.read_text() for path in home.glob(".local/state/agent-cockpit/snapshots/*")]
    assert len(said) == len(commands) + 1
    assert all("now" in each for each in said[:6])
    assert [each for each in said if re.search(r"k7Qx|\x1b|\\u001b", each)] == []


@given(st.text("ab1 \\`*_[]()<>|~&#$!@:/.-=+;w", min_size=1) | st.text(min_size=1))
def test_any_text_stays_text_in_a_markdown_table(text):
    text = f"a{summary(text)}a"
    tokens = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(f"| {escaped(text)} | b |\n|-|-|")
    )
    cells = [
        [(each.type, each.content) for each in token.children] for token in tokens if token.type == "inline"
    ]
    assert [[(kind, shown.replace("\u200b", "")) for kind, shown in cell] for cell in cells] == [
        [("text", text)],
        [("text", "b")],
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["team-tmux", "team-in-process"])
def test_a_past_team_becomes_a_prompt(name, cockpit, told):
    homes.unpack(name)
    prompt = cockpit("reuse", "--prompt")
    for line in (
        "Build this team again: 5 agents (2x opus, 2x sonnet, 1x haiku).",
        "- fixer, on haiku: Fix the cart. It was asked:\n  > [[fixer]] Take task 1 and fix the cart total.",
        "- scout, on opus, of type Explore: Scout the repository.",
        "- 1x sonnet (Explore), for tasks such as:\n  - Find callers: [[callers]] Who calls shipping?",
        "- Review shipping (reviewer)",
    ):
        assert line in prompt
    assert told("reuse")["prompt"] + "\n" == prompt


@pytest.mark.slow
def test_ls_says_how_each_session_stands(client, told, cockpit, home):
    lead = client("lead0001", TMUX="/nowhere,1,0", TMUX_PANE="%4").begin_turn()
    client("mate", team=lead.usual_team, name="fixer").begin_turn().spend(1.5)
    lead.spend(0.6), lead.end_turn()
    asking = client("asking").begin_turn()
    call = {"tool_name": "Bash", "tool_input": {"command": "npm run deploy"}, "prompt_id": asking.prompt_id}
    asking.hook("PreToolUse", tool_use_id="t1", **call), asking.hook("PermissionRequest", **call)
    asking.player.register("waiting", waitingFor="permission prompt")
    client("gone").begin_turn().player.die()
    Writer("ancient").prompt("Long ago")
    os.utime(Writer("ancient").path, (time.time() - 2 * 86400,) * 2)

    listed = told("ls")
    assert {
        each["id"]: (each["status"], each["pane"], each["waiting_for"]) for each in listed["sessions"]
    } == {
        "lead0001": ("idle", "%4", None),
        "mate": ("working", None, None),
        "asking": ("waiting", None, "wants to run Bash: npm run deploy"),
        "gone": ("ended", None, None),
    }
    assert [(each["name"], each["cost_usd"]) for each in listed["teams"]] == [
        ("session-lead0001", approx(2.1))
    ]
    assert len(told("ls", "--active")["sessions"]) == 3
    assert [each["id"] for each in told("ls", "--sessions")["sessions"]] == ["gone"]
    assert re.search(
        r"lead0001 +idle +\$2.10 +%4 +\d+s +shop +team session-lead0001\nmate .*└ fixer", cockpit("ls")
    )


@pytest.mark.slow
def test_with_nothing_to_show_each_command_says_so(cockpit, told):
    assert (cockpit("ls"), told("ls")) == ("No sessions yet.\n", {"sessions": [], "teams": []})
    assert "no session yet" in cockpit("report", status=1)
    assert "no team or session to watch" in cockpit("watch", status=1)


def test_a_nickname_names_a_session_that_has_ended(told):
    Writer("s1").prompt("Go")
    set_nickname("s1", "Zebra")
    assert told("report", "zebra")["session_id"] == "s1"
    assert told("turns", "--session", "zebra", command="cockpit-pane")["session_id"] == "s1"


def test_a_watcher_saves_a_snapshot_each_minute():
    Writer("s1").prompt("Go")
    team, watching = Team(ref_of("s1"), Prices(), time.time()), TeamWatch(180, 0)
    watching.goes_on(team, 59)
    assert snapshots() == []
    watching.goes_on(team, 60)
    assert [report.id for report in snapshots()] == ["s1"]


def test_a_hold_for_a_loop_is_among_the_alerts(client, told):
    client("s1").begin_turn().spend(1)
    audit_log.record("hold", "s1 is looping: `make` failed 3 times", "held", ["s1"])
    audit_log.record("hold", "the budget for each session is spent", "held", ["s1"])
    assert [each["text"] for each in told("report", "s1")["alerts"]] == [
        "s1 is looping: `make` failed 3 times"
    ]
