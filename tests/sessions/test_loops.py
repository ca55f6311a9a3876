"""Which repeated failures are a loop. Each case goes from the hooks' payloads through the journal."""

import random

import pytest

from agent_cockpit.config import paths
from agent_cockpit.hooks.events import event_of, rejections_in
from agent_cockpit.sessions.live.loops import Streaks
from agent_cockpit.sessions.live.watcher import Watcher
from agent_cockpit.state import files, journal
from agent_cockpit.state.journal import Event

ERROR = "Exit code 1\n1 failed, 4 passed"
NOT_FOUND = "<tool_use_error>String to replace not found in file.\nString: {}</tool_use_error>"


class Story:
    def __init__(self):
        self.now, self.events, self._written = 1000.0, [], 0
        self.watcher = Watcher("s1", False)
        self.hook("UserPromptSubmit", prompt="Fix it")

    def hook(self, kind, agent="", **fields):
        who = {"agent_id": agent, "agent_type": "Explore"} if agent else {}
        payload = {"hook_event_name": kind, "prompt_id": "p", **who, **fields}
        self.now += 1
        for event in (event_of(payload, 1), *rejections_in(payload, 1)):
            event.t = self.now
            self.events.append(event)
        return self

    def call(self, tool, error=None, agent="", more=(), **given):
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"c{self.now}"}
        self.hook("PreToolUse", agent, **call)
        self.hook("PostToolUseFailure" if error else "PostToolUse", agent, **call, error=error, **dict(more))
        return self.hook("PostToolBatch", agent, tool_calls=[call | {"tool_response": error or "Done"}])

    def run(self, command, error=None, agent=""):
        return self.call("Bash", error, agent, command=command, description=f"Try at {self.now}")

    def fail(self, times=1, command="npm test", error=ERROR, agent=""):
        for _ in range(times):
            self.run(command, error, agent)
        return self

    def miss(self, old, response=NOT_FOUND):
        given = {"file_path": "/shop/cart.py", "old_string": old, "new_string": "new"}
        call = {"tool_name": "Edit", "tool_input": given, "tool_use_id": f"c{self.now}"}
        return self.hook("PostToolBatch", tool_calls=[call | {"tool_response": response.format(old)}])

    def loops(self, at_least=5, since=0.0):
        for event in self.events[self._written :]:
            journal.append("s1", event)
        self._written = len(self.events)
        self.watcher.glance("everything")
        return self.watcher.loops(at_least, since)

    def counts(self, at_least=5, since=0.0):
        return [loop.count for loop in self.loops(at_least, since)]


@pytest.fixture
def story(home):
    story = Story()
    assert story.loops() == []
    return story


def test_the_fifth_failure_is_a_loop(story):
    assert story.fail(4).loops() == []
    [loop] = story.fail().loops()
    assert (loop.agent_id, loop.tool, loop.text, loop.since) == ("", "Bash", "npm test", 1003)
    assert loop.words() == "`npm test` failed 5 times"
    assert story.fail(41).counts() == [46]


def test_only_failures_after_since_count_towards_the_least(story):
    released_at = story.fail(5).now
    assert story.fail(2).counts(3, released_at) == []
    assert story.fail().counts(3, released_at) == [8]


@pytest.mark.parametrize(
    "command",
    [
        *("sed -i s/a/b/ *.py", "echo x > cart.py", "git checkout main", "git -C shop stash", "npm install"),
        *("git checkout list", "git stash push -m list"),
        *("python -m pip install six", "cat > a.py <<EOF\nx\nEOF", "ruff check --fix", "rm -rf build"),
        *("grep -l a . | xargs sed -i s/a/b/", "python - <<EOF\nopen('a', 'w')\nEOF", "patch -p1 < fix.diff"),
    ],
)
@pytest.mark.parametrize("agent", ["", "other"])
def test_a_command_that_edits_ends_the_streak(story, command, agent):
    assert story.fail(5).run(command, agent=agent).fail(4).counts(2) == [4]


@pytest.mark.parametrize(
    "command",
    [
        "grep -rn total . 2>/dev/null",
        "git diff | head",
        "ls -la && cat a.py",
        "node --version",
        "find . -name a",
    ],
)
def test_looking_around_does_not(story, command):
    for _ in range(5):
        story.fail().run(command).call("Read", file_path="/shop/cart.py")
    assert story.counts() == [5]


def test_editing_and_running_the_test_again_is_no_loop(story):
    for _ in range(30):
        assert story.fail().call("Edit", file_path="/shop/cart.py").loops(2) == []
    assert story.fail(5).call("Write", agent="other", file_path="/shop/a.py").loops(2) == []


