"""`cockpit undo` and its keys, on real files, with the real keeper."""

import os
import random
import threading
import time
from pathlib import Path

import pytest

from agent_cockpit.actions import undo
from agent_cockpit.changes.cleanup import remove_old_reviews
from agent_cockpit.changes.review import folder_of, note_path
from support.desk import Viewer, data
from support.repos import git, repository
from support.worker import KEPT_BYTES, tree

pytestmark = pytest.mark.slow
ALL_KINDS = """
echo new > new.txt; mkdir -p deep/er; echo deep > deep/er/file; rm gone.txt; mv old.txt 'new name.txt'
printf '\\0\\1\\2' > logo.png; chmod +x plain.sh; rm run.sh; ln -sf cart.txt link; ln -s nowhere dangling
sed -i 's/two/2/' crlf.txt; rm was-file; ln -s cart.txt was-file; mv folder renamed; printf x > empty
"""


def note():
    return Path(note_path("s1")).read_text() if os.path.exists(note_path("s1")) else ""


def change(path, old, new):
    path.write_text(path.read_text().replace(old, new, 1))


def every_kind(folder):
    (folder / "folder").mkdir(parents=True)
    texts = {
        "cart.txt": b"cart\n",
        "old.txt": b"old\n",
        "gone.txt": b"no end",
        "logo.png": b"\0\xff",
        "empty": b"",
    }
    texts |= {
        "crlf.txt": b"one\r\ntwo\r\n",
        "written.txt": b"a\r\nb\r\n",
        "plain.sh": b"true\n",
        "run.sh": b"run\n",
    }
    texts |= {"was-file": b"file\n", "folder/in.txt": b"in\n", os.fsdecode(b"caf\xe9"): b"\xe9\n"}
    for name, content in texts.items():
        (folder / name).write_bytes(content)
    (folder / "run.sh").chmod(0o755)
    (folder / "link").symlink_to("old.txt")
    return folder


@pytest.mark.parametrize("kept_by", ["git", "git with autocrlf", "nothing"])
def test_a_turn_with_every_kind_of_file_is_undone_and_redone_exactly(worker, home, cockpit, kept_by):
    project = every_kind(home / "project")
    if kept_by != "nothing":
        git(project, "init", "-q")
        git(project, "config", "core.autocrlf", "input" if "autocrlf" in kept_by else "false")
        git(project, "add", ".")
        git(project, "commit", "-qm", "Start")
    agent, before = worker("s1", project).prompt(), tree(project)
    for command in ALL_KINDS.replace("\n", ";").strip(";").split(";"):
        agent.waits = False
        agent.run(command)
    agent.waits = True
    agent.run("./generate", "echo more >> caf*")
    agent.edit("crlf.txt", "one\n", "1\n")
    if "autocrlf" not in kept_by:  # There git cannot tell that it had CRLF.
        agent.write("written.txt", "a\nb\nc")
    agent.write("made/by.txt", "Write\n")
    after = tree(project)
    said = cockpit("undo", "--turn", 2, "--yes")
    assert (tree(project), "Left" in said) == (before, False), said
    assert "R old.txt (renamed from new name.txt)" in said and "mode 755 → 644" in said
    cockpit("undo", "--redo", "--yes")
    assert tree(project) == after


def test_it_shows_and_asks(agent, shop, cockpit):
    agent.run("sed -i 's/line 7$/seven/' cart.txt")
    after = tree(shop)
    said = cockpit("undo", shop / "cart.txt", stdin="n\n", status=1)
    assert "  -seven\n  +line 7\n" in said and "nothing was changed" in said
    assert (tree(shop), note()) == (after, "")
    cockpit("undo", "cart.txt", stdin="y\n")
    assert (git(shop, "status", "--short"), data("diffs")["undone"]) == ("", ["cart.txt"])
    assert "has undone your changes to cart.txt" in note()
    assert "nothing to undo" in cockpit("undo", "cart.txt", "--yes", status=1)
    cockpit("undo", "--redo", "--yes")
    assert (tree(shop), note(), data("diffs")["undone"]) == (after, "", [])
    assert "no undo to redo" in cockpit("undo", "--redo", status=1)


