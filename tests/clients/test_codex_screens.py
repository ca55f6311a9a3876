"""Which of Codex's screens shows which thread."""

from types import SimpleNamespace

import pytest

from agent_cockpit.clients.codex.screens import Screen, matched


def screen(pid, started_at, title="shop", *arguments, cwd="/shop"):
    process = SimpleNamespace(
        standing=lambda: (False, started_at), cwd=lambda: cwd, option=lambda _: "", has=arguments.__contains__
    )
    (made := Screen(pid, process, {})).title = title
    return made


def thread(key, loaded_at, name="", cwd="/shop", forked_from=""):
    return SimpleNamespace(
        id=f"thread-{key}", loaded_at=loaded_at, name=name, cwd=cwd, forked_from=forked_from
    )


def pairs(screens, threads):
    found = matched(screens, threads)
    return {
        name.removeprefix("thread-"): f"{each.screen.pid}{'?' * each.is_guessed}"
        for name, each in found.items()
    }


@pytest.mark.parametrize("title", ["A | b | shop", "⠋ A | b | shop", "[ ! ] Action Required | A | b | shop"])
def test_the_title_outranks_the_order_in_which_they_began(title):
    threads = [thread("a", 11, "A | b"), thread("b", 21, "Other")]
    assert pairs([screen(1, 10, "Other | shop"), screen(2, 20, title)], threads) == {"a": "2", "b": "1"}


def test_a_long_name_is_known_by_its_start():
    threads = [thread("a", 11, "Another"), thread("b", 12, "Mend the cart and then the checkout")]
    assert pairs([screen(1, 10, "Mend the cart and then... | shop")], threads) == {"b": "1"}


def test_with_no_titles_the_order_and_the_folders_tell():
    screens = [screen(1, 10, ""), screen(2, 20, ""), screen(3, 20, "", cwd="/site")]
    threads = [thread("a", 11, "A"), thread("c", 21, "C", "/site"), thread("b", 22, "B")]
    assert pairs(screens, threads) == {"a": "1", "b": "2", "c": "3"}


def test_a_screen_has_left_the_thread_before_a_new_one_or_a_fork():
    assert pairs([screen(1, 10)], [thread("a", 11, "A"), thread("b", 50)]) == {"b": "1"}
    forked = [thread("a", 11, "A"), thread("b", 50, "A", forked_from="thread-a")]
    assert pairs([screen(1, 10, "A | shop")], forked) == {"b": "1"}
    assert pairs([screen(1, 10, "A | shop"), screen(2, 49, "A | shop")], forked) == {"a": "1", "b": "2"}


def test_a_thread_from_before_a_screen_is_not_its_own_unless_it_was_resumed():
    assert pairs([screen(1, 10)], [thread("a", 5, "A")]) == {}
    assert pairs([screen(1, 10, "", "resume", "thread-a")], [thread("a", 5, "A")]) == {"a": "1"}


def test_two_of_one_name_that_began_together_are_a_guess():
    screens, threads = (
        [screen(1, 10, "A | shop"), screen(2, 10.1, "A | shop")],
        [thread("a", 12, "A"), thread("b", 12.1, "A")],
    )
    assert all(each.endswith("?") for each in pairs(screens, threads).values())
