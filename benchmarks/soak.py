"""50 sessions, 500,000 events and a real client, under faults. Exits 1 if anything goes wrong.

`soak.py EVENTS` is a shorter one. It needs Linux: it runs in namespaces of its own, for a small disk, and so
that every process which it sees is one of its own.
"""

import json
import math
import os
import random
import shutil
import struct
import subprocess
import sys
import time
import uuid
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
from report import against, heading, missed, row
from soak_client import Rig, Steered
from soak_parts import CLOCK, fields_of, name_of

from agent_cockpit.cli.demo.sandbox import scratch_home
from agent_cockpit.cli.demo.transcript_writer import TranscriptWriter, use
from agent_cockpit.config import paths
from agent_cockpit.keeper.control import keeper_pid
from agent_cockpit.state import journal, log
from agent_cockpit.text.numbers import money
from history import install
from sessions import Session, make_repository
from support.terminal import Terminal

SESSIONS, WRITERS, EVENTS_IN_A_REPLY, REPLY_USD = 50, 2, 10, 0.0045
SIDE_CALLS_USD = 0.25  # In each session's total, and in no transcript.
SPARES_THE_KEEPER_FROM = 0.6  # Of the run: a leak shows only in a process that lives.


class Soak:
    def __init__(self, home: Path, events: int, stack: ExitStack) -> None:
        self.home, self.each, self.dice = home, events // SESSIONS, random.Random(1)
        self.cockpit = Path(install(home / "venv"))
        self.disk, self.clock = home / "disk", home / "clock"
        self.clock.write_bytes(struct.pack("d", 0))
        [packages] = home.glob("venv/lib/*/site-packages")
        (packages / "soak_clock.py").write_text(CLOCK.format(path=str(self.clock)))
        (packages / "soak.pth").write_text("import soak_clock\n")
        self.disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=600m", "tmpfs", self.disk], check=True)
        stack.callback(subprocess.run, ["umount", "--lazy", self.disk])
        os.environ.update(XDG_STATE_HOME=f"{self.disk}/state", XDG_CACHE_HOME=f"{self.disk}/cache")
        rig = Rig(home, Terminal(home / "client"))
        self.run("install", "--yes")
        settings = json.loads((home / ".claude/settings.json").read_text())
        self.line, self.hook = (
            settings["statusLine"]["command"],
            settings["hooks"]["Stop"][0]["hooks"][0]["command"],
        )
        projects = [make_repository(home / f"shop{number}", 100) for number in range(5)]
        self.sessions = [Session(projects[number % 5]) for number in range(SESSIONS)]
        self.scribes = {
            each: TranscriptWriter(each.transcript, each.project, "claude-sonnet-4-6")
            for each in self.sessions
        }
        self.replies, self.faults = Counter[Session](), Counter[str]()
        self.finished = {
            each: set[tuple[object, ...]]() for each in self.sessions
        }  # Of whole hook processes.
        self.writers: dict[int, subprocess.Popen] = {}
        self.indexer: subprocess.Popen | None = None
        self.full_until = 0.0
        self.samples: list[tuple[float, int]] = []
        self.peaks_mb = Counter[str]()
        self.restart_tmux()
        self.run("budget", "set", "100000", "--pause")
        self.steered = Steered(rig, self.cockpit)

    def run(self, *arguments: str) -> str:
        return subprocess.run(
            [self.cockpit, *arguments], stdout=subprocess.PIPE, check=True, text=True
        ).stdout

    def tmux(self, *arguments: str) -> str:
        command = ["tmux", "-S", self.home / "tmux", "-f", "/dev/null", *arguments]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()

    def start(self, session: Session, command: str, payload: bytes) -> subprocess.Popen:
        env, pipe = session.env | {"NO_COLOR": "1", "COLUMNS": "400"}, subprocess.PIPE
        child = subprocess.Popen(["sh", "-c", command], stdin=pipe, stdout=pipe, env=env)
        child.stdin.write(payload)
        child.stdin.flush()
        return child

    def charged_usd(self, session: Session) -> float:
        return self.replies[session] * REPLY_USD + SIDE_CALLS_USD

    def render(self, session: Session) -> str:
        status = json.loads(session.status()) | {"cost": {"total_cost_usd": self.charged_usd(session)}}
        return self.start(session, self.line, json.dumps(status).encode()).communicate()[0].decode()

    def receipts(self, writer: int) -> Path:
        (path := self.home / f"done{writer}").touch()
        return path

    def progress(self) -> float:
        return sum(self.receipts(each).stat().st_size for each in range(WRITERS)) / (self.each * SESSIONS)

    def start_writer(self, writer: int) -> None:
        own = self.sessions[writer::WRITERS]
        plan = [{"env": each.env, "payload": json.loads(each.event(""))} for each in own]
        (path := self.home / f"plan{writer}").write_text(json.dumps(plan))
        script = Path(__file__).with_name("soak_parts.py")
        command = [self.cockpit.with_name("python"), script, path, self.receipts(writer), str(self.each)]
        self.writers[writer] = subprocess.Popen(command)

    def work(self, session: Session) -> None:
        """Its replies catch up with its hooks. It renders, and has a hook of its own, which may be killed."""
        while self.replies[session] < int(self.progress() * self.each / EVENTS_IN_A_REPLY):
            self.replies[session] += 1
            call = use("Bash", command=f"make part{self.replies[session]}")
            self.scribes[session].reply(call, context=0, output=100, input_tokens=1000)
            self.scribes[session].result(call, "Done.")
        self.render(session)
        fields = {"prompt_id": "own", "tool_name": "Read", "tool_use_id": uuid.uuid4().hex}
        child = self.start(session, self.hook, session.event("PostToolUse", **fields))
        if self.dice.random() < 0.2:
            time.sleep(self.dice.uniform(0, 0.02))
            child.kill()
        child.communicate()
        self.faults["kill_hook"] += child.returncode != 0
        if child.returncode == 0 and not self.full_until:
            self.finished[session].add(name_of({"hook_event_name": "PostToolUse", **fields}))

    def kill_hook(self) -> None:
        self.writers[writer := self.dice.randrange(WRITERS)].kill()
        self.writers[writer].wait()
        self.start_writer(writer)

    def kill_keeper(self) -> bool:
        if self.progress() > SPARES_THE_KEEPER_FROM or not (pid := keeper_pid()):
            return False
        with suppress(psutil.NoSuchProcess):
            psutil.Process(pid).kill()
        return True

    def kill_indexer(self) -> bool:
        """And starts the next."""
        if was_running := bool(self.indexer and self.indexer.poll() is None):
            self.indexer.kill()
            self.indexer.wait()
        quiet = subprocess.DEVNULL
        self.indexer = subprocess.Popen([self.cockpit, "search", "part7"], stdout=quiet, stderr=quiet)
        return was_running

    def fill_disk(self) -> None:
        self.full_until = time.monotonic() + self.dice.uniform(0.5, 3)
        with suppress(OSError), open(self.disk / "ballast", "ab", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))

    def free_disk(self) -> None:
        (self.disk / "ballast").unlink(missing_ok=True)
        self.full_until = 0.0

    def move_clock(self, hours: float | None = None) -> None:
        with open(self.clock, "r+b") as file:
            file.write(
                struct.pack("d", 3600 * (self.dice.choice((-26, -1, 0.1, 3, 26)) if hours is None else hours))
            )

    def restart_tmux(self) -> None:
        """The stand-ins for clients outlive it, and are resumed in the new server."""
        self.tmux("kill-server")
        while not self.tmux("new-session", "-d", "-P", f"{self.cockpit}-pane sessions"):
            time.sleep(0.05)
        for session in self.sessions:
            pane = self.tmux("new-window", "-d", "-PF", "#{pane_id}", "cat")
            session.env |= {"TMUX": self.tmux("display", "-p", "#{socket_path},#{pid},0"), "TMUX_PANE": pane}
            self.start(session, self.hook, session.event("SessionStart", source="resume")).communicate()

    def suffer(self) -> None:
        weights = {"kill_hook": 8, "kill_keeper": 3, "kill_indexer": 12, "fill_disk": 1, "move_clock": 2}
        weights["restart_tmux"] = 0.5
        for writer in range(WRITERS):
            self.start_writer(writer)
        fault_at = time.monotonic()
        self.steered.thread.start()
        while self.progress() < 1:
            self.work(self.dice.choice(self.sessions))
            if 0 < self.full_until < time.monotonic():
                self.free_disk()
            if time.monotonic() > fault_at:
                [fault] = self.dice.choices(list(weights), list(weights.values()))
                self.faults[fault] += getattr(self, fault)() is not False
                fault_at = time.monotonic() + self.dice.expovariate(1.5)
                self.sample()
        self.free_disk()
        self.move_clock(0)
        self.steered.is_over.set()
        self.steered.thread.join()
        for child in filter(None, (*self.writers.values(), self.indexer)):
            child.wait()

    def sample(self) -> None:
        with suppress(psutil.Error):
            if self.progress() > SPARES_THE_KEEPER_FROM + 0.05 and (pid := keeper_pid()):
                keeper = psutil.Process(pid)
                self.samples.append((keeper.memory_info().rss / 1e6, keeper.num_fds()))
        for process in psutil.process_iter(["cmdline", "memory_info"]):
            words, memory = process.info["cmdline"] or [], process.info["memory_info"]
            for name, word in (("an indexer", "part7"), ("the Sessions tab", "sessions")):
                if word in words and memory:
                    self.peaks_mb[name] = max(self.peaks_mb[name], memory.rss / 1e6)


