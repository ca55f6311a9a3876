import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.state import fold
from agent_cockpit.state.activity import activity
from agent_cockpit.state.hook_state import HookState
from agent_cockpit.state.journal import Event
from agent_cockpit.state.keeper_state import KeeperState
from agent_cockpit.state.statusline_state import StatuslineState
from support import recordings
from support.scene import Scene


def started(scene, *names):
    for name in names:
        scene.hook("SubagentStart", agent_id=name, agent_type="Explore")
    return scene


def listed(*names, kind="subagent"):
    return [{"id": name, "type": kind, "status": "running"} for name in names]


def test_a_turn_shows_its_time_until_it_stops():
    scene = Scene().prompt("p").later(83)
    assert scene.pill("activity") == "● working 1m23s"
    assert scene.hook("Stop").pill("activity") is None


def test_a_silent_ten_minute_call_stays_working():
    scene = Scene().prompt("p").hook("PreToolUse", tool_name="Bash").later(600)
    assert scene.pill("activity") == "● working 10m"


@pytest.mark.parametrize(
    ("kind", "fields", "pill"),
    [
        ("Interrupt", {}, "■ interrupted"),
        ("StopFailure", {"error": "rate_limit"}, "✗ rate limit"),
        ("StopFailure", {"error": "unknown"}, "✗ API error"),
        ("PermissionRequest", {"tool_name": "Bash"}, "◆ waiting for permission 0s"),
        ("PermissionRequest", {"tool_name": "AskUserQuestion"}, "◆ waiting for you 0s"),
    ],
)
def test_each_way_of_halting_is_named(kind, fields, pill):
    assert Scene().prompt("p").hook(kind, **fields).pill("activity") == pill


def test_a_side_calls_failure_does_not_undo_a_stop():
    assert (
        Scene().prompt("p").hook("Stop").later(3).hook("StopFailure", error="unknown").pill("activity")
        is None
    )


def test_a_stop_that_another_hook_refused_goes_on_working():
    scene = Scene().prompt("p").later(5).hook("Stop").later(5).hook("PreToolUse", tool_name="Bash")
    assert scene.pill("activity") == "● working 10s"


def test_text_typed_in_mid_turn_does_not_restart_the_timer():
    assert Scene().prompt("p").later(20).prompt("p").pill("activity") == "● working 22s"


def test_what_a_killed_client_left_open_is_gone_after_a_resume():
    scene = started(Scene().prompt("p"), "a").hook("PermissionRequest", tool_name="Bash")
    scene.later(60).hook("SessionStart", source="resume")
    assert (scene.pill("activity"), scene.pill("agents")) == (None, None)


def test_only_the_agents_that_the_parents_stop_lists_still_run():
    scene = started(Scene().prompt("p"), "a", "b").hook("SubagentStop", agent_id="z", agent_type="Explore")
    assert scene.pill("agents") == "◈ 2 agents"
    assert scene.hook("Stop", background_tasks=listed("b")).pill("agents") == "◈ 1 agent"


def test_a_teammates_agent_runs_although_no_list_has_it():
    scene = started(Scene().prompt("p"), "afixer-1", "a2")
    assert scene.hook("Stop", background_tasks=listed("t1", kind="teammate")).pill("agents") == "◈ 2 agents"


def test_a_killed_agent_ends_with_its_notification():
    scene = started(Scene().prompt("p"), "a")
    scene.prompt("q", "<task-notification><task-id>a</task-id><status>killed</status>")
    assert scene.pill("agents") is None


def test_compaction_is_no_agent():
    assert Scene().hook("PreToolUse", tool_name="Read", agent_id="c", agent_type="").pill("agents") is None


STORY = [
    Event(t=10, event="SessionStart", cause="startup"),
    Event(t=20, event="UserPromptSubmit", prompt_id="p"),
    Event(t=22, event="PreToolUse", prompt_id="p", tool="Bash", call_id="toolu_0000000001"),
    Event(t=22.1, event="PermissionRequest", prompt_id="p", tool="Bash"),
    Event(t=30, event="PostToolUse", prompt_id="p", tool="Bash", call_id="toolu_0000000001"),
    Event(t=31, event="SubagentStart", prompt_id="p", agent_id="a", agent_type="Explore"),
    Event(t=31.1, event="SubagentStart", prompt_id="p", agent_id="b", agent_type="Explore"),
    Event(t=33, event="Stop", prompt_id="p", tasks={"a": "subagent", "b": "subagent"}),
    Event(t=40, event="SubagentStop", prompt_id="p", agent_id="a", agent_type="Explore"),
    Event(t=40.2, event="UserPromptSubmit", prompt_id="q", returned=True),
    Event(t=43, event="Stop", prompt_id="q", tasks={"b": "subagent"}),
    Event(t=50, event="UserPromptSubmit", prompt_id="r"),
    Event(t=55, event="Interrupt", prompt_id="r"),
]


def outcome(events):
    hooks = HookState()
    for event in events:
        hooks.add(event)
    found = activity(hooks, StatuslineState(), KeeperState(), False, 100)
    return found.state, found.since, found.agents, hooks.has_called


@given(st.integers(1, len(STORY)), st.data())
def test_hooks_may_come_in_any_order_and_twice(length, data):
    story = STORY[:length]
    repeats = data.draw(st.lists(st.sampled_from(story), max_size=4))
    assert outcome(data.draw(st.permutations(story + repeats))) == outcome(story)


def test_the_story_is_told_right():
    assert [outcome(STORY[:length]) for length in (2, 4, 8, 10, 13)] == [
        ("working", 20, 0, 0),
        ("waiting", 22.1, 0, 0),
        ("idle", 33, 2, 1),
        ("working", 20, 1, 1),
        ("interrupted", 55, 1, 1),
    ]


def changes(name):
    seen = []
    for row, scene in recordings.replay(recordings.load(name)[1]):
        found = activity(fold.current(scene.id), StatuslineState(), KeeperState(), False, row["t"])
        if not seen or seen[-1] != (found.state, found.agents):
            seen.append((found.state, found.agents))
    return seen


def test_the_recorded_questions_interrupts_and_failure_come_in_order():
    states = [state for state, agents in changes("attention") if state not in ("working", "idle")]
    assert states == [
        "waiting",
        "waiting",
        "interrupted",
        "waiting",
        "interrupted",
        "interrupted",
        "failed",
        "waiting",
    ]


@pytest.mark.parametrize(
    ("name", "most"),
    [
        ("agents", 3),
        ("edits", 0),
        ("foreground", 1),
        ("lifecycle", 0),
        ("team-in-process", 3),
        ("workflow", 2),
    ],
)
def test_a_recording_ends_idle_with_no_agent_left_over(name, most):
    seen = changes(name)
    assert (max(agents for _, agents in seen), seen[-1]) == (most, ("idle", 0))
