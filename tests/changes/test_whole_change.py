"""What Diffs shows of a session's commands and of its branch, with the real keeper."""

import os
import time
import zlib
from pathlib import Path

import pytest

from agent_cockpit.changes.copies import KEPT_S, Copies
from agent_cockpit.changes.writers import may_write
from agent_cockpit.config import paths
from agent_cockpit.keeper.control import stop_keeper
from support.desk import Viewer, data
from support.player import configure
from support.repos import git, repository

pytestmark = pytest.mark.slow


def listed(source, session="s1"):
    return [tuple(each.values()) for each in data("diffs", session, source)["files"]]


def copies():
    return b"".join(zlib.decompress(each.read_bytes()) for each in Path(Copies().folder).glob("*"))


def test_a_commands_change_is_in_the_turn_even_once_it_is_committed(agent, shop):
    agent.run("sed -i 's/line 7$/seven/' cart.txt")
    agent.run("./generate", "echo made > made.txt; mv old.txt new.txt")
    agent.commit()
    assert listed("turn") == [("cart.txt", "M", 1, 1), ("made.txt", "A", 1, 0), ("new.txt", "R", 0, 0)]
    viewer = Viewer("diffs", width=80).press("t")
    assert (
        "$ sed -i 's/line 7$/seven/' cart.txt" in viewer.open("cart.txt").text and "7 + seven" in viewer.text
    )
    assert "while it ran: ./generate" in viewer.press("escape").open("made.txt").text
    assert (listed("git"), data("diffs", "s1", "turn")["unknown"]) == ([], [])


def test_a_draft_that_a_scan_catches_is_no_change(agent):
    agent.run("./generate", "touch cart.txt.tmp.31934.bad17be2814e sedQx3aB9 sedentary")
    assert listed("turn") == [("sedentary", "A", 0, 0)]


def test_a_change_and_its_commit_in_one_command(agent):
    agent.run("echo more >> cart.txt; git -c user.name=Dev -c user.email=d@example.com commit -qam More")
    assert listed("turn") == [("cart.txt", "M", 1, 0)]


def test_the_users_own_changes_are_not_the_agents(agent, shop):
    (shop / "cart.txt").write_text("mine\n")
    (shop / "notes.txt").write_text("mine\n")
    agent.prompt("Third").look().run("echo theirs >> cart.txt")
    assert listed("session") == [("cart.txt", "M", 1, 0)]


def test_edits_and_commands_between_two_scans_are_each_counted_once(agent, shop):
    agent.waits = False
    agent.edit("cart.txt", "line 3\n", "three\n")
    agent.run("sed -i 's/three/drei/; s/line 20/twenty/' cart.txt")
    agent.settle(agent.edit("cart.txt", "line 30\n", "thirty\n"))
    assert listed("turn") == [("cart.txt", "M", 4, 4)]


def test_what_cannot_be_told_from_another_sessions_work_says_so(agent, worker, shop):
    other = worker("s2", shop)
    running = other.begin("Bash", command="make all")
    agent.run("./generate", "echo made > made.txt")
    agent.edit("cart.txt", "line 3\n", "three\n")
    other.end(running)
    assert [data("diffs", each, "turn")["unsure"] for each in ("s1", "s2")] == [["made.txt"], ["made.txt"]]
    assert listed("turn", "s2") == [("made.txt", "A", 1, 0)]
    assert "It cannot be told from the work of s2." in Viewer("diffs", "s1").open("made.txt").text


def test_what_nothing_watched_is_never_called_no_edits(worker, shop):
    agent = worker("s1", shop, has_hooks=False).prompt()
    agent.run("cat cart.txt")
    assert "This turn wrote no file." in Viewer("diffs").press("t").text
    agent.run("sed -i s/line/row/ cart.txt")
    [said] = data("diffs", source="turn")["unknown"]
    assert "`sed -i s/line/row/ cart.txt`" in said and "may have changed cart.txt" in said
    text = Viewer("diffs").press("t").text
    assert ("Not known" in text, "no file" in text, "No change" in text) == (True, False, False)


@pytest.mark.parametrize(
    ("command", "writes"),
    [
        *[
            (each, True)
            for each in ("./test", "awk '{print > \"a\"}' b", "uniq a b", "echo a > b.log", "echo $(make)")
        ],
        *[(each, False) for each in ("test -f a", "cat src/a | grep b 2>/dev/null", "git status && ls")],
    ],
)
def test_which_commands_may_write(command, writes):
    assert may_write("command", command) == writes


def test_what_a_command_leaves_running_is_not_known(agent):
    agent.run("./serve &", "true")
    assert "ran in the background" in data("diffs")["unknown"][0]


