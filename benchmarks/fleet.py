"""Measures the Sessions tab, alerts and the keeper with 100 sessions, 20 of them busy. Exits 1 on a miss."""

import json
import os
import random
import statistics
import subprocess
import sys
import threading
import time
import uuid
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
from processes import cpu_s
from report import against, heading, missed, row
from side_pane import READY, Pane

from agent_cockpit.cli.demo.sandbox import scratch_home
from agent_cockpit.cli.demo.transcript_writer import TranscriptWriter, use
from agent_cockpit.config import paths
from agent_cockpit.install import launchers
from agent_cockpit.keeper.control import keeper_pid
from agent_cockpit.state import files, log, steps
from agent_cockpit.statusline import frames
from agent_cockpit.statusline.updates import RUNS_EVERY_S
from sessions import Session, make_repository

SESSIONS, BUSY, REPOSITORIES = 100, 20, 20
CALL_EVERY_S = 10  # For each busy session.
WATCHED_S = 90
ALERTS = 200
# Writes down when it was run, and for whom.
COMMAND = "import json, sys, time; print(json.dumps([time.time(), json.load(sys.stdin)['alerts']]))"


class Workers(threading.Thread):
    """Each call is a reply in the transcript and three hooks. Every other one writes a file."""

    def __init__(self, sessions: list[Session]) -> None:
        super().__init__(daemon=True)
        self.sessions, self.is_over = sessions, threading.Event()

    def run(self) -> None:
        scribes = {
            each: TranscriptWriter(each.transcript, each.project, "claude-sonnet-4-6")
            for each in self.sessions
        }
        began, number = time.monotonic(), 0
        while not self.is_over.wait(max(0, began + number * CALL_EVERY_S / BUSY - time.monotonic())):
            session, number = self.sessions[number % BUSY], number + 1
            tool = ("Read", "Bash")[number // BUSY % 2]
            scribes[session].reply("Next.", call := use(tool, command="npm test"))
            fields = {
                "tool_name": tool,
                "tool_input": {"command": "npm test"},
                "tool_use_id": uuid.uuid4().hex,
            }
            session.run("hook", session.event("PreToolUse", **fields))
            session.replies = number
            if tool == "Bash":
                (session.project / f"{session.id}.txt").write_text(f"call {number}\n" * 200)
            scribes[session].result(call, "a line\n" * 200)
            for kind in ("PostToolUse", "PostToolBatch"):
                session.run("hook", session.event(kind, **fields))


def open_inbox(session: Session) -> int:
    os.mkfifo(path := steps.link_path(int(session.env["CLAUDE_PID"])) + steps.INBOX)
    return os.open(path, os.O_RDWR | os.O_NONBLOCK)


class Lines(threading.Thread):
    """Each client runs its status line and takes its updates. A busy one's line is told of the last call."""

    def __init__(self, sessions: list[Session], is_over: threading.Event) -> None:
        super().__init__(daemon=True)
        self.sessions, self.is_over, self.cpu_s, self.count = sessions, is_over, 0.0, 0
        self.updates = 0

    def run(self) -> None:
        files.make_folder(steps.links_dir())
        inboxes = [open_inbox(session) for session in self.sessions]
        began, command = time.monotonic(), ["/bin/sh", "-c", launchers.command("statusline")]
        while not self.is_over.wait(max(0, began + self.count * RUNS_EVERY_S / SESSIONS - time.monotonic())):
            with suppress(BlockingIOError):
                self.updates += os.read(inboxes[self.count % SESSIONS], 1 << 16).count(b'"kind":"line"')
            session, self.count = self.sessions[self.count % SESSIONS], self.count + 1
            with subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=session.env, bufsize=0
            ) as line:
                line.stdin.write(session.status(session.replies))
                line.stdin.close()
                assert line.stdout.read()
                usage = os.wait4(line.pid, 0)[2]
            self.cpu_s += usage.ru_utime + usage.ru_stime


def start_sessions(home: Path, stack: ExitStack) -> tuple[list[Session], Pane]:
    projects = [make_repository(home / f"shop{number}", 500) for number in range(REPOSITORIES)]
    sessions = [stack.enter_context(Session(projects[number % REPOSITORIES])) for number in range(SESSIONS)]
    for session in sessions:
        session.write_transcript(1_000_000)
        session.write_journal(1000)
    pane = Pane(home, sessions[0])
    stack.callback(pane.close)
    for session in sessions[1:]:
        own = pane.tmux("new-window", "-d", "-PF", "#{pane_id}", "sleep 3600").strip()
        session.env |= {"TMUX": sessions[0].env["TMUX"], "TMUX_PANE": own}
        session.run("hook", session.event("SessionStart", source="startup"))
        session.run("statusline", session.status())
    for session in sessions[:BUSY]:
        session.register("busy")
        session.run("hook", session.event("UserPromptSubmit", prompt="Go on"))
    return sessions, pane


