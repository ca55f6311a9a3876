"""The keyboard, the browser's Back, a small screen, and the buttons that reach the desktop."""

from playwright.sync_api import expect

from support.browser import press
from support.desk import Writer
from support.player import configure
from support.waiting import until


def tabs_to(page, selector):
    for count in range(40):
        if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return count
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reached {selector}")


def test_the_focus_goes_where_the_action_led(city, asker, visit):
    Writer.call(asker("s1").work(), "Bash", command="make deploy")
    page = visit(city.url)
    page.wait_for_selector(".card")
    assert tabs_to(page, ".card") == 9
    page.keyboard.press("/")
    page.keyboard.type("make deploy\n")
    page.wait_for_selector(".result")
    assert tabs_to(page, ".result") <= 3
    page.keyboard.press("Enter")
    expect(page.locator("#replay .play")).to_be_focused()
    page.keyboard.press("1")
    expect(page.locator(".card")).to_be_focused()
    page.locator(".place[data-key=laboratory]").press("Enter")
    expect(page.locator(".view")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".place[data-key=laboratory]")).to_be_focused()


def test_back_leaves_a_profile_and_then_the_building(city, asker, visit):
    Writer.call(asker("s1").work().call(command="make"), "Bash", command="make")
    page = visit(city.url)
    page.locator(".place[data-key=laboratory]").click(position={"x": 5, "y": 5})
    page.locator(".card").click()
    expect(page.locator("h2")).to_have_text("shop")
    page.go_back()
    expect(page.locator("h2")).to_contain_text("Laboratory")
    page.go_back()
    expect(page.locator("canvas")).to_have_attribute("aria-label", "The city")
    page.go_forward()
    expect(page.locator("canvas")).to_have_attribute("aria-label", "Inside: Laboratory")
    press(page, "Replay")
    page.wait_for_selector("#replay .play")
    page.go_back()
    expect(page.locator("#replay .play")).to_have_count(0)


def test_a_small_phone_has_the_counts_and_a_panel_that_nothing_covers(city, asker, visit):
    first, second = asker("s1").work(), asker("s2").work()
    Writer.call(first, "Bash", command="make")
    page = visit(city.url, viewport={"width": 390, "height": 664})
    for each in (first, second):
        each.ask(command="make " + "something long " * 20)
    expect(page.locator(".toast.waiting")).to_have_count(2)
    expect(page.locator(".headcount")).to_be_visible()
    toasts, panel = (page.locator(each).bounding_box() for each in ("#toasts", "#panel"))
    assert toasts["y"] + toasts["height"] <= panel["y"]
    press(page, "Replay")
    page.wait_for_selector("#replay .play")
    assert page.locator("#panel").bounding_box()["height"] >= 280
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_buttons_reach_the_pane_the_folder_and_the_editor(city, asker, window, program, home, visit):
    (folder := home / "my shop").mkdir()
    for name in ("xdg-open", "open", "edit"):
        program(name, f'printf "%s\\n" "$*" >> {home}/opened')
    configure('[city]\neditor = "edit --new"')
    asker("s1", window, pane := window.new_window(), cwd=folder).work().ask(command="make")
    page = visit(city.url, expected=["400"])
    assert window.format("#{window_active}", pane) == "0"
    press(page, "Jump to pane")
    until(lambda: window.format("#{window_active}", pane) == "1")
    for name, said in (("Open folder", "The folder is open."), ("Editor", "The editor is open.")):
        press(page, name)
        page.get_by_text(said).wait_for()
    assert (home / "opened").read_text().splitlines() == [str(folder), f"--new {folder}"]
    folder.rmdir()
    press(page, "Open folder")
    expect(page.locator(".toast.failure")).to_contain_text("is not a folder on this machine")
