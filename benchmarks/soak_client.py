"""The soak's one real client. It gets prompts and answers, has its work undone and its budget raised."""

import json
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path

from report import against, row

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support.ceilings import STEADY
from support.rig import Rig
from support.scripted_api import Reply, text, tool
from support.waiting import until

CALL_USD, RAISE_USD = 0.049, 0.5


class Steered:
    """Under the faults a command may fail, but it must then have done nothing."""

    def __init__(self, rig: Rig, cockpit: Path) -> None:
        self.rig, self._cockpit, self.is_over = rig, cockpit, threading.Event()
        self.sent: dict[int, bool] = {}
        self.done, self.budget_usd, self.past_budget_usd = Counter[str](), RAISE_USD, 0.0
        rig.start()
        self.id = rig.registry()["sessionId"]
        assert self._run("budget", "set", str(self.budget_usd), "--session", self.id)
        self.thread = threading.Thread(target=self._steer)

    def _run(self, *arguments: str) -> bool:
        done = subprocess.run(
            [self._cockpit, *arguments], capture_output=True, text=True, cwd=self.rig.project
        )
        self.done["tracebacks"] += "Traceback" in done.stderr
        return done.returncode == 0

    def _spent_usd(self) -> float:
        return CALL_USD * sum(bool(each["script"]) for each in self.rig.api.ledger)

    def _see_to_it(self, number: int) -> bool:
        """Returns whether the turn is over."""
        self.past_budget_usd = max(self.past_budget_usd, self._spent_usd() - self.budget_usd)
        if self.rig.registry().get("status") == "waiting":
            self.done["answers"] += self._run("answer", self.id, "yes", "--yes")
        elif "/cockpit-raise" in self.rig.below_the_prompt():
            is_near = self.budget_usd - self._spent_usd() < RAISE_USD
            if is_near and self._run("budget", "set", str(self.budget_usd + RAISE_USD), "--session", self.id):
                self.budget_usd += RAISE_USD
                self.done["raises"] += 1
        return f"Turn {number} is over" in self.rig.terminal.screen()

    def _undo_and_redo(self, path: Path) -> None:
        before = path.read_bytes()
        if self._run("undo", "--session", self.id, "--yes", str(path)):
            self.done["undos"] += 1
            self.done["wrong files"] += path.exists()
            until(lambda: self._run("undo", "--session", self.id, "--yes", "--redo"), "no redo", 120)
        self.done["wrong files"] += not path.exists() or path.read_bytes() != before

    def _steer(self) -> None:
        while not self.is_over.is_set():
            number = len(self.sent)
            path = self.rig.project / f"part{number}.txt"
            blocks = (
                tool("Write", file_path=str(path), content=f"{number}\n"),
                tool("Bash", command=f"echo {number} >> runs.txt"),
                text(f"Turn {number} is over."),
            )
            self.rig.script(**{f"turn{number}": [Reply([each], **STEADY) for each in blocks]})
            self.sent[number] = self._run("send", self.id, f"[[turn{number}]] Go on")
            if self.sent[number]:
                until(lambda number=number: self._see_to_it(number), self.rig.terminal.described, 300)
                self._undo_and_redo(path)
            time.sleep(1)
        self.done["finished"] = 1

    def check(self) -> None:
        sent = [number for number, is_sent in self.sent.items() if is_sent]
        said = json.dumps(self.rig.api.last_request["messages"])
        arrived = [number for number in self.sent for _ in range(said.count(f"[[turn{number}]]"))]
        ran = list(map(int, (self.rig.project / "runs.txt").read_text().split()))
        counts = ", ".join(f"{self.done[name]} {name}" for name in ("answers", "raises", "undos"))
        row("the real client", f"{len(sent)} of {len(self.sent)} prompts sent, {counts}", "")
        against("it got stuck", 1 - self.done["finished"], 0, "")
        against("its prompts did not arrive once each, as `send` said", arrived != sent, 0, "")
        against("its allowed commands did not run once each", ran != sent, 0, "")
        against("files that an undo or a redo left wrong", self.done["wrong files"], 0, "")
        against("commands that ended in a traceback", self.done["tracebacks"], 0, "")
        against("how far it passed its budget", self.past_budget_usd, 0, " USD")
