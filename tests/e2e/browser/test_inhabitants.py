"""Who is in the city, in which state, and under which name."""

import re
import time

from playwright.sync_api import expect

from support.browser import press
from support.city import City
from support.payloads import five_hour
from support.repos import repository


def card(page, who):
    return page.locator(f".card[data-key='{who}']")


def test_it_shows_the_states_of_the_sessions_tab(city, asker, worker, home, visit, cockpit):
    asks, loops, limited, held = (asker(name).work() for name in ("asks", "loops", "limited", "held"))
    asks.reply("Shall I ship it?")
    asks.finish()
    for number in range(5):
        loops.call("PostToolUseFailure", call_id=f"c{number}", command="npm test")
    limited.says(0, **five_hour(100, int(time.time()) + 3600))
    limited.hook("StopFailure", prompt_id=limited.prompt_id, error="rate_limit")
    limited.register("idle")
    held.spend(3)
    cockpit("budget", "set", 2, "--pause", "--session", "held")
    shared = repository(home / "api", {"cart.txt": "a\nb\n"})
    for name, old in (("one", "a\n"), ("two", "b\n")):
        worker(name, shared).edit("cart.txt", old, old.upper())
    page = visit(city.url)
    for who, words in {
        "asks": "Asks: Shall I ship it?",
        "loops": "Looping ×5: Bash: npm test",
        "limited": re.compile(r"Limited, resumes 1[23]:\d\d"),
        "held": re.compile(r"Held: .*\$2"),
        "one": "▲ Collides with two in cart.txt",
    }.items():
        expect(card(page, who)).to_contain_text(words)
    expect(page.locator(".chip.waits")).to_contain_text("1 waiting for you")
    expect(page.locator(".tag.waiting")).to_have_attribute("data-id", "asks")
    expect(page.locator(".chip.danger").first).to_contain_text(re.compile(r"held: .*\$3.00 of \$2.00"))
    card(page, "held").click()
    expect(page.locator(".alert kbd").last).to_contain_text("cockpit budget raise")
    cockpit("budget", "raise", 10, "--session", "held")
    expect(page.locator(".view")).not_to_contain_text("Held")
    expect(page.locator(".chips")).not_to_contain_text("held:")


def test_each_agent_is_under_its_parent_with_its_own_request(city, asker, home, visit):
    shop, api = asker("s1").work(), asker("s2", cwd=home / "api").work()
    api.call(command="pytest")
    for name, command in (("a1", "make one"), ("a2", "make two")):
        shop.hook("SubagentStart", agent_id=name, agent_type="Explore")
        shop.call(call_id=name, agent=name, command=command).ask(agent=name, command=command)
        shop.register = lambda *_, **__: None  # The second dialog is queued behind the first.
    page = visit(city.url)
    expect(page.locator(".chip.waits")).to_contain_text("2 waiting for you")
    expect(page.locator(".card strong")).to_have_text(["shop", "Explore", "Explore", "api"])
    page.locator(".place[data-key=laboratory]").click(position={"x": 5, "y": 5})
    inside = page.locator("section[data-key=Inside] .card")
    expect(inside.locator("strong")).to_have_text(["shop › Explore", "shop › Explore", "api"])
    for index, command in enumerate(("make one", "make two")):
        inside.nth(index).click()
        expect(page.locator(".alert strong")).to_have_text([f"shop wants to run Bash: {command} (Explore)"])
        press(page, "← Back")


def test_one_that_has_ended_can_be_renamed_and_one_that_is_forgotten_stays_away(city, asker, visit):
    ended, forgotten, witness = (asker(name).work().finish() for name in ("s1", "s2", "s3"))
    page = visit(city.url)
    expect(page.locator(".headcount")).to_have_text("3 sessions")
    ended.hook("SessionEnd", reason="prompt_input_exit")
    page.locator("section[data-key='Gone home'] .card").click()
    page.get_by_label("Nickname").fill("Ada")
    press(page, "Rename")
    expect(page.locator("h2")).to_have_text("Ada")
    press(page, "Agents")
    card(page, "s2").click()
    press(page, "Forget")
    expect(page.locator(".headcount")).to_have_text("1 session")
    for each in (forgotten, witness):
        each.hook("SessionEnd", reason="prompt_input_exit")
    city.wait_for(lambda state: {who["status"] for who in state["inhabitants"]}, {"ended"})
    asker("s4")
    card(page, "s4").wait_for()
    expect(page.locator(".card strong")).to_have_text(["shop", "shop s3", "Ada"])
    asker("s2", source="resume").work()
    card(page, "s2").wait_for()


def test_a_project_keeps_its_colour_as_others_arrive(city, asker, home, visit):
    def colors():
        return dict(
            page.eval_on_selector_all(
                ".house", "(all) => all.map((each) => [each.title, each.style.getPropertyValue('--color')])"
            )
        )

    page, seen = visit(city.url), {}
    for count, name in enumerate("zyxwvuts", 1):
        asker(name, cwd=home / name)
        expect(page.locator(".house")).to_have_count(count)
        assert colors().items() >= seen.items()
        seen = colors()
    page.reload()
    expect(page.locator(".house")).to_have_count(8)
    assert colors() == seen and len(set(seen.values())) == 8


def test_in_the_demo_a_session_goes_home_and_the_failures_of_a_day_are_all_found(visit):
    with City("cockpit", "demo", "--city", "--speed", "5") as city:
        page = visit(city.url)
        expect(page.locator("section[data-key='Gone home'] strong")).to_have_text("blog")
        press(page, "Events")
        page.get_by_label("Day").select_option(day := city.get("/api/report?day=yesterday")["date"])
        page.get_by_label("Kind").select_option("Failures")
        failures = city.get(f"/api/report?day={day}")["failures"]
        assert failures > 0
        expect(page.locator(".cityEvent")).to_have_count(failures)
        page.close()