def test_a_servers_tool_is_an_edit_unless_it_is_named_for_reading(story):
    assert story.fail(5).call("mcp__fs__read_file", file_path="/shop/cart.py").counts() == [5]
    assert story.call("mcp__fs__edit_file", file_path="/shop/cart.py").loops(1) == []


def test_an_unknown_command_starts_its_own_agents_count_again_but_only_once(story):
    assert story.fail(4).run("./fix", agent="other").fail().counts() == [5]
    assert story.run("./fix").loops(2) == []
    for _ in range(5):
        story.fail().run("./fix")
    assert story.counts() == [5]


def test_two_calls_that_fail_by_turns_are_two_loops_and_a_call_is_no_edit_to_itself(story):
    for _ in range(5):
        story.fail().fail(command="make lint > lint.log")
    assert story.counts() == [5, 5]
    assert [loop.text for loop in story.fail(5, "make > out.txt").loops()] == ["make > out.txt"]


@pytest.mark.parametrize(
    "error",
    [
        "1 failed in {0}.2{0}s",
        "Time: {0}.5 s, took {0}0 ms, real 0m{0}.10s",
        "2026-01-0{0}T10:00:0{0}Z [10:1{0}:00] broken",
        "<Cart at 0x7f3a{0}c> on 10.0.0.{0}:5123{0}, pid 41{0}",
        "(node:4321{0}) no /tmp/pytest-{0}/a in 3f2b8c1{0}-1111-4222-8333-abcdefabcdef",
        "ok\n" * 5000 + "failed after {0}ms",
    ],
    ids=lambda error: error[-20:],
)
def test_timings_timestamps_and_addresses_are_no_other_way(story, error):
    for number in range(5):
        story.fail(error=f"Exit code 1\n{error.format(number)}")
    assert story.counts() == [5]


@pytest.mark.parametrize(
    "error",
    [
        "Exit code {0}",
        "Exit code {0}\ns",
        "{0} failed",
        "coverage 7{0}.5%",
        "ok\n" * 5000 + "cart.py:1{0}: bad",
    ],
    ids=lambda error: error[-20:],
)
def test_another_exit_code_or_progress_is(story, error):
    for number in range(1, 9):
        story.fail(error=error.format(number))
    assert story.loops(2) == []


def test_long_commands_that_differ_only_at_the_end_are_different_calls(story):
    for number in range(5):
        story.fail(command=f"pytest {'tests/a.py ' * 30} -k case{number}")
    assert story.loops(2) == []


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("sleep 2 && ./check", ERROR),
        ("curl -sf localhost:3000/health", "Exit code 7"),
        ("timeout 3 nc -z localhost 5432", "Exit code 1"),
        ("docker compose exec db pg_isready", "Exit code 2"),
        ("gh pr checks 12", "Exit code 8"),
        ("python check.py", "Exit code 1\n" + "  File x\n" * 90 + "OSError: [Errno 111] Connection refused"),
        ("./check", "Exit code 1\nHTTP 503"),
    ],
    ids=lambda each: each[:20],
)
def test_polling_is_quiet_until_ten_minutes_and_twenty_tries(story, command, error):
    assert story.fail(30, command, error).loops(2) == []
    story.now += 600
    assert story.fail(1, command, error).counts() == [31]


def test_a_sleep_between_tries_is_polling_but_one_sleep_among_many_tries_is_not(story):
    for _ in range(19):
        assert story.fail().run("sleep 60").loops(2) == []
        story.now += 60
    assert story.fail().counts() == [20]
    assert story.run("npm test").fail().run("sleep 1").fail(4).counts() == [5]


def test_a_server_that_says_not_found_is_up(story):
    error = "Exit code 22\ncurl: (22) The requested URL returned error: 404"
    assert story.fail(5, "curl -f localhost/a", error).counts() == [5]


def test_an_edit_whose_text_is_not_found_loops_and_its_text_is_not_stored(story):
    for number in range(5):
        story.miss(f"the old text {number}")
    assert story.loops(2) == []
    for _ in range(5):
        story.miss("the old text").call("Read", file_path="/shop/cart.py")
    assert [loop.words() for loop in story.loops()] == ["`Edit cart.py` failed 5 times"]
    assert b"old text" not in files.read(paths.journal("s1"))
    assert story.call("Edit", file_path="/shop/cart.py").loops(2) == []


