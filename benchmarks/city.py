"""Measures the city: its page in Chromium, and its server. Exits 1 if a target is missed."""

import json
import os
import socket
import statistics
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import Browser, Page
from report import against, heading, missed, row

from agent_cockpit.cli.demo.sandbox import Sandbox, scratch_home
from agent_cockpit.state import journal
from agent_cockpit.state.journal import Event

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support.browser import SET_HOUR, chromium
from support.waiting import until

SESSIONS, AGENTS_EACH, BROWSERS, EVENTS = 20, 4, 20, 100_000
TOOLS = ("Read", "Edit", "Bash", "WebFetch", "Skill", "Agent")
# Notes when a text first shows in a speech bubble.
_WATCH = """
window.shown = {};
let drew = false;
const { clearRect } = CanvasRenderingContext2D.prototype, request = requestAnimationFrame;
CanvasRenderingContext2D.prototype.clearRect = function (...box) {
  drew ||= this.canvas.isConnected; clearRect.apply(this, box);
};
window.requestAnimationFrame = (callback) => request((now) => {
  drew = false; callback(now);
  const said = document.querySelector(".tag[data-id=s0] .bubble")?.textContent;
  if (drew && !shown[said]) setTimeout(() => shown[said] ??= Date.now());
});
"""


def call(number: int) -> None:
    """Of one of the inhabitants but the first, written as its hooks would."""
    who = 1 + number * 7 % (SESSIONS * (AGENTS_EACH + 1) - 1)
    agent = {"agent_id": f"a{who // SESSIONS}", "agent_type": "Explore"} if who >= SESSIONS else {}
    fields = {"tool": TOOLS[number % 6], "call_id": f"c{number}", "prompt_id": "p", **agent}
    journal.append(f"s{who % SESSIONS}", Event(event="PreToolUse", text=f"src/file{number}.py", **fields))
    journal.append(f"s{who % SESSIONS}", Event(event="PostToolUse", duration_ms=20, **fields))


def work(page: Page, seconds: float) -> None:
    """Each inhabitant makes a call every 10 s."""
    ends = time.monotonic() + seconds
    while time.monotonic() < ends:
        call(time.time_ns() // 1000)
        page.wait_for_timeout(100)


def measure_page(browser: Browser, url: str, first: Sandbox) -> None:
    page = browser.new_page(viewport={"width": 1440, "height": 860})
    page.add_init_script(_WATCH)
    page.goto(url)
    until(lambda: page.locator(".tag").count() == SESSIONS * (AGENTS_EACH + 1), "not all have moved in", 60)
    page.evaluate(SET_HOUR, 22)  # Night is the most work.
    loaded = (
        "performance.getEntries().filter((e) => !e.name.includes('/api/')).map((e) => e.decodedBodySize ?? 0)"
    )
    against("the page", sum(page.evaluate(loaded)) / 1000, 500, " kB")
    work(page, 5)
    delays_s = []
    for number in range(20):
        work(page, 1)
        began = time.time()
        first.hook(
            "PreToolUse",
            tool_name="Bash",
            tool_input={"command": f"step {number}"},
            tool_use_id=f"own{number}",
        )
        at = until(lambda: page.evaluate(f"shown['Bash: step {number}']"))  # noqa: B023
        delays_s.append(at / 1000 - began)
        first.hook("PostToolUse", tool_name="Bash", tool_use_id=f"own{number}")
    against(
        f"a hook's start to the screen, the worst of 20 (median {statistics.median(delays_s):.2f} s)",
        max(delays_s),
        0.5,
        " s",
    )
    browser.start_tracing(page=page, categories=["devtools.timeline"])
    work(page, 20)
    trace = json.loads(browser.stop_tracing())["traceEvents"]
    # The callbacks that only ask for the next frame take a few microseconds.
    frames = [each for each in trace if each["name"] == "FireAnimationFrame" and each.get("tdur", 0) > 500]
    own, clock = (
        statistics.quantiles([each[key] / 1000 for each in frames], n=20) for key in ("tdur", "dur")
    )
    against(
        f"a frame's script, the 95th percentile of {len(frames)} (median {own[9]:.1f} ms)", own[-1], 8, " ms"
    )
    row(
        f"the same by the clock, waits for a core included (median {clock[9]:.1f} ms)",
        f"{clock[-1]:.2f} ms",
        "",
    )
    page.close()


def drain(stream: socket.socket) -> None:
    while stream.recv(1 << 16):
        pass


def measure_server(url: str, server: psutil.Process) -> None:
    def has_come(text: str) -> bool:
        with urllib.request.urlopen(url.replace("/?", "/api/state?")) as answer:
            return any(each["text"] == text for each in json.load(answer)["events"])

    parts, sizes_mb = urlsplit(url), []
    streams = [socket.create_connection(("127.0.0.1", parts.port)) for _ in range(BROWSERS + 1)]
    for stream in streams:
        stream.sendall(f"GET /api/stream?{parts.query} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    for stream in streams[1:]:  # The first stalls.
        threading.Thread(target=drain, args=[stream], daemon=True).start()
    for start in range(0, EVENTS, 500):
        for number in range(start, start + 500):
            call(number)
        until(partial(has_come, f"src/file{start + 499}.py"), "events are lost", 60)
        sizes_mb.append(server.memory_info().rss / 1e6)
    against(f"the server with {BROWSERS} browsers, at most", max(sizes_mb), 80, " MB")
    row(
        "the same after 20,000, 60,000 and 100,000 calls",
        ", ".join(f"{sizes_mb[at]:.1f}" for at in (39, 119, 199)) + " MB",
        "",
    )
    against("its growth over the last 40,000", sizes_mb[-1] - sizes_mb[119], 2, " MB")


def main() -> None:
    with scratch_home() as home, ExitStack() as stack:
        stages = []
        for number in range(SESSIONS):
            client = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
            stages.append(stage := Sandbox(home, f"project{number}", f"s{number}", client.pid))
            stage.hook("SessionStart", source="startup")
            stage.prompt("Go")
            for agent in range(1, AGENTS_EACH + 1):
                stage.hook("SubagentStart", agent_id=f"a{agent}", agent_type="Explore")
        command = [Path(sys.executable).with_name("cockpit"), "city", "--no-open", "--port", "0"]
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(server.terminate)
        url = server.stdout.readline().strip()
        heading("With 100 inhabitants", "Measured", "At most")
        with chromium(dict(os.environ)) as browser:
            measure_page(browser, url, stages[0])
        measure_server(url, psutil.Process(server.pid))
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
