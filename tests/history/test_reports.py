"""The day, search, achievements and replay."""

import os
import re
import shlex
import time
from datetime import date, timedelta
from pathlib import Path

import pytest

from agent_cockpit.cli.demo.transcript_writer import use
from agent_cockpit.cli.views.output import hanging
from agent_cockpit.config import paths
from agent_cockpit.state import journal
from agent_cockpit.state.journal import Event
from agent_cockpit.text.cells import cells
from support import homes
from support.desk import data
from support.waiting import until

YESTERDAY = date.today() - timedelta(1)
ODD = "[a](http://x) *b* <c> | `d` 设计结账页面"


def at(clock, day=YESTERDAY):
    return f"{day}T{clock}"


@pytest.fixture
def worked(past, home):
    """Yesterday: twelve minutes in the shop with a long pause, and one in the api."""
    shop = past("shop1234", at("09:00"))
    shop.prompt("Mend the checkout")
    shop.go(at("09:01")).call("Read", "FILE CONTENT", file_path=f"{shop.cwd}/src/checkout.ts")
    for minute in (2, 3):
        shop.go(at(f"09:0{minute}")).edit("src/checkout.ts", "FILE CONTENT", "new")
    shop.reply(call := use("Bash", command="npm test -- TOKEN=hunter2hunter2 <<EOF\nFILE CONTENT\nEOF"))
    shop.go(at("09:07")).result(call, "Exit code 1\ntimeout in cart", failed=True)
    shop.start("a1", "Find the carts")
    shop.reply("Done.")
    shop.go(at("14:00")).prompt(ODD)
    shop.go(at("14:05")).call(
        "WebFetch", "The user doesn't want to proceed", failed=True, url="https://example.com"
    )
    shop.reply("Done.")
    journal.append(shop.id, Event(t=shop.now, event="Waited", cause="permission", duration_ms=8000))
    api = past("api", at("10:00"), cwd=home / "api")
    api.prompt("- Add a cache")
    api.go(at("10:01")).reply("Done.")
    return shop


def test_a_day(worked, told, cockpit):
    day = told("day", "yesterday")
    assert [day[key] for key in ("actions", "active_s", "failures", "waited_s", "sessions", "prompts")] == [
        6,
        780,
        1,
        8,
        2,
        3,
    ]
    assert day["cost_usd"] == pytest.approx(told("usage")["totals"]["cost_usd"])
    assert day["hours"][9] == {"hour": 9, "read": 1, "edit": 2, "command": 1, "web": 0, "other": 1}
    assert [(os.path.basename(each["project"]), each["active_s"]) for each in day["projects"]] == [
        ("shop", 720),
        ("api", 60),
    ]
    assert [(each["path"], each["count"]) for each in day["most_edited"] + day["most_read"]] == [
        ("src/checkout.ts", 2),
        ("src/checkout.ts", 1),
    ]
    assert (day["slowest"][0]["duration_s"], day["errors"][0]["error"]) == (
        240,
        "Exit code 1 timeout in cart",
    )
    assert (day["agents"], [each["actions"] for each in day["last_7_days"]]) == (
        [{"type": "Explore", "count": 1}],
        [0] * 6 + [6],
    )
    assert told("day", "1d", "--project", "api")["active_s"] == 60
    assert "6 actions · 13m active · 1 failure · 8s waiting for you" in cockpit("day", "yesterday")
    assert "No work on this day." in cockpit("day", "2020-01-01")
    everything = b"".join(path.read_bytes() for path in Path(paths.state_dir(), "history").iterdir())
    assert (b"FILE CONTENT" in everything, b"hunter2" in everything) == (False, False)


def test_the_summary_keeps_text_as_text(worked, cockpit):
    lines = cockpit("day", "yesterday", "--md").splitlines()
    assert r"- \[a\](http:&#8203;//x) \*b\* \<c\> \| \`d\` 设计结账页面" in lines
    assert {"## shop", "- Mend the checkout", "- src/checkout.ts (2×)", r"- \- Add a cache"} <= set(lines)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("checkout.ts", 3),
        ("NPM test", 1),
        ("heckou", 4),
        ("结账", 1),
        ("结账页面", 1),
        ("timeout", 1),
        ("explore", 1),
        ("api", 1),
        ("shop npm", 1),
        ('"', 0),
        ("a OR b", 0),
        ("*b*", 1),
        ("text:npm", 0),
        ("%", 0),
        ("NEAR(", 0),
        ("hunter2", 0),
    ],
)
def test_search(worked, told, text, count):
    assert len(told("search", text)["results"]) == count


def test_a_result_can_be_replayed_and_resumed_and_outlives_its_transcript(worked, told, cockpit):
    [found] = told("search", "npm")["results"]
    assert found["resume"] == f"cd {worked.cwd} && claude --resume shop1234"
    assert found["replay"] in cockpit("search", "npm")
    for is_whole in (True, False):
        frame = cockpit(*shlex.split(found["replay"])[1:])
        assert ["09:03:01" in frame, "npm test" in frame, "设计" in frame, "is gone" in frame] == [
            True,
            True,
            False,
            not is_whole,
        ]
        worked.path.unlink(missing_ok=True)
    assert told("search", "npm")["results"][0]["resume"] is None
    assert os.listdir(f"{paths.cache_dir()}/replays") == []
    assert "at most 20 words" in cockpit("search", "a " * 21, status=1)


