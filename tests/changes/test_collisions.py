"""Two sessions in one checkout, and in two worktrees, with the real keeper."""

import threading
import time

import pytest

from agent_cockpit.changes.claimants import Claimants
from agent_cockpit.changes.claims import Claims
from agent_cockpit.changes.conflicts import Worktree
from agent_cockpit.changes.copies import Copies
from agent_cockpit.changes.scan import Scanner
from agent_cockpit.keeper.control import stop_keeper
from agent_cockpit.keeper.overlaps import Overlaps
from agent_cockpit.system.git.checkout import find_checkout
from agent_cockpit.system.git.command import read_status
from support.alerts import statuses
from support.desk import Viewer, data
from support.payloads import status
from support.player import logged
from support.repos import git
from support.waiting import until

pytestmark = pytest.mark.slow


def colliding():
    return sorted(name for name, each in statuses().items() if "collision" in each.flags)


def wait_for(*names):
    until(lambda: colliding() == list(names), lambda: f"{colliding()}\n{logged()}")


@pytest.fixture
def other(worker, agent, shop):
    agent.edit("cart.txt", "line 7\n", "seven\n")
    return worker("s2", shop)


def test_both_are_flagged_everywhere_with_one_alert_until_a_commit(inbox, agent, other, asker, cockpit, told):
    cockpit("name", "--session", "s1", "coupons")
    other.edit("old.txt", "a\n", "A\n")
    assert colliding() == []
    other.run("sed -i 's/line 30/thirty/' cart.txt")
    wait_for("s1", "s2")
    agent.player.wait_for("▲ collision cart.txt with s2", status(session_id="s1"))
    text = Viewer("sessions", width=120).text
    assert "▲ collision: cart.txt with s2" in text and "▲ collision: cart.txt with coupons" in text
    assert "collision: cart.txt with coupons" in Viewer("diffs", "s2", width=80).text
    assert "collision: cart.txt with coupons" in cockpit("ls")
    found = {each["id"]: each["collisions"] for each in told("sessions")["sessions"]}
    assert found["s1"] == [{"session_id": "s2", "name": "s2", "files": ["cart.txt"], "count": 1}]
    inbox.wait_for(1)
    agent.edit("old.txt", "b\n", "B\n")
    stop_keeper()
    agent.look()
    assert (colliding(), inbox.all_before(asker("s3"))) == (
        ["s1", "s2"],
        ["collides with coupons in cart.txt"],
    )
    git(agent.cwd, "commit", "-qam", "Both")
    wait_for()
    other.edit("cart.txt", "line 9\n", "nine\n")
    assert colliding() == []


@pytest.mark.parametrize("ending", ["undo", "end", "checkout"])
def test_it_clears_by_itself(agent, other, cockpit, ending):
    other.edit("cart.txt", "line 30\n", "thirty\n")
    wait_for("s1", "s2")
    if ending == "undo":
        cockpit("undo", "--session", "s2", "cart.txt", "--yes")
    elif ending == "end":
        other.hook("SessionEnd", reason="prompt_input_exit")
    else:
        git(agent.cwd, "checkout", "cart.txt")
    wait_for()


@pytest.mark.parametrize("between", ["stash", "put back", "restart"])
def test_an_edit_still_counts_after(agent, other, shop, between):
    if between == "stash":
        other.run("git -c user.name=Dev -c user.email=dev@example.com stash")
        other.run("git stash pop")
    elif between == "put back":
        other.run("git checkout -- .")
        Viewer("diffs", "s1", height=40).press("P", "y")
    else:
        for _ in range(10):  # More than a new keeper reads again.
            agent.run("./look", "true")
        stop_keeper()
        git(shop, "commit", "--allow-empty", "-qm", "Other things")
    agent.look()
    assert colliding() == []
    other.edit("cart.txt", "line 30\n", "thirty\n")
    wait_for("s1", "s2")


