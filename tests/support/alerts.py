"""A person who is alerted through their own command, and stand-ins for clients that need them."""

import json
import time
from pathlib import Path

from agent_cockpit.alerts.session_status import SessionStatuses
from agent_cockpit.config.reader import read_settings

from .clients import Client
from .player import configure, logged
from .waiting import until

MARKS = "#{window_id}#{s/#\\[[^]]*\\]//:@cockpit-mark}"


class Inbox:
    def __init__(self, settings=""):
        self._path = Path.home() / "inbox.jsonl"
        self._path.touch()
        self.configure(settings)

    def configure(self, settings):
        configure(f"[alerts]\ncommand = 'cat >> {self._path}'\n{settings}")

    @property
    def rings(self):
        return [json.loads(line) for line in self._path.read_text().split("\n")[:-1]]

    @property
    def alerts(self):
        return [alert for ring in self.rings for alert in ring["alerts"]]

    def wait_for(self, count):
        """The alerts, once there are so many."""
        until(lambda: len(self.alerts) >= count, lambda: f"only {self.alerts}\n{logged()}", 40)
        return self.alerts

    def all_before(self, witness):
        """What has rung by the time that a later need has. Without one, silence could be mere delay."""
        witness.ask(command="echo witness")
        until(lambda: any("witness" in alert["what"] for alert in self.alerts), logged)
        witness.answer()
        return [alert["what"] for alert in self.alerts if "witness" not in alert["what"]]


def statuses(later_s=0):
    statuses = SessionStatuses(False)
    statuses.refresh(time.time() + later_s, read_settings())
    return statuses.by_id


class Asker(Client):
    def __init__(self, players, session_id, terminal=None, pane="%0", **more):
        super().__init__(players, session_id, **(terminal.env(pane) if terminal else {}), **more)
        self.register = self.player.register
        self.register("idle")

    def work(self, text="Ship it"):
        self.register("busy")
        return self.begin_turn(text)

    def call(self, event="PreToolUse", tool="Bash", call_id="c1", agent=None, **given):
        who = {"agent_id": agent, "agent_type": "Explore"} if agent else {}
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": call_id}
        self.hook(event, prompt_id=self.prompt_id, **call, **who)
        return self

    def ask(self, tool="Bash", agent=None, **given):
        self.call("PermissionRequest", tool, "", agent, **given)
        self.register(
            "waiting", waitingFor="input needed" if tool == "AskUserQuestion" else "permission prompt"
        )
        return self

    def answer(self):
        self.register("busy")
        return self

    def finish(self, tasks=()):
        self.hook("Stop", prompt_id=self.prompt_id, background_tasks=list(tasks))
        self.register("busy" if tasks else "idle")
        return self

    @property
    def reason(self):
        reason = statuses()[self.id].reason
        return reason and (reason.kind, reason.what)
