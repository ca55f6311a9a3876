"""Follows all the files that the client writes for one session."""

import math
import os
import time
from contextlib import suppress
from dataclasses import dataclass

from ..config.prices import Prices
from ..sources import agent_files
from ..sources.agent_files import Meta
from ..sources.transcripts.lines import Lines, Rewritten
from ..sources.transcripts.rows import parse_row, time_of
from ..sources.workflow_files import RunFiles
from ..state import files
from ..text.numbers import counted
from .book import Book, request_key
from .conversation import Conversation
from .records import MAIN, Stretch
from .thread import Thread


@dataclass
class AgentFile:
    thread: Thread
    run_id: str
    meta: Meta = Meta()  # noqa: RUF009  # It is frozen.
    meta_stamp: files.Stamp | None = None

    def catch_up(self) -> bool:
        path = agent_files.meta_path(self.thread.lines.path)
        stamp, before = files.stamp(path), self.meta_stamp
        if stamp != before:
            self.meta, self.meta_stamp = agent_files.read_meta(path), stamp
        return self.thread.catch_up() or stamp != before


class Transcripts:
    def __init__(self, path: str, session_id: str, prices: Prices) -> None:
        self.path, self._session_id, self._prices = path, session_id, prices
        self.was_rewritten = False
        self._folder = agent_files.agents_folder(path)
        self._begin()

    def _begin(self) -> None:
        self.book = Book(self._prices)
        self.main = Conversation(self.path, self._session_id, self.book)
        self.agents: dict[str, AgentFile] = {}
        self.unread: dict[str, AgentFile] = {}  # Those that there was no time for yet.
        self.runs: dict[str, RunFiles] = {}
        self.compacting: list[Stretch] = []  # One for each call that made a summary.
        self._calls = Lines(f"{self._folder}/model-calls/calls.jsonl.record")
        self._called_model = ""
        self._folder_stamps: dict[str, files.Stamp | None] = {}

    def catch_up(self, watched: list[str] | None = None, patience_s: float = math.inf) -> bool:
        """Returns whether anything is new. Until something is, only the `watched` agents are looked at."""
        deadline = time.monotonic() + patience_s
        try:
            changed = self._catch_up(watched)
            while self.unread:
                agent_id, agent = self.unread.popitem()
                self.agents[agent_id], changed = agent, agent.catch_up() or True
                if time.monotonic() > deadline:
                    break
            return changed
        except Rewritten:
            self.was_rewritten = True
            self._begin()
            return self.catch_up(None, patience_s) or True

    def _catch_up(self, watched: list[str] | None) -> bool:
        if not self.path:
            return False
        changed = self.main.catch_up() | self._find_agents(self._folder, "") | self._read_compactions()
        if self._is_new(f"{self._folder}/workflows"):
            with suppress(OSError):
                for run_id in set(os.listdir(f"{self._folder}/workflows")) - set(self.runs):
                    self.runs[run_id] = RunFiles(self.path, run_id)
        for run_id, run in self.runs.items():
            if changed or watched is None or not run.run.status:
                changed |= run.catch_up() | self._find_agents(run.folder, run_id)
        for agent_id in watched or ():
            changed |= agent_id in self.agents and self.agents[agent_id].catch_up()
        if changed or watched is None:  # Whatever wakes an agent is first written somewhere else.
            for agent in self.agents.values():
                changed |= agent.catch_up()
        return changed

    def _is_new(self, folder: str) -> bool:
        stamp, before = files.stamp(folder), self._folder_stamps.get(folder)
        self._folder_stamps[folder] = stamp
        return stamp != before

    def _find_agents(self, folder: str, run_id: str) -> bool:
        if not self._is_new(folder):
            return False
        for agent_id, path in agent_files.agent_transcripts(folder).items():
            if agent_id and agent_id not in self.agents:
                self.unread[agent_id] = AgentFile(Thread(path, agent_id, self.book), run_id)
        return True

    def _read_compactions(self) -> bool:
        if not self._calls.has_changed():
            return False
        for ref, line in self._calls.new():
            row = parse_row(line)
            if not row or not row.attachment:
                continue
            if sent := row.attachment.sent:
                self._called_model = sent.model or ""
            if (came := row.attachment.came) and came.usage:
                at = time_of(row.timestamp, self.main.last_at)
                self.compacting.append(Stretch(MAIN, "compaction", at, at, outcome="done"))
                key = request_key(row.uuid or str(ref), came.usage)
                self.book.charge(key, self._called_model, came.usage, self.compacting[-1])
        return True

    def problems(self) -> list[str]:
        """What the person should know before trusting the figures."""
        found = ["A transcript was cut or rewritten, and was read again."] if self.was_rewritten else []
        if self.unread:
            found.append(f"Still reading: {len(self.unread)} of the agents are not counted yet.")
        everyone = [self.main.lines, *(agent.thread.lines for agent in self.agents.values())]
        for lines in [lines for lines in everyone if lines.error][:1]:
            whose = "The transcript" if lines is self.main.lines else "An agent's transcript"
            found.append(f"{whose} cannot be read: {lines.error}.")
        if skipped := sum(lines.skipped for lines in everyone):
            found.append(f"Skipped {counted(skipped, 'damaged or oversized line')} of the transcripts.")
        if any(lines.is_cut for lines in everyone):
            found.append("A transcript is cut off in the middle of a line.")
        return found
