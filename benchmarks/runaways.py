"""Holds each runaway on the real client, and tries each way of escape. Exits 1 if a target is missed.

Arguments choose parts (`ceiling`, `kill`, `bare`, `long`, `delay`, `scans`), versions, and runaways.
"""

import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Generator
from contextlib import contextmanager
from itertools import pairwise
from multiprocessing.pool import Pool
from pathlib import Path

import psutil
from report import against, heading, missed, row

from agent_cockpit.cli.demo.sandbox import scratch_home
from agent_cockpit.config import paths
from agent_cockpit.guard import audit_log
from agent_cockpit.install import launchers, plugin
from agent_cockpit.install.client_version import installed_version
from agent_cockpit.keeper.control import keeper_pid
from agent_cockpit.state import holds, log
from sessions import Session

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support import ceilings, runaways
from support.ceilings import BUDGET_USD, ESCAPES, LEAST_USD, SHAPES, STEADY_RUNAWAYS, spent_usd, wait_held
from support.clients import logged_actions
from support.rig import OLDEST, PINNED, Rig
from support.runaways import HAVE_NO_INPUT_BOX, REPORT_NO_SPEND, RUNAWAYS
from support.scripted_api import Reply, tool
from support.terminal import Terminal
from support.waiting import until

QUIET_S = 60
LONG_HOLD_S = 11 * 60
DRAFT = "half a thought"
MARGIN_USD = 0.2  # Above the spend when the budget is set: some 16 calls.
EMPTY_PLUGIN = """export function register(on) {
  on("turn.step", async function* ($, e, next) { return yield* next(e); });
}"""
PARTS = ("ceiling", "kill", "bare", "long", "delay", "scans")
CEILINGS = STEADY_RUNAWAYS | SHAPES | ESCAPES
_FORKS = multiprocessing.get_context("fork")
_TURN = _FORKS.Lock()  # One runaway spends at a time. Those that are held wait out their minute meanwhile.
COCKPIT = Path(sys.executable).with_name("cockpit")