def ask(session: Session, command: str) -> float:
    began = time.time()
    session.register("waiting")
    session.run("hook", session.call("PermissionRequest", command))
    return began


def measure_keeper(asking: Session, lines: Lines) -> None:
    keeper = psutil.Process(keeper_pid())
    drawer = psutil.Process(int(Path(frames.folder(), "drawer").read_text()))
    before, began = keeper.cpu_times(), time.monotonic()
    drawn_s, lines_s, count, updates = cpu_s(drawer), lines.cpu_s, lines.count, lines.updates
    while time.monotonic() - began < WATCHED_S:  # The person is asked something twice a minute.
        ask(asking, "make")
        time.sleep(5)
        asking.register("busy")
        time.sleep(25)
    spent = [now - then for now, then in zip(keeper.cpu_times(), before, strict=True)]
    own, children = (sum(part) * 100 / (time.monotonic() - began) for part in (spent[:2], spent[2:4]))
    against("the keeper", own, 2, "% of a core")
    row("the git, tmux and commands that it runs", f"{children:.2f}% of a core", "")
    seconds = time.monotonic() - began
    row(
        f"the status lines, {(lines.count - count) / seconds:.0f} a second",
        f"{(lines.cpu_s - lines_s) * 100 / seconds:.2f}% of a core",
        "",
    )
    row(
        f"the drawer, with {(lines.updates - updates) / seconds:.0f} updates a second",
        f"{(cpu_s(drawer) - drawn_s) * 100 / seconds:.2f}% of a core",
        f"{drawer.memory_info().rss / 1e6:.0f} MB",
    )
    against("the keeper's memory", keeper.memory_info().rss / 1e6, 80, " MB")


def measure_alerts(sessions: list[Session], inbox: Path) -> None:
    """At random moments, two a second, so that some come alone and some together."""
    asked_at, shuffler, waiting = dict[str, float](), random.Random(1), list[tuple[float, Session]]()
    for number in range(ALERTS):
        session = sessions[number % len(sessions)]
        waiting.append((asked_at.setdefault(f"alert{number}", ask(session, f"alert{number}")), session))
        time.sleep(shuffler.expovariate(2))
        while waiting and time.time() - waiting[0][0] > 3:
            waiting.pop(0)[1].register("idle")
    time.sleep(3)
    for _, session in waiting:
        session.register("idle")
    rings = [json.loads(line) for line in inbox.read_text().splitlines()]
    named = [(alert["what"].rpartition(" ")[2], at) for at, alerts in rings for alert in alerts]
    delays = [at - asked_at[name] for name, at in named if name in asked_at]
    counts = Counter(name for name, _ in named)
    against("alerts that were lost", sum(not counts[name] for name in asked_at) - counts["permission"], 0, "")
    against("alerts that came before their hook, and named no command", counts["permission"], 0, "")
    against("alerts that came twice", sum(counts[name] > 1 for name in asked_at), 0, "")
    row("an alert, the median", f"{statistics.median(delays):.2f} s", "")
    against(
        "an alert, the 99th percentile", statistics.quantiles(delays, n=100, method="inclusive")[98], 1, " s"
    )


def measure_marks(pane: Pane, session: Session) -> None:
    def until_marked(is_marked: bool, began: float) -> float:
        while (
            bool(pane.tmux("display", "-p", "-t", session.env["TMUX_PANE"], "#{@cockpit-mark}").strip())
            != is_marked
        ):
            time.sleep(0.01)
        return time.time() - began

    shown, cleared, shuffler = list[float](), list[float](), random.Random(1)
    for _ in range(20):
        shown.append(until_marked(True, ask(session, "make")))
        time.sleep(shuffler.random())
        session.register("busy")
        cleared.append(until_marked(False, time.time()))
    against("the window's mark, the worst of 20", max(shown), 1, " s")
    against("its clearing, the worst of 20", max(cleared), 1, " s")


def main() -> None:
    heading("Target", "Measured", "At most")
    with scratch_home() as home, ExitStack() as stack:
        launchers.write()
        command = f'{sys.executable} -IS -c "{COMMAND}" >> {home}/inbox'
        files.replace(
            paths.config_file(), f"[alerts]\ndesktop = 'terminal'\ncommand = {json.dumps(command)}".encode()
        )
        sessions, pane = start_sessions(home, stack)
        (workers := Workers(sessions[:BUSY])).start()
        (lines := Lines(sessions, workers.is_over)).start()
        time.sleep(20)  # Until git has been asked about each repository.
        measure_keeper(sessions[0], lines)
        measure_alerts(sessions[BUSY:], home / "inbox")
        measure_marks(pane, sessions[1])
        READY["sessions"] = f"{BUSY} working"
        against(
            "the tab's first frame, the worst of 5",
            max(pane.open("sessions")[0] for _ in range(5)),
            1.5,
            " s",
        )
        workers.is_over.set()
        workers.join()
        lines.join()
        missed.extend(message for _, message in log.entries(paths.error_log(), 10))
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
