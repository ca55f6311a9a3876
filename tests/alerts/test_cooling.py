"""What waiting costs."""

import time

import pytest

from support.desk import Viewer
from support.payloads import status
from support.waiting import until

pytestmark = pytest.mark.slow


def replied(session, tokens, ago_s=0, life="5m"):
    usage = {
        "cache_creation_input_tokens": tokens,
        "cache_creation": {f"ephemeral_{life}_input_tokens": tokens},
    }
    message = {"id": "m", "model": "claude-opus-5-6", "usage": usage, "stop_reason": "end_turn"}
    session.player.transcribe(time.time() - ago_s, type="assistant", message=message)
    return session


@pytest.mark.parametrize("width", [40, 120])
def test_a_session_that_waits_says_when_and_how_much(asker, told, width):
    waiting = replied(asker("s1").work(), 150_000, 200).ask(command="make")
    replied(asker("s2").work(), 150_000, 200)
    replied(asker("s3").work(), 15_000, 200).finish()
    replied(asker("s4").work(), 150_000, 400).finish()
    replied(asker("s5").work(), 100_000, 400, "1h").finish()
    costs = {each["id"]: each["cache_cold_usd"] for each in told("sessions")["sessions"]}
    assert costs == pytest.approx({"s1": 0.72, "s2": None, "s3": None, "s4": None, "s5": 0.78})
    assert "cold in 2m, +$0.72" in Viewer("sessions", width=width).text
    waiting.player.wait_for("cold in 2m +$0.72", status())


def test_it_rings_once_shortly_before_only_if_asked(asker, inbox):
    replied(asker("quiet").work(), 150_000, 290).ask(command="first")
    inbox.wait_for(1)
    assert inbox.all_before(asker("witness").work()) == ["wants to run Bash: first"]
    inbox.configure("cache_s = 100")
    replied(asker("later").work(), 100_000, 0).ask(command="second")
    replied(asker("soon").work(), 100_000, 197).ask(command="third")
    until(lambda: any(each["kind"] == "cache" for each in inbox.alerts))
    [rung] = [each for each in inbox.alerts if each["kind"] == "cache"]
    assert rung["session_id"] == "soon" and rung["what"].endswith("going on then costs +$0.48")
