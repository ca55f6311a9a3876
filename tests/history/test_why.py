"""`cockpit why`, on waste of a known price."""

import json
import random
import time

import pytest
from pytest import approx

from agent_cockpit.cli.demo.transcript_writer import use
from support.desk import Viewer, Writer

WRITE, READ = 3.75e-6, 0.3e-6  # A token of Sonnet 4.6.


class Talk:
    """Each request reads all that came before it from the cache, and writes what is new."""

    def __init__(self, writer=None, ago_s=5000):
        self.writer, self.now = writer or Writer(), time.time() - ago_s
        self.writer.clock = lambda: self.now
        self.cached, self.new = 0, 15_000

    def reply(self, *blocks, cold=False):
        self.now += 2
        size, read = self.cached + self.new, 0 if cold else self.cached
        usage = {"cache_read_input_tokens": read, "cache_creation_input_tokens": size - read}
        self.writer.reply(*blocks or ["Done."], **usage)
        self.cached, self.new = size, 100
        return self

    def ask(self, after_s=5):
        self.now += after_s
        self.writer.prompt("Go on")
        return self

    def call(self, tool="Bash", tokens=10, failed=False, text="abcd", **given):
        self.reply(call := use(tool, **given))
        self.writer.result(call, text * tokens, failed)
        self.new += tokens
        return self


def causes(told, *arguments):
    return [(each["kind"], each["turn"], each["cost_usd"]) for each in told("why", *arguments)["causes"]]


def test_a_clean_session_is_told_so(told, cockpit):
    Talk().ask().call(command="ls").call("Read", 3000, file_path="/a").reply().ask(200).reply()
    assert causes(told) == [] and "Nothing to improve" in cockpit("why", "s1")


def test_a_miss_has_its_price_its_turn_and_its_reason(told):
    talk = Talk()
    talk.ask().reply()
    talk.new = 165_000
    talk.ask().reply().ask(720).reply(cold=True)
    talk.writer.model = "claude-opus-4-5"
    talk.ask().reply(cold=True).ask().reply(cold=True)
    talk.call(command="make")
    talk.now += 400
    talk.reply(cold=True)
    found = {each["what"].partition("again, ")[2]: each for each in told("why")["causes"]}
    assert {what: (each["turn"], each["cost_usd"]) for what, each in found.items()} == {
        "after a pause of 12m, past the cache's 5m": (3, approx(180_000 * (WRITE - READ))),
        "after a change of model from Sonnet 4.6 to Opus 4.5": (4, approx(180_100 * 5.75e-6)),
        "for no reason that the transcript shows": (5, approx(180_200 * 5.75e-6)),
        "after a pause of 6m, past the cache's 5m, for a command, an agent or a dialog": (
            5,
            approx(180_400 * 5.75e-6),
        ),
    }
    assert not any(each["estimated"] for each in found.values())
    assert told("why")["avoidable_usd"] == approx(told("usage")["totals"]["cache_missed_usd"])


def test_a_large_result_is_carried_until_a_compaction(told, cockpit):
    talk = Talk().ask().reply().ask().call(tokens=40_000, command="cat log; export TOKEN=hunter2hunter2")
    for _ in range(9):
        talk.call(command="ls")
    talk.now += 1
    talk.writer.row("system", subtype="compact_boundary")
    talk.reply().reply()
    assert causes(told) == [("large_result", 2, approx(40_000 * (WRITE + 8 * READ)))]
    said = cockpit("why")
    assert (
        "~$0.25" in said
        and " 60%" in said
        and "40k tokens, which 9 requests carried" in said
        and "hunter2" not in said
    )


def test_a_file_that_is_read_again_counts_only_if_it_is_unchanged(told):
    talk = Talk().ask()
    for text in ("abcd", "abcd", "efgh"):
        talk.call("Read", 5000, text=text, file_path="/cart.py")
    talk.reply()
    assert causes(told) == [("repeated_read", 1, approx(5000 * (WRITE + READ)))]


def test_a_loop_costs_its_tries_after_the_first_but_editing_and_polling_are_none(told):
    talk = Talk().ask()
    for number in range(6):
        talk.call(failed=True, text=f"failed in 0.{number}s ", command="npm test")
    talk.reply().ask()
    for _ in range(6):
        talk.call(failed=True, command="pytest").call("Edit", file_path="/cart.py")
    for _ in range(6):
        talk.call(failed=True, command="curl localhost:3000")
    reads = sum(15_000 + 110 * each for each in range(5))
    assert causes(told) == [("loop", 1, approx(reads * READ + 5 * (110 * WRITE + 100 * 15e-6)))]
    assert "`npm test` failed 6 times" in told("why")["causes"][0]["what"]