def lost_events(soak: Soak) -> int:
    planned, lost = {name_of(fields_of(number)) for number in range(soak.each)}, 0
    for session in soak.sessions:
        events = journal.read(session.id, 0, 1 << 30)[0]
        lost += len(
            (planned | soak.finished[session]) - {(one.event, one.prompt_id, one.call_id) for one in events}
        )
    return lost


def wrong_in_usage(soak: Soak) -> int:
    rows = {each["key"]: each for each in json.loads(soak.run("usage", "session", "--json"))["rows"]}
    return sum(
        abs(rows[each.id]["cost_usd"] - soak.replies[each] * REPLY_USD) > 1e-6
        or abs(rows[each.id]["unattributed_usd"] - SIDE_CALLS_USD) > 1e-6
        for each in soak.sessions
    )


def check_totals(soak: Soak) -> None:
    wrong = sum(money(soak.charged_usd(each)) not in soak.render(each) for each in soak.sessions)
    against("wrong totals: the pills", wrong, 0, "")
    listed = {each["id"]: each["cost_usd"] for each in json.loads(soak.run("ls", "--json"))["sessions"]}
    wrong = sum(abs(listed.get(each.id, 0) - soak.charged_usd(each)) > 1e-6 for each in soak.sessions)
    against("wrong totals: `ls`", wrong, 0, "")
    against("wrong totals: `usage`", wrong_in_usage(soak), 0, "")
    found = json.loads(soak.run("search", f"part{min(soak.replies.values())}", "--json", "--limit", "100"))
    against("last calls that a search does not find", SESSIONS - len(found["results"]), 0, "")


