"""Why a session needs the user, with no keeper involved."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.config import paths
from agent_cockpit.sessions.live.open_calls import OpenCalls
from agent_cockpit.state import files, journal
from agent_cockpit.state.journal import Event
from support.alerts import statuses
from support.clients import Listener
from support.desk import Writer
from support.payloads import five_hour, status
from support.player import configure
from support.waiting import until

pytestmark = pytest.mark.usefixtures("no_keeper")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ({"command": "npm run deploy"}, ("permission", "wants to run Bash: npm run deploy")),
        ({"command": "ls", "agent": "a"}, ("permission", "wants to run Bash: ls (Explore)")),
        ({"command": "cd /tmp\nrm x\n"}, ("permission", "wants to run Bash: cd /tmp ↵ rm x")),
        ({"tool": "mcp__bank__pay"}, ("permission", "wants to run mcp__bank__pay")),
        (
            {"tool": "AskUserQuestion", "questions": [{"question": "Red?"}]},
            ("question", "asks a question: Red?"),
        ),
        ({"tool": "AskUserQuestion", "questions": "odd"}, ("question", "asks a question")),
        ({"tool": "ExitPlanMode", "plan": "# Mend it\n1. Look"}, ("plan", "has a plan to approve: Mend it")),
        (
            {"command": "a\x1b[2J\nb TOKEN=hunter2hunter2"},
            ("permission", "wants to run Bash: a b TOKEN=[redacted]"),
        ),
    ],
)
def test_a_dialog_says_what_it_is_for_until_the_registry_says_it_is_answered(asker, asked, reason):
    session = asker("s1").work().ask(**asked)
    assert session.reason == reason
    assert session.answer().reason is None


def test_a_file_is_named_within_its_project(asker):
    session = asker("s1").work()
    assert (
        session.ask("Edit", file_path=f"{session.cwd}/src/cart.py").reason[1]
        == "wants to run Edit: src/cart.py"
    )


def test_an_agents_question_is_found_behind_all_that_others_did_since(asker):
    session = asker("s1").work().ask(command="make", agent="a")
    for number in range(3000):
        at = time.time() + 5
        journal.append(
            "s1", Event(t=at, event="PreToolUse", prompt_id=session.prompt_id, call_id=f"c{number}")
        )
    assert session.reason == ("permission", "wants to run Bash: make (Explore)")


@pytest.mark.parametrize(
    ("mode", "reason"),
    [
        ("form", ("form", "has a form to fill in for bank: Who?")),
        ("url", ("link", "has a link to open from bank: Who?")),
    ],
)
def test_an_mcp_server_asks(asker, mode, reason):
    session = asker("s1").work()
    session.hook("Elicitation", mcp_server_name="bank", message="Who?", mode=mode, url="https://x/?key=1")
    session.register("waiting", waitingFor="input needed")
    assert session.reason == reason
    assert b"key=1" not in files.read(paths.journal("s1"))


def test_an_agent_needs_input_until_the_session_moves(asker):
    session = asker("s1")
    session.hook("Notification", notification_type="agent_needs_input", message="Which one?")
    assert session.reason == ("input", "has an agent that needs input: Which one?")
    assert session.work().reason is None


@pytest.mark.parametrize(
    "kind", ["auth_success", "agent_completed", "quota_auto_resume_fired", "permission_prompt"]
)
def test_a_notice_that_asks_nothing_or_comes_after_the_answer_stays_quiet(asker, kind):
    session = asker("s1").work()
    session.hook("Notification", notification_type=kind, message="So")
    assert (statuses()["s1"].state, session.reason) == ("working", None)


def test_the_persons_own_dialog_and_a_request_that_another_hook_allows_are_no_wait(asker):
    session = asker("s1").work().call("PermissionRequest", command="ls")
    assert session.reason is None
    session.register("waiting", waitingFor="dialog open")
    assert session.reason is None


def test_it_has_finished_only_with_all_its_agents(asker):
    session = asker("s1").work("Mend the cart")
    for name in "ab":
        session.hook("SubagentStart", agent_id=name, agent_type="Explore")
    session.hook("SubagentStop", agent_id="z", agent_type="Explore")
    session.finish([{"id": "b", "type": "subagent"}])
    assert (statuses()["s1"].activity.agents, session.reason) == (1, None)
    session.hook("SubagentStop", agent_id="b", agent_type="Explore")
    session.register("idle")
    assert statuses()["s1"].reason.sure_at > time.time() + 1  # The agent's end is about to start a turn.
    session.reply("It is mended.")
    kind, what = session.finish().reason
    assert (kind, what.startswith("has finished"), what.endswith(": It is mended.")) == (
        "finished",
        True,
        True,
    )
    assert session.work().reason is None


def test_an_interrupt_a_refused_stop_and_a_headless_run_do_not_finish(asker):
    interrupted, refused = asker("s1").work().call(), asker("s2").work()
    interrupted.register("idle")
    refused.hook("Stop", prompt_id=refused.prompt_id)
    asker("s3", CLAUDE_CODE_SESSION_ATTENDED="0").work().finish()
    found = statuses(later_s=2)
    assert {name: (each.state, each.reason) for name, each in found.items()} == {
        "s1": ("idle", None),
        "s2": ("working", None),
        "s3": ("idle", None),
    }


@pytest.mark.parametrize(
    ("error", "what"),
    [("rate_limit", "has reached a usage limit"), ("server_error", "stopped on an API error: server error")],
)
def test_an_api_error_is_a_need_unless_it_is_a_side_calls(asker, error, what):
    failed, done = asker("s1").work(), asker("s2").work().finish()
    for session in (failed, done):
        session.hook("StopFailure", prompt_id=session.prompt_id, error=error)
        session.register("idle")
    assert (failed.reason, done.reason[0]) == (("error", what), "finished")


@pytest.mark.slow
@pytest.mark.parametrize(("share", "count"), [(0, 0), (79, 0), (80, 1), (1800000000, 0)])
def test_a_limit_warns_from_the_chosen_share(asker, share, count):
    configure("[alerts]\nlimit_percent = 80")
    asker("s1").says(1, **five_hour(share, time.time() + 3600))
    assert [each.what for each in statuses()["s1"].warnings] == [
        "has used 80% of the 5-hour limit; it resets in 1h00"
    ] * count
    assert statuses(later_s=3601)["s1"].warnings == []


def test_the_context_warns_only_when_it_is_red(asker):
    session = asker("s1")
    session.render(status(tokens=320_000, percent=80))
    assert statuses()["s1"].warnings == []
    session.render(status(tokens=353_000, percent=88))
    assert [each.what for each in statuses()["s1"].warnings] == ["is near compaction: 14k tokens left"]


def test_a_teammates_own_dialog_is_read_off_its_pane(asker, window):
    pane = Listener(window, "--agent-id", "ann@team")
    teammate = asker("s1", at=pane)
    files.remove(f"{paths.profile()}/sessions/{teammate.player.process.pid}.json")
    teammate.begin_turn().call("PermissionRequest", command="make")
    assert teammate.reason is None
    with open(window.format("#{pane_tty}", pane.pane), "w", buffering=1) as screen:
        print("Do you want to proceed?\r\n ❯ 1. Yes", file=screen)
        until(lambda: teammate.reason == ("permission", "wants to run Bash: make"))
        print("\x1b[2J", file=screen)
        until(lambda: teammate.reason is None)


def test_a_session_with_no_hooks_is_known_by_the_registry_and_its_transcript(players, home):
    player, writer = players("s1"), Writer("s1")
    writer.prompt("Go")
    call = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "make"}}
    writer.row("assistant", message={"content": [call], "usage": {"cache_read_input_tokens": 900}})
    player.register("waiting", waitingFor="permission prompt", pid=player.process.pid, cwd=str(home))
    assert statuses()["s1"].reason.what == "wants to run Bash: make"
    # The same number, but a process that began long after the entry was last written.
    player.register("waiting", pid=player.process.pid, statusUpdatedAt=(time.time() - 60) * 1000)
    assert statuses() == {}


EVENTS = [
    Event(t=1, event="UserPromptSubmit", text="Go"),
    Event(t=2, event="PreToolUse", call_id="a", text="ended by its own hook"),
    Event(t=3, event="PreToolUse", call_id="b", text="refused"),
    Event(t=4, event="PostToolUse", call_id="a"),
    Event(t=5, event="PostToolBatch"),
    Event(t=6, event="PreToolUse", call_id="c", tool="Agent"),
    Event(t=7, event="PreToolUse", call_id="d", agent_id="x", text="runs"),
    Event(t=8, event="PreToolUse", call_id="e", agent_id="x", text="younger"),
    Event(t=9, event="UserPromptSubmit", text="And this"),
    Event(t=10, event="UserPromptSubmit", returned=True),
]


@given(st.permutations(EVENTS * 2))
def test_the_present_action_does_not_depend_on_the_order_of_hooks(events):
    open_calls = OpenCalls()
    open_calls.add(events)
    assert "runs" in [each.text for each in open_calls.running(["", "x"], 0)]
    assert open_calls.prompt.text == "And this"