def test_the_users_part_of_the_setup_counts(told, home):
    talk = Talk()
    talk.new = 40_000
    talk.writer.attach("prompt_snapshot", systemPrompt=["word" * 9000])
    talk.ask()
    talk.writer.attach("instructions", files=[{"path": f"{home}/shop/CLAUDE.md", "content": "rule" * 20_000}])
    talk.call(command="ls").reply()
    assert causes(told) == [("setup", 1, approx(20_000 * (WRITE + READ)))]
    assert "of which CLAUDE.md has 20k" in told("why")["causes"][0]["what"]


def test_an_agent_is_dear_only_beside_siblings_of_its_type(told):
    lead = Talk().ask()
    for name, model, kind in (
        ("a", "haiku", "Explore"),
        ("b", "haiku", "Explore"),
        ("c", "opus", "Explore"),
        ("d", "opus", "Plan"),
    ):
        agent = Talk(lead.writer.start(name, f"Task {name}", agentType=kind), 4000)
        agent.writer.model = f"claude-{model}-4-5"
        agent.reply()
    assert causes(told) == [("dearer_model", 1, approx(15_000 * (6.25e-6 - 1.25e-6) + 100 * (25e-6 - 5e-6)))]


@pytest.mark.parametrize("seed", range(12))
def test_no_dollar_is_under_two_causes(seed, told):
    """Each request is all waste several times over."""
    chance, talk = random.Random(seed), Talk()
    talk.new = 90_000
    for _ in range(8):
        talk.ask(chance.choice([1, 900])).reply(cold=chance.random() < 0.5)
        for _ in range(chance.randrange(8)):
            talk.call(tokens=9000, failed=True, command="make")
        for _ in range(chance.randrange(4)):
            talk.call("Read", 30_000, file_path="/big")
    found = told("why")
    assert found["cost_usd"] / 2 < found["avoidable_usd"] < found["cost_usd"] - 15_000 * WRITE
    costs = [each["cost_usd"] for each in found["causes"]]
    assert costs == sorted(costs, reverse=True) and len(costs) >= 3


def test_habits_are_ranked_over_the_period_without_copies_or_what_is_forgotten(told, cockpit):
    for name, ago_s in {"s1": 9000, "s2": 8000, "old": 9 * 86400, "gone": 7000, "deleted": 6000}.items():
        talk = Talk(Writer(name), ago_s).ask().reply().ask(600).reply(cold=True)
    told("usage")
    talk.writer.path.unlink()
    rows = map(json.loads, Writer("s1").path.read_text().splitlines())
    Writer("fork").path.write_text("".join(json.dumps(row | {"session_id": "s1"}) + "\n" for row in rows))
    cockpit("forget", "--session", "gone", "--yes")
    found = told("why", "--since", "7d")
    assert [(each["kind"], each["count"], each["cost_usd"]) for each in found["causes"]] == [
        ("cache_miss", 2, approx(2 * 15_000 * (WRITE - READ)))
    ]
    assert (found["sessions"], found["unread_sessions"], causes(told, "fork")) == (3, 1, [])
    assert "1 session with no transcript" in cockpit("why", "--since", "7d")


@pytest.mark.parametrize("width", [40, 120])
def test_the_context_tab_has_the_same_and_opens_the_turn(width):
    Talk().ask().reply().ask(600).reply(cold=True)
    viewer = Viewer("context", width=width).press("w")
    assert "$0.05 ━━━" in viewer.text and "after a pause of 10m" in " ".join(viewer.text.split())
    assert "✓ Turn 2" in viewer.press("down", "enter").text


def test_many_small_causes_add_up_and_a_prompt_that_shrank_still_misses(told):
    talk = Talk()
    for _ in range(40):
        talk.ask().call(tokens=9000, command="npm test").reply().reply()
        talk.now += 1
        talk.writer.row("system", subtype="compact_boundary")
        talk.cached, talk.new = 0, 15_000
    talk.ask().reply()
    talk.cached, talk.new = 14_500, 0
    talk.ask(600).reply(cold=True)
    assert causes(told) == [
        ("large_result", 1, approx(40 * 9000 * (WRITE + READ))),
        ("cache_miss", 42, approx(14_500 * (WRITE - READ))),
    ]
    assert told("usage")["totals"]["cache_missed_usd"] == approx(14_500 * (WRITE - READ))


def test_a_file_that_a_rewind_took_out_may_be_read_again(told):
    talk = Talk().ask().call("Read", 5000, file_path="/cart.py").reply()
    talk.cached = 15_000
    talk.ask().call("Read", 5000, file_path="/cart.py").reply()
    assert causes(told) == []