def test_interrupts_refusals_and_calls_that_were_called_off_are_no_failures(story):
    for _ in range(5):
        story.call("Bash", "Interrupted", more={"is_interrupt": True}, command="make")
        story.miss("a", "The user doesn't want to proceed with this tool use.")
        story.miss("b", "<tool_use_error>Cancelled: parallel tool call errored</tool_use_error>")
    assert story.loops(2) == []


def test_a_secret_is_neither_shown_nor_summed(story):
    for password in ("hunter2hunter2", "swordfish99"):
        story.fail(command=f"deploy --password {password}")
    [loop] = story.loops(2)
    assert "hunter" not in loop.words()


def test_each_agent_counts_on_its_own_until_its_run_ends(story):
    story.fail(4).fail(4, agent="a").fail(4, agent="b")
    assert story.loops() == []
    story.fail(agent="a").fail(agent="b").hook("Stop").hook("PermissionRequest", "a", tool_name="Bash")
    story.hook("UserPromptSubmit", prompt="<task-notification>")
    assert [loop.agent_id for loop in story.loops(2)] == ["a", "b"]
    assert [loop.agent_id for loop in story.hook("SubagentStop", "a").loops()] == ["b"]
    story.watcher.keeper.agents_over_at = {"b": story.now}  # The user stopped it, which fires no hook.
    assert story.loops() == []


@pytest.mark.parametrize("end", ["UserPromptSubmit", "Stop", "Interrupt", "StopFailure", "SessionEnd"])
def test_a_prompt_or_the_end_of_the_turn_ends_the_streak(story, end):
    assert story.fail(5).hook(end).loops(2) == []
    assert story.fail(2).counts(2) == [2]


def test_a_new_watcher_finds_the_whole_streak_far_back_in_the_journal(story):
    story.fail(300, agent="a")
    for _ in range(400):
        story.call("Read", file_path="/shop/cart.py")
    [loop] = story.loops()
    later = Watcher("s1", True)
    later.glance("everything")
    assert (later.loops(5), loop.count) == ([loop], 300)


def test_a_damaged_line_stops_nothing(story):
    story.fail(4).events += [
        Event(t=story.now, event="PostToolUseFailure", **{name: ["x"]})
        for name in ("text", "input_sum", "agent_id", "cause", "call_id", "error_sum")
    ]
    assert story.fail().counts() == [5]


def loops_of(events, batch=10**6):
    streaks = Streaks()
    for start in range(0, len(events), batch):
        streaks.add(events[start : start + batch])
        streaks.loops(2, 0, lambda _: 0)
    return streaks.loops(2, 0, lambda _: 0)


def random_story(chance):
    story = Story()
    steps = {
        lambda agent: story.fail(agent=agent): 30,
        lambda agent: story.fail(error="Exit code 2", agent=agent): 2,
        lambda agent: story.run(chance.choice(["ls", "sleep 1", "./fix", "npm test"]), agent=agent): 8,
        lambda agent: story.call("Edit", agent=agent, file_path="/a"): 1,
        lambda agent: story.hook("SubagentStop" if agent else "UserPromptSubmit", agent): 1,
        lambda _: story.miss("a"): 5,
    }
    for step in chance.choices(list(steps), list(steps.values()), k=chance.choice([20, 400])):
        step(chance.choice(["", "a"]))
    return story.events


def test_no_order_or_repetition_of_hooks_changes_the_loops(home):
    chance, with_loops = random.Random(1), 0
    for _ in range(20):
        events = random_story(chance)
        twice = events + chance.sample(events, len(events) // 3)
        jumbled = sorted(twice, key=lambda event: event.t + chance.uniform(0, 60))
        expected = loops_of(events)
        assert loops_of(jumbled, chance.randint(5, 50)) == expected
        with_loops += bool(expected)
    assert with_loops > 10


def test_lost_starts_neither_hide_a_loop_nor_its_end(home):
    story = Story().fail(5)
    assert len(loops_of([event for event in story.events if event.event != "PreToolUse"])) == 1
    assert loops_of([event for event in story.run("npm test").events if event.event != "PreToolUse"]) == []


def test_memory_is_bounded_and_a_long_streak_outlasts_many_short_ones():
    streaks = Streaks()
    streaks.add(
        Event(t=1 + number, event="PostToolUseFailure", tool="Read", call_id=f"c{number}", text=f"/{name}")
        for number in range(3000)
        for name in [0 if number % 2 else number]
    )
    assert [loop.count for loop in streaks.loops(2, 0, lambda _: 0)] == [1501]
    assert len(repr(vars(streaks))) < 100_000
