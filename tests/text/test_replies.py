"""The end of a reply, and whether it asks."""

import random
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_cockpit.text.cells import cells
from agent_cockpit.text.endings import ending
from agent_cockpit.text.redact import redact, redacted_end
from agent_cockpit.text.replies import said_in


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("", ""),
        ("## Done\n\nI fixed **the cart** in `cart.py`.", "Done · I fixed the cart in cart.py."),
        ("Changes:\n- *one*\n- [x] ~~two~~\n\n---\n> Mind it.", "Changes: one · two · Mind it."),
        ("Which?\n1. Red\n2. **Blue**", "Which? 1. Red · 2. Blue"),
        ("Done. Which?\n" + "- One with a very long description\n" * 6, "Done. Which?"),
        ("See [the `docs`](https://x.dev/a_(b)) or <https://x.dev>.", "See the docs or https://x.dev."),
        ("Run:\n```sh\nls *.py **/*.js\n```", "Run: ls *.py **/*.js"),
        ("| File | Tests |\n|---|:-:|\n| a.py | 3 |", "File: Tests · a.py: 3"),
        (
            "Edit my_own_name in __init__.py: 2 * 3 * 4, `**kw**`",
            "Edit my_own_name in __init__.py: 2 * 3 * 4, **kw**",
        ),
        ("***All* good**, \\_really\\_.", "All good, _really_."),
        ("a\x1b[2J\u202e b\0\r\nc", "a b · c"),
        ("Long ago. " * 40 + "The end.", "Long ago. " * 19 + "The end."),
        ("word " * 100 + "end", "…" + "word " * 39 + "end"),
        ("**Password:** hunter2hunter2", "Password: [redacted]"),
        ("The password is `hunter2hunter2` now.", "The password is [redacted] now."),
        ("Set `API_KEY`=`hunter2hunter2`", "Set API_KEY=[redacted]"),
    ],
)
def test_a_reply_becomes_one_plain_line(reply, text):
    assert said_in(reply).text == text


@pytest.mark.parametrize(
    "reply",
    [
        *("Done. Shall I commit?", "**Shall I commit?**", "_Commit?_\n\n", 'Is it "ready?"', "(Or not?)"),
        *(
            "Ship it? 🚀",
            "Ship it? 👍🏽 :)",
            "コミットしますか？",
            "「続けますか？」",
            "هل أتابع؟",
            "Je continue ?",
        ),
        *("Really?!", "Shall I run `make`?", "Commit? (y/n)", "Commit? Let me know.", "## What next?"),
        *("Shall I open https://x.dev/a?", "Merge [it](https://x.dev/?a=1)?", "Use TOKEN=hunter2hunter2?"),
        "Which one?\n\n1. Red\n   It is warm.\n2. Blue",
        "**Which one?**\n- Red\n- Blue",
        "Which one?\n\n**A)** Red\n**B)** Blue",
        "Two things:\n1. Keep the cache?\n2. Drop the table?",
        "Shall I run this?\n```sh\nrm -r build\n```",
        "```\na\n```\n" + "Filler.\n" * 5000 + "Go on?",
    ],
    ids=lambda reply: reply[:30],
)
def test_these_ask(reply):
    assert said_in(reply).asks


@pytest.mark.parametrize(
    "reply",
    [
        *("", "Done.", "Why did it fail? The cache was stale.", "Shall I?\n\nI went ahead."),
        *("The pattern is `colou?`", "It is `a?`.", "Then test $?", "See https://x.dev/search?"),
        *("See https://x.dev/?q=1", "See [it](https://x.dev/?)", "It uses a?.b"),
        "Use:\n```sql\nSELECT 1 WHERE a = ?\n```",
        "Use:\n~~~\n```\nwhat?\n~~~",
        "Use:\n\n    a = b ?",
        "```\n" + "a\n" * 20000 + "unclosed?",
        "## What changed?\n- The cart\n- Its tests",
        "**Why?**\n- It was stale",
        "Which one?\n" + "- A file\n" * 9,
    ],
    ids=lambda reply: reply[:30],
)
def test_these_do_not_ask(reply):
    assert not said_in(reply).asks


@pytest.mark.parametrize(
    ("text", "width", "end"),
    [
        ("It fits.", 8, "It fits."),
        ("All tests pass. Shall I commit?", 20, "Shall I commit?"),
        ("All tests pass. Shall I commit?", 12, "…I commit?"),
        ("All of the tests pass now. Ok?", 20, "…tests pass now. Ok?"),
        ("Pick e.g. this one here", 16, "…this one here"),
        ("終わりました。続けますか？", 14, "続けますか？"),
        ("終わりました。続けますか？", 8, "…すか？"),
        ("Any", 0, ""),
    ],
)
def test_a_narrow_cell_keeps_the_end(text, width, end):
    assert ending(text, width) == end


MARKDOWN = st.lists(st.sampled_from([*"*_`~[]()<>|#-?.\\ \n\0\x1b設a1", "```", "**", "\n- ", "    ", "://"]))


@settings(derandomize=True, max_examples=300)
@given(MARKDOWN.map("".join) | st.text(), st.integers(0, 30))
def test_any_reply_gives_a_line_that_fits_and_keeps_its_end(reply, width):
    text = said_in(reply).text
    assert cells(text) <= 200
    assert not set(text) & set("\n\r\x1b\0")
    end = ending(text, width)
    assert cells(end) <= width
    assert text.endswith(end.removeprefix("…"))


def test_no_cut_shows_a_part_of_a_secret():
    chance = random.Random(16)
    key = "-----BEGIN PRIVATE KEY-----\n" + "hunter2 hunter2\n" * 200 + "-----END PRIVATE KEY-----"
    secrets = [key, "DB_PASSWORD=hunter2hunter2", 'password: "hunter2 hunter2"', "ghp_" + "hunter2" * 5]
    for _ in range(200):
        after = chance.choice(
            [chance.randrange(220), chance.randrange(6000, 10300), chance.randrange(10150, 10200)]
        )
        filler = chance.choice(["so ", "so\n", "---\n", " ", "[](a)"]) * after
        assert "ter2" not in said_in(f"Here: {chance.choice(secrets)}\n{filler[:after]}.").text


def test_redacting_only_the_end_hides_what_redacting_it_all_does():
    chance = random.Random(16)
    lines = ["The cart is mended.", "password:", "  hunter2hunter2", "mysql -u me -phunter2", "x9Kq2Zr7" * 90]
    lines += ["-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----", "The token is", "So it goes. " * 9]
    lines += ['SECRET="a\n' + "long one\n" * 90 + '"']
    for _ in range(100):
        text = "\n".join(chance.choices(lines, k=chance.randrange(40)))
        assert redacted_end(text, 200)[-200:] == redact(text)[-200:]


@pytest.mark.parametrize("piece", ["*a ", "[", "[a](", "`", "` ``", "_a ", "?", "- \n", "(", " ", "a" * 9])
def test_a_huge_odd_reply_is_quick(piece):
    started = time.process_time()
    said_in(piece * 100_000 + "x")
    assert time.process_time() - started < 0.5
