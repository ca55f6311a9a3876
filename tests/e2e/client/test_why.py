"""Waste of a known price, planted in the real client."""

import pytest
from pytest import approx

from support.repos import git
from support.rig import OLDEST, PINNED
from support.scripted_api import Reply, text, tool
from support.waiting import until

WRITE, READ = 5e-6, 0.2e-6  # A token of Opus 5.6.


class Script:
    """Each request reads all that came before it from the cache, and writes what is new."""

    def __init__(self, rig, first=15_000):
        self.rig, self.cached, self.new, self.replies = rig, 0, first, []

    def then(self, block, tokens=0, cold=False):
        size, read = self.cached + self.new, 0 if cold else self.cached
        self.replies.append(Reply([block], input=0, cache_read=read, cache_write_5m=size - read))
        self.cached, self.new = size, 100 + tokens
        return self

    def play(self, name, cold=False):
        self.rig.script(**{name: self.then(text(f"That was {name}."), cold=cold).replies})
        self.rig.say(f"[[{name}]]")
        self.rig.terminal.wait_for(f"That was {name}.")
        until(lambda: f"That was {name}." in self.rig.transcripts()[0].read_text())
        self.rig.wait_status("idle")
        self.replies = []


@pytest.mark.parametrize("version", [PINNED, OLDEST])
def test_planted_waste_is_found_at_its_price(rig, told):
    (rig.project / "big.txt").write_text("".join(f"line {number} of a long file\n" for number in range(1500)))
    (rig.project / "CLAUDE.md").write_text("Mind this rule.\n" * 2000)
    rig.start("--allowedTools", "Bash")
    script = Script(rig, 23_000)
    script.then(tool("Read", file_path=str(rig.project / "big.txt")), 12_000).play("one")
    for _ in range(6):
        script.then(tool("Bash", command="ls nothing"))
    script.play("two")
    script.play("three", cold=True)
    found = {each["kind"]: (each["turn"], each["cost_usd"]) for each in told("why")["causes"]}
    tries = sum(35_200 + 100 * each for each in range(5)) * READ + 5 * (100 * WRITE + 100 * 20e-6)
    setup = found.pop("setup")
    assert found == {
        "cache_miss": (3, approx(35_800 * (WRITE - READ))),
        "large_result": (1, approx(12_000 * (WRITE + 3 * READ))),
        "loop": (2, approx(tries)),
    }
    # The file has 8,000 tokens, and the skills that the client brings some more.
    assert 8000 <= setup[1] / (WRITE + 4 * READ) < 12_000


def test_a_clean_session_has_no_cause_and_its_commit_and_words_are_found(rig, told, cockpit):
    rig.start("--allowedTools", "Bash")
    cart = tool("Read", file_path=str(rig.project / "cart.py"))
    commit = "git -c user.name=Dev -c user.email=dev@example.com commit --allow-empty -m 'Tidy up'"
    Script(rig).then(cart, 30).then(cart, 30).then(tool("Bash", command=commit)).play("zeppelin")
    assert "Nothing to improve" in cockpit("why")
    made, rest = told("usage", "commit")["rows"]
    assert (made["key"], made["requests"], rest["requests"]) == (
        git(rig.project, "rev-parse", "HEAD").strip(),
        3,
        1,
    )
    assert [each["text"] for each in told("search", "was zeppelin")["results"]] == ["That was zeppelin."]