def test_later_edits_of_the_user_and_of_another_session_stay(agent, worker, shop, cockpit):
    agent.edit("cart.txt", "line 7\n", "seven\n")
    agent.run("sed -i 's/line 20/twenty/' cart.txt; mv old.txt new.txt")
    worker("s2", shop).edit("cart.txt", "line 21\n", "theirs\n")
    change(shop / "cart.txt", "line 8\n", "mine\nand more\n")
    change(shop / "new.txt", "a", "moved along")
    cockpit("undo", "--session", "s1", "--turn", 2, "--yes")
    assert (
        "line 7\nmine\nand more\n" in (text := (shop / "cart.txt").read_text())
        and "line 20\ntheirs\n" in text
    )
    assert ((shop / "old.txt").read_text(), (shop / "new.txt").exists()) == ("moved along\nb\n", False)


def test_an_overlap_changes_nothing_and_says_where(agent, shop, cockpit):
    agent.edit("cart.txt", "line 7\n", "seven\n")
    agent.write("new.txt", "new\n")
    agent.edit("old.txt", "a\n", "A\n")
    change(shop / "cart.txt", "seven", "7")
    change(shop / "new.txt", "new", "newer")
    before = tree(shop)
    said = cockpit("undo", "--turn", 2, "--yes", status=1)
    assert "cart.txt has been changed since, at line 7" in said and "new.txt has been changed since" in said
    assert (tree(shop), note()) == (before, "")


def test_a_redo_keeps_what_came_after_the_undo_or_refuses(agent, shop, cockpit):
    agent.edit("cart.txt", "line 7\n", "seven\n")
    cockpit("undo", "cart.txt", "--yes")
    change(shop / "cart.txt", "line 7\n", "mine\n")
    assert "at line 7" in cockpit("undo", "--redo", "--yes", status=1)
    change(shop / "cart.txt", "mine\nline 8", "line 7\neight")
    cockpit("undo", "--redo", "--yes")
    assert "seven\neight\n" in (shop / "cart.txt").read_text()


def test_one_hunk_by_its_key_and_by_its_line_and_then_the_rest(agent, shop, cockpit):
    agent.run("sed -i 's/line 5$/five/; s/line 20/twenty/; s/line 35/thirty-five/' cart.txt")
    viewer = Viewer("diffs", height=60).open("cart.txt")
    assert "select a line first" in viewer.press("u").text
    assert "Undo the change to cart.txt at line 20?" in viewer.click("+ twenty").press("u").text
    assert "twenty" in (shop / "cart.txt").read_text()
    assert "↶ Undone." in viewer.press("y").text
    assert "undone already" in viewer.press("u").text
    cockpit("undo", "cart.txt:5", "--yes")
    assert git(shop, "diff", "--numstat") == "1\t1\tcart.txt\n"
    assert "has not changed line 9" in cockpit("undo", "cart.txt:9", status=1)
    viewer.press("escape", "u", "y")
    assert git(shop, "status", "--short") == ""
    viewer.press("r", "y", "r", "y", "r", "y")
    assert git(shop, "diff", "--numstat") == "3\t3\tcart.txt\n"
    viewer.press("U", "y")
    assert git(shop, "status", "--short") == ""


def test_a_hunk_of_the_branch_view_whoever_made_it(worker, shop):
    worker("s1", shop, has_hooks=False).prompt()
    git(shop, "switch", "-qc", "next")
    change(shop / "cart.txt", "line 5\n", "five\n")
    git(shop, "commit", "-qam", "Five")
    change(shop / "cart.txt", "line 30\n", "thirty\n")
    viewer = Viewer("diffs", height=60).press("B")
    assert "has not changed cart.txt" in viewer.press("u").text
    viewer.press("enter").click("+ five").press("u", "y")
    assert (
        git(shop, "diff", "--numstat", "main") == "1\t1\tcart.txt\n"
        and "thirty" in (shop / "cart.txt").read_text()
    )


