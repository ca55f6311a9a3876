"""Search in whole prompts and in replies."""

import json
import time
from pathlib import Path

from agent_cockpit.cli.demo.transcript_writer import use
from agent_cockpit.history.index.database import database_path
from support.files import holding

LONG = "First things first. " * 300


def hits(told, *words):
    return [(each["who"], each["text"]) for each in told("search", *words)["results"]]


def test_a_hit_has_its_sentence_its_speaker_and_the_ways_back(past, told, cockpit):
    one = past()
    one.prompt(f"{LONG}Mind the Zählwerk, please.\n{LONG}")
    one.go(one.now + 1).reply("I looked. The ZÄHLWERK is 100%_off. Next!", use("Bash", command="ls"))
    one.go(one.now + 1).start("a1").reply(f"{'x' * 900} zählwerk {'y' * 900}")
    *_, cut = hits(told, "zählwerk")[0]
    assert cut.startswith("…x") and " zählwerk y" in cut and len(cut) < 250
    assert hits(told, "zählwerk")[1:] == [
        ("agent", "The ZÄHLWERK is 100%_off."),
        ("you", "Mind the Zählwerk, please."),
    ]
    assert [len(hits(told, each)) for each in ("0%_o", "1%off", "first things", "looked next")] == [
        1,
        0,
        1,
        1,
    ]
    said = cockpit("search", "please")
    assert "you: Mind the Zählwerk, please." in said and "cockpit replay" in said and "--resume s1" in said


def test_each_hit_is_found_as_it_is_printed(past, told):
    one = past()
    one.prompt("Mend the cart")
    one.go(one.now + 1).call("Bash", "Exit code 2\nNo rule for cart", failed=True, command="make cart")
    one.go(one.now + 1).call("Grep", pattern="make cart")
    one.go(one.now + 1).reply("The cart is mended.")
    one.go(one.now + 1).start("a1").reply("The cart is mended.")
    found = hits(told, "cart")
    assert len(found) == 6
    for who, text in found:
        is_said = not text.startswith(("Bash", "Grep"))
        assert hits(told, f"{who}: " * is_said + text) == [(who, text)]
    assert hits(told, "bash:", "make") == [("agent", "Bash: make cart")]


def test_nothing_found_says_what_was_searched(past, cockpit):
    past().call("Bash", "only in the output", command="ls")
    assert "Searched 1 session in the last 30 days: prompts, replies" in cockpit("search", "output")


def test_replies_are_redacted_outlast_their_transcript_and_go_when_forgotten(past, told, cockpit):
    (one := past()).reply("The walrus has DB_PASSWORD=hunter2hunter2\nand more.")
    assert hits(told, "walrus") and not hits(told, "hunter2")
    one.path.unlink()
    Path(database_path()).unlink()
    cockpit("export", "all")
    assert hits(told, "walrus") and "walrus" in Path("all").read_text()
    assert not holding("hunter2")
    cockpit("forget", "--session", "s1", "--yes")
    cockpit("import", "all")
    assert not hits(told, "walrus") and not holding("walrus")


def test_replies_expire(past, told, cockpit):
    past(at=time.time() - 10 * 86400).reply("The walrus.")
    past("s2", time.time() - 50 * 86400).reply("The carpenter.")
    assert hits(told, "walrus") and not holding("carpenter")
    cockpit("config", "set", "history.keep_days", 2)
    assert not hits(told, "walrus") and not holding("walrus")
    cockpit("config", "set", "history.keep_days", 0)
    assert len(hits(told, "the")) == 2


def test_a_forks_copy_of_a_reply_that_had_expired_stays_forgotten(past, told, cockpit):
    (one := past(at=time.time() - 40 * 86400)).reply("The walrus.")
    rows = map(json.loads, one.path.read_text().splitlines())
    past("fork").path.write_text("".join(json.dumps(row | {"session_id": "s1"}) + "\n" for row in rows))
    cockpit("forget", "--session", "s1", "--yes")
    cockpit("config", "set", "history.keep_days", 90)
    assert not hits(told, "walrus") and not holding("walrus")


def test_markdown_hides_no_secret_from_redaction(past, told):
    past().reply("**Password:** correct-horse\n\n| Name | Value |\n|---|---|\n| `DB_PASSWORD` | hunterpony |")
    assert hits(told, "name value") == [("agent", "Name: Value")]
    assert not holding("horse") and not holding("hunterpony")
