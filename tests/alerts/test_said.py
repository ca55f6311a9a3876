"""What a session said at the end of its turn, and how it is shown when that is a question."""

import time

import pytest

from agent_cockpit.alerts.alert import Alert, body_of, line_of, title_of
from agent_cockpit.alerts.session_status import SessionStatuses
from agent_cockpit.config.reader import read_settings
from agent_cockpit.reports.session_list import read_session_list
from support.alerts import statuses
from support.desk import Viewer, Writer, data

pytestmark = pytest.mark.usefixtures("no_keeper")
REPLY = (
    "I added **coupons** to the cart, and all of the 42 tests pass.\n\nShall I open a pull request for it?"
)
PLAIN = "I added coupons to the cart, and all of the 42 tests pass. Shall I open a pull request for it?"


def ended(session, *blocks):
    session.work().reply(*blocks)
    return session.finish()


def said(session_id="s1"):
    found = statuses()[session_id].said
    return found and found.text


def test_one_that_asks_is_listed_with_those_that_wait_until_its_next_prompt(asker, told, cockpit):
    first = ended(asker("first"), REPLY)
    ended(asker("second"), "Red?")
    asker("dialog").work().ask(command="make")
    ended(asker("done"), "Done, with TOKEN=hunter2hunter2")
    expected = {
        "dialog": ("claude", "waiting", [], None),
        "first": ("claude", "idle", ["asks"], PLAIN),
        "second": ("claude", "idle", ["asks"], "Red?"),
        "done": ("claude", "idle", [], "Done, with TOKEN=[redacted]"),
    }
    for listed in (data("sessions")["sessions"], told("ls")["sessions"]):
        assert {s["id"]: (s["client"], s["status"], s["flags"], s["said"]) for s in listed} == expected
        assert (listed[0]["id"], listed[-1]["id"]) == ("dialog", "done")
    assert [each.id for each in read_session_list().entries if each.waits] == ["dialog", "first", "second"]
    assert "◆ 3 waiting" in Viewer("sessions").text
    assert cockpit("tmux", "status").startswith("◆ 3 waiting")
    assert PLAIN in cockpit("ls")
    first.work()
    assert (statuses()["first"].flags, said("first")) == ([], None)


@pytest.mark.parametrize(
    ("width", "shown"),
    [(40, " Shall I open a pull request for it?"), (30, "…a pull request for it?"), (120, "for it?")],
)
def test_a_row_keeps_the_end_of_the_reply(asker, width, shown):
    ended(asker("s1"), REPLY)
    row = Viewer("sessions", width=width).selected
    assert ("asks" in row, shown in row, "Ship it" in row) == (True, True, False), row


def test_its_alert_keeps_the_question_at_any_width(asker):
    ended(asker("s1"), REPLY)
    (entry,) = read_session_list().entries
    alert = Alert(entry.reason, entry.origin, time.time())
    assert (title_of([alert]), body_of([alert]).split("\n")[0]) == ("shop needs you", f"asks: {PLAIN}")
    assert line_of([alert], 80) == "cockpit: shop asks: Shall I open a pull request for it? · no terminal"


def test_a_script_and_a_session_whose_agents_run_do_not_ask(asker):
    ended(asker("script", CLAUDE_CODE_SESSION_ATTENDED="0"), "More?")
    busy = asker("busy").work()
    busy.hook("SubagentStart", agent_id="a", agent_type="Explore")
    busy.reply("More?")
    busy.finish([{"id": "a", "type": "subagent"}])
    assert [(each.said.text, each.flags) for each in statuses().values()] == [("More?", [])] * 2


@pytest.mark.parametrize("end", ["no row", "interrupt", "error", "silence", "not written yet", "clear"])
def test_an_earlier_turns_reply_is_never_shown(asker, end):
    session = ended(asker("s1"), "First?")
    if end == "clear":
        session.hook("SessionEnd", reason="clear")
        session = asker("s2", source="clear", at=session)
    elif end in ("no row", "not written yet"):
        session.hook("UserPromptSubmit", prompt="Next", prompt_id="next")
        session.hook("Interrupt" if end == "no row" else "Stop", prompt_id="next")
    else:
        session.work()
        if end == "interrupt":
            session.reply("Half of it?")
            session.prompt("[Request interrupted by user]", None)
        session.hook("StopFailure" if end == "error" else "Stop", prompt_id=session.prompt_id)
    session.register("idle")
    assert (said(session.id), statuses()[session.id].flags) == (None, [])


def test_a_reply_that_is_written_after_the_hook_is_waited_for(asker):
    session, followed = asker("s1").work().finish(), SessionStatuses(False)
    followed.refresh(now := time.time(), read_settings())
    before = followed.by_id["s1"].reason
    assert (before.said, before.sure_at > before.since + 0.5) == ("", True)
    session.reply("Late?")
    followed.refresh(now + 0.1, read_settings())
    assert (followed.by_id["s1"].reason.what, followed.by_id["s1"].reason.key) == ("asks: Late?", before.key)


def test_a_reply_is_found_however_long_it_is_and_whatever_follows_it(asker):
    session = ended(asker("s1"), "Start. " + "So it goes. " * 30_000, "Go on?")
    ended(asker("s2"), "So it goes. " * 30_000 + "Go on?")
    session.attach("prompt_snapshot", text="x" * 200_000)
    session.prompt("<local-command-stdout>$1</local-command-stdout>", None)
    assert [said(name)[-6:] for name in ("s1", "s2")] == ["Go on?"] * 2


def test_a_session_with_no_hooks_asks_too(players, home):
    player, writer = players("s1"), Writer("s1")
    writer.prompt("Go")
    writer.reply("Red?")
    player.register("idle", pid=player.process.pid, cwd=str(home))
    assert statuses()["s1"].word == "asks"