@pytest.mark.parametrize("size", [5, KEPT_BYTES])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_edits_are_undone_from_the_transcript_alone(worker, shop, cockpit, size, end):
    lines = ["\ufeffhead", *(f"\t\tline {number}" for number in range(size)), "\tlast"]
    (shop / "tabs.go").write_bytes(end.join(lines).encode())
    before, agent = tree(shop), worker("s1", shop, has_hooks=False).prompt()
    agent.edit("tabs.go", "line 2\n\t\tline 3\n", "two\n")
    agent.edit("tabs.go", "two", "2")
    agent.edit("tabs.go", "last", "end")
    agent.write("new.txt", "new")
    agent.run("./generate", "true")
    assert "any change by `./generate` that was not seen" in cockpit("undo", "--turn", 1, "--yes")
    assert tree(shop) == before


def test_tabs_among_spaces_and_a_missing_last_line_end_come_back_from_the_transcript(worker, shop, cockpit):
    (shop / "Makefile").write_text(
        "    spaced\n" * KEPT_BYTES + "all:\n\told\nx = 1\n    y\n\n\n\n\n\n\nlast"
    )
    (shop / "crlf.txt").write_bytes(b"a\r\n")
    before, agent = tree(shop), worker("s1", shop, has_hooks=False).prompt()
    agent.edit("Makefile", "\told\n", "")
    agent.edit("Makefile", "last", "end\n")
    agent.run("sed -i s/none/none/ Makefile")
    assert "any change by `sed -i" in cockpit("undo", "Makefile", "--yes")
    assert tree(shop) == before
    agent.write("crlf.txt", "b\n")
    assert "does not keep line ends" in cockpit("undo", "crlf.txt", status=1)


@pytest.mark.parametrize(
    "command",
    [
        "mv build/mine.txt mine.txt",
        "mv ../outside.txt mine.txt; echo more >> mine.txt",
        "echo > .gitignore; echo more >> build/mine.txt",
    ],
)
def test_a_file_that_only_came_into_sight_is_never_removed(agent, shop, cockpit, command):
    (shop / "build").mkdir()
    for path in (shop / "build/mine.txt", shop.parent / "outside.txt"):
        path.write_text("my only copy\n")
    agent.prompt().look().run(f"{command}; echo c >> old.txt")
    after = tree(shop)
    assert "mine.txt: it may have been moved here" in cockpit("undo", "--turn", 3, "--yes")
    assert all(tree(shop)[name] == after[name] for name in after if name.endswith("mine.txt"))


def test_what_git_checked_out_is_left_to_git(agent, shop, cockpit):
    git(shop, "switch", "-qc", "other")
    (shop / "theirs.txt").write_text("theirs\n")
    git(shop, "add", ".")
    git(shop, "commit", "-qm", "Theirs")
    git(shop, "switch", "-q", "main")
    agent.prompt().look().run("git checkout other; echo c >> old.txt")
    assert "theirs.txt: git changed it" in cockpit("undo", "--turn", 3, "--yes")
    assert git(shop, "status", "--short") == ""


def test_a_file_that_a_command_wrote_as_it_was_is_no_change(agent, shop, cockpit):
    (shop / "empty.txt").touch()
    os.link(shop / "cart.txt", shop.parent / "also.txt")
    before = tree(shop)
    agent.prompt().look().run("sed -i s/none/x/ old.txt")
    agent.edit("cart.txt", "line 7\n", "seven\n")
    call = agent.begin("Write", file_path=str(shop / "empty.txt"))
    (shop / "empty.txt").write_text("x\n")
    agent.end(call, type="create", content="x\n")  # So the client says of an empty file.
    assert [each["path"] for each in data("diffs")["files"]] == ["cart.txt", "empty.txt"]
    cockpit("undo", "--turn", 3, "--yes")
    assert (tree(shop), (shop.parent / "also.txt").read_bytes()) == (before, before["cart.txt"][0])


