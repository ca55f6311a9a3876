import pytest

from agent_cockpit.cli.demo.transcript_writer import use
from support.desk import Viewer, Writer, data
from support.payloads import status
from support.repos import git, repository


@pytest.fixture
def shop(home):
    return repository(home / "shop", {"src/a/one.py": "1\n", "src/b/two.py": "2\n", "docs/read.md": "r\n"})


@pytest.fixture
def writer(shop):
    writer = Writer()
    writer.prompt("Go")
    return writer


def test_counts_add_up_by_folder_under_the_branch(writer, shop, home):
    git(home, "clone", "-q", "--bare", shop, "origin")
    git(shop, "remote", "add", "origin", home / "origin")
    git(shop, "fetch", "-q")
    git(shop, "branch", "-u", "origin/main")
    git(shop, "commit", "--allow-empty", "-qm", "More")
    (shop / "src/a/one.py").write_text("x\ny\n")
    (shop / "src/b/new.py").write_text("z\n")
    text = Viewer("tree").text
    assert "main ↑1 · 2 changed · +3 −1" in text
    assert "▾ src/ +3 −1\n▾ a/ +2 −1\none.py +2 −1 M\n▾ b/ +1\nnew.py +1 ?" in text


def test_a_file_lights_up_through_bash_with_who_is_at_it_and_fades(writer):
    agent, call = writer.start("a", "Mend it"), use("Bash", command="cd src/a && sed -i s/1/2/ one.py")
    viewer = Viewer("tree")
    agent.reply(call)
    assert "writing src/a/one.py Mend it" in viewer.text
    agent.result(call)
    assert ("wrote 0s" in viewer.text, viewer.styles_of("one.py")) == (True, [["bold", "orange"]])
    viewer.ahead_s = 4
    assert viewer.styles_of("one.py") == [["orange"]]
    viewer.ahead_s = 8
    assert ("No file is in use." in viewer.text, viewer.styles_of("one.py")) == (True, [[]])


def test_only_real_files_count_as_read(writer, shop):
    for _ in range(2):
        writer.call("Read", file_path=f"{shop}/docs/read.md")
    writer.call("Read", failed=True, file_path=f"{shop}/missing.md")
    writer.call("Bash", command="grep -r x src nothing.txt src/b/two.py")
    assert [(each["path"], each["reads"]) for each in data("tree")["files"]] == [
        ("docs/read.md", 2),
        ("src/b/two.py", 1),
    ]


def test_the_whole_project_folds_and_unfolds(writer, shop):
    writer.call("Read", file_path=f"{shop}/src/a/one.py")
    viewer = Viewer("tree")
    viewer.ahead_s = 9

    def names():
        return [name for name in ("docs/", "read.md", "one.py", "two.py") if name in viewer.text]

    assert names() == ["one.py"]
    assert viewer.press("a") and names() == ["docs/", "one.py"]
    assert viewer.click("docs/") and names() == ["docs/", "read.md", "one.py"]
    assert viewer.press("left") and names() == ["docs/", "one.py"]
    assert viewer.press("x") and names() == ["docs/", "read.md", "one.py", "two.py"]
    assert viewer.press("r") and names() == ["docs/"]


@pytest.mark.slow
def test_in_a_worktree_it_shows_that_and_the_project_again_when_it_is_deleted(writer, shop, home, player):
    git(shop, "worktree", "add", "-qb", "feat", home / "wt")
    (home / "wt/new.py").write_text("1\n")
    player.transcript = writer.path
    player.render(status(workspace={"current_dir": str(home / "wt"), "project_dir": str(shop)}))
    assert (data("tree")["branch"], data("tree")["files"][0]["path"]) == ("feat", "new.py")
    git(shop, "worktree", "remove", "--force", home / "wt")
    assert data("tree")["branch"] == "main"


def test_a_write_that_needs_permission_is_waiting_and_not_writing(writer, player):
    player.transcript, player.cwd = writer.path, writer.cwd
    writer.reply(use("Bash", command="rm docs/read.md"))
    player.hook("PermissionRequest", tool_name="Bash")
    player.register("waiting", waitingFor="permission prompt")
    viewer = Viewer("tree")
    assert ("waiting docs/read.md" in viewer.text, data("tree")["files"][0]["now"]) == (True, None)
    player.register("busy")
    assert "writing docs/read.md" in viewer.text
