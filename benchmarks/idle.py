"""Measures what ten real clients cost at rest, with all of ours installed. Exits 1 on a miss."""

import json
import sys
import time

import psutil
from processes import cpu_s
from report import against, heading, missed, row
from runaways import cockpit, errors, rigged

from agent_cockpit.keeper.control import keeper_pid
from support.waiting import until

CLIENTS, SETTLE_S, IDLE_S = 10, 60, 60


def main() -> None:
    heading(f"Each of {CLIENTS} idle sessions", "Our line", "A line that is only `echo`")
    with rigged() as rig:
        cockpit("install", "--yes")
        rig.start()
        terminal, panes = rig.terminal, ["%0"]
        panes += [
            terminal.new_window("-c", rig.project, "claude", "--permission-mode=default")
            for _ in range(CLIENTS - 1)
        ]
        for pane in panes:  # After a turn, the line has its cost and the cache's countdown.
            terminal.wait_for("main", pane=pane)
            terminal.keys("Hello", pane=pane)
            terminal.wait_for("Hello", pane=pane)
            terminal.keys("Enter", pane=pane)
            terminal.wait_for("cache", pane=pane)
        until(lambda: len(rig.clients()) == CLIENTS)
        time.sleep(SETTLE_S)  # A client that has just started still collects garbage.
        clients, keeper = rig.clients(), psutil.Process(keeper_pid())

        def spent_s() -> tuple[float, float, float]:
            own = sum(sum(each.cpu_times()[:2]) for each in clients)
            ours = cpu_s(keeper)
            is_a_child = keeper.parent() in clients
            return own, sum(map(cpu_s, clients)) - own - ours * is_a_child, ours

        def shares() -> list[float]:
            before = spent_s()
            time.sleep(IDLE_S)
            return [
                (now - then) * 100 / IDLE_S / CLIENTS for now, then in zip(spent_s(), before, strict=True)
            ]

        ours, settings = shares(), json.loads(rig.settings.read_text())
        settings["statusLine"]["command"] = "echo only-a-shell"  # The clients take that up as they run.
        rig.settings.write_text(json.dumps(settings))
        for pane in panes:
            terminal.wait_for("only-a-shell", pane=pane)
        time.sleep(5)
        least = shares()
        for name, *both in zip(
            ("the client", "its children", "its part of the keeper"), ours, least, strict=True
        ):
            row(name, *(f"{share:.2f}%" for share in both))
        row("in all", f"{sum(ours):.2f}%", f"{sum(least):.2f}%")
        heading("Target", "Measured", "At most")
        against("an idle session", sum(ours), 0.5, "% of a core")
        missed.extend(errors())
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
