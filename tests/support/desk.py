"""A session that a test writes, and the tabs on it, in this process."""

import time
from pathlib import Path

from agent_cockpit.cli.demo.transcript_writer import TranscriptWriter, patch, use
from agent_cockpit.config import paths
from agent_cockpit.panes import printing
from agent_cockpit.panes.background import Background
from agent_cockpit.panes.controls import Controls
from agent_cockpit.panes.frame import Frame
from agent_cockpit.panes.page_data import load_page_data
from agent_cockpit.panes.ui.line import plain
from agent_cockpit.reports.session_list import SessionList
from agent_cockpit.reports.target import find_session
from agent_cockpit.sessions import by_place

SONNET = "claude-sonnet-4-6"
# A reply that asked an advisor between two steps of its own. The conversation then has 101,000 tokens.
ADVISED_USAGE = {
    "cache_read_input_tokens": 201_000,
    "iterations": [
        {"type": "message", "cache_read_input_tokens": 100_000},
        {
            "type": "advisor_message",
            "model": "claude-opus-4-7",
            "input_tokens": 100_000,
            "output_tokens": 1000,
        },
        {"type": "message", "cache_read_input_tokens": 101_000},
    ],
}


class Writer(TranscriptWriter):
    def __init__(self, session_id="s1", cwd=None, folder="p"):
        path = Path(paths.profile(), "projects", folder, f"{session_id}.jsonl")
        super().__init__(path, cwd or Path.home() / "shop", SONNET)
        self.id, self.agents = session_id, path.with_suffix("") / "subagents"

    def charge(self, message_id, model=SONNET, row=(), to=None, **usage):
        """One line of a reply, with exactly this usage."""
        message = {"id": message_id, "model": model, "usage": usage, "stop_reason": "end_turn"}
        (to or self).row("assistant", message=message, **dict(row))

    def call(self, tool, text="", failed=False, kept=(), by=None, **given):
        call, writer = use(tool, **given), by or self
        writer.reply(call)
        writer.result(call, text, failed, **dict(kept))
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


def ref_of(session_id=None):
    return find_session(session_id) if session_id else by_place.of_folder_or_newest(str(Path.cwd()))


def session_of(session_id=None):
    return load_page_data(ref_of(session_id), Background()).session


def data(tab, session_id=None, source="session"):
    return printing.data(Frame(tab, source), lambda: ref_of(session_id))


class Viewer:
    def __init__(self, tab, session_id=None, width=100, height=None):
        self.frame, self.size = Frame(tab), (width, height)
        if tab == "sessions":
            self.frame.show_session_list(SessionList(), Background())
        else:
            self.frame.show(load_page_data(ref_of(session_id), Background()))
        self.controls = Controls(self.frame, self)
        self.copied = self.edited = self.left = None
        self.ahead_s = 0
        self.lines()

    def lines(self):
        page_data, now = self.frame.data, time.time() + self.ahead_s
        if page_data:
            page_data.now = now
            page_data.session.refresh(now)
        else:
            self.frame.session_list.refresh(now)
        return [plain(line) for line in self.frame.render(*self.size)]

    @property
    def text(self):
        """The screen, with runs of spaces reduced to one."""
        return "\n".join(" ".join(line.split()) for line in self.lines())

    @property
    def selected(self):
        return " ".join(" ".join(line[1:] for line in self.lines() if line.startswith("▌")).split())

    def styles_of(self, text):
        self.lines()
        return [span.style.split() for line in self.frame.lines for span in line if span.text.strip() == text]

    def press(self, *keys):
        for key in keys:
            self.controls.press(key if len(key) == 1 else f"KEY_{key.upper()}")
            self.lines()
            if self.frame.stack and self.frame.stack[-1].page.pending:
                self.controls.do_pending()
                self.lines()
        return self

    def type(self, text):
        return self.press(*text, "enter")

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
