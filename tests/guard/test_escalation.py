"""When the key is sent, and what is said afterwards."""

import json
import os
import time
from pathlib import Path

import pytest

from agent_cockpit.config import paths
from agent_cockpit.cost.tally import Tally
from agent_cockpit.guard.outcomes import outcome_of
from agent_cockpit.guard.rules import Pause
from agent_cockpit.guard.saved_state import HeldClient, load_state, state_path
from agent_cockpit.sessions.groups.members import Member
from agent_cockpit.state import files, journal
from support.clients import Listener, logged_actions
from support.waiting import until

C_C = b"\x03"


@pytest.fixture
def working(window, client):
    def start(*arguments, **env):
        pane = Listener(window, *arguments)
        one = client("s1", at=pane, **env).begin_turn()
        one.received, one.pane = pane.received, pane.pane
        return one

    return start


def kill(rounds, action="kill", gate_age_s=60):
    rounds.set_rules(Pause(action))
    os.utime(Path(paths.profile(), "settings.json"), (rounds.now - gate_age_s,) * 2)
    return rounds.run()


def test_the_key_waits_for_late_hooks_and_a_second_one_for_three_seconds(rounds, working):
    one = working()
    assert kill(rounds).run(0.2).held.served == []
    assert rounds.run(0.2).held.keyed_at == rounds.now
    assert (logged_actions("interrupt"), one.received()) == ([f"sent one C-c to pane {one.pane}"], C_C)
    assert len(kill(rounds).run(1.4, 1.4).held.served) == 1
    assert len(rounds.run(0.3).held.served) == 2
    assert (len(logged_actions("interrupt")), one.received()) == (2, C_C * 2)


@pytest.mark.parametrize(("is_at_gate", "served"), [(False, [0, 0, 1]), (True, [1, 1, 1])])
def test_the_key_waits_until_the_client_has_loaded_a_new_gate(rounds, working, is_at_gate, served):
    one = working()
    kill(rounds, gate_age_s=0)
    if is_at_gate:
        waiting = one.at_gate()
    assert [len(rounds.run(0.5).held.served) for _ in served] == served
    if is_at_gate:
        waiting.kill()


@pytest.mark.parametrize(
    ("is_working", "event", "agent_id", "is_keyed"),
    [
        (False, "Stop", "", True),
        (True, "UserPromptSubmit", "", False),
        (True, "SubagentStart", "", True),
        (False, "SubagentStart", "", False),
        (False, "PreToolUse", "a1", False),
    ],
)
def test_what_waits_at_the_gate_tells_whether_the_conversation_is_in_a_turn(
    rounds, working, is_working, event, agent_id, is_keyed
):
    one = working() if is_working else working().end_turn()
    kill(rounds)
    waiting = one.at_gate(event, agent_id=agent_id)
    assert (bool(rounds.run(0.4).held.keyed_at), len(rounds.held.served)) == (is_keyed, 1)
    waiting.kill()


@pytest.mark.parametrize(
    ("arguments", "attended", "no_key"),
    [(["-p"], "1", "no key: `claude -p` would exit"), (["--agent-id", "fixer@crew"], "0", "")],
)
def test_of_unattended_clients_only_a_teammate_gets_the_key(rounds, working, arguments, attended, no_key):
    one = working(*arguments, CLAUDE_CODE_SESSION_ATTENDED=attended)
    assert kill(rounds).run(0.4).held.no_key == no_key
    assert one.received() == (b"" if no_key else C_C)


def test_no_key_is_sent_that_a_next_guard_would_not_know_of(rounds, working):
    one = working()
    kill(rounds)
    Path(state_path()).unlink(), Path(state_path()).mkdir()
    rounds.run(0.4)
    Path(state_path()).rmdir(), Path(paths.error_log()).unlink()
    assert (rounds.run(0.1).held.keyed_at, "could not write" in rounds.held.no_key) == (0, True)
    assert one.received() == b""


@pytest.mark.parametrize("action", ["pause", "terminate"])
def test_a_reply_in_flight_is_given_time_and_only_a_client_that_passes_the_gate_is_ended(
    rounds, client, action
):
    one = client("s1").begin_turn()
    one.spend(1), one.spend(1), one.spend(1)
    kill(rounds, action).run(0.4)
    assert rounds.run(1.5, 1.5).held.outcomes is None
    one.spend(1), one.spend(1)
    [outcome] = rounds.run(1.5).held.outcomes
    assert (outcome.why.startswith("a reply is in flight"), rounds.held.passes) == (True, False)
    assert (rounds.run(1.5).done.count("check"), rounds.told[1:]) == (1, [f"s1 {outcome}"])
    one.spend(1)
    assert (rounds.run(1.5).held.passes, rounds.guard.gauge_of("s1").is_held) == (True, False)
    assert "it does not run the hook that holds agents" in logged_actions("check")[1]
    if action == "pause":
        assert (one.player.process.poll(), rounds.guard.is_busy) == (None, True)
        return
    assert until(one.player.process.poll) == -15
    assert (
        logged_actions("terminate")
        == rounds.told[-1:]
        == [f"sent SIGTERM. To go on: {rounds.held.resume_command}"]
    )
    assert rounds.run(1.5).held.outcomes[0].result == "stopped"
    assert rounds.run(1.9).guard.is_busy is False


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        *(
            ([flag], f"started with {flag}, which leaves out")
            for flag in ("--bare", "--safe-mode", "--restricted")
        ),
        (["--setting-sources", "project,local"], "started with --setting-sources"),
        (["--setting-sources", "user,local"], "a reply is in flight"),
    ],
)
def test_a_client_that_was_started_without_the_users_hooks_is_not_called_held(
    rounds, working, arguments, why
):
    working(*arguments)
    assert why in kill(rounds, "pause").run(5).held.outcomes[0].why


