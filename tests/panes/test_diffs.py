import os

import pytest

from agent_cockpit.panes.rows.hunk import MAX_LINES
from support.desk import Viewer, Writer, data
from support.repos import git, repository

OLD = "def total(items):\n    return sum(items)\n"
NEW = "def total(items):\n    return round(items)\n"


@pytest.fixture
def shop(home):
    lines = "".join(f"line {number}\n" for number in range(1, 41))
    return repository(
        home / "shop", {"src/cart.py": OLD, "gone.txt": "a\nb\n", "old name.txt": lines, "same.txt": "x\n"}
    )


@pytest.fixture
def writer(shop):
    writer = Writer()
    writer.prompt("First")
    return writer


def test_a_diff_has_numbers_colours_and_marked_words(writer, shop):
    writer.edit("src/cart.py", OLD, NEW)
    viewer = Viewer("diffs", width=80)
    assert "M cart.py +1 −1 ■■□□□" in viewer.text
    assert "1 1 def total(items):\n2 − return sum(items)\n2 + return round(items)" in viewer.text
    assert viewer.styles_of("def") == [["pink"]]
    assert (viewer.styles_of("sum"), viewer.styles_of("round")) == (
        [["bold", "on-removed-word"]],
        [["bold", "on-added-word"]],
    )


def test_the_diff_is_beside_the_list_when_there_is_room(writer):
    writer.edit("src/cart.py", OLD, NEW)
    assert [
        any("session" in line and "M src/cart.py" in line for line in Viewer("diffs", width=width).lines())
        for width in (89, 90)
    ] == [False, True]


def test_by_session_and_by_turn(writer):
    writer.edit("one.py", "", "1\n")
    writer.prompt("Second")
    writer.edit("two.py", "", "2\n", by=writer.start("a", "Write two"))
    viewer = Viewer("diffs")
    assert ("A one.py" in viewer.text, "Write two" in viewer.text) == (True, True)
    assert ("one.py" in viewer.press("t").text, "two.py" in viewer.text) == (False, True)
    assert ("one.py" in viewer.press("[").text, "two.py" in viewer.text) == (True, False)


def test_a_key_opens_the_file_at_the_line(writer, shop):
    writer.edit("src/cart.py", OLD, NEW)
    viewer = Viewer("diffs", height=20)
    assert viewer.press("e").edited == (f"{shop}/src/cart.py", 2)
    assert viewer.press("enter", "down", "e", "y").edited == (f"{shop}/src/cart.py", 1)
    assert viewer.copied == "src/cart.py:1"


def test_an_edit_that_left_no_patch_is_shown_from_its_input(writer, shop):
    (shop / "src/cart.py").write_text(NEW)
    writer.call(
        "Edit",
        file_path=f"{shop}/src/cart.py",
        old_string="    return sum(items)",
        new_string="    return round(items)",
    )
    assert "2 − return sum(items)\n2 + return round(items)" in Viewer("diffs", width=80).text


@pytest.mark.slow
def test_new_deleted_renamed_binary_and_huge_files(writer, shop):
    (shop / "gone.txt").unlink()
    git(shop, "mv", "old name.txt", "設計 *.txt")
    (shop / "new.txt").write_text("one\ntwo")
    (shop / "logo.png").write_bytes(b"\x89PNG\0\0")
    (shop / "long.txt").write_text("x\n" * (MAX_LINES + 5))
    (shop / "huge.txt").write_text("x" * 3_000_000)
    os.utime(shop / "same.txt", (1, 1))
    index = (shop / ".git/index").stat()
    assert [tuple(each.values()) for each in data("diffs", source="git")["files"]] == [
        ("gone.txt", "D", 0, 2),
        ("huge.txt", "?", None, None),
        ("logo.png", "?", None, None),
        ("long.txt", "?", MAX_LINES + 5, 0),
        ("new.txt", "?", 2, 0),
        ("設計 *.txt", "R", 0, 0),
    ]
    viewer = Viewer("diffs", width=80).press("g")
    for text in (
        "2 − b",
        "over 2 MB",
        "A binary file.",
        "5 more lines",
        "2 + two",
        "Renamed from old name.txt",
    ):
        assert text in viewer.press("down").text
    assert (shop / ".git/index").stat()[1::7] == index[1::7]


def test_git_runs_nothing_that_the_repository_configures(writer, shop, home):
    (shop / ".gitattributes").write_text("* diff=mine filter=mine\n")
    for key in (
        "diff.external",
        "diff.mine.textconv",
        "diff.mine.command",
        "filter.mine.clean",
        "core.fsmonitor",
    ):
        git(shop, "config", key, f"touch {home}/ran; cat")
    (shop / "src/cart.py").write_text(NEW)
    assert "+ return round(items)" in Viewer("diffs").press("g").open("cart.py").text
    assert not (home / "ran").exists()


def test_a_repository_with_no_commit_and_none_at_all(home):
    Writer().prompt("Go")
    (shop := home / "shop").mkdir()
    (shop / "a").write_text("1\n")
    assert "not a git repository" in Viewer("diffs").press("g").text
    git(shop, "init")
    git(shop, "add", "a")
    assert data("diffs", source="git")["files"] == [{"path": "a", "status": "A", "added": 1, "removed": 0}]


def test_without_git_the_edits_still_show(writer, monkeypatch):
    writer.edit("src/cart.py", OLD, NEW)
    monkeypatch.setenv("PATH", "/nowhere")
    assert "git is not installed" in Viewer("diffs").press("g").text
    assert ("git is not installed" in (text := Viewer("tree").text), "cart.py" in text) == (True, True)


def test_secrets_and_escapes_in_a_file_never_reach_the_screen(writer):
    writer.edit(".env", "", "DB_PASSWORD=hunter2hunter2\n\x1b[2Jbell\x07\n")
    writer.edit("a.py", "", 'token = next(words)\npassword = "hunter2hunter2"\n')
    viewer = Viewer("diffs")
    text = viewer.press("down").text + viewer.press("down").text
    assert all(each in text for each in ("DB_PASSWORD=[redacted]", "+ bell", "token = next(words)"))
    assert not any(each in text for each in ("hunter2", "\x1b", "\x07"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "line", "is_hidden"),
    [
        ("env.production", "DB_PASSWORD=hunter2hunter2", True),
        ("Dockerfile.dev", "ARG NPM_TOKEN=hunter2hunter2", True),
        ("a.yaml", "password: hunter2hunter2", True),
        ("a.py", "run('DB_PASSWORD=hunter2hunter2 make')", True),
        ("package.json", '"jsonwebtoken": "^9.0.2", "auth": true', False),
        ("sums.txt", "ab12" * 16, False),
    ],
)
def test_what_is_hidden_in_a_diff_and_what_is_not(writer, name, line, is_hidden):
    writer.edit(name, "", line)
    text = Viewer("diffs", width=88).text
    assert ("[redacted]" in text, line in text, "hunter2" in text) == (is_hidden, not is_hidden, False)