def test_what_follows_a_here_document_and_the_end_of_an_error_are_found_and_no_content(past, told):
    output = "Exit code 1\nHOST=inside\n" + "a line\n" * 100 + "AssertionError: ÉT\nKEPT=inside"
    past().call("Bash", output, failed=True, command="cat > a <<'EOF'\ninside\nEOF\nnpm test")
    assert [
        len(told("search", text)["results"]) for text in ("npm test", "assertion", "ét", "inside", "]^")
    ] == [1, 1, 1, 0, 0]


def test_a_search_finds_what_came_since_the_last(worked, told):
    assert told("search", "pytest")["results"] == []
    worked.call("Bash", command="pytest -q")
    assert [each["text"] for each in told("search", "pytest")["results"]] == ["Bash: pytest -q"]


def test_a_session_with_no_transcript_is_known_by_its_hooks(told):
    before = time.time() - 100
    journal.append("s1", Event(t=before, event="SessionStart", cause="startup", env={}, cwd="/w/shop"))
    journal.append("s1", Event(t=before + 1, event="PreToolUse", tool="Bash", call_id="c", text="make all"))
    assert [(each["text"], each["project"]) for each in told("search", "make")["results"]] == [
        ("Bash: make all", "/w/shop")
    ]


def test_achievements_have_their_progress_and_their_day(worked, past, told, cockpit):
    for ago in range(2, 6):
        past(f"s{ago}", at("03:00", date.today() - timedelta(ago))).call("Read", file_path="a")
    medals = {
        each["id"]: (each["progress"], each["earned_on"]) for each in told("achievements")["achievements"]
    }
    assert {
        name: medals[name]
        for name in ("master-builder", "five-day-streak", "quick-answer", "patience", "early-bird")
    } == {
        "master-builder": (2, None),
        "five-day-streak": (5, str(YESTERDAY)),
        "quick-answer": (1, str(YESTERDAY)),
        "patience": (240, None),
        "early-bird": (0, None),
    }
    assert medals["night-owl"][1] == str(date.today() - timedelta(5))
    assert "4 of 14 earned" in cockpit("achievements")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["agents", "edits", "workflow"])
@pytest.mark.parametrize("tab", ["agents", "turns"])
def test_a_replays_end_shows_what_the_tab_shows(cockpit, name, tab):
    homes.unpack(name, reported=False)
    found = data(tab)
    frame = cockpit("replay", "--session", found["session_id"], "--tab", tab)
    assert ("■ end" in frame, "failed:" in frame, f"${data('context')['cost_usd']:.2f}" in frame) == (
        True,
        False,
        True,
    )


def test_a_day_plays_pauses_seeks_and_skips_its_gaps(worked, window):
    window.keys("cockpit replay yesterday --at 09:00", "Enter")
    window.wait_for("paused")
    window.wait_for("Mend the checkout")
    window.keys("+", "Space")
    window.wait_for("■ end")
    window.wait_for("设计结账页面")
    window.keys(*"<" * 10)
    window.wait_for("设计结账页面", present=False)
    window.keys("S", "S", ".")
    window.wait_for("session 2 of 2, pinned")
    window.wait_for("Add a cache")
    window.keys("2", "r")
    window.wait_for("a replay changes nothing")
    window.keys("7")
    window.wait_for("A team is not replayed")
    window.keys("q")
    until(lambda: os.listdir(f"{paths.cache_dir()}/replays") == [])


def test_a_wait_and_a_failure_past_midnight_count_for_the_day_before_too(past, told):
    before = YESTERDAY - timedelta(1)
    session = past(at=at("23:58", before))
    session.reply(call := use("Edit", file_path=f"{session.cwd}/cart.py"))
    session.go(at("00:02")).result(call, "No such text", failed=True)
    journal.append(session.id, Event(t=session.now, event="Waited", cause="permission", duration_ms=180_000))
    days = [told("day", day) for day in (before - timedelta(1), before, YESTERDAY)]
    assert [(day["waited_s"], day["most_edited"]) for day in days] == [(0, []), (60, []), (120, [])]


def test_an_option_with_an_h_in_it_is_searched_for(past, told, cockpit):
    past().call("Bash", command="ls -lh; du -h")
    assert [len(told("search", *words)["results"]) for words in (["ls", "-lh"], ["du", "-h"])] == [1, 1]
    assert cockpit("search", "-h") == cockpit("search", "--help")


def test_a_narrow_terminal_has_each_achievements_rule_below_it(worked, cockpit, monkeypatch):
    monkeypatch.setattr("agent_cockpit.cli.views.tables.terminal_columns", lambda: 40)
    assert re.search(r"Master builder.*/100\n   100 edits\n", cockpit("achievements"))


def test_wide_letters_are_wrapped_by_their_cells(monkeypatch, capsys):
    monkeypatch.setattr("agent_cockpit.cli.views.output.terminal_columns", lambda: 40)
    hanging("店 ", "日本語の 文章です " * 9)
    lines = capsys.readouterr().out.splitlines()
    assert max(map(cells, lines)) <= 40 and all(line.startswith("   ") for line in lines[1:])
    assert "".join("".join(lines).split()) == "店" + "日本語の文章です" * 9


def test_a_projects_name_may_end_in_a_slash(worked, told):
    assert told("day", "yesterday", "--project", "api/")["prompts"] == 1
