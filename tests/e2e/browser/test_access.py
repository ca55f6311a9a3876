"""The secret reaches no other server, and what stands on a command line works once."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from agent_cockpit.city.access import one_time_url
from support.city import City
from support.waiting import until

REFUSALS = ("401", "ERR_")


@pytest.fixture
def dev_server():
    """Writes down all that it is sent."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            received.append((self.path, dict(self.headers)))
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        server.received = received
        yield server
        server.shutdown()


def test_another_port_gets_nothing_that_opens_the_city(city, visit, dev_server):
    page = visit(city.url)
    page.evaluate("url => location.assign(url)", other := f"http://127.0.0.1:{dev_server.server_port}/")
    page.wait_for_url(other)
    assert page.evaluate("[document.cookie, localStorage.length, document.referrer]") == ["", 0, ""]
    assert page.context.cookies() == []
    assert dev_server.received and city.secret not in str(dev_server.received)
    assert [
        name for _, sent in dev_server.received for name in ("Cookie", "Authorization") if name in sent
    ] == []


@pytest.mark.slow
def test_the_browser_is_given_an_address_that_works_once(city, program, home, cockpit):
    for name in ("xdg-open", "open"):
        program(name, f'echo "$1" > {home}/draft; cat {home}/draft > {home}/opened')
    cockpit("city", "--port", city.port, DISPLAY=":0")
    url = until(lambda: (home / "opened").exists() and (home / "opened").read_text().strip())
    query = urlsplit(url).query
    assert city.secret not in url
    assert city.ask(f"/api/state?{query}", Authorization=None).status == 401
    assert [city.ask(f"/?{query}", Authorization=None).status for _ in range(2)] == [200, 401]
    assert city.ask("/api/state", Authorization=f"Bearer {query.partition('=')[2]}").status == 401


def test_a_terminal_is_shown_an_address_that_works_once(city, window):
    window.keys(f"cockpit city --port {city.port} --no-open", "Enter")
    window.wait_for("/?ticket=")
    assert city.secret not in window.screen()


def test_a_reload_a_second_tab_and_a_restart_just_work(home, visit, asker):
    asker("s1").work()
    with City() as first:
        page = visit(url := one_time_url(first.port), expected=REFUSALS)
        page.reload()
        page.wait_for_selector(".tag[data-id=s1]")
        tab = page.context.new_page()
        tab.goto(url)  # From the browser's history: its ticket is spent.
        tab.wait_for_selector(".tag[data-id=s1]")

        stranger = page.context.browser.new_page()
        stranger.goto(url)
        expect(stranger.locator("body")).to_contain_text("Locked. Run cockpit city, and open")
        expect(stranger.get_by_text("0 sessions")).to_be_hidden()
        assert stranger.locator(".tag").count() == 0
    with City(port=first.port):
        asker("s2").work()
        page.wait_for_selector(".tag[data-id=s2]")
        tab.reload()
        tab.wait_for_selector(".tag[data-id=s2]")
