"""The city's lists, on a day of thousands of events: none is cut in silence, and each keeps its order."""

import re
import time

import pytest
from playwright.sync_api import expect

from support.browser import press
from support.desk import Writer

CLIPBOARD = ["clipboard-read", "clipboard-write"]
PROMPT = "Fix #142 in @src/user_model.py"


def at(seconds_ago, *given):
    writer, now = Writer(*given), [time.time() - seconds_ago]

    def clock():
        now[0] += 0.5
        return now[0]

    writer.clock = clock
    return writer


@pytest.fixture
def long_day(noon, home):
    """60 failures in the morning, and then 3,000 calls that went well."""
    shop = at(9000, "morning")
    shop.prompt(PROMPT)
    for number in range(60):
        shop.call("Bash", f"Exit code 1\nError: number {number}", failed=True, command=f"make part{number}")
    shop.call("Grep", by=shop.start("a1"), pattern="total")
    for number in range(3000):
        shop.call("Read", file_path=str(shop.cwd / f"file{number}.py"))


def test_a_filter_covers_the_whole_day_and_older_events_can_be_reached(long_day, city, asker, visit):
    live = asker("s1").work()
    page = visit(city.url)
    press(page, "Events")
    rows, more = page.locator(".cityEvent"), page.locator(".more")
    expect(more).to_contain_text("100 of 3,125")
    press(page, "Show 200 more")
    expect(rows).to_have_count(300)
    page.get_by_label("Kind").select_option("Failures")
    expect(rows).to_have_count(60)
    expect(rows.last).to_contain_text("number 0")
    live.call("PostToolUseFailure", command="false", error="Exit code 1")
    expect(rows).to_have_count(61)
    page.get_by_label("Whose").select_option("s1")
    expect(rows).to_have_count(1)
    page.get_by_label("Kind").select_option("Web")
    expect(page.locator(".view")).to_contain_text("No such events today.")
    page.locator(".place[data-key=library]").click()
    expect(more).to_contain_text("100 of 3,001")


def test_a_report_leads_to_all_its_failures_and_is_copied_as_plain_text(long_day, city, visit):
    page = visit(city.url, permissions=CLIPBOARD)
    press(page, "Report")
    expect(page.locator(".more")).to_contain_text("10 of 50")
    press(page, "Copy summary")
    page.get_by_text("Copied.").wait_for()
    assert f"\n- {PROMPT}\n" in page.evaluate("navigator.clipboard.readText()")
    with page.expect_download() as download:
        press(page, "Download .md")
    assert r"Fix \#142" in download.value.path().read_text()
    press(page, "All 60 in Events")
    expect(page.locator(".cityEvent.failure")).to_have_count(60)
    page.locator(".cityEvent").first.click()
    expect(page.locator(".view")).to_contain_text("Events: the latest 25 of 3,122")


def test_a_house_lists_its_whole_week_from_the_latest_and_files_name_their_projects(noon, home, city, visit):
    for number in range(27):
        session = at(20000 * number + 100, f"s{number}")
        session.row("ai-title", aiTitle=f"Task {number}")
        session.prompt("Go")
        session.charge(f"m{number}", output_tokens=10_000 * (number + 1))
    for number in range(11):
        at(100, f"p{number}", home / f"project{number}").edit("README.md", "a\n", "b\n")
    page = visit(city.url)
    press(page, "3 more projects")
    press(page, "Show all")
    page.get_by_role("button", name=re.compile("^shop ")).click()
    sessions = page.locator("section[data-key='Their sessions']")
    expect(sessions).to_contain_text("10 of 27")
    press(page, "Show all")
    expect(sessions.locator(".row")).to_have_text([re.compile(f"Task {each}\\$") for each in range(27)])
    press(page, "Report")
    files = page.locator("section[data-key='Most edited: the top 10'] .text")
    expect(files).to_have_text([re.compile(r"project\d+ README.md")] * 10)


def test_the_filters_keep_their_order_and_the_choice(long_day, city, asker, visit):
    live = asker("s1").work()
    page = visit(city.url)
    press(page, "Events")
    whose, kind = page.get_by_label("Whose"), page.get_by_label("Kind")
    names = [
        "Everyone",
        "All of shop",
        f"shop morn: {PROMPT}, ",
        "shop morn › Explore, ",
        "shop s1: Ship it, ",
    ]
    expect(whose.locator("option")).to_have_count(len(names))
    for chooser in (kind, whose):
        for index in range(1, 4):
            chooser.press("ArrowDown")
            expect(chooser).to_have_js_property("selectedIndex", index)
    before, chosen = whose.locator("option").all_inner_texts(), whose.input_value()
    assert sorted(re.sub(r"[\d:]{8}", "", each) for each in before) == sorted(names)
    live.hook("SubagentStart", agent_id="a2", agent_type="Explore")
    expect(whose.locator("option")).to_have_text([*before, re.compile("shop s1 › Explore")])
    expect(whose).to_have_value(chosen)


def test_a_hit_is_found_as_it_is_printed(long_day, city, visit):
    page = visit(city.url)
    press(page, "Events")
    for words in (
        f"you: {PROMPT}",
        "Bash: make part59",
        "Bash: make part58 failed: Exit code 1 Error: number 58",
    ):
        page.get_by_role("searchbox").fill(words)
        press(page, "Search")
        expect(page.locator(".result span")).to_have_text([words])


def test_an_empty_city_says_what_to_do(city, visit):
    page = visit(city.url)
    press(page, "Events")
    expect(page.locator(".view")).to_contain_text("No events yet. Start a session")
    press(page, "Today")
    expect(page.locator(".view")).to_contain_text(re.compile("Library 0 uses.*Square 0 active days"))
    press(page, "Medals")
    expect(page.locator("h3")).to_have_text("Achievements: 0 of 14")
