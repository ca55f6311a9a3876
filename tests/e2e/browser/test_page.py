"""The page in Chromium, driven by real hook events."""

import re
import time

from playwright.sync_api import expect

from support.browser import SPIES, press
from support.city import City, places
from support.desk import Writer

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"


def stands_before(page, who, building):
    page.wait_for_selector(f".tag[data-id='{who}'][data-place={building}]:not(.walking)")
    person, place = (
        page.locator(each).bounding_box()
        for each in (f".tag[data-id='{who}']", f".place[data-key={building}]")
    )
    return (
        place["x"] < person["x"] < place["x"] + place["width"]
        and 0 < person["y"] - place["y"] < place["height"] + 20
    )


def test_a_walk_an_alert_a_room_a_search_and_a_replay(city, asker, visit):
    shop = asker("s1").work(SCRIPT)
    page = visit(city.url)
    assert "token" not in page.url
    assert stands_before(page, "s1", "town_hall")

    shop.call(command="npm test")
    Writer.call(shop, "Bash", command="npm test")
    expect(page.locator(".tag.walking .bubble")).to_have_text("Bash: npm test")
    assert stands_before(page, "s1", "laboratory")

    shop.ask(command="npm test")
    expect(page.locator(".toast.waiting")).to_contain_text(
        re.compile("shop wants to run Bash: npm test.*shop · .*allow or refuse")
    )
    expect(page.locator(".chip.waits")).to_contain_text("1 waiting for you")
    expect(page).to_have_title("(1) City of agents")
    page.get_by_label("House of shop: 1 session, waiting").wait_for()
    shop.answer()
    expect(page).to_have_title("City of agents")
    expect(page.locator(".toast.waiting")).to_have_count(0)

    page.locator(".place[data-key=laboratory]").click(position={"x": 5, "y": 5})
    expect(page.locator(".board")).to_have_text("$ npm test")
    expect(page.locator("section[data-key=Inside] .card")).to_have_count(1)
    page.keyboard.press("Escape")
    page.locator(".place[data-key=town_hall]").click()
    expect(page.locator(".board")).to_have_text(f"“{SCRIPT}”")
    press(page, "Leave")

    shop.finish()
    press(page, "Events")
    page.get_by_role("searchbox").fill("npm test")
    press(page, "Search")
    page.locator(".result").click()
    expect(page.locator("#replay .play")).to_have_text("Play")
    assert stands_before(page, "s1", "laboratory")
    expect(page.locator("blockquote")).to_have_text(SCRIPT)

    shop.work().ask(command="make deploy")
    expect(page.locator(".toast.waiting")).to_contain_text("make deploy")
    page.get_by_role("slider").fill("0")
    assert stands_before(page, "s1", "town_hall")
    press(page, "60×")
    press(page, "Play")
    expect(page.get_by_role("slider")).not_to_have_value("0")
    press(page, "Back to live")
    expect(page.locator(".tag.waiting")).to_have_count(1)


def test_a_hidden_tab_draws_nothing_and_still_alerts_unless_that_is_turned_off(city, asker, visit):
    shop = asker("s1").work()
    page = visit(city.url, SPIES)
    press(page, "Notify")
    until_drawn = "(before) => noted.frames > before"
    page.wait_for_function(until_drawn, arg=0)
    frames = page.evaluate("hide(true), noted.frames")
    shop.ask(command="make deploy")
    expect(page).to_have_title("(1) City of agents")
    noted = page.evaluate("noted")
    assert (noted["frames"], noted["tones"] > 0, "make deploy" in noted["notifications"][-1]) == (
        frames,
        True,
        True,
    )
    shop.answer()
    expect(page).to_have_title("City of agents")
    page.evaluate("hide(false)")
    page.wait_for_function(until_drawn, arg=frames)
    for name in ("Sound", "Notify"):
        press(page, name)
    page.reload()
    press(page, "Agents")
    page.evaluate("hide(true)")
    shop.ask(command="make again")
    expect(page).to_have_title("(1) City of agents")
    assert page.evaluate("[noted.tones, noted.notifications]") == [0, []]


def test_failures_bring_smoke_and_rain_and_an_achievement_fireworks(city, asker, visit):
    shop = asker("s1").work()
    city.wait_for(lambda state: bool(state["achievements"]), True)
    page = visit(city.url)
    for number in range(3):
        expect(page.locator("canvas")).to_have_attribute("aria-label", "The city")
        shop.call("PostToolUseFailure", call_id=str(number), command="false")
        expect(page.locator(".place[data-key=laboratory]")).to_contain_text("smoking")
    expect(page.locator("canvas")).to_have_attribute("aria-label", "The city, in the rain")
    Writer.call(shop, "Read", file_path="/a")
    shop.call(tool="Read", call_id="r", file_path="/a")
    expect(page.locator(".toast.medal").first).to_contain_text("Achievement: First steps")
    expect(page.locator("canvas")).to_have_attribute("aria-label", re.compile("fireworks"))


