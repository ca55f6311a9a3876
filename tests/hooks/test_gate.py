"""The gate's own process, with a flag and no guard."""

import os
import signal
from pathlib import Path

import pytest

from agent_cockpit.config import paths
from agent_cockpit.hooks import gate
from agent_cockpit.state import files, holds
from support.clients import has_passed
from support.player import journal_of, logged
from support.waiting import until


@pytest.fixture
def held(no_keeper, client):
    files.touch(holds.flag_path(holds.EVERYONE))
    return client("s1")


@pytest.mark.parametrize(("event", "is_noted"), [("UserPromptSubmit", True), ("PreToolUse", False)])
def test_a_held_prompt_that_is_taken_back_is_noted_as_interrupted(held, event, is_noted):
    waiting = held.at_gate(event, prompt_id="p1")
    waiting.send_signal(signal.SIGTERM)
    assert (has_passed(waiting), list(Path(paths.state_dir(), "waiting").iterdir())) == (True, [])
    assert [each.prompt_id for each in journal_of("s1") if each.event == "Interrupt"] == ["p1"] * is_noted


def test_it_holds_also_with_input_that_it_cannot_read_and_no_place_for_its_note(held):
    files.touch(f"{paths.state_dir()}/waiting")
    waiting = held.player.start("gate")
    waiting.stdin.write(b"{"), waiting.stdin.close()
    until(lambda: logged().count("gate: ") == 2)
    assert waiting.poll() is None
    holds.release_all()
    assert has_passed(waiting)


def test_it_lets_go_once_the_package_has_been_gone_for_a_while(held, monkeypatch):
    pauses = []
    monkeypatch.setattr(gate, "__file__", "/gone/gate.py")
    with monkeypatch.context() as clock:
        clock.setattr(gate.time, "sleep", pauses.append)
        clock.setattr(gate.time, "monotonic", lambda: sum(pauses))
        gate._wait(os.getpid(), "", 100)
    assert 30 < sum(pauses) < 33


def test_a_client_that_does_not_name_itself_is_the_gates_parent(no_keeper, player):
    files.touch(holds.flag_path(holds.flag_name(os.getpid())))
    waiting = player.start("gate", CLAUDE_PID=None)
    waiting.stdin.write(b"{}"), waiting.stdin.close()
    assert [each.pid for each in until(lambda: holds.waiters(0))] == [os.getpid()]
    holds.release_all()
    assert has_passed(waiting)
