"""Measures the keeper's memory while a budget guards 50,000 calls. Exits 1 if it is ever above 40 MB.

One keeper follows the calls as they come. Then another starts, and reads them all at once.
"""

import re
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import psutil
from report import heading, missed, row

from agent_cockpit.cli.demo.sandbox import scratch_home
from agent_cockpit.cli.demo.transcript_writer import TranscriptWriter, use
from agent_cockpit.config import paths
from agent_cockpit.config.prices import Prices
from agent_cockpit.guard.guard import Guard
from agent_cockpit.install import launchers
from agent_cockpit.keeper.control import keeper_pid, stop_keeper
from agent_cockpit.sessions.spend.store import load_account
from agent_cockpit.state import fold, journal, log, presence
from sessions import Session, make_repository

STEPS, TARGET_MB = (5_000, 25_000, 50_000), 40
CALL_EVERY_S = 10  # By the rows' own times, so the long session is nearly six days old.
COCKPIT = str(Path(sys.executable).with_name("cockpit"))
MODEL = "claude-sonnet-4-6"
TEXT = "Find out why the cart's total is wrong, and mend it. " * 40


@dataclass(frozen=True)
class Shape:
    sessions: int = 1
    calls_in_a_turn: int = 20
    in_agents: bool = False  # Each turn's calls are made by an agent of its own.


SHAPES = {
    "one turn": Shape(calls_in_a_turn=STEPS[-1]),
    "10,000 turns": Shape(calls_in_a_turn=5),
    "500 subagents": Shape(calls_in_a_turn=100, in_agents=True),
    "50 sessions": Shape(sessions=50),
}


class Worker:
    """Writes what a client, its hooks and its status line would. Each call has a request of its own."""

    def __init__(self, session: Session, shape: Shape) -> None:
        self.session, self.shape, self.calls, self.requests = session, shape, 0, 0
        self.at = time.time() - STEPS[-1] / shape.sessions * CALL_EVERY_S - 600
        self.main = self.writer = TranscriptWriter(
            session.transcript, session.project, MODEL, lambda: self.at
        )
        self.agent_id = ""
        session.run("hook", session.event("SessionStart", source="startup"))
        session.register("busy")

    def note(self, kind: str, **fields: str | float) -> None:
        agent = {"agent_id": self.agent_id, "agent_type": "Explore"} if self.agent_id else {}
        own = {"t": self.at, "pid": self.session.process.pid, "prompt_id": self.main.prompt_id}
        journal.append(self.session.id, journal.Event(event=kind, **own, **agent, **fields))

    def reply(self, *blocks: str | dict[str, object]) -> None:
        self.requests += 1
        self.writer.reply(*blocks, context=20_000 + self.calls % 150 * 1000)
        reading = journal.Event(t=self.at, event=journal.READING, pid=self.session.process.pid)
        reading.usd, reading.tokens, reading.percent = self.requests / 100, 141_000, 38
        journal.append(self.session.id, reading)

    def begin_turn(self) -> None:
        self.main.prompt(TEXT)
        self.note(journal.PROMPT, text=TEXT[:200])
        if self.shape.in_agents:
            agent_id, folder = uuid.uuid4().hex[:17], self.session.transcript.with_suffix("") / "subagents"
            self.reply(call := use("Agent", description="Look into it", prompt=TEXT))
            self.main.result(call, "Started.", status="async_launched", agentId=agent_id)
            meta = {"agentType": "Explore", "description": "Look into it", "toolUseId": call["id"]}
            self.agent_id, self.writer = agent_id, self.main.agent(folder, agent_id, MODEL, TEXT, **meta)
            self.note(journal.AGENT_START)

    def end_turn(self) -> None:
        if self.agent_id:
            self.reply("Found it.")
            self.note(journal.AGENT_END)
            self.agent_id, self.writer = "", self.main
        self.reply("Done.")
        self.note(journal.TURN_END)

    def call(self) -> None:
        if self.calls % self.shape.calls_in_a_turn == 0:
            if self.calls:
                self.end_turn()
            self.begin_turn()
        self.calls, self.at = self.calls + 1, self.at + CALL_EVERY_S
        command = f"grep -n VALUE {self.session.project}/package{self.calls % 80}/module{self.calls}.py"
        self.reply("Now the next step.", call := use("Bash", command=command))
        self.note(journal.TOOL_START, tool="Bash", call_id=str(call["id"]), text=command)
        self.writer.result(call, TEXT[:600], stdout=TEXT[:600])
        self.note(journal.TOOL_END, tool="Bash", call_id=str(call["id"]), duration_ms=40)

    def is_counted(self) -> bool:
        account = load_account(self.session.id)
        return bool(account and account.requests == self.requests)


def wait_until(is_so: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 120
    while not is_so():
        if time.monotonic() > deadline:
            raise TimeoutError(f"it never came about that {what}")
        time.sleep(0.1)


def peak_mb(workers: list[Worker]) -> float:
    """The keeper's highest resident memory, once it has counted every request. Only Linux keeps the peak."""
    wait_until(lambda: keeper_pid() and all(each.is_counted() for each in workers), "the keeper counted all")
    time.sleep(2)
    status = Path(f"/proc/{keeper_pid()}/status")
    peak = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return (int(peak[1]) * 1024 if peak else psutil.Process(keeper_pid()).memory_info().rss) / 1e6


def round_ms(worker: Worker) -> list[float]:
    """The processor time of 100 rounds of a guard in this process, each after a new call. Sorted."""
    guard, times = Guard(Prices()), list[float]()
    for _ in range(300):  # A round reads only some of the agents.
        guard.round([], time.time())
    for _ in range(100):
        worker.call()
        time.sleep(0.05)
        began = time.process_time()
        guard.round([], time.time())
        times.append((time.process_time() - began) * 1000)
    return sorted(times)


def measure(name: str, shape: Shape) -> None:
    with scratch_home() as home, ExitStack() as stack:
        launchers.write()
        project, figures = make_repository(home / "shop", 100), list[float]()
        workers = [Worker(stack.enter_context(Session(project)), shape) for _ in range(shape.sessions)]
        stack.callback(stop_keeper)
        subprocess.run([COCKPIT, "budget", "set", "100000", "--pause"], check=True, capture_output=True)
        for calls in STEPS:
            while workers[0].calls < calls // shape.sessions:
                for worker in workers:
                    for _ in range(20):
                        worker.call()
                    fold.advance(worker.session.id)  # As a hook does.
            figures.append(peak_mb(workers))
        stop_keeper()
        for worker in workers:
            worker.call()  # So that the stored account is not yet the final one.
        presence.start_keeper()
        figures.append(peak_mb(workers))
        stop_keeper()
        times = round_ms(workers[0])
        is_missed = max(figures) > TARGET_MB
        target = f"{TARGET_MB} MB" + " MISSED" * is_missed
        rounds = f"{statistics.median(times):.1f} ms; {times[-1]:.1f} ms"
        row(name, *(f"{each:.1f} MB" for each in figures), target, rounds)
        missed.extend([name] * is_missed + [message for _, message in log.entries(paths.error_log(), 10)])


def main() -> None:
    steps = (f"{calls:,} calls" for calls in STEPS)
    heading("Calls in", *steps, "A late keeper", "At most", "A round: median; worst")
    for name, shape in SHAPES.items():
        if name in sys.argv[1:] or not sys.argv[1:]:
            measure(name, shape)
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