def member(status, agent_id="", requests=0, **more):
    kind = more.pop("kind", "subagent" if agent_id else "lead")
    return Member("key", "it", kind, status, tally=Tally(requests=requests), agent_id=agent_id, **more)


WAS_AT_WORK = {"at_work": ["key"]}
KEYED, NO_KEY, ENDED = {"keyed_at": 5}, {"no_key": "no pane"}, {"resume_command": "claude -r"}


@pytest.mark.parametrize(
    ("who", "stop", "said"),
    [
        (member("held"), {}, "held"),
        (member("held"), NO_KEY, "held (no pane)"),
        (member("held", "a"), NO_KEY | KEYED, "held"),
        (member("held"), KEYED, "held (C-c did not end its turn, which goes on after the release)"),
        (member("waiting", requests=9), {}, "held (it waits for your answer, and is held after that)"),
        (
            member("working", requests=3),
            NO_KEY,
            "still spending (it does not run the hook that holds agents; no pane)",
        ),
        (
            member("working", "a", 3),
            {"requests": {"key": 1}},
            "still spending (a reply is in flight; it is held when that ends)",
        ),
        (member("idle"), {}, "already idle"),
        (member("idle"), KEYED, "stopped (its turn was interrupted, and needs a new prompt)"),
        (member("stopped", "a"), KEYED | WAS_AT_WORK, "stopped (interrupted)"),
        (member("done", "a"), WAS_AT_WORK, "stopped (its work came to an end)"),
        (member("done", "a"), KEYED, None),
        (member("idle", "a", kind="teammate"), KEYED, "already idle"),
        (member("ended"), ENDED, "stopped (terminated; to go on: claude -r)"),
        (member("ended", "a"), ENDED | WAS_AT_WORK, "stopped (terminated)"),
        (member("absent", pane="%9"), {}, "no pane (no client of the team runs in %9)"),
        (member("absent"), {}, "no pane (the team names none)"),
    ],
)
def test_what_is_said_of_each_agent(who, stop, said):
    outcome = outcome_of(who, HeldClient("s1", 1, 0, **stop), "")
    assert (outcome and str(outcome)) == (said and f"it: {said}")


@pytest.mark.parametrize("then", [None, "[Request interrupted by user]", "A queued prompt"])
def test_a_key_that_the_client_kept_for_itself_is_told_from_one_that_ended_the_turn(rounds, working, then):
    one = working()
    kill(rounds)
    waiting = one.at_gate()
    rounds.run(0.4)
    one.clock = lambda: rounds.now + 0.1
    if then:
        one.prompt(then, "human" if "queued" in then else None)
    assert ("did not end its turn" in rounds.run(1).held.outcomes[0].why) == (then is None)
    waiting.kill()


@pytest.mark.parametrize("is_same_turn", [True, False])
def test_a_call_that_only_a_hook_tells_of_after_the_key_counts_by_its_prompt(rounds, working, is_same_turn):
    one = working()
    kill(rounds)
    waiting = one.at_gate()
    rounds.run(0.4)
    call = {"prompt_id": one.prompt_id if is_same_turn else "queued", "tool": "Read", "call_id": "late"}
    journal.append(one.id, journal.Event(event="PreToolUse", pid=one.pid, t=rounds.now + 0.1, **call))
    assert ("did not end its turn" in rounds.run(1).held.outcomes[0].why) == is_same_turn
    waiting.kill()


def test_a_kill_on_top_of_a_pause_sends_the_key_and_is_checked_anew(rounds, working):
    one = working()
    pause = kill(rounds, "pause").rules.pauses[0]
    assert rounds.run(5).held.outcomes
    assert rounds.set_rules(pause, Pause("kill", "s1")).run(0.1).held.keyed_at == rounds.now
    assert (rounds.held.outcomes, one.received()) == (None, C_C)


def test_another_clients_call_at_the_gate_does_not_put_this_one_in_a_turn(rounds, working, client):
    one, other = working().end_turn(), client("s2")
    kill(rounds)
    waiting = other.at_gate()
    rounds.run(0.4)
    assert (load_state().held_clients[str(one.pid)].keyed_at, one.received()) == (0, b"")
    waiting.kill()


def test_a_client_that_shows_a_dialog_gets_no_key(rounds, working):
    one = working()
    entry = {"sessionId": "s1", "status": "waiting", "statusUpdatedAt": time.time() * 1000}
    files.replace(f"{paths.profile()}/sessions/{one.pid}.json", json.dumps(entry).encode())
    assert (len(kill(rounds).run(0.4).held.served), rounds.held.keyed_at, one.received()) == (1, 0, b"")


def test_one_agent_at_work_is_enough_to_put_off_the_check(rounds, client):
    one = client("s1").begin_turn()
    one.start("a1"), one.hook("SubagentStart", agent_id="a1", agent_type="Explore"), one.end_turn()
    assert kill(rounds, "pause").run(2).held.outcomes is None


def test_an_idle_client_without_the_gate_is_not_called_held_and_is_not_ended(rounds, working):
    working("--bare").end_turn()
    stop = kill(rounds, "terminate").run(0.4, 5).held
    assert (stop.passes, stop.resume_command) == (True, "")


def test_a_key_that_tmux_does_not_confirm_counts_as_sent(rounds, working, window, monkeypatch):
    one = working()
    monkeypatch.setattr("agent_cockpit.tmux.server._TIMEOUT_S", 1)
    window.tmux("set-hook", "-g", "after-send-keys", "wait-for never")
    stop = kill(rounds).run(0.4, 0.1).held
    window.tmux("set-hook", "-gu", "after-send-keys")
    assert (stop.no_key, bool(stop.keyed_at), one.received()) == ("", True, C_C)
