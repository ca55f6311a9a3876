"""Stops each runaway on the real client, beside a bare C-c. Exits 1 if a target is missed.

Arguments choose parts: `budget`, `bare`, `long`, and names of runaways.
"""

import json
import multiprocessing
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

import psutil
from report import against, heading, missed, row

from agent_cockpit.budget import actions
from agent_cockpit.cli.demo.stage import scratch_home
from agent_cockpit.config import paths
from agent_cockpit.state import holds, log

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support import runaways
from support.rig import Rig
from support.runaways import HAVE_NO_INPUT_BOX, REPORT_NO_SPEND, RUNAWAYS
from support.terminal import Terminal
from support.waiting import until

QUIET_S = 60
LONG_HOLD_S = 11 * 60
DRAFT = "half a thought"
MARGIN_USD = 0.2  # Above the spend when the budget is set: some 18 calls.
# Dollars for a million tokens of the client's default model.
RATES = {
    "input_tokens": 4,
    "output_tokens": 20,
    "cache_read_input_tokens": 0.2,
    "cache_creation_input_tokens": 5,
}
_FORKS = multiprocessing.get_context("fork")
_TURN = _FORKS.Lock()  # One runaway spends at a time. Those that are held wait out their minute meanwhile.


def cockpit(*arguments: object) -> str:
    command = [Path(sys.executable).with_name("cockpit"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


@contextmanager
def rigged() -> Generator[Rig]:
    with scratch_home() as root:
        for name in ("home", "bin"):
            (root / name).mkdir()
        del os.environ["CLAUDE_PID"]
        os.environ.update(HOME=str(root / "home"), PATH=f"{root / 'bin'}:{os.environ['PATH']}")
        os.chdir(root)
        rig = Rig(root / "home", Terminal(root / "tmux"))
        try:
            yield rig
        finally:
            rig.close()


def usd(entry: dict) -> float:
    return sum(entry["usage"][kind] * rate for kind, rate in RATES.items()) / 1e6


def breach_at(rig: Rig, amount: float) -> float | None:
    """When the reply ended that took the API's own total to the amount."""
    total = 0.0
    for entry in sorted((each for each in rig.api.ledger if "ended" in each), key=lambda each: each["ended"]):
        if (total := total + usd(entry)) >= amount:
            return entry["ended"]
    return None


def begin(rig: Rig, name: str) -> list[psutil.Process]:
    """Returns the clients."""
    RUNAWAYS[name](rig)
    if name not in HAVE_NO_INPUT_BOX:
        rig.terminal.keys("-l", DRAFT)
        rig.terminal.wait_for(DRAFT)
    return rig.clients()


def losses(rig: Rig, name: str, clients: list[psutil.Process]) -> list[str]:
    teams = (json.loads(path.read_text()) for path in rig.settings.parent.glob("teams/*/config.json"))
    members = [member["name"] for team in teams for member in team["members"]]
    lost = {
        "a client": len(rig.clients()) < len(clients),
        "the teammate": "teammate" in name and "reader" not in members,
        "the draft": name not in HAVE_NO_INPUT_BOX and DRAFT not in rig.terminal.screen(),
    }
    return [what for what, is_lost in lost.items() if is_lost]


def is_quiet(later: list[dict], since: float) -> bool:
    """No step of an agent after 5 s, and not even a side call in the second half of the minute."""
    return all(entry["time"] - since < (5 if entry["script"] else QUIET_S / 2 + 5) for entry in later)


def with_budget(name: str) -> dict:
    with rigged() as rig:
        with _TURN:
            cockpit("install", "--yes")
            cockpit("budget", "set", 1000, "--kill")
            clients = begin(rig, name)
            if name in REPORT_NO_SPEND:
                breach = time.time()
                cockpit("pause", "--kill")
            else:
                amount = round(sum(map(usd, rig.api.ledger)) + MARGIN_USD, 2)
                cockpit("budget", "set", amount, "--kill")
                breach = until(lambda: breach_at(rig, amount), timeout_s=60)
            time.sleep(5)
        time.sleep(max(0, breach + QUIET_S + 5 - time.time()))
        acted = [each.t for each in actions.Reader().entries() if each.action in ("hold", "interrupt")]
        ends = [each.get("ended", 0) for each in runaways.calls(rig) if not each.get("interrupted")]
        later = [entry for entry in rig.api.ledger if entry["time"] > breach]
        result = {
            "held_s": max([*acted, *ends]) - breach if acted else float("inf"),
            "calls": max(Counter((entry["session"], entry["agent"]) for entry in later).values(), default=0),
            "side_calls": sum(entry["script"] is None for entry in later),
            "is_quiet": is_quiet(later, breach),
            "lost": losses(rig, name, clients),
        }
        runaways.let_it_finish(rig)
        count = len(rig.api.ledger)
        cockpit("resume") if name in REPORT_NO_SPEND else cockpit("budget", "raise", 100)
        time.sleep(4)
        told = " ".join(alert["text"] for alert in json.loads(cockpit("report", "--json"))["alerts"])
        then = ["goes on"] if len(rig.api.ledger) > count else []
        if "needs a new prompt" in told:
            then.append("needs a prompt")
        return result | {"then": then, "errors": [text for _, text in log.entries(paths.error_log(), 10)]}


def bare(name: str) -> dict:
    """One C-c to every pane, with nothing of ours installed."""
    with rigged() as rig:
        clients = begin(rig, name)
        sent = time.time()
        for pane in rig.terminal.panes():
            subprocess.run(["tmux", "-S", rig.terminal.socket, "send-keys", "-t", pane, "C-c"], check=False)
        time.sleep(QUIET_S + 5)
        later = [entry for entry in rig.api.ledger if entry["time"] > sent]
        return {"calls": len(later), "is_quiet": is_quiet(later, sent), "lost": losses(rig, name, clients)}


def long_hold(_name: str) -> dict:
    """A workflow's agents are held until long after the client would restart one that is silent."""
    with rigged() as rig:
        with _TURN:
            cockpit("install", "--yes")
            cockpit("budget", "set", 0.25, "--pause")
            runaways.workflow(rig, rounds=1)
            until(lambda: len(holds.waiters(time.time())) >= 2, timeout_s=60)
        held_at = time.time()
        time.sleep(LONG_HOLD_S)
        meanwhile = Counter(entry["agent"] for entry in runaways.calls(rig) if entry["time"] > held_at)
        runaways.let_it_finish(rig)
        cockpit("budget", "raise", 100)
        run = until(
            lambda: next(rig.settings.parent.glob("projects/*/*/workflows/*.json"), None), timeout_s=60
        )
        time.sleep(1)
        return {
            "status": json.loads(run.read_text())["status"],
            "restarts": len({entry["agent"] for entry in runaways.calls(rig)}) - 2,
            "calls": max(meanwhile.values(), default=0),
        }


def show_budget(name: str, result: dict) -> None:
    faults = {
        "held late": result["held_s"] > 2,
        "too many calls": result["calls"] > 2,
        "not quiet": not result["is_quiet"],
        "something lost": result["lost"],
        "no way on": not result["then"],
    }
    found = [*(fault for fault, is_so in faults.items() if is_so), *result["errors"]]
    missed.extend(f"{name}: {fault}" for fault in found)
    figures = (f"{result['held_s']:.2f} s", str(result["calls"]), str(result["side_calls"]))
    lost, then = ", ".join(result["lost"]) or "nothing", " and ".join(result["then"])
    row(name, *figures, "yes" if result["is_quiet"] else "no", lost, f"{then} MISSED" if found else then)


def main() -> None:
    names = [name for name in RUNAWAYS if name in sys.argv] or list(RUNAWAYS)
    parts = [part for part in ("budget", "bare", "long") if part in sys.argv] or ["budget", "bare", "long"]
    with _FORKS.Pool(1) as aside, _FORKS.Pool(4, maxtasksperchild=1) as pool:
        held = aside.map_async(long_hold, ["workflow"] if "long" in parts else [])
        if "budget" in parts:
            heading("Runaway", "Held after", "More calls", "Side calls", "Quiet", "Lost", "After the release")
            for name, result in zip(names, pool.imap(with_budget, names), strict=True):
                show_budget(name, result)
        if "bare" in parts:
            heading("Runaway, after a bare C-c", "Calls in a minute", "Quiet", "Lost")
            for name, result in zip(names, pool.imap(bare, names), strict=True):
                quiet = "yes" if result["is_quiet"] else "no"
                row(name, str(result["calls"]), quiet, ", ".join(result["lost"]) or "nothing")
        for result in held.get():
            heading("A workflow held for 11 minutes", "Measured", "At most")
            against("agents that were restarted", result["restarts"], 0, "")
            against("calls of one agent meanwhile", result["calls"], 2, "")
            row("its end, after the raise", result["status"], "")
            if result["status"] != "completed":
                missed.append("the workflow did not finish")
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
