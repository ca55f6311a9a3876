"""The README's day, and the examples in the help that need a session, with the real client."""

import json
import re
import shlex
from pathlib import Path

import pytest

from support.repos import git
from support.rig import reply
from support.scripted_api import tool
from support.waiting import until

README = (Path(__file__).parents[3] / "README.md").read_text()


@pytest.fixture
def day(rig, cockpit, told, monkeypatch):
    """Runs a command as typed, once the agents are where a person would wait for them to be."""
    rig.run("true", columns=200)
    monkeypatch.chdir(rig.project)
    settings = json.loads(rig.settings.read_text())
    settings["permissions"]["defaultMode"] = "default"
    rig.settings.write_text(json.dumps(settings))
    trees, choose = rig.project / ".claude/worktrees", rig.api.choose
    rig.script(
        coupons=[
            reply(
                9000, tool("Write", file_path=str(trees / "coupons/src/cart.py"), content="coupons = []\n")
            ),
            reply(9000, tool("Bash", command="touch asked")),
            reply(9000, "The coupons are in."),
        ],
        guide=[
            reply(9000, tool("Write", file_path=str(trees / "guide/guide.md"), content="New\n")),
            reply(9000, "The guide is new."),
        ],
    )

    def by_the_prompts_words(request):
        marked = re.sub(r"Add (coupons)|Bring the (guide)", r"[[\1\2]] \g<0>", json.dumps(request))
        return choose(json.loads(marked))

    monkeypatch.setattr(rig.api, "choose", by_the_prompts_words)

    def wait_until(name, status):
        def is_so():
            listed = told("sessions")["sessions"]
            return any(
                (each["name"], each["status"]) == (name, status) and (each["said"] or each["request_id"])
                for each in listed
            )

        until(is_so, lambda: cockpit("ls"), 60)

    def run(line):
        command, *arguments = shlex.split(line, comments=True)
        named = [each for each in arguments if each in ("coupons", "search", "guide")]
        if named and arguments[0] != "new":
            wait_until(named[0], "waiting" if arguments[0] == "answer" else "idle")
        if arguments[:2] == ["done", "guide"]:
            git(trees / "guide", "add", ".")
            git(trees / "guide", "commit", "-m", "Guide")
        return cockpit(*arguments, command=command, stdin="y\n", **rig.env | rig.terminal.env())

    run.wait_until = wait_until
    return run


def test_the_readmes_day(rig, day):
    walk = README.partition("## A day with it")[2].partition("\n## ")[0]
    said = {line: day(line) for line in re.findall(r"(?m)^cockpit.*", walk)}
    trees = rig.project / ".claude/worktrees"
    assert "touch asked" in said["cockpit answer coupons"]
    assert (trees / "coupons/asked").exists() and not (trees / "coupons/src/cart.py").exists()
    until(lambda: "Now run the tests" in json.dumps(rig.api.requests))
    assert "$" in said["cockpit why coupons"]
    assert "Guide" in git(rig.project, "log", "--format=%s") and not (trees / "guide").exists()


def test_the_examples_in_the_help(rig, day, cockpit):
    def run_examples(name):
        examples = re.findall(r"(?m)^ {4}(cockpit.*)", cockpit(name, "--help"))
        assert examples
        return list(map(day, examples))

    tree = rig.project / ".claude/worktrees/coupons"
    run_examples("new")
    run_examples("answer")
    day.wait_until("coupons", "idle")
    run_examples("undo")
    assert [path.name for path in tree.glob("src/*")] == []
    assert all("coupons" in each for each in run_examples("send"))
    until(lambda: "Commit what you have" in json.dumps(rig.api.last_request))
    (tree / "asked").unlink(missing_ok=True)
    run_examples("done")
    assert not tree.exists()
