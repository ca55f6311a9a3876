"""Times whole processes, from before their start until after their exit."""

import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil

# A child's peak memory starts from its parent's, so the parent must be small.
_PEAK = """
import posix, sys
usage = posix.wait4(posix.posix_spawn(sys.argv[1], sys.argv[1:], posix.environ), 0)[2]
print(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), file=sys.stderr)
"""


@dataclass(frozen=True)
class Case:
    command: list[str]
    env: dict[str, str]
    stdin: Callable[[int], bytes]  # By round.
    prints: str = ""  # A run that fails fast must not count.
    every: int = 1  # A slow case takes part in fewer rounds.


def _seconds(case: Case, number: int) -> float:
    given = case.stdin(number)
    began = time.perf_counter()
    done = subprocess.run(case.command, input=given, env=case.env, capture_output=True, check=True)
    took = time.perf_counter() - began
    if case.prints not in done.stdout.decode():
        raise RuntimeError(f"{case.command} printed {done.stdout + done.stderr!r}")
    return took


def medians_s(cases: dict[str, Case], rounds: int) -> dict[str, float]:
    """The cases take turns in a shuffled order, so that whatever else the machine does hits all alike."""
    times: dict[str, list[float]] = {name: [] for name in cases}
    shuffler = random.Random(1)
    for number in range(rounds):
        for name in shuffler.sample(list(cases), len(cases)):
            if number % cases[name].every == 0:
                times[name].append(_seconds(cases[name], number))
    return {name: statistics.median(each[1:]) for name, each in times.items()}  # The first only warms up.


def peak_mb(case: Case) -> float:
    command = [sys.executable, "-I", "-S", "-c", _PEAK, *case.command]
    done = subprocess.run(command, input=case.stdin(0), env=case.env, capture_output=True, check=True)
    return int(done.stderr) / 1e6


def cpu_s(process: psutil.Process) -> float:
    """With that of its children, both those that have ended and those that run."""
    seconds = 0.0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(each.cpu_times()[:4])
    return seconds
