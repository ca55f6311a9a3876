"""Measures `cockpit watch` on teams of 100 agents, in a real tmux pane. Exits 1 if a target is missed."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

import psutil
from crowds import write_crowd
from report import against, heading, missed, row
from side_pane import Pane

from agent_cockpit.cli.demo.sandbox import scratch_home
from agent_cockpit.cli.demo.transcript_writer import TranscriptWriter, use
from agent_cockpit.config import paths
from agent_cockpit.install import launchers
from agent_cockpit.keeper.control import keeper_pid
from agent_cockpit.state import files, log
from sessions import Session, make_repository

AGENTS, BYTES = 100, 40 * 10**6
WATCHED_S = 30
CALL_EVERY_S = 10  # For each agent.
COCKPIT = str(Path(sys.executable).with_name("cockpit"))
MODEL = "claude-sonnet-4-6"


def make_team(lead: Session, in_panes: int, stack: ExitStack) -> list[TranscriptWriter]:
    team, members = f"session-{lead.id[:8]}", []
    write_crowd(lead.transcript, lead.project, BYTES, AGENTS - in_panes)
    scribes = [
        TranscriptWriter(path, lead.project, MODEL)
        for path in lead.transcript.with_suffix("").glob("*/*.jsonl")
    ]
    for number in range(in_panes):
        teammate, name = stack.enter_context(Session(lead.project)), f"mate{number}"
        scribes.append(TranscriptWriter(teammate.transcript, lead.project, MODEL))
        scribes[-1].row("user", message={"content": "Work"}, teamName=team, agentName=name)
        teammate.run("hook", teammate.event("SessionStart", source="startup"))
        teammate.register("busy")
        members.append({"name": name, "tmuxPaneId": f"%{number + 10}"})
    config = {"name": team, "leadSessionId": lead.id, "members": members}
    files.replace(f"{paths.profile()}/teams/{team}/config.json", json.dumps(config).encode())
    for number in range(1, 21):
        task = {"id": str(number), "subject": f"Task {number}", "status": "pending"}
        files.replace(f"{paths.profile()}/tasks/{team}/{number}.json", json.dumps(task).encode())
    time.sleep(1)  # A row counts as a new start only a moment after the agent has finished.
    for scribe in scribes:
        scribe.prompt("Go on", None)
    return scribes


def shares_percent(processes: list[psutil.Process], scribes: list[TranscriptWriter]) -> list[float]:
    """Of a core, while every agent works."""
    before, began = [sum(each.cpu_times()[:4]) for each in processes], time.monotonic()
    for scribe in cycle(scribes):
        if time.monotonic() - began > WATCHED_S:
            break
        scribe.reply("Next.", call := use("Read", file_path="cart.py"))
        scribe.result(call, "a line\n" * 200)
        time.sleep(CALL_EVERY_S / len(scribes))
    spent = (sum(each.cpu_times()[:4]) - start for each, start in zip(processes, before, strict=True))
    return [seconds * 100 / (time.monotonic() - began) for seconds in spent]


def measure(name: str, in_panes: int) -> None:
    with scratch_home() as home, ExitStack() as stack:
        launchers.write()
        lead = stack.enter_context(Session(make_repository(home / "shop", 100)))
        scribes, pane = make_team(lead, in_panes, stack), Pane(home, lead)
        stack.callback(pane.close)
        subprocess.run([COCKPIT, "budget", "set", "100000", "--pause"], check=True, capture_output=True)

        def start() -> None:
            pane.id = pane.tmux(
                "split-window", "-dh", "-l", "120", "-PF", "#{pane_id}", COCKPIT, "watch", lead.id
            ).strip()

        first_s = pane.seconds(start, lambda screen: f"{AGENTS} working" in screen, 0.02)
        against(f"{name}: first frame with every agent", first_s, 2, " s")
        watcher, keeper = shares_percent([pane.process, psutil.Process(keeper_pid())], scribes)
        against(f"{name}: the watcher", watcher, 3, "% of a core")
        row(f"{name}: the keeper, guarding them", f"{keeper:.2f}% of a core", "")
        missed.extend(message for _, message in log.entries(paths.error_log(), 10))


def main() -> None:
    heading("Target", "Measured", "At most")
    measure("100 agents in one client", 0)
    measure("20 of them in panes", 20)
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
