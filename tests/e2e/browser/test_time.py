"""The page tells the present from the past, and shows the server's days and hours."""

import re
import time
from datetime import datetime

import pytest
from playwright.sync_api import expect

from support.browser import press, zone_where_it_is
from support.city import City
from support.desk import Writer
from support.player import configure


def worked(name, at, command="make"):
    writer = Writer(name)
    writer.clock = lambda: at
    writer.prompt(f"Task {name}")
    for step in range(1, 200):
        writer.clock = lambda step=step: at + step * 20
        writer.call("Bash", command=f"{command} {step}")


def test_a_replay_says_what_is_of_now_and_keeps_its_pause_and_speed(asker, visit):
    now = time.time()
    for name, at in (("older", now - 2 * 86400), ("early", now - 86400), ("late", now - 80000)):
        worked(name, at)
    live = asker("s1").work()
    with City() as city:
        days = city.wait_for(lambda state: len(state["days"]), 3)["days"]
        page = visit(city.url, expected=["net::ERR_"])
        press(page, "Report")
        page.get_by_label("Day").select_option(days[1])
        press(page, "Replay this day")
        play = page.locator("#replay .play")
        expect(play).to_be_focused()
        expect(page.locator("#banner")).to_contain_text(re.compile(r"Replay of \w+ \d+ \w+, at 1[12]:"))
        expect(page.locator(".view")).to_contain_text("This is the whole day")
        press(page, "60×")
        for focus, label in (
            ("#replay .primary", "Play"),
            ("#replay input", "Pause"),
            ("nav button", "Play"),
        ):
            page.locator(focus).first.press("Space")
            expect(play).to_have_text(label)

        live.ask(command="make deploy")
        press(page, "Agents")
        for part in (".toast.waiting", ".alert", ".chips"):
            expect(page.locator(f"{part} .now")).to_be_visible()
        press(page, "Today")
        expect(page.locator("h3").first).to_have_text(re.compile("Today, .*now"))

        page.get_by_role("slider").fill("0")
        page.locator(".house").click()
        page.locator("section[data-key='Their sessions'] .row", has_text="late").click()
        expect(page.locator(".view")).to_contain_text("Not here yet")

        page.locator("#replay select").select_option(days[2])
        expect(page.locator("#banner")).to_contain_text(f" {int(days[2][-2:])} ")
        expect(play).to_have_text("Play")
        expect(page.get_by_role("button", name="60×")).to_have_attribute("aria-pressed", "true")
        press(page, "Report")
        expect(page.locator(".view select").first).to_have_value(days[2])
        press(page, "Back to live")
        expect(page.locator(".now, #banner p")).to_have_count(0)


def test_without_its_server_the_page_stands_still_and_says_what_to_run(asker, visit):
    asker("s1").work().ask(command="make")
    with City() as city:
        page = visit(city.url, expected=["net::ERR_"])
        expect(page.locator(".chip.waits")).to_be_visible()
    said = r"The server does not answer. This is the city as it was at 1[12]:\d\d:\d\d. Run cockpit city"
    expect(page.get_by_role("status")).to_contain_text(re.compile(said))
    expect(page.locator("#stage")).to_have_css("filter", "grayscale(1)")
    before = page.locator("body").inner_text()
    page.clock.set_system_time(time.time() + 600)
    press(page, "Events")
    press(page, "Agents")
    for timer in (".chip.waits", ".alert .figure", "#banner"):
        assert page.locator(timer).inner_text() in before


@pytest.mark.parametrize("browsers_zone", ["America/Los_Angeles", "Pacific/Kiritimati"])
def test_a_browser_in_another_zone_shows_the_servers_days_and_hours(monkeypatch, visit, browsers_zone):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    year = datetime.now().year - 1
    times = {"winter": f"{year}-01-15T00:30:00+01:00", "summer": f"{year}-07-15T22:30:00+02:00"}
    for name, at in times.items():
        worked(name, datetime.fromisoformat(at).timestamp(), name)
    configure("[history]\nkeep_days = 0")
    with City() as city:
        page = visit(city.url, timezone_id=browsers_zone, expected=["net::ERR_"])
        expect(page.locator(".zone")).to_contain_text(re.compile("server time, UTC\\+0[12]:00"))
        for name, at in times.items():
            day, moment = f"{datetime.fromisoformat(at):%a %-d %b}", f"{at[11:13]}:33:20"
            press(page, "Events")
            page.get_by_role("searchbox").fill(f"Bash: {name} 10")
            press(page, "Search")
            expect(page.locator(".result small").last).to_have_text(f"shop {day} {moment}")
            page.locator(".result").last.click()
            expect(page.locator("#banner")).to_have_text(f"Replay of {day}, at {moment}")
            press(page, "Report")
            expect(page.locator(".columns div:has(i)").first).to_have_attribute(
                "title", re.compile(f"^{int(at[11:13])}:00")
            )


def test_at_midnight_the_open_page_begins_a_new_day(monkeypatch, asker, visit):
    midnight = time.time() + 45
    monkeypatch.setenv("TZ", zone_where_it_is(24, midnight))
    shop = asker("s1").work("Before")
    Writer.call(shop, "Bash", command="make")
    shop.says(2)
    with City() as city:
        page = visit(city.url, expected=["net::ERR_"])
        old_day = city.get("/api/report")["date"]
        press(page, "Today")
        expect(page.locator(".figures dd").first).to_have_text("1")
        expect(page.locator(".chips")).to_contain_text("today$2.00")
        heading = page.locator("h3").first.text_content()
        expect(page.locator("h3").first).not_to_have_text(heading, timeout=60_000)
        expect(page.locator(".figures dd").first).to_have_text("0")
        expect(page.locator(".chips")).not_to_contain_text("$2.00")
        shop.finish().work("After")
        press(page, "Events")
        expect(page.locator(".cityEvent.prompt")).to_have_text([re.compile("00:0.*After")])
        page.get_by_label("Day").select_option(old_day)
        expect(page.locator(".cityEvent.prompt")).to_have_text([re.compile("23:59.*Before")])
