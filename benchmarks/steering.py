"""Measures answers and prompts among 100 sessions, and the link at rest, on the real client.

Exits 1 on a miss.
"""

import queue
import statistics
import sys
import time
from contextlib import ExitStack

import psutil
from processes import cpu_s
from report import against, heading, missed, row
from runaways import COCKPIT, cockpit, rigged

from agent_cockpit.install import launchers, plugin
from agent_cockpit.install.client_version import installed_version
from sessions import Session
from support import dialogs
from support.rig import Rig
from support.scripted_api import Reply, tool
from support.waiting import until

SESSIONS, ROUNDS, IDLE_S = 100, 20, 120


def _press(rig: Rig, tab: str, key: str) -> float:
    """The seconds from the key until the API is asked."""
    count, began = len(rig.api.requests), time.time()
    rig.terminal.keys(key, pane=tab)
    while len(rig.api.requests) == count:
        assert time.time() - began < 20, rig.terminal.described()
        time.sleep(0.002)
    return time.time() - began


def _show(name: str, seconds: list[float], target_s: float) -> None:
    against(f"{name}, median", statistics.median(seconds), target_s, " s")
    against(f"{name}, slowest of {len(seconds)}", max(seconds), target_s, " s")


def show_keys(asker: str) -> None:
    with rigged() as rig, ExitStack() as stack:
        cockpit("install", "--yes")
        commands, terminal = queue.Queue[str](), rig.terminal
        dialogs.ask(rig, asker, *[Reply([tool("Bash", command=commands.get)], gap=0)] * ROUNDS)
        for number in range(SESSIONS - 1):
            session = stack.enter_context(Session(rig.project))
            session.write_transcript(200_000)
            session.run("hook", session.event("SessionStart", source="startup"))
            session.run("statusline", session.status(number))
        cockpit("name", "real", "--session", rig.registry()["sessionId"])
        tab, answers = terminal.new_window(COCKPIT, "sessions"), list[float]()
        for number in range(ROUNDS):
            commands.put(f"echo {number} >> runs.txt")
            terminal.wait_for(f"echo {number} >>", pane=tab)
            terminal.wait_for("1 waiting", pane=tab)
            terminal.keys("a", pane=tab)
            terminal.wait_for("y allow", pane=tab)
            time.sleep(0.4)
            answers.append(_press(rig, tab, "y"))
        _show(f"y, until the next request ({asker})", answers, 0.5)
        if asker == "conversation":
            show_prompts(rig, tab)


def show_prompts(rig: Rig, tab: str) -> None:
    by_key, by_command = list[float](), list[float]()
    for number in range(ROUNDS):
        until(lambda: rig.registry()["status"] == "idle")
        rig.terminal.keys("s", f"Number {number}", pane=tab)
        rig.terminal.wait_for(f"To real: Number {number}", pane=tab)
        by_key.append(_press(rig, tab, "Enter"))
        until(lambda: rig.registry()["status"] == "idle")
        began = time.time()
        cockpit("send", "real", "And again")
        by_command.append(time.time() - began)
        time.sleep(0.5)
    _show("Enter, until the prompt's request", by_key, 0.5)
    _show("`cockpit send`, until it has ended", by_command, 1)


def show_idle() -> None:
    """Two clients side by side, of which only the second loads the link."""
    with rigged() as rig:
        launchers.write()
        plugin.write(folder := f"{rig.project.parent}/link", installed_version())
        rig.start()
        rig.terminal.new_window(
            "-c", rig.project, "claude", "--permission-mode=default", "--plugin-dir", folder
        )
        time.sleep(45)  # A client that has just started still collects garbage.
        clients = sorted(rig.clients(), key=psutil.Process.create_time)
        assert any(each.name() == "cat" for each in clients[1].children())
        before = [cpu_s(each) for each in clients]
        time.sleep(IDLE_S)
        without, linked = (
            (cpu_s(each) - then) * 100 / IDLE_S for each, then in zip(clients, before, strict=True)
        )
        row("an idle client with no link", f"{without:.2f}% of a core", "")
        against("what the link adds to that", linked - without, 0.1, "% of a core")


def main() -> None:
    heading(f"With {SESSIONS} sessions", "Measured", "At most")
    if "idle" not in sys.argv:
        show_keys("conversation")
        show_keys("background")
    if "keys" not in sys.argv:
        show_idle()
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
