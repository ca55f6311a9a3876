"""Marks and comments in the Diffs tab."""

import os
from pathlib import Path

import pytest

from agent_cockpit.actions.comments import as_one_prompt
from agent_cockpit.changes.review import load_review, review_path
from support.desk import Viewer, data


@pytest.fixture
def agent(worker, shop):
    agent = worker("s1", shop, has_hooks=False).prompt()
    agent.edit("cart.txt", "line 7\n", "seven ``` words\npassword = 'hunter2hunter2'\n")
    agent.edit("old.txt", "a\n", "")
    return agent


def prompt(shop):
    return as_one_prompt(load_review("s1").comments, str(shop))


def test_a_file_is_seen_until_it_changes(agent, shop):
    assert "✓ 1 seen" in Viewer("diffs").press("down", "m").text
    os.utime(shop / "cart.txt", (1, 1))
    assert [data("diffs", source=each)["seen"] for each in ("session", "branch")] == [["cart.txt"]] * 2
    viewer = Viewer("diffs")
    (shop / "cart.txt").write_text("other\n")
    viewer.ahead_s = 1
    assert "seen" not in viewer.text
    assert "seen" not in viewer.press("down", "m", "m").text


def test_comments_outlast_the_pane_and_make_one_prompt_with_their_code(agent, shop):
    viewer = Viewer("diffs", height=40)
    viewer.open("cart.txt").click("seven").press("c").type("Why $(this)?")
    viewer.press("C").type("Both\\").type("lines")
    viewer.press("escape").open("old.txt").press("down", "c").type("Keep it")
    viewer.press("escape", "c").type("token=ghp_" + "a1B2" * 9)
    assert "seven ``` words\n✎ Why $(this)?" in Viewer("diffs", width=80).press("g", "down").text
    (shop / "cart.txt").write_text("above\n" + (shop / "cart.txt").read_text())
    assert prompt(shop) == (
        "I have reviewed your changes, and have 4 comments.\n\n"
        "1. cart.txt:8\n````diff\n+seven ``` words\n````\nWhy $(this)?\n\n"
        "2. cart.txt:7-8\n````diff\n-line 7\n+seven ``` words\n+password = [redacted]\n````\nBoth\nlines\n\n"
        "3. old.txt\ntoken=[redacted]\n\n"
        "4. old.txt:1 (removed)\n```diff\n-a\n```\nKeep it"
    )
    assert not any(each in Path(review_path("s1")).read_text() for each in ("hunter2", "a1B2"))


def test_a_comment_is_changed_removed_and_kept_when_it_cannot_be_sent(agent, shop):
    viewer = Viewer("diffs", height=40).open("cart.txt").click("seven").press("c").type("First")
    assert "✎ First thought" in viewer.press("c").type(" thought").text
    assert "the comments are kept" in viewer.press("S").text
    (shop / "cart.txt").write_text("other\n")
    assert "cart.txt:7 (as it was; the file has changed since)" in prompt(shop)
    assert "✎ line 7: seven ``` words\nFirst thought" in Viewer("diffs", width=80).press("g", "down").text
    viewer.click("First thought").press("c", "ctrl_u", "enter")
    assert (data("diffs")["comments"], "no comments" in viewer.press("S").text) == ([], True)


@pytest.mark.parametrize(
    ("text", "cause"), [('{"v": 2}', "newer agent-cockpit"), ('{"comments": [', "is damaged")]
)
def test_a_review_that_cannot_be_read_is_never_overwritten(agent, text, cause):
    Viewer("diffs").press("m")
    Path(review_path("s1")).write_text(text)
    assert cause in Viewer("diffs", width=200).press("m").text
    assert Path(review_path("s1")).read_text() == text
