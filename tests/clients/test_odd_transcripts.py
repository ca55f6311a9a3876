"""Transcripts that are moved, replaced or oddly written give one result in every view."""

import os
import time

import pytest

from support.desk import ADVISED_USAGE, SONNET, Writer, data, session_of


def test_every_view_has_the_context_of_a_replys_last_step(player, told):
    player.hook("SessionStart", source="startup")
    message = {"id": "m", "model": SONNET, "usage": ADVISED_USAGE}
    player.transcribe(time.time(), type="assistant", message=message)
    [listed] = data("sessions")["sessions"]
    assert (listed["context_tokens"], data("context", listed["id"])["context_tokens"]) == (101_000, 101_000)


def rewrite(path, content, how):
    if how == "in place":
        path.write_bytes(content)
    else:
        path.with_suffix(".new").write_bytes(content)
        path.with_suffix(".new").replace(path)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["in place", "by rename"])
def test_a_transcript_that_is_emptied_and_put_back_counts_once(how, told):
    def listed():
        return told("ls")["sessions"][0]["cost_usd"]

    writer = Writer()
    writer.clock = lambda: time.time() - 120  # Of a session that has ended.
    writer.prompt("Go")
    for number in range(3):
        writer.charge(f"m{number}", output_tokens=333_333 + (number == 0))
    whole = writer.path.read_bytes()
    costs = [listed()]
    for content in (b"", b"".join(whole.splitlines(True)[:2]), whole, b""):
        rewrite(writer.path, content, how)
        costs.append(listed())
    writer.charge("later", output_tokens=100_000)
    costs.append(listed())
    rewrite(writer.path, whole + writer.path.read_bytes(), how)
    assert [*costs, listed()] == pytest.approx([15, 15, 15, 15, 15, 16.5, 16.5])
    assert told("usage")["totals"]["cost_usd"] == pytest.approx(16.5)


@pytest.mark.slow
@pytest.mark.parametrize("is_named_by_a_hook", [False, True])
def test_a_stub_in_another_folder_does_not_hide_the_conversation(is_named_by_a_hook, player, told, cockpit):
    real, stub = Writer(player.session_id, folder="real"), Writer(player.session_id, folder="stub")
    real.prompt("Mend the cart")
    real.charge("m", output_tokens=100_000)
    os.utime(real.path, (time.time() - 60,) * 2)
    stub.prompt("A long line " * 400)
    if is_named_by_a_hook:
        player.transcript = stub.path
        player.hook("SessionStart", source="resume")
    assert [turn["prompt"] for turn in data("turns", player.session_id)["turns"]] == ["Mend the cart"]
    assert told("ls")["sessions"][0]["cost_usd"] == pytest.approx(1.5)
    assert "Mend the cart" in cockpit("replay", "--session", player.session_id, "--once")


@pytest.mark.slow
@pytest.mark.parametrize(
    "note",
    [
        "<ide_selection>The user selected lines 1 to 2:\nzebra = 1</ide_selection>",
        "<ide_opened_file>The user opened zebra.py</ide_opened_file>",
        "<system-reminder>zebra</system-reminder>",
    ],
)
def test_an_editors_note_is_not_the_prompt(note, told):
    blocks = [{"type": "text", "text": text} for text in (note, "Mend the cart")]
    Writer().row("user", message={"role": "user", "content": blocks})
    [turn] = session_of().turns
    assert (turn.first.prompt, turn.first.full_prompt()) == ("Mend the cart", "Mend the cart")
    assert [each["text"] for each in told("search", "cart")["results"]] == ["Mend the cart"]
    assert told("search", "zebra")["results"] == []


@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_lines_that_end_in_cr_alone_are_named_as_the_cause(ending, cockpit):
    writer = Writer()
    writer.prompt("Go")
    writer.charge("m", output_tokens=100_000)
    writer.path.write_bytes(writer.path.read_bytes().replace(b"\n", b"\r") + ending)
    assert "CR alone" in session_of("s1").problems[0]
    assert all("CR alone" in cockpit(*command) for command in (["usage"], ["day"], ["search", "go"]))


def test_a_long_progress_row_counts_its_agents_reply_once(told):
    writer = Writer()
    writer.prompt("Go")
    reply = {
        "type": "assistant",
        "message": {"id": "m", "model": SONNET, "usage": {"output_tokens": 100_000}},
    }
    for _ in range(2):
        writer.row(
            "progress",
            data={"message": reply, "type": "agent_progress", "prompt": "x" * 9000, "agentId": "a"},
        )
    assert (session_of().cost.agents.usd, told("usage")["totals"]["cost_usd"]) == pytest.approx((1.5, 1.5))


def test_a_note_is_left_out_wherever_it_stands_and_an_image_beside_it_is_a_turn():
    writer, note = Writer(), "<ide_selection>a </ide_selection> b</ide_selection>"
    writer.row("user", message={"content": [{"type": "text", "text": f"\n{note}"}, {"type": "image"}]})
    writer.row("user", message={"content": f"Mend {note}"})
    assert [turn.first.prompt for turn in session_of().turns] == ["", "Mend"]


def test_an_old_clients_turn_is_done_however_it_ends_unless_a_call_has_no_result():
    writer = Writer()
    writer.clock = lambda: time.time() - 120
    text, thinking = {"type": "text", "text": "Done"}, {"type": "thinking", "thinking": "Hm"}
    calls = [{"type": "tool_use", "id": name, "name": "Bash", "input": {}} for name in "ab"]
    for blocks in ([text, thinking], calls[:1], calls[1:]):
        writer.prompt("Go")
        for block in blocks:
            writer.row("assistant", message={"stop_reason": None, "content": [block]})
        if blocks == calls[:1]:
            writer.result(calls[0])
    assert [turn.status for turn in session_of().turns] == ["done", "done", "interrupted"]