def test_overwritten_lines_are_named_and_put_back(agent, other, shop):
    agent.edit("cart.txt", "line 20\n", "line 20\nadded\n")
    other.write("cart.txt", git(shop, "show", "HEAD:cart.txt").replace("line 30", "thirty"))
    assert data("diffs", "s1")["overwritten"] == [{"path": "cart.txt", "by": "s2"}]
    viewer = Viewer("diffs", "s1", height=60)
    assert (
        "s2 overwrote lines in cart.txt" in viewer.text
        and viewer.text.count("Overwritten by s2. P puts") == 2
    )
    assert "Put back the overwritten lines of cart.txt?" in viewer.press("P").text
    assert "verwr" not in viewer.press("y", "down").text
    assert git(shop, "diff", "--numstat") == "3\t2\tcart.txt\n"
    assert "nothing of this session's is missing" in viewer.press("P").text


def test_a_sessions_own_later_edits_overwrite_nothing(agent, other):
    agent.edit("cart.txt", "seven\n", "7\n")
    agent.run("sed -i 's/^7$/line 7/; /line 9/d' cart.txt")
    other.edit("cart.txt", "line 30\n", "thirty\n")
    text = Viewer("diffs", "s1").text
    assert ("verwr" in text, "No longer" in text) == (False, False)


def test_a_lead_and_its_agent_are_no_collision(agent, other, shop):
    given = {
        "tool_name": "Edit",
        "tool_input": {"file_path": str(shop / "cart.txt")},
        "tool_use_id": "c1",
        "agent_id": "a",
    }
    agent.hook("PreToolUse", **given)
    (shop / "cart.txt").write_text("by an agent\n")
    agent.hook("PostToolUse", **given)
    agent.settle({"id": "c1"})
    other.look()
    assert colliding() == []


def test_worktrees_that_would_conflict_get_a_quiet_note(inbox, agent, worker, shop, home, asker, told):
    def conflicts():
        return {
            each["id"]: [one["files"] for one in each["conflicts"]] for each in told("sessions")["sessions"]
        }

    git(shop, "worktree", "add", "-q", "-b", "next", home / "next")
    other = worker("s2", home / "next")
    for each, new in ((agent, "seven\n"), (other, "7\n")):
        each.edit("cart.txt", "line 7\n", new)
        each.edit("old.txt", "a\n", "the same\n")
    other.commit()
    until(lambda: conflicts() == {"s1": [["cart.txt"]], "s2": [["cart.txt"]]}, conflicts)
    assert "would conflict: cart.txt with s2" in Viewer("sessions", width=120).text
    assert "would conflict: cart.txt with s1" in Viewer("diffs", "s2", width=80).text
    agent.edit("cart.txt", "seven\n", "line 7\n")
    agent.edit("cart.txt", "line 30\n", "thirty\n")
    until(lambda: conflicts() == {"s1": [], "s2": []}, conflicts)
    assert (colliding(), inbox.all_before(asker("s3"))) == ([], [])


def test_a_conflict_is_found_again_when_a_session_comes_back(shop, home):
    git(shop, "worktree", "add", "-q", "-b", "next", home / "next")
    trees = []
    for folder, word in ((shop, "seven"), (home / "next", "7")):
        (folder / "cart.txt").write_text(word)
        trees.append(
            Worktree(find_checkout(str(folder)), read_status(str(folder)).commit, frozenset(["cart.txt"]))
        )
    overlaps = Overlaps({}, Claimants(), lambda _: None, threading.Event())
    for _ in range(2):
        until(lambda: overlaps.compare(trees, 1) or overlaps._job.result)
        overlaps.compare(trees[:1], 1)
        assert overlaps._job.result is None


def test_an_old_claim_outlasts_a_scan_with_too_many_files(shop, monkeypatch):
    root, claimants, path = str(shop), Claimants(), str(shop / "cart.txt")
    (shop / "cart.txt").write_text("changed")
    claims = claimants.claims["s1"] = Claims(edited={path: (root, time.time() - 7200)})
    scanner = Scanner(root, Copies())

    def look():
        claimants.update(root, scanner.scan(read_status(root), time.time(), 10**6, False), [], set())
        return list(claims.edited)

    with monkeypatch.context() as crowded:
        crowded.setattr("agent_cockpit.changes.scan.MAX_FILES", 0)
        assert look() == [path]
    assert look() == [path]
    git(shop, "commit", "-qam", "Changed")
    assert look() == []