def test_ignored_large_and_secret_files_are_named_and_never_copied(agent, shop):
    token = "ghp_" + "a1B2" * 9
    agent.run("mkdir build; echo ignored > build/out.txt; echo DB=hunter2 > .env; echo plain > plain.txt")
    agent.run("./generate", f"echo {token} > config.py; yes large | head -c 3000000 > large.txt")
    assert [each[0] for each in listed("turn")] == [
        ".env",
        "build/out.txt",
        "config.py",
        "large.txt",
        "plain.txt",
    ]
    assert copies() == b"plain\n"
    assert "No copy shows how it changed" in Viewer("diffs").open("large.txt").text


def test_the_repository_is_left_untouched(agent, shop, cockpit):
    def inside():
        return {path: (path.stat().st_mtime_ns, path.stat().st_ino) for path in (shop / ".git").rglob("*")}

    before = inside()
    agent.run("sed -i s/line/row/ cart.txt; rm old.txt; echo new > new.txt")
    assert len(listed("turn")) == len(listed("branch")) == 3
    cockpit("undo", "--turn", 2, "--yes")
    assert inside() == before


def test_copies_go_with_forget_with_age_and_for_room(agent, shop, cockpit):
    (shop / "mine.txt").write_text("the user's\n")
    agent.prompt().look().run("echo first > a.txt")
    assert b"the user's" in copies()
    cockpit("undo", "a.txt", "--yes")
    stop_keeper()
    assert copies() == b"first\n"
    cockpit("forget", "--session", "s1", "--yes")
    assert (copies(), os.listdir(paths.reviews_dir())) == (b"", [])
    store = Copies()
    old, *names = (store.put(os.urandom(1000)) for _ in range(4))
    os.utime(f"{store.folder}/{old}", (0, time.time() - KEPT_S))
    assert 2000 < store.prune(time.time(), 2500, spare_s=2 * KEPT_S / 3) < 2500
    assert set(os.listdir(store.folder)) < set(names)


def test_with_no_room_no_copy_is_made(worker, shop):
    configure("[changes]\nkeep_mb = 0")
    worker("s1", shop).run("echo more >> cart.txt")
    assert (listed("turn"), copies()) == ([("cart.txt", "M", None, None)], b"")


def test_a_project_without_git_heeds_its_gitignore(worker, home):
    (plain := home / "plain").mkdir()
    for name, text in {"a.txt": "a\n", "private.txt": "private\n", ".gitignore": "private.*\n"}.items():
        (plain / name).write_text(text)
    (plain / "sub").mkdir()
    (plain / "sub/.gitignore").write_text("/own.txt")
    (plain / "sub/own.txt").write_text("private\n")
    worker("s1", plain).run("./generate", "echo b >> a.txt; echo c >> private.txt")
    assert (listed("turn"), b"private\n" in copies()) == ([("a.txt", "M", 1, 0)], False)


def test_the_branch_has_commits_staged_unstaged_and_new_files(worker, shop, cockpit_pane):
    worker("s1", shop, has_hooks=False).prompt()
    git(shop, "switch", "-qc", "first")
    (shop / "early.txt").write_text("1\n")
    git(shop, "add", ".")
    git(shop, "commit", "-qm", "Early")
    git(shop, "switch", "-q", "main")
    (shop / "on main.txt").write_text("1\n")
    git(shop, "add", ".")
    git(shop, "commit", "-qm", "Meanwhile")
    git(shop, "switch", "-qc", "second", "first")
    git(shop, "mv", "old.txt", "moved.txt")
    git(shop, "commit", "-qm", "Move")
    (shop / "staged.txt").write_text("1\n")
    git(shop, "add", ".")
    (shop / "cart.txt").write_text("line 1\n")
    (shop / "new.txt").write_text("1\n")
    rest = [("moved.txt", "R", 0, 0), ("new.txt", "?", 1, 0), ("staged.txt", "A", 1, 0)]
    assert listed("branch") == [("cart.txt", "M", 0, 39), ("early.txt", "A", 1, 0), *rest]
    assert "early.txt" not in cockpit_pane("diffs", "--base", "first", "--once")
    assert "no branch or commit 'nowhere'" in cockpit_pane("diffs", "--base", "nowhere", "--once")
    viewer = Viewer("diffs").press("B")
    assert "since main at" in viewer.text and "1 + 1" in viewer.open("early.txt").text
    assert "no branch or commit" in viewer.press("escape", "o").type("firs").frame.message.text
    assert "since first at" in viewer.type("t").text
    assert data("diffs", source="branch")["base"] == {
        "name": "first",
        "commit": git(shop, "rev-parse", "first").strip(),
    }


def test_on_the_main_branch_it_shows_what_is_not_pushed(worker, home):
    git(home, "clone", "-q", repository(home / "origin"), shop := home / "shop")
    agent = worker("s1", shop, has_hooks=False).prompt()
    agent.run("echo b >> a.txt")
    agent.commit()
    assert (listed("branch"), data("diffs", source="branch")["base"]["name"]) == (
        [("a.txt", "M", 1, 0)],
        "origin/main",
    )