def test_it_works_by_keyboard_on_a_phone_with_reduced_motion(city, asker, visit):
    shop = asker("s1").work()
    Writer.call(shop, "Edit", file_path=str(shop.cwd / "cart.py"))
    page = visit(
        city.url, viewport={"width": 360, "height": 700}, device_scale_factor=2, reduced_motion="reduce"
    )
    page.evaluate(
        "new MutationObserver(() => window.walked ||= !!document.querySelector('.walking'))"
        ".observe(document.body, {subtree: true, attributes: true})"
    )
    shop.call(tool="Edit", file_path=str(shop.cwd / "cart.py"))
    assert stands_before(page, "s1", "workshop")
    assert not page.evaluate("window.walked")

    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
                return page.keyboard.press("Enter")
        raise AssertionError(f"Tab never reached {selector}")

    tab_to(".card")
    page.keyboard.press("Escape")
    expect(page.locator(".card")).to_be_focused()
    tab_to(".house")
    expect(page.locator("section[data-key='The last 7 days']")).to_be_visible()
    tab_to(".card")
    expect(page.locator(".heading")).to_contain_text("Builder")
    tab_to("input[name=nickname]")
    page.keyboard.type("Ada 4\n")
    expect(page.locator("h2")).to_have_text("Ada 4")
    page.keyboard.press("Tab")
    page.keyboard.press("5")
    expect(page.locator(".medals .medal")).to_have_count(14)
    page.keyboard.press("4")
    page.get_by_label("By hour as a table").press("Enter")
    expect(page.locator("table td")).to_have_text([re.compile(":00"), "0", "1", "0", "0", "0"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download .md").press("Enter")
    assert "cart.py" in download.value.path().read_text()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_more_tabs_than_a_browser_has_connections_all_stay_live(city, asker, visit):
    context = visit(city.url).context.browser.new_context(reduced_motion="reduce")
    for _ in range(7):
        (page := context.new_page()).goto(city.url)
    asker("s1")
    expect(page.locator(".card")).to_contain_text("shop")
    press(page, "Today")
    expect(page.locator(".figures")).to_be_visible()


def test_two_sessions_of_a_project_have_two_names_and_a_hidden_tab_counts_a_finished_turn(city, asker, visit):
    first, _ = asker("first").work(), asker("second")
    page = visit(city.url, SPIES)
    expect(page.locator(".card strong")).to_have_text(["shop firs", "shop seco"])
    page.evaluate("hide(true)")
    first.finish()
    expect(page).to_have_title("(1) City of agents")
    page.evaluate("hide(false)")
    expect(page).to_have_title("City of agents")


def test_it_reconnects_by_itself(asker, visit):
    with City() as first:
        page = visit(first.url, expected=["net::ERR_"])
    expect(page.get_by_role("status")).to_contain_text("The server does not answer")
    asker("s1")
    with City(port=first.port):
        expect(page.locator(".card")).to_contain_text("shop")
        expect(page.get_by_role("status")).to_have_count(0)


def test_a_replay_skips_gaps_and_smoke_and_rain_end_on_time(city, visit):
    now = int(time.time())

    def event(at, kind, who="s", seconds=None):
        stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(now + at))
        return {
            "time": stamp,
            "kind": kind,
            "inhabitant": who,
            "session_id": "s",
            "building": "library",
            "duration_s": seconds,
        }

    events = [
        event(0, "prompt"),
        event(5, "read", "s/1"),
        *(event(at, "failure") for at in (6, 7, 8)),
        event(9, "answer", "s/1"),
        event(5000, "wait", seconds=10),
    ]
    found = visit(city.url).evaluate(
        """async ([events, now]) => {
          const { Reel } = await import("/web/reel.js");
          const { smoking, isRaining } = await import("/web/scene/effects.js");
          const reel = new Reel("", events);
          const who = [0, 5, 9, 4990].map((at) =>
            (reel.seekTime(now + at), reel.moment().inhabitants.map((each) => each.status)));
          const moments = [27, 28, 605, 606].map((at) => ({ at: now + at, failures: reel.failures }));
          return [reel.length, who, moments.map((each) => [smoking(each).size, isRaining(each)])];
        }""",
        [events, now],
    )
    assert found == [
        9 + 3 + 10 + 1,
        [["working"], ["working", "working"], ["working"], ["waiting"]],
        [[1, True], [0, True], [0, True], [0, False]],
    ]


def test_what_is_forgotten_leaves_an_open_page_and_the_others_stay(city, asker, visit, cockpit):
    asker("s1").work("The plan for zanzibar").end_turn()
    other = asker("s2").work("The walrus").end_turn()
    press(page := visit(city.url), "Events")
    expect(page.locator("body")).to_contain_text("zanzibar")
    other.hook("SessionEnd", reason="prompt_input_exit")
    city.wait_for(lambda state: places(state)["s2"][0], "ended")
    with page.expect_navigation():
        cockpit("forget", "--session", "s1", "--yes")
    press(page, "Events")
    expect(page.locator("body")).to_contain_text("The walrus")
    expect(page.locator("body")).not_to_contain_text("zanzibar")
    city.wait_for(lambda state: places(state)["s2"][0], "ended")