def test_it_warns_of_what_only_changed_while_a_long_command_ran(agent, cockpit):
    agent.run("pytest", "sleep 1.1; echo mine > mine.txt")
    assert "mine.txt changed while `pytest` ran" in cockpit("undo", "--turn", 2, status=1)


def test_an_edit_through_a_link_is_undone_in_the_file(agent, shop, cockpit):
    (shop / "link.txt").symlink_to("cart.txt")
    before = tree(shop)
    agent.prompt().look().edit("link.txt", "line 7\n", "seven\n")
    cockpit("undo", "link.txt", "--yes")
    assert tree(shop) == before


def test_what_may_be_anothers_work_is_left_and_named(agent, worker, shop, cockpit):
    other = worker("s2", shop)
    running = other.begin("Bash", command="make all")
    agent.run("./generate", "echo made > made.txt")
    other.end(running)
    agent.run("echo DB=1 > .env; echo c >> old.txt")
    said = cockpit("undo", "--session", "s1", "--turn", 2, "--yes")
    assert "made.txt: it cannot be told from the work of s2" in said and ".env: no copy" in said
    assert git(shop, "status", "--short") == "?? .env\n?? made.txt\n"


def test_it_waits_for_an_agent_that_writes_the_file_and_then_refuses(agent, shop, cockpit):
    agent.edit("cart.txt", "line 7\n", "seven\n")
    agent.edit("old.txt", "a\n", "A\n")
    running = agent.begin("Bash", command="sleep 9; echo more >> cart.txt")
    assert "s1 is writing cart.txt (sleep 9;" in cockpit("undo", "cart.txt", "--yes", status=1)
    cockpit("undo", "old.txt", "--yes")

    def finish():
        change(shop / "cart.txt", "line 40\n", "line 40\nmore\n")
        agent.end(running)

    (timer := threading.Timer(1, finish)).start()
    cockpit("undo", "cart.txt", "--yes")
    timer.join()
    assert git(shop, "status", "--short") == ""
    assert data("diffs")["undone"] == ["cart.txt", "old.txt"]


def test_a_file_that_changes_while_the_user_looks_is_not_written(agent, shop):
    agent.edit("cart.txt", "line 7\n", "seven\n")
    viewer = Viewer("diffs", height=40).press("u")
    change(shop / "cart.txt", "line 30\n", "mine\n")
    before = tree(shop)
    assert ("has just changed" in viewer.press("y").text, tree(shop)) == (True, before)


def test_a_failure_halfway_leaves_all_as_it_was(agent, shop, monkeypatch):
    agent.run("echo c >> old.txt; echo d >> cart.txt")
    before, write = tree(shop), undo.write_content

    def failing(path, content):
        if path.endswith("old.txt"):
            raise OSError(28, "No space left on device")
        write(path, content)

    monkeypatch.setattr(undo, "write_content", failing)
    viewer = Viewer("diffs", height=40)
    assert ("No space left" in viewer.press("U", "y").text, tree(shop)) == (True, before)
    assert "no undo to redo" in viewer.press("escape", "r").text


def test_wrong_arguments_name_the_cause(worker, shop, cockpit):
    assert "no session" in cockpit("undo", "a", status=1)
    worker("s1", shop, has_hooks=False).prompt()
    assert "has no turn 4; it has had 1" in cockpit("undo", "--turn", 4, status=1)
    assert "has not changed cart.txt" in cockpit("undo", "cart.txt", status=1)
    assert "is empty" in cockpit("undo", "", "--yes", status=2)
    assert "give paths, or" in cockpit("undo", "a", "--redo", status=2)