def cockpit(*arguments: object) -> str:
    command = [COCKPIT, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


@contextmanager
def rigged(version: str = PINNED) -> Generator[Rig]:
    with scratch_home() as root:
        for name in ("home", "bin"):
            (root / name).mkdir()
        del os.environ["CLAUDE_PID"]
        os.environ.update(HOME=str(root / "home"), PATH=f"{root / 'bin'}:{os.environ['PATH']}")
        os.chdir(root)
        rig = Rig(root / "home", Terminal(root / "tmux"), version)
        try:
            yield rig
        finally:
            rig.close()


def errors() -> list[str]:
    return [text for _, text in log.entries(paths.error_log(), 10)]


def under_ceiling(name: str, version: str) -> dict:
    with rigged(version) as rig:
        cockpit("install", "--yes")
        cockpit("budget", f"{BUDGET_USD}/day" if name == "five_sessions" else BUDGET_USD)
        rig.spin_usage = ceilings.STEADY
        try:
            CEILINGS[name](rig)
            wait_held(rig, quiet_s=4)
            held, count, raised_at = spent_usd(rig), len(runaways.calls(rig)), time.time()
            cockpit("budget", "raise", BUDGET_USD)
            runaways.wait_for_calls(rig, count + 1)
            wait_held(rig, raised_at, quiet_s=4)
        except TimeoutError as error:
            return {"held": spent_usd(rig), "raised": 0, "errors": [str(error)]}
        return {"held": held, "raised": spent_usd(rig), "errors": errors()}


def show_ceilings(names: list[str], versions: list[str], pool: Pool) -> None:
    heading("With $0.50, then $1.00", *versions)
    results = {name: [pool.apply_async(under_ceiling, (name, each)) for each in versions] for name in names}
    for name, pending in results.items():
        cells = []
        for version, result in zip(versions, (each.get() for each in pending), strict=True):
            is_under = LEAST_USD <= result["held"] <= BUDGET_USD < result["raised"] <= 2 * BUDGET_USD
            faults = [*["outside the range"] * (not is_under), *result["errors"]]
            missed.extend(f"{name} on {version}: {fault}" for fault in faults)
            cells.append(f"${result['held']:.2f}, ${result['raised']:.2f}{' MISSED' * bool(faults)}")
        row(name, *cells)


def step_gaps_ms(rig: Rig) -> list[float]:
    """From the end of each reply to the next request, in a client whose only tool is quick."""
    before = len(rig.api.ledger)
    rig.run("claude --permission-mode default -p '[[spin]] read'; echo over$?")
    rig.terminal.wait_for("over0", 120)
    rig.run("true")
    rig.terminal.wait_for("over0", present=False)
    return [
        (later["time"] - earlier["ended"]) * 1000
        for earlier, later in pairwise(rig.api.ledger[before + 10 :])
    ]


def show_delay() -> None:
    """The cases take turns. None has the recorder, whose processes would add noise."""
    gaps: dict[str, list[float]] = {"no link": [], "empty": [], "no rule": [], "a budget": []}
    with rigged() as rig:
        read = tool("Read", file_path=str(rig.project / "cart.py"))
        rig.script(spin=[Reply([read], gap=0)] * 60)
        for _ in range(10):
            gaps["no link"] += step_gaps_ms(rig)
            launchers.write()
            plugin.write(folder := plugin.installed_folder())
            Path(folder, "hooks/link.ts").write_text(EMPTY_PLUGIN)
            gaps["empty"] += step_gaps_ms(rig)
            plugin.write(folder, installed_version())
            gaps["no rule"] += step_gaps_ms(rig)
            cockpit("budget", 1000)
            gaps["a budget"] += step_gaps_ms(rig)
            cockpit("budget", "clear")  # It takes the link along.
    bare_ms = statistics.median(gaps["no link"])
    heading(f"Added to a step of {bare_ms:.1f} ms", "Measured", "At most")
    row("a plugin that only passes it on", f"{statistics.median(gaps['empty']) - bare_ms:.2f} ms", "")
    against("the link, with no rule", statistics.median(gaps["no rule"]) - bare_ms, 2, " ms")
    row("the link and the gate, with a budget", f"{statistics.median(gaps['a budget']) - bare_ms:.0f} ms", "")


def show_scan_delay() -> None:
    """Each step's command writes a file. The keeper scans after each, or is stopped."""
    gaps: dict[bool, list[float]] = {True: [], False: []}
    with rigged() as rig:
        cockpit("install", "--yes")
        rig.script(spin=[Reply([tool("Bash", command="echo more >> cart.py")], gap=0)] * 40)
        with Session(rig.project) as idle:  # It keeps the keeper.
            idle.run("hook", idle.event("SessionStart", source="startup"))
            keeper = psutil.Process(until(keeper_pid))
            for scans in (True, False) * 5:
                keeper.resume() if scans else keeper.suspend()
                gaps[scans] += step_gaps_ms(rig)
            keeper.resume()
    bare_ms = statistics.median(gaps[False])
    heading(f"Added to a writing step of {bare_ms:.1f} ms", "Measured")
    row("the keeper, with its scans", f"{statistics.median(gaps[True]) - bare_ms:.1f} ms")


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
                cockpit("budget", "set", round(spent_usd(rig) + MARGIN_USD, 2), "--kill")
                until(lambda: logged_actions("hold"), timeout_s=60)
                breach = next(each.t for each in audit_log.Reader().entries() if each.action == "hold")
            time.sleep(5)
        time.sleep(max(0, breach + QUIET_S + 5 - time.time()))
        acted = [each.t for each in audit_log.Reader().entries() if each.action in ("hold", "interrupt")]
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
        return result | {"then": then, "errors": errors()}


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
            cockpit("budget", "set", 0.4, "--pause")
            runaways.workflow(rig, rounds=1)
            until(lambda: len(holds.waiters(time.time())) >= 2, timeout_s=60)
        before_usd = spent_usd(rig)
        held_at = time.time()
        time.sleep(LONG_HOLD_S)
        meanwhile = Counter(entry["agent"] for entry in runaways.calls(rig) if entry["time"] > held_at)
        usd = spent_usd(rig) - before_usd
        runaways.let_it_finish(rig)
        cockpit("budget", "raise", 100)
        run = until(
            lambda: next(rig.settings.parent.glob("projects/*/*/workflows/*.json"), None), timeout_s=60
        )
        time.sleep(1)
        return {
            "status": json.loads(run.read_text())["status"],
            "usd": usd,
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
    chosen = [name for name in RUNAWAYS | CEILINGS if name in sys.argv]
    names = [name for name in RUNAWAYS if name in (chosen or RUNAWAYS)]
    parts = [part for part in PARTS if part in sys.argv] or PARTS
    versions = [each for each in (PINNED, OLDEST) if each in sys.argv] or [PINNED, OLDEST]
    if "delay" in parts:
        show_delay()
    if "scans" in parts:
        show_scan_delay()
    with _FORKS.Pool(1) as aside, _FORKS.Pool(3, maxtasksperchild=1) as pool:
        held = aside.map_async(long_hold, ["workflow"] if "long" in parts else [])
        if "ceiling" in parts:
            show_ceilings([name for name in CEILINGS if name in (chosen or CEILINGS)], versions, pool)
        if "kill" in parts:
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
            against("calls of one agent meanwhile", result["calls"], 0, "")
            row("spent meanwhile, on side calls", f"${result['usd']:.4f}", "")
            row("its end, after the raise", result["status"], "")
            if result["status"] != "completed":
                missed.append("the workflow did not finish")
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
