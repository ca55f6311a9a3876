"""Follows all the files that the client writes for one session."""

import math
import time
from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import chain

from ...clients.client import Client, Reader
from ...clients.facts import AgentInfo, Workflow
from ...clients.records import DETAIL, MONEY, Cursor, File, OfAgent, Record
from ...config.prices import Prices
from ...cost.request import Request
from ...system.jsonl import Rewritten
from ...text.numbers import counted
from .key_set import CommonKeys, KeySet
from .records import MAIN, Run
from .requests import Requests
from .runs import MainTranscript, Transcript
from .subtotal import Subtotal
from .tool_calls import LeanToolCalls, ToolCalls


@dataclass
class AgentFile:
    transcript: Transcript
    file: File
    reader: Reader | None  # None for an agent whose records lie in the main transcript.
    info: AgentInfo


def _new_records(reader: Reader) -> Iterator[Record]:
    return chain.from_iterable(reader.records())


class TranscriptSet:
    def __init__(
        self, client: Client, path: str, session_id: str, prices: Prices, lean: bool = False
    ) -> None:
        self.client, self.path, self._session_id, self._prices = client, path, session_id, prices
        self.was_rewritten, self._is_lean = False, lean
        self._keys_of_origins = (frozenset[str](), KeySet())  # The origins that were read, and their keys.
        self._begin()

    def _begin(self) -> None:
        file = File("main", self.path, self._session_id)
        self.requests = Requests(self._prices, self._is_lean)
        self.tool_calls = LeanToolCalls() if self._is_lean else ToolCalls()
        self.main = MainTranscript(self.client, self.requests, self.tool_calls, self._is_lean)
        self.reader, self._side_files = self.client.read(file, Cursor(), DETAIL), self.client.side_files(file)
        self.agents: dict[str, AgentFile] = {}
        self.unread: dict[str, AgentFile] = {}  # The agents that there was no time for yet.
        self.compacting: list[Run] = []  # One for each request that made a summary; if lean, one for all.
        self._compactions: dict[str, Reader] = {}

    @property
    def workflows(self) -> dict[str, Workflow]:
        return self._side_files.workflows if self._side_files else {}

    def catch_up(
        self, watched: list[str] | None = None, patience_s: float = math.inf, are_all: bool = False
    ) -> bool:
        """Returns whether anything is new. Until something is, only the `watched` agents are looked at.

        If they `are_all` that can be at work, the other agents are not looked at even then.
        """
        deadline = time.monotonic() + patience_s
        try:
            changed = bool(self.path) and self._catch_up(watched, are_all)
            while self.unread:
                agent_id, agent = self.unread.popitem()
                self.agents[agent_id], changed = agent, self._read_agent(agent) or True
                if time.monotonic() > deadline:
                    break
            return changed
        except Rewritten:
            self.was_rewritten = True
            self._begin()
            return self.catch_up(None, patience_s) or True

    def _catch_up(self, watched: list[str] | None, are_all: bool) -> bool:
        has_grown = self.reader.has_changed()
        files = self._side_files.catch_up(has_grown or watched is None) if self._side_files else None
        changed = has_grown or files is not None
        for file in files or ():
            self._add_file(file)
        for record in _new_records(self.reader) if has_grown else ():
            if isinstance(record, OfAgent):
                self._add_inline(record)
            else:
                self.main.add(record)
        for reader in [each for each in self._compactions.values() if each.has_changed()]:
            changed = True
            for request in (each for each in _new_records(reader) if isinstance(each, Request)):
                if not (self._is_lean and self.compacting):
                    run = Run(self.client, MAIN, "compaction", request.at, request.at, outcome="done")
                    self.compacting.append(run)
                self.requests.add(request, self.compacting[-1])
        others = dict(self.agents)
        for agent_id in watched or ():
            changed |= agent_id in others and self._read_agent(others.pop(agent_id))
        # Whatever wakes an agent is first written somewhere else.
        if watched is None or (changed and not are_all):
            for agent in others.values():
                changed |= self._read_agent(agent)
        return changed

    def _new_agent(self, file: File, reader: Reader | None, call_id: str = "") -> AgentFile:
        transcript = Transcript(self.client, file.agent_id, self.requests, self.tool_calls, self._is_lean)
        return AgentFile(transcript, file, reader, AgentInfo(call_id=call_id))

    def _add_file(self, file: File) -> None:
        agent = self.agents.get(file.agent_id) or self.unread.get(file.agent_id)
        if file.kind == "compactions" and file.path not in self._compactions:
            self._compactions[file.path] = self.client.read(file, Cursor(), MONEY)
        elif file.kind == "agent" and file.agent_id and not (agent and agent.reader):
            self.unread[file.agent_id] = self._new_agent(file, self.client.read(file, Cursor(), DETAIL))

    def _add_inline(self, given: OfAgent) -> None:
        agent = self.agents.get(given.agent_id) or self.unread.get(given.agent_id)
        if given.agent_id and not agent:
            file = File("agent", "", self._session_id, given.agent_id)
            agent = self.agents[given.agent_id] = self._new_agent(file, None, given.call_id)
            agent.transcript.cwd = self.main.cwd
        for record in given.records:
            if agent and not agent.reader:
                agent.transcript.add(record)
            elif isinstance(record, Request):  # If the agent's own file has it too, it moves there.
                self.main.charge(record, self.main.run_at(record.at))

    def _read_agent(self, agent: AgentFile) -> bool:
        if not agent.reader:
            return False
        before, agent.info = agent.info, self.client.agent_info(agent.file.path) or agent.info
        if has_grown := agent.reader.has_changed():
            for record in _new_records(agent.reader):
                agent.transcript.add(record)
            if self._is_lean and agent.info.description and agent.transcript.runs:
                agent.transcript.runs[0].prompt = ""  # It is not needed to name the agent.
        return has_grown or agent.info is not before

    def _read_origins(self) -> tuple[frozenset[str], KeySet]:
        """A pane calls this from a thread, so the keys are replaced and never changed."""
        known, keys = self._keys_of_origins
        if new := self.main.origins - known:
            client = self.client
            requests = (client.records_in(client.transcript_of(origin), origin, Request) for origin in new)
            keys = KeySet(chain(keys, (each.key for each in chain.from_iterable(requests))))
            known, keys = self._keys_of_origins = (known | new, keys)
        return known, keys

    def copied_keys(self) -> Set[int]:
        """The requests that a fork copied. Slow the first time: it reads the sessions that rows name.

        After a `/clear`, rows name another session too, but that session does not have their requests.
        """
        return CommonKeys(self._read_origins()[1], self.requests.by_key)

    def copied(self) -> Subtotal | None:
        """What those requests cost. None if no row names another session that has requests."""
        origins, keys = self._read_origins()
        return self.requests.subtotal(origins, lambda key, _: key in keys) if keys else None

    def inherited_usd(self) -> float:
        return self.requests.tally_of(self.requests.by_key[key] for key in self.copied_keys()).usd

    def problems(self) -> list[str]:
        """What the user should know before trusting the figures."""
        found = ["A transcript was cut or rewritten, and was read again."] if self.was_rewritten else []
        if self.unread:
            found.append(f"Still reading: {len(self.unread)} of the agents are not counted yet.")
        readers = [self.reader, *(agent.reader for agent in self.agents.values() if agent.reader)]
        for reader in [each for each in readers if each.problem][:1]:
            whose = "The transcript" if reader is self.reader else "An agent's transcript"
            found.append(f"{whose} cannot be read: {reader.problem}.")
        if skipped := sum(reader.cursor.skipped for reader in readers):
            found.append(f"Skipped {counted(skipped, 'damaged or oversized line')} of the transcripts.")
        if any(reader.is_cut() for reader in readers):
            found.append("A transcript is cut off in the middle of a line.")
        return found
