"""Measures the history beside `ccusage daily`, on the same transcripts. Exits 1 if a target is missed."""

import json
import os
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path

import peers
from crowds import write_crowd
from processes import Case, peak_mb
from report import against, heading, missed, row

from agent_cockpit.cli.demo.sandbox import scratch_home
from agent_cockpit.cli.demo.transcript_writer import TranscriptWriter, use
from agent_cockpit.config import paths
from agent_cockpit.history.index.ledger import folder

BYTES, SESSIONS, PROJECTS, DAYS = 500 * 10**6, 200, 10, 28
ROUNDS = 9
ROOT = Path(__file__).parent.parent
USAGE, SEARCH, DAY = ("usage", "daily", "--json"), ("search", "module123.py"), ("day", "yesterday")


def install(venv: Path, tree: Path = ROOT) -> str:
    """As a user has it, over what is there. An editable install adds its own finder to every start."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    pip = [sys.executable, "-m", "pip", "--quiet", "--python", venv / "bin/python"]
    source = shutil.copytree(
        tree, venv / "source", ignore=shutil.ignore_patterns(".*", "build", "node_modules")
    )
    subprocess.run([*pip, "install", "--no-index", "--find-links", ROOT / ".venv/wheels", source], check=True)
    shutil.rmtree(source)
    return str(venv / "bin/cockpit")


def write_sessions(home: Path, count: int, is_dense: bool) -> Path:
    shuffler, transcript = random.Random(count), home
    for number in range(count):
        transcript = Path(paths.profile(), "projects", f"shop{number % PROJECTS}", f"{uuid.uuid4()}.jsonl")
        began = time.time() - shuffler.uniform(0.1, DAYS) * 86400
        write_crowd(transcript, home / transcript.parent.name, BYTES // SESSIONS, 3, is_dense, began)
    os.sync()
    return transcript


def seconds(command: list[str], before: Callable[[], object] = int) -> tuple[float, str]:
    before()
    began = time.perf_counter()
    printed = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    return time.perf_counter() - began, printed


def forget_all() -> None:
    shutil.rmtree(folder(), ignore_errors=True)


def forget_and_warm() -> None:
    """The disk is not what is measured, and a machine may drop from its cache what was just written."""
    forget_all()
    for path in Path(paths.profile()).rglob("*.json*"):
        path.read_bytes()


def peak_of_a_first_mb(cockpit: str, arguments: tuple[str, ...]) -> float:
    """Of the process, or of any of its workers."""
    forget_all()
    return peak_mb(Case([cockpit, *arguments], dict(os.environ), lambda _: b""))


def measure_growth(home: Path, cockpit: str, small_mb: float) -> None:
    """The two sizes take turns, since the machine's speed drifts."""
    small, large = paths.profile(), str(home / "large")

    def first_s(profile: str) -> float:
        os.environ["CLAUDE_CONFIG_DIR"] = profile
        return seconds([cockpit, *USAGE], forget_and_warm)[0]

    os.environ["CLAUDE_CONFIG_DIR"] = large
    write_sessions(home, 10 * SESSIONS, is_dense=False)
    rounds = [(first_s(small), first_s(small), first_s(large)) for _ in range(5)]
    small_s = statistics.median(took for each in rounds for took in each[:2])
    large_s = statistics.median(each[2] for each in rounds)
    against(f"5 GB, {large_s:.1f} s, ÷ 500 MB, {small_s:.2f} s", large_s / small_s, 10, "×")
    against(f"5 GB, memory (500 MB: {small_mb:.0f} MB)", peak_of_a_first_mb(cockpit, USAGE), 150, " MB")


def measure(is_dense: bool) -> None:
    with scratch_home() as home:
        cockpit = install(home / "venv")
        transcript = write_sessions(home, SESSIONS, is_dense)
        # ccusage skips a row whose time has microseconds.
        scribe = TranscriptWriter(transcript, home, "claude-sonnet-4-6", lambda: time.time() // 1)

        def take_a_turn() -> None:
            scribe.prompt("Go on")
            scribe.reply("Next.", call := use("Bash", command="npm test"))
            scribe.result(call, "a line\n" * 200)
            scribe.reply("Done.")

        peer = [shlex.split(peers.commands()["ccusage"])[0], "daily", "--json", "--offline"]
        # name: the command, what is done before it, and the most that it may take beside ccusage
        cases = {
            "the first `usage daily`": (USAGE, forget_all, 0.7),
            "a later one": (USAGE, take_a_turn, 0.2),
            "the first search": (SEARCH, forget_all, 3.0),
            "a later search": (SEARCH, take_a_turn, 0.5),
            "a day report": (DAY, take_a_turn, 0.2),
        }
        times = {name: list[float]() for name in ("ccusage", *cases)}
        for _ in range(ROUNDS):
            times["ccusage"].append(seconds(peer)[0])
            for name, (arguments, before, _) in cases.items():
                times[name].append(seconds([cockpit, *arguments], before)[0])
        took = {name: statistics.median(each) for name, each in times.items()}
        ours, theirs = (json.loads(seconds(each)[1])["totals"] for each in ([cockpit, *USAGE], peer))
        heading("Messages alone" if is_dense else "With copies of requests", "Measured", "At most")
        row(
            "requests; their cost, and by ccusage",
            f"{ours['requests']:,}; ${ours['cost_usd']:,.2f}, ${theirs['totalCost']:,.2f}",
            "",
        )
        row("ccusage", f"{took['ccusage']:.2f} s", "")
        for name, (_, _, most) in cases.items():
            against(f"{name}, {took[name]:.3f} s, ÷ ccusage", took[name] / took["ccusage"], most, "×")
        against("the first `usage daily`, memory", small_mb := peak_of_a_first_mb(cockpit, USAGE), 150, " MB")
        against("the first search, memory", peak_of_a_first_mb(cockpit, SEARCH), 150, " MB")
        against(
            "a later search, memory",
            peak_mb(Case([cockpit, *SEARCH], dict(os.environ), lambda _: b"")),
            150,
            " MB",
        )
        write_crowd(usual := transcript.with_stem("usual"), home, 5 * 10**6, 8, is_dense)
        whys = [seconds([cockpit, "why", usual.stem])[0] for _ in range(ROUNDS)]
        against("`why` of a session of 5 MB with 8 agents, the worst of 9", max(whys), 1, " s")
        row("`why --since 7d`", f"{seconds([cockpit, 'why', '--since', '7d'])[0]:.1f} s", "")
        if "--quick" not in sys.argv and not is_dense:
            measure_growth(home, cockpit, small_mb)


if __name__ == "__main__":
    measure(is_dense=True)
    measure(is_dense=False)
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)
