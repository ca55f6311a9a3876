"""A session that a test writes, and the tabs on it, in this process."""

import time
from pathlib import Path

from agent_cockpit.cli.demo.scribe import Scribe, patch, use
from agent_cockpit.config import paths
from agent_cockpit.model import finder
from agent_cockpit.panes import printing
from agent_cockpit.panes.background import Background
from agent_cockpit.panes.controls import Controls
from agent_cockpit.panes.desk import Desk
from agent_cockpit.panes.line import plain
from agent_cockpit.panes.scene import scene_of
from agent_cockpit.reports.board import Board

SONNET = "claude-sonnet-4-6"


class Writer(Scribe):
    def __init__(self, session_id="s1", cwd=None, folder="p"):
        path = Path(paths.profile(), "projects", folder, f"{session_id}.jsonl")
        super().__init__(path, cwd or Path.home() / "shop", SONNET)
        self.id, self.agents = session_id, path.with_suffix("") / "subagents"

    def charge(self, message_id, model=SONNET, row=(), to=None, **usage):
        """One line of a reply, with exactly this usage."""
        message = {"id": message_id, "model": model, "usage": usage, "stop_reason": "end_turn"}
        (to or self).row("assistant", message=message, **dict(row))

    def call(self, tool, text="", failed=False, kept=(), by=None, **given):
        call, scribe = use(tool, **given), by or self
        scribe.reply(call)
        scribe.result(call, text, failed, **dict(kept))
        return call

    def edit(self, name, old, new, by=None):
        kept = {"structuredPatch": patch(old, new)} if old else {"type": "create", "content": new}
        self.call("Edit" if old else "Write", kept=kept, by=by, file_path=str(self.cwd / name))

    def start(self, agent_id, task="A task", by=None, **meta):
        launched = {"status": "async_launched", "agentId": agent_id}
        call = self.call("Agent", kept=launched, by=by, description=task)
        meta = {"agentType": "Explore", "description": task, "toolUseId": call["id"], **meta}
        agent = self.agent(self.agents, agent_id, SONNET, f"Please: {task}", **meta)
        agent.launch = call
        return agent


def known(session_id=None):
    return finder.by_id(session_id) if session_id else finder.of_folder_or_newest(str(Path.cwd()))


def session_of(session_id=None):
    return scene_of(known(session_id), Background()).session


def data(tab, session_id=None, source="session"):
    return printing.data(Desk(tab, source), lambda: known(session_id))


class Viewer:
    def __init__(self, tab, session_id=None, width=100, height=None):
        self.desk, self.size = Desk(tab), (width, height)
        if tab == "sessions":
            self.desk.show_board(Board(), Background())
        else:
            self.desk.show(scene_of(known(session_id), Background()))
        self.controls = Controls(self.desk, self)
        self.copied = self.edited = self.left = None
        self.ahead_s = 0
        self.lines()

    def lines(self):
        scene, now = self.desk.scene, time.time() + self.ahead_s
        if scene:
            scene.now = now
            scene.session.refresh(now)
        else:
            self.desk.board.refresh(now)
        return [plain(line) for line in self.desk.frame(*self.size)]

    @property
    def text(self):
        """With single spaces."""
        return "\n".join(" ".join(line.split()) for line in self.lines())

    @property
    def selected(self):
        return " ".join(" ".join(line[1:] for line in self.lines() if line.startswith("▌")).split())

    def styles_of(self, text):
        self.lines()
        return [span.style.split() for line in self.desk.lines for span in line if span.text.strip() == text]

    def press(self, *keys):
        for key in keys:
            self.controls.press(key if len(key) == 1 else f"KEY_{key.upper()}")
            self.lines()
        return self

    def click(self, text):
        row, line = next((row, line) for row, line in enumerate(self.lines()) if text in line)
        self.controls.click(row, line.index(text))
        return self

    def open(self, text):
        return self.click(text).press("enter")

    def copy(self, text):
        self.copied = text
        return "Copied"

    def edit(self, path, line):
        self.edited = (path, line)
        return ""

    def leave(self, by_escape):
        self.left = "escape" if by_escape else "q"
