"""Who is let in, bad requests, and who starts and ends the server."""

import json
import os
import signal
import socket
from pathlib import Path

import psutil
import pytest

from agent_cockpit.city.access import url_of
from agent_cockpit.config import paths
from agent_cockpit.keeper.control import keeper_pid
from agent_cockpit.state import files, journal
from agent_cockpit.state.journal import Event
from support.city import City, Visitor, places
from support.player import configure
from support.waiting import until

DATA = (
    "/",
    "/metrics",
    *(
        f"/api/{name}"
        for name in ("state", "stream", "report", "week", "search?q=a", "events", "profile?id=a")
    ),
)


def test_all_data_and_actions_need_the_secret_in_the_address_or_a_header(city):
    for wrong in (None, "Bearer ", f"Bearer {city.secret[:-1]}", "Bearer é"):
        assert {city.ask(path, Authorization=wrong).status for path in DATA} == {401}
        assert city.ask("/api/forget", "{}", Authorization=wrong).status == 401
    page = city.ask(f"/?token={city.secret}", Authorization=None)
    assert page.getheader("Set-Cookie") is None
    assert (
        "default-src 'none'" in (policy := page.getheader("Content-Security-Policy"))
        and "unsafe" not in policy
    )
    cookie = f"cockpit-{city.port}={city.secret}"  # As the first release set it.
    assert city.ask("/api/state", Authorization=None, Cookie=cookie).status == 401
    assert "Max-Age=0" in city.ask("/", Cookie=cookie).getheader("Set-Cookie")
    assert city.ask(f"/metrics?token={city.secret}", Authorization=None).status == 200
    listening = [
        each.laddr for each in psutil.Process(city.process.pid).net_connections() if each.status == "LISTEN"
    ]
    assert listening == [("127.0.0.1", city.port)]


def test_another_host_or_origin_is_refused_even_with_the_secret(city):
    own = f"localhost:{city.port}"
    foreign = [
        {"Host": "example.com"},
        {"Host": "localhost.example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec_Fetch_Site": "cross-site"},
    ]
    for headers in foreign:
        assert [
            city.ask("/api/state", **headers).status,
            city.ask("/api/forget", "{}", **headers).status,
        ] == [403, 403]
    assert city.ask("/api/state", Host=own, Origin=f"http://{own}").status == 200


def test_a_bad_request_gets_an_error_that_names_its_cause(city):
    cases = [
        ("/api/report?day=2026-02-30", None, 400, "is no date"),
        ("/api/events?day=../../x", None, 400, "is no date"),
        ("/api/events?limit=many", None, 400, "whole number"),
        ("/api/report?project=nowhere", None, 400, "no project"),
        ("/api/search?q=", None, 400, "nothing to search for"),
        (f"/api/search?q={'a' * 401}", None, 400, "400 characters"),
        (f"/api/search?q={'a' * 5000}", None, 414, "4096 bytes"),
        ("/api/jump", None, 405, "Not Allowed"),
        ("/api/jump", "[", 400, "object"),
        ("/api/jump", json.dumps({"session_id": "a" * 20_000}), 413, "16384"),
        ("/web/../access.py", None, 404, "Not Found"),
    ]
    for path, body, status, cause in cases:
        assert cause in city.get(path, status, body)["error"]


@pytest.mark.slow
def test_the_secret_is_private_and_survives_a_restart(cockpit):
    with City() as first:
        assert first.url in cockpit("city", "--port", first.port)
    with City(port=first.port) as second:
        assert second.url == first.url
    kept = Path(paths.state_dir(), "city.json")
    assert kept.stat().st_mode & 0o777 == 0o600
    kept.write_text('{"v": 1, "secret": ""}')
    assert "city.json is damaged" in cockpit("city", "--port", 0, status=1)


def test_a_busy_port_is_a_clear_error(cockpit):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert f"port {port} is in use" in cockpit("city", "--port", port, status=1)


@pytest.mark.slow
def test_a_stalled_browser_holds_up_nobody(city, asker):
    shop = asker("s1").work()
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.connect(("127.0.0.1", city.port))
        stalled.sendall(f"GET /api/stream?token={city.secret} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        for batch in range(30):  # Far more than the system's buffers hold.
            for number in range(200):
                journal.append(
                    "s1",
                    Event(
                        event="PreToolUse",
                        tool="Read",
                        call_id=f"{batch} {number}",
                        text=f"{batch} " + "😀" * 190,
                    ),
                )
            city.wait_for(
                lambda state: [each["text"].split()[0] for each in state["events"][-1:]], [str(batch)]
            )
        shop.finish()
        city.wait_for(places, {"s1": ("idle", "square")})


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["setting", "kill"])
def test_the_keeper_serves_it_while_it_is_asked_to(asker, ending):
    def is_served():
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", port))

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    configure(f"[city]\nserve = true\nport = {port}")
    asker("s1")
    until(is_served)
    Visitor(url_of(port)).wait_for(places, {"s1": ("idle", "square")})
    configure("") if ending == "setting" else os.kill(keeper_pid(), signal.SIGKILL)
    until(lambda: not is_served() and not files.stamp(paths.city_lock(port)))


@pytest.mark.slow
def test_the_demo_fills_a_city_of_its_own_and_leaves_nothing(home):
    with City("cockpit", "demo", "--city", "--speed", "5") as city:
        city.wait_for(
            lambda state: (len(state["projects"]), any(who["parent_id"] for who in state["inhabitants"])),
            (5, True),
        )
        assert city.get("/api/report?day=yesterday")["actions"] > 100
    assert [*home.iterdir(), *(home.parent / "tmp").iterdir()] == []
