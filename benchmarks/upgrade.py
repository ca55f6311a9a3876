"""Upgrades from a released commit while the real client works. Exits 1 if anything is lost or breaks.

`upgrade.py COMMIT`
"""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from report import heading, missed, row
from runaways import errors, rigged

from agent_cockpit.text.numbers import money
from history import ROOT, install
from support import ceilings, runaways
from support.ceilings import spent_usd, wait_held
from support.rig import Rig
from support.waiting import until

BUDGET_USD = 1000


class Upgrade:
    def __init__(self, rig: Rig, commit: str) -> None:
        self.rig, self.venv = rig, Path.cwd() / "venv"
        (old := Path.cwd() / "old").mkdir()
        archive = subprocess.run(["git", "-C", ROOT, "archive", commit], capture_output=True, check=True)
        subprocess.run(["tar", "x", "-C", old], input=archive.stdout, check=True)
        self.program = install(self.venv, old)
        rig.env["PATH"] = f"{self.venv / 'bin'}:{rig.env['PATH']}"

    def run(self, *arguments: object) -> str:
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout

    def check(self, what: str, holds: Callable[[], bool]) -> None:
        try:
            until(holds, timeout_s=40)
        except TimeoutError:
            missed.append(what)
            print(self.rig.terminal.described(), file=sys.stderr)
        row(what, "MISSED" if what in missed else "yes")

    def has_the_total(self) -> bool:
        """In the pills, the list of sessions and the history."""
        usd, listed = spent_usd(self.rig), json.loads(self.run("ls", "--json"))["sessions"]
        totals = json.loads(self.run("usage", "--json"))["totals"]
        told = (sum(each["cost_usd"] for each in listed), totals["cost_usd"] + totals["unattributed_usd"])
        return money(usd) in self.rig.below_the_prompt() and all(abs(each - usd) < 0.005 for each in told)

    def work(self, prompt: str = "") -> None:
        """Until five more calls are made."""
        count = len(runaways.calls(self.rig))
        if prompt:
            self.rig.say(prompt)
        runaways.wait_for_calls(self.rig, count + 5)


def main(commit: str) -> None:
    with rigged() as rig:
        rig.spin_usage = ceilings.STEADY
        runaways.prepare(rig)
        spin, upgrade = rig.api.scripts["spin"], Upgrade(rig, commit)
        run, check, before = upgrade.run, upgrade.check, rig.settings.read_bytes()
        heading(f"From {commit}", "Holds")
        run("install", "--yes")
        run("budget", "set", BUDGET_USD, "--pause")
        rig.start()
        upgrade.work("[[spin]] keep reading the cart")
        session, registered = rig.registry()["sessionId"], rig.settings.read_bytes()
        run("name", "--session", session, "checkout")
        run("day")
        rig.terminal.tmux("new-window", "-d", f"{upgrade.program}-pane turns --session {session}")
        rig.terminal.wait_for("keep reading", pane="%1")

        install(upgrade.venv)
        upgrade.work()
        check("the client's settings are untouched", lambda: rig.settings.read_bytes() == registered)
        check("the pills show the work", lambda: "working" in rig.below_the_prompt())
        check("the nickname is kept", lambda: "checkout" in run("ls"))
        check("the budget is kept", lambda: money(BUDGET_USD) in run("budget", "show"))
        check("the first prompt is found", lambda: "[[spin]] keep reading" in run("search", "keep"))
        run("budget", "set", f"{spent_usd(rig) + 0.2:.2f}")
        wait_held(rig)
        check("a lower budget holds the session, and all views have its total", upgrade.has_the_total)

        run("install", "--yes")
        run("budget", "set", BUDGET_USD)
        upgrade.work()
        runaways.let_it_finish(rig)
        rig.wait_status("idle")
        check("after `install`, it goes on, and all views have its total", upgrade.has_the_total)
        check(
            "the earlier side pane has it too",
            lambda: money(spent_usd(rig)) in rig.terminal.screen(pane="%1"),
        )

        rig.exit()
        rig.script(spin=spin)
        rig.start("--resume", session)
        run("budget", "set", f"{(ceiling := round(spent_usd(rig) + 0.5, 2))}")
        run("send", "checkout", "[[spin]] go on")
        runaways.wait_for_calls(rig, len(runaways.calls(rig)) + 3)
        wait_held(rig, quiet_s=4)
        check("resumed, it takes a prompt, and stops under its budget", lambda: spent_usd(rig) <= ceiling)
        check("all views have its total", upgrade.has_the_total)
        check("`doctor` finds no fault", lambda: "FAIL" not in run("doctor"))
        check("no error is logged", lambda: not errors())
        run("uninstall", "--yes")
        check("`uninstall` restores the settings", lambda: rig.settings.read_bytes() == before)
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main(sys.argv[1]) if sys.argv[1:] else sys.exit(__doc__)