def test_the_copies_for_a_redo_go_with_age(worker, shop, cockpit):
    worker("s1", shop, has_hooks=False).prompt().write("new.txt", "new\n")
    cockpit("undo", "new.txt", "--yes")
    remove_old_reviews(time.time() + 8 * 86400, 30)
    assert os.listdir(f"{folder_of('s1')}/copies") == []
    remove_old_reviews(time.time() + 31 * 86400, 30)
    assert not os.path.exists(folder_of("s1"))


@pytest.mark.parametrize("seed", range(3))
def test_undo_and_then_redo_gives_the_same_bytes(worker, home, cockpit, seed):
    pick, project = random.Random(seed), every_kind(home / "project")
    if seed:
        repository(project)
    agent, trees = worker("s1", project), []
    for turn in range(3):
        trees.append(tree(project))
        agent.prompt()
        for step in range(4):
            name, new = (
                pick.choice(sorted(each for each in tree(project) if each.isascii())),
                f"f{turn}{step}",
            )
            text = f"{pick.random()}" + pick.choice(["", "\\n", "\\r\\n", "\\0"])
            commands = [f"mv {name} {new}", f"rm {name}", f"ln -s {name} {new}", f"printf '{text}' > {new}"]
            plain = [f"chmod +x {name}", f"printf '{text}' >> {name}", f"cp {name} {new}"]
            agent.run(pick.choice(commands + plain * 2 * (not (project / name).is_symlink())))
    trees.append(tree(project))
    for turn in (3, 2, 1):
        cockpit("undo", "--turn", turn + 1, "--yes")
        assert tree(project) == trees[turn - 1]
    for turn in (1, 2, 3):
        cockpit("undo", "--redo", "--yes")
        assert tree(project) == trees[turn]


def test_what_is_saved_midway_through_a_command_stays_unless_it_is_asked_for(agent, shop, cockpit):
    before = tree(shop)
    agent.edit("cart.txt", "line 7\n", "seven\n")
    agent.run("pytest", "sleep 0.8; echo mine >> old.txt; sleep 0.8")
    viewer = Viewer("diffs", width=80).press("t")
    assert "so you may have saved it" in " ".join(viewer.open("old.txt").text.split())
    assert "mine" not in viewer.press("escape", "U").text and "− mine" in viewer.press("a").text
    assert "--all takes that back too" in cockpit("undo", "--turn", 2, "--yes")
    assert (shop / "old.txt").read_text().endswith("mine\n") and "seven" not in (
        shop / "cart.txt"
    ).read_text()
    cockpit("undo", "--turn", 2, "--all", "--yes")
    assert tree(shop) == before


def test_a_command_in_a_folder_with_a_shorter_name_is_not_in_the_way(agent, worker, shop, cockpit):
    (neighbour := shop.with_name("sho")).mkdir()
    worker("s2", neighbour).begin("Bash", command="make")
    before = tree(shop)
    agent.edit("cart.txt", "line 7\n", "seven\n")
    cockpit("undo", "--session", "s1", "cart.txt", "--yes")
    assert tree(shop) == before


@pytest.mark.parametrize("key", "uUmo")
def test_a_replay_changes_nothing(agent, shop, key):
    agent.edit("cart.txt", "line 7\n", "seven\n")
    viewer = Viewer("diffs", "s1", height=20)
    viewer.frame.data.is_replay = True
    assert "a replay changes nothing" in viewer.press(key).text


def test_it_waits_for_an_interrupted_command_whose_end_is_not_written_yet(agent, shop):
    agent.player.register("busy")
    agent.prompt().begin("Bash", command="echo more >> cart.txt; sleep 60")
    change(shop / "cart.txt", "line 40\n", "line 40\nmore\n")
    agent.player.register("idle")
    shown = Viewer("diffs", "s1").press("U").text
    assert "cart.txt" in shown and "not seen" not in shown and "Undo turn" in shown, shown
