"""Measures the tabs in a real tmux pane, against their targets. Exits 1 if one is missed."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import dropwhile, islice, takewhile
from pathlib import Path

import psutil
from crowds import write_crowd
from report import against, heading, missed, row

from agent_cockpit.cli.demo.sandbox import scratch_home
from agent_cockpit.cli.demo.transcript_writer import TranscriptWriter
from agent_cockpit.config import paths
from agent_cockpit.install import launchers
from agent_cockpit.keeper.control import stop_keeper
from agent_cockpit.state import log
from agent_cockpit.tmux.controller import pane_command
from agent_cockpit.tmux.server import quoted
from sessions import Session, make_repository

IDLE_S = 30
# name: bytes of transcripts, and agents
SESSIONS = {
    "usual": (5 * 10**6, 8),
    "crowded": (200 * 10**6, 500),
    "dense": (200 * 10**6, 500),
    "ten times that": (2000 * 10**6, 5000),
}
# What shows once each tab has its data.
READY = {
    "agents": "Who started",
    "diffs": "■",
    "context": "Spent",
    "turns": "Duration",
    "tree": "package",
    "inventory": "Plugins",
}


class Pane:
    def __init__(self, home: Path, session: Session) -> None:
        self.session = session
        tmux = ["tmux", "-u", "-S", str(home / "tmux"), "-f", "/dev/null"]
        subprocess.run([*tmux, "new-session", "-d", "-x", "240", "-y", "50", "sleep 3600"], check=True)
        # One client for all commands: starting one for each would take as long as what is measured.
        control = [*tmux, "-C", "attach", "-f", "no-output,ignore-size"]
        self._client = subprocess.Popen(
            control, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )
        self._answer()
        session.env |= {
            "TMUX": self.tmux("display", "-p", "#{socket_path},#{pid},0").strip(),
            "TMUX_PANE": "%0",
        }
        session.run("hook", session.event("SessionStart", source="startup"))
        session.run("statusline", session.status())
        self.id = ""

    def tmux(self, *arguments: str) -> str:
        print(*map(quoted, arguments), file=self._client.stdin, flush=True)
        return self._answer()

    def _answer(self) -> str:
        lines = dropwhile(lambda line: not line.startswith("%begin"), iter(self._client.stdout.readline, ""))
        return "".join(
            islice(takewhile(lambda line: not line.startswith(("%end", "%error")), lines), 1, None)
        )

    def close(self) -> None:
        self._client.communicate("kill-server\n")

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p", "-t", self.id)

    def seconds(
        self, act: Callable[[], object], seen: Callable[[str], bool], pause_s: float = 0.002
    ) -> float:
        """Until a capture of the pane shows it."""
        began = time.perf_counter()
        act()
        while not seen(self.screen()):
            if time.perf_counter() - began > 120:
                raise TimeoutError(self.screen())
            time.sleep(pause_s)
        return time.perf_counter() - began

    def open(self, tab: str) -> tuple[float, float]:
        """Seconds to its first frame, and until it has every agent."""

        def split() -> None:
            command = [*pane_command(), tab, "--pane", "%0", "--role", "side"]
            self.id = self.tmux(
                "split-window", "-dh", "-l", "100", "-t", "%0", "-PF", "#{pane_id}", *command
            ).strip()

        if self.id:
            self.tmux("kill-pane", "-t", self.id)
        first_s = self.seconds(split, lambda screen: READY[tab] in screen, 0.02)
        return first_s, first_s + self.seconds(int, lambda screen: "Still reading" not in screen, 0.02)

    @property
    def process(self) -> psutil.Process:
        return psutil.Process(int(self.tmux("display", "-p", "-t", self.id, "#{pane_pid}")))

    def key_s(self, key: str) -> float:
        before = self.screen()
        return self.seconds(
            lambda: self.tmux("send-keys", "-t", self.id, key), lambda screen: screen != before
        )

    def idle_percent(self) -> float:
        process, began = self.process, time.monotonic()
        before = sum(process.cpu_times()[:4])
        while time.monotonic() - began < IDLE_S:
            self.session.run("statusline", self.session.status())  # An idle client still runs its line.
            time.sleep(1)
        return (sum(process.cpu_times()[:4]) - before) * 100 / (time.monotonic() - began)


def first_frames(pane: Pane) -> list[float]:
    """The worst of the tabs: seconds to a first frame, seconds until all is read, and MB."""
    measured = [(*pane.open(tab), pane.process.memory_info().rss / 1e6) for tab in READY]
    return [max(each) for each in zip(*measured, strict=True)]


def measure_use(pane: Pane, name: str) -> None:
    pane.open("agents")
    moves: list[float] = []
    for number in "234561":  # The first visit of a tab, and then its rows.
        moves.append(pane.key_s(number))
        time.sleep(1)
    against(f"{name}: key to a tab's first frame, the slowest", max(moves) * 1000, 50, " ms")
    moves = [
        pane.key_s(key)
        for _ in range(8)
        for key in ("2", "j", "3", "4", "j", "Enter", "Left", "5", "j", "6", "1", "j")
    ]
    against(f"{name}: key to frame, 95th percentile", statistics.quantiles(moves, n=20)[-1] * 1000, 50, " ms")

    pane.open("turns")
    scribe, events = TranscriptWriter(pane.session.transcript, pane.session.project, "claude-sonnet-4-6"), []
    for number in range(8):
        time.sleep(11 if number == 0 else 0.37)  # After a long quiet it looks less often.
        text = f"Event {number}."
        events.append(
            pane.seconds(
                lambda text=text: scribe.prompt(text), lambda screen, text=text: text in screen, 0.01
            )
        )
    scribe.reply("Done.")
    against(f"{name}: event to frame, the worst", max(events), 0.5, " s")
    shares = []
    for tab in ("agents", "tree"):  # The tree also asks git.
        pane.open(tab)
        time.sleep(11)
        shares.append(pane.idle_percent())
    against(f"{name}: an open pane at rest, with its git and tmux", max(shares), 1, "% of a core")


def measure(name: str, pane: Pane, crowded_s: float) -> float:
    first_s, whole_s, megabytes = first_frames(pane)
    row(f"{name}: first frame, all read, memory", f"{first_s:.2f} s, {whole_s:.2f} s, {megabytes:.0f} MB", "")
    if name == "ten times that":
        against(f"{name}: all read ÷ crowded", whole_s / crowded_s, 10, "×")
    elif name != "dense":
        against(f"{name}: first frame, the slowest tab", first_s, 1 if name == "usual" else 3, " s")
        against(f"{name}: memory", megabytes, 150, " MB")
        measure_use(pane, name)
    return whole_s


def main() -> None:
    heading("Target", "Measured", "At most")
    with scratch_home() as home:
        project, took = make_repository(home / "shop"), {}
        launchers.write()
        for name in sys.argv[1:] or SESSIONS:
            with Session(project) as session:
                write_crowd(session.transcript, project, *SESSIONS[name], is_dense=name == "dense")
                os.sync()
                pane = Pane(home, session)
                try:
                    took[name] = measure(name, pane, took.get("crowded", float("nan")))
                finally:
                    pane.close()
                    shutil.rmtree(session.transcript.with_suffix(""))
            stop_keeper()
        missed.extend(message for _, message in log.entries(paths.error_log(), 10))
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
