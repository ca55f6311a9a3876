"""Measures the history of Codex beside ccusage, and how far a runaway passes its budget. Fails on a miss."""

import json
import os
import random
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path

import peers
from report import against, heading, missed, row

from history import (
    BYTES,
    DAYS,
    PROJECTS,
    ROUNDS,
    SESSIONS,
    USAGE,
    forget_all,
    install,
    peak_of_a_first_mb,
    seconds,
)

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from agent_cockpit.cli.demo.sandbox import scratch_home
from support.other_clients import CodexRig, runs, says
from support.rollouts import Rollout
from support.scripted_api import tool
from support.terminal import Terminal
from support.waiting import until

BUDGET_USD, CALL_USD = 0.5, 0.049
USAGE_OF_A_CALL = {"input": 0, "cache_read": 22_500, "cache_write_5m": 0, "output": 1000}
STILL_S = 6


def write_sessions(home: Path) -> None:
    """With the instructions, reasoning and tool output that make most of a real rollout."""
    chance = random.Random(1)
    for number in range(SESSIONS):
        began = time.time() - chance.uniform(0.1, DAYS) * 86400
        one = Rollout(
            home / f"shop{number % PROJECTS}",
            began,
            model="gpt-5.5",
            base_instructions={"text": "word " * 3600},
        )
        while one.path.stat().st_size < BYTES // SESSIONS:
            one.prompt(f"Mend module{chance.randrange(500)}.py")
            for step in range(12):
                one.row("response_item", type="reasoning", encrypted_content=chance.randbytes(700).hex())
                one.request(30_000 + 900 * step, chance.randrange(50, 900), cached=28_000)
                one.command(f"sed -n 1,200p module{step}.py", "a line of code\n" * chance.randrange(5, 400))
            one.answer("It is mended, and the tests pass. " * 8)
    os.sync()


def measure_history() -> None:
    with scratch_home() as home:
        cockpit = install(home / "venv")
        write_sessions(home)
        peer = [shlex.split(peers.commands()["ccusage"])[0], "codex", "daily", "--json", "--offline"]
        ours = [cockpit, *USAGE]
        rounds = [(seconds(peer)[0], seconds(ours, forget_all)[0], seconds(ours)[0]) for _ in range(ROUNDS)]
        theirs_s, first_s, later_s = map(statistics.median, zip(*rounds, strict=True))
        own, theirs = (json.loads(seconds(each)[1])["totals"] for each in (ours, peer))
        heading("500 MB of Codex's sessions", "Measured", "At most")
        row(
            "requests; their cost, and by ccusage",
            f"{own['requests']:,}; ${own['cost_usd']:,.2f}, ${theirs['costUSD']:,.2f}",
            "",
        )
        row("ccusage", f"{theirs_s:.2f} s", "")
        against(f"the first `usage daily`, {first_s:.2f} s, ÷ ccusage", first_s / theirs_s, 1, "×")
        row(f"a later one, {later_s:.2f} s, ÷ ccusage", f"{later_s / theirs_s:.2f}×", "")
        against("the first `usage daily`, memory", peak_of_a_first_mb(cockpit, USAGE), 150, " MB")


def runaway_usd(has_hooks: bool, delay_s: float, agents: int) -> float:
    with scratch_home() as root:
        for name in ("home", "bin"):
            (root / name).mkdir()
        path = f"{root / 'bin'}:{Path(sys.executable).parent}:/usr/bin:/bin"
        os.environ.update(HOME=str(root / "home"), PATH=path, LANG="C.UTF-8", TERM="xterm-256color")
        with Terminal(root / "tmux.sock") as terminal, CodexRig(root / "home", terminal) as rig:
            spin = [says(runs("echo again"), repeat=True, delay=delay_s, **USAGE_OF_A_CALL)]
            starts = [
                tool(
                    "collaboration.spawn_agent",
                    task_name=f"a{number}",
                    message="[[spin]] Go",
                    fork_turns="none",
                )
                for number in range(agents)
            ]
            rig.script(spin=spin, lead=[says(*starts, **USAGE_OF_A_CALL)] * bool(agents) + spin)
            for command in [["install", "--yes"]] * has_hooks + [["budget", str(BUDGET_USD)]]:
                subprocess.run(["cockpit", *command], capture_output=True, check=True)
            rig.say("[[lead]] Go", rig.start(trusts=has_hooks))

            def is_over() -> bool:
                is_still = bool(rig.api.ledger) and time.time() - rig.api.ledger[-1]["time"] > STILL_S
                return is_still or rig.served()["requests"] * CALL_USD > 10 * BUDGET_USD

            until(is_over, timeout_s=120)
            usd = rig.served()["requests"] * CALL_USD
            subprocess.run(["cockpit", "uninstall", "--yes"], capture_output=True, check=True)
            return usd


def measure_runaways() -> None:
    heading(f"A runaway of Codex under ${BUDGET_USD:.2f}, with calls of ${CALL_USD}", "Spent", "At most")
    for what, delay_s, agents in (
        ("replies of 0.1 s", 0.1, 0),
        ("replies of 2 s", 2, 0),
        ("three agents too", 2, 3),
    ):
        against(f"with our hooks, {what}", runaway_usd(True, delay_s, agents), BUDGET_USD, " USD")
        row(f"without, {what}", f"{runaway_usd(False, delay_s, agents):.2f} USD", "")


if __name__ == "__main__":
    for name, measure in {"history": measure_history, "runaways": measure_runaways}.items():
        if name in sys.argv or not sys.argv[1:]:
            measure()
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)