def megabytes(folder: str) -> float:
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()) / 1e6


def check_bounds(soak: Soak, events: int) -> None:
    sizes_mb, descriptors = zip(*soak.samples, strict=True)
    against(
        f"the keeper's memory, at most (first {sizes_mb[0]:.0f}, last {sizes_mb[-1]:.0f})",
        max(sizes_mb),
        150,
        " MB",
    )
    against("its open files, at most", max(descriptors), 32, "")
    for name in ("an indexer", "the Sessions tab"):
        against(f"the memory of {name}, at most", soak.peaks_mb[name] or math.inf, 150, " MB")
    state_mb = megabytes(paths.state_dir())
    against(f"the state folder, {state_mb:.0f} MB, for each event", state_mb * 1e6 / events, 400, " B")
    against("the cache", megabytes(paths.cache_dir()), 10, " MB")


def check_the_end(soak: Soak) -> None:
    soak.tmux("kill-server")
    soak.steered.rig.close()
    soak.run("budget", "clear")  # The keeper stays while a budget could hold a later session.
    for session in soak.sessions:
        session.process.kill()
        session.process.wait()
    deadline = time.monotonic() + 120
    while (
        left := [pid for pid in psutil.pids() if pid not in (1, os.getpid())]
    ) and time.monotonic() < deadline:
        time.sleep(0.2)
    against("processes that are left over", len(left), 0, "")
    missed.extend(" ".join(psutil.Process(pid).cmdline()) for pid in left)
    shutil.rmtree(Path(paths.profile(), "projects"))
    shutil.rmtree(Path(paths.state_dir(), "journals"))
    for path in Path(paths.state_dir()).glob("history/index.sqlite*"):
        path.unlink()
    against("wrong totals: from the ledger alone", wrong_in_usage(soak), 0, "")
    entries = (entry for end in ("", ".1") for entry in log.entries(paths.error_log() + end, 10**4))
    # A full disk can cut its own message short. SQLite says the last when it cannot grow its shared memory.
    full = ("[Errno 28]", "No space left", "disk is full", "disk I/O error")
    errors = {message for _, message in entries if not any(each in message for each in full)}
    torn = {message for message in errors if "ledger.jsonl was skipped" in message}
    row("kinds of torn line that the ledger skipped", str(len(torn)), "")
    against("other errors than those and a full disk", len(errors := errors - torn), 0, "")
    missed.extend(sorted(errors)[:20])


def main(events: int) -> None:
    with scratch_home() as root, ExitStack() as stack:
        for folder in (home := root / "home", root / "bin"):
            folder.mkdir()
        del os.environ["CLAUDE_PID"]
        os.environ.update(HOME=str(home), PATH=f"{root / 'bin'}:{os.environ['PATH']}")
        soak, began = Soak(home, events, stack), time.monotonic()
        soak.suffer()
        for session in soak.sessions:
            soak.work(session)
        heading(f"{events:,} events in {time.monotonic() - began:.0f} s", "Measured", "At most")
        row("faults", ", ".join(f"{name} {count}" for name, count in sorted(soak.faults.items())), "")
        against("events that were lost", lost_events(soak), 0, "")
        soak.steered.check()
        check_totals(soak)
        check_bounds(soak, events)
        check_the_end(soak)
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    if os.getppid() != 1 or os.getpid() > 20:
        # The shell is the namespace's first process, and buries the orphans.
        spaces = ["--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
        if os.getuid():
            spaces.append("--map-root-user")
        os.execvp(
            "unshare", ["unshare", *spaces, "sh", "-c", '"$@"; exit $?', "-", sys.executable, *sys.argv]
        )
    main(int(sys.argv[1]) if sys.argv[1:] else 500_000)
