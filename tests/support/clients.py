"""Stand-ins for clients that spend: each has a process, hooks, a transcript and maybe a team or a pane."""

import json
import os
import subprocess
import sys
import time
import uuid
from pathlib import Path

from agent_cockpit.config import paths
from agent_cockpit.guard import audit_log
from agent_cockpit.install import gate
from agent_cockpit.state import holds

from .desk import SONNET, Writer
from .payloads import status
from .player import logged
from .waiting import until

# Writes down every byte that its terminal gets.
_LISTENER = """
import os, sys, tty
tty.setraw(0)
with open(sys.argv[1], "ab", buffering=0) as file:
    while True:
        file.write(os.read(0, 100))
"""


class Listener:
    def __init__(self, terminal, *arguments):
        self.terminal, self._path = terminal, Path.home() / f"keys-{uuid.uuid4().hex}"
        command = [sys.executable, "-c", _LISTENER, self._path, *arguments]
        self.pane = terminal.tmux("split-window", "-PF", "#{pane_id}", "-t", "%0", *command).strip()
        terminal.tmux("select-layout", "-t", "%0", "tiled")
        self.pid = int(terminal.format("#{pane_pid}", self.pane))
        until(self._path.exists)

    def received(self):
        """All of it: a mark that is sent now has arrived behind it."""
        mark = uuid.uuid4().hex
        self.terminal.tmux("copy-mode", "-q", "-t", self.pane, ";", "select-pane", "-e", "-t", self.pane)
        self.terminal.tmux("set-option", "-p", "-t", self.pane, "synchronize-panes", "off")
        self.terminal.keys("-l", f"<{mark}>", pane=self.pane)
        until(lambda: f"<{mark}>".encode() in self._path.read_bytes())
        return b"".join(part.partition(b"<")[0] for part in self._path.read_bytes().split(b">"))


class Client(Writer):
    def __init__(self, players, session_id, *, source="startup", folder="p", cwd=None, at=None, **more):
        """`at` is a Listener, or the client whose process this session goes on in."""
        super().__init__(session_id, cwd, folder)
        self.team, self.name = more.pop("team", None), more.pop("name", None)
        self.player = player = players(session_id, self.cwd)
        self.pid, player.transcript = at.pid if at else player.process.pid, self.path
        player.env |= {"CLAUDE_PID": str(self.pid), **more}
        if isinstance(at, Listener):
            player.env |= at.terminal.env(at.pane)
        self.hook, self.render = player.hook, player.render
        self.hook("SessionStart", source=source)

    def row(self, kind, **fields):
        named = {"teamName": self.team, "agentName": self.name} if self.team else {}
        super().row(kind, **{"sessionId": self.id, **named, **fields})

    def spend(self, usd, to=None, model=SONNET, message_id=None, **row):
        """One reply, of a turn that goes on."""
        usage = {"output_tokens": 0, "input_tokens": round(usd / 3 * 1e6), "cache_read_input_tokens": 0}
        usage["output_tokens"], usage["input_tokens"] = divmod(usage["input_tokens"], 5)
        message = {
            "id": message_id or uuid.uuid4().hex,
            "model": model,
            "usage": usage,
            "stop_reason": "tool_use",
        }
        (to or self).row("assistant", message=message, **row)
        return message["id"]

    def begin_turn(self, text="Go on"):
        self.prompt(text)
        self.hook("UserPromptSubmit", prompt=text, prompt_id=self.prompt_id)
        return self

    def end_turn(self):
        self.reply("Done.", context=0, output=0)
        self.hook("Stop", prompt_id=self.prompt_id)
        return self

    def says(self, usd, **more):
        """Its status line reports this total."""
        return self.render(status(usd, **more))

    def teammate(self, name, task="A task", agent_id=None, **meta):
        """One that runs inside this client."""
        meta = {"taskKind": "in_process_teammate", "name": name, "teamName": self.usual_team, **meta}
        return self.start(agent_id or f"a{name}-{uuid.uuid4().hex[:16]}", task, agentType=name, **meta)

    @property
    def usual_team(self):
        return f"session-{self.id[:8]}"

    def list_members(self, team=None, **panes):
        members = [
            {"name": name, "tmuxPaneId": pane} for name, pane in {"team-lead": "leader", **panes}.items()
        ]
        config = {"name": team or self.usual_team, "leadSessionId": self.id, "leadProcess": {"pid": self.pid}}
        path = Path(paths.profile(), "teams", config["name"], "config.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(config | {"createdAt": time.time() * 1000, "members": members}))
        return path

    def task(self, number, subject, state="pending", **more):
        path = Path(paths.profile(), "tasks", self.usual_team, f"{number}.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"id": str(number), "subject": subject, "status": state, **more}))
        return path

    @property
    def is_held(self):
        return holds.is_held(self.pid, str(self.player.profile), time.time())

    def wait_held(self, is_held=True):
        until(lambda: self.is_held == is_held, lambda: f"held is not {is_held}\n{logged()}")

    def at_gate(self, event="PreToolUse", waits=True, **fields):
        """Runs the gate as the client does. Returns its process, once that waits."""
        child = subprocess.Popen(
            ["/bin/sh", "-c", gate.command()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | self.player.env,
            bufsize=0,
        )
        try:
            child.stdin.write(self.player.payload({"hook_event_name": event, **fields}))
            child.stdin.close()
        except BrokenPipeError:
            assert not waits
        if waits:
            until(
                lambda: (
                    Path(paths.state_dir(), "waiting", str(child.pid)).exists() and holds.waiters(time.time())
                )
            )
        return child


def has_passed(child):
    return (child.wait(20), child.stdout.read()) == (0, b"")


def logged_actions(action):
    return [entry.outcome for entry in audit_log.Reader().entries() if entry.action == action]


def wait_for_action(action, count=1):
    until(lambda: len(logged_actions(action)) >= count, lambda: f"{audit_log.Reader().entries()}\n{logged()}")
    return logged_actions(action)
