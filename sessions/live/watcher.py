"""Follows one session's cached state, registry entry and process. The keeper and every view use it."""

import time
from dataclasses import replace
from typing import Literal

from ...clients.client import Client, Listing, Setup
from ...clients.facts import RegistryEntry
from ...config import paths
from ...hooks.events import ENVIRONMENT
from ...state import codec, files, fold, journal
from ...state.activity import running_agents
from ...state.hook_state import HookState
from ...state.journal import Event
from ...state.keeper_state import KeeperState, keeper_state_path
from ...state.prompts import JITTER_S
from ...state.statusline_state import StatuslineState, statusline_state_path
from ...system.process import ClientProcess
from ...system.stamps import Stamps, Written
from ...text.replies import Said
from ..ref import QUIET_S, SessionRef, last_seen_at, placed, ref_from_state
from . import shared
from .ended_calls import EndedCalls
from .loops import Loop, Streaks, recalled
from .missed_ends import note_agent_ends, note_turn_end
from .open_calls import OpenCalls
from .transcript_end import TranscriptEnd

_QUESTION_BYTES = 8 << 20  # How far back in the journal an open question is looked for.
_ENDED_RECALLED = 8  # The calls that may have ended while the keeper started.
_QUESTIONS = tuple(f'"{name}'.encode() for name in (journal.PERMISSION, journal.FORM, journal.NOTIFICATION))
Depth = Literal["registry", "journal", "everything"]


class Watcher:
    def __init__(
        self,
        session_id: str,
        keeps: bool,
        found: SessionRef | None = None,
        registered: bool = False,
        open_calls: OpenCalls | None = None,
    ) -> None:
        """Only the keeper's watcher `keeps` what it finds.

        `found` stands until a hook tells of a later process. A `registered` session runs no hooks.
        """
        self.id, self.registered, self._keeps, self._found = session_id, registered, keeps, found
        self.ref: SessionRef = found or SessionRef(session_id, paths.profile())
        self.hooks, self.statusline = HookState(), StatuslineState()
        self.open_calls = open_calls or OpenCalls()
        self.open_calls.ended = EndedCalls() if keeps and not registered else None
        self.keeper, self.entry, self.tail = KeeperState(), RegistryEntry(), TranscriptEnd()
        self.process: ClientProcess | None = None
        self.teammate = self.team = ""  # The names of a teammate in a pane, and of its team.
        self.mark = paths.active_mark(session_id)
        self.version = 0  # Rises with any news but a budget's figure, which changes with every reply.
        self._journal_path, self._keeper_path = paths.journal(session_id), keeper_state_path(session_id)
        self._statusline_path = statusline_state_path(session_id)
        self._listed: tuple[Client, Listing] | None = None  # Where its entry is.
        self._stamps, self._streaks = Stamps(), Streaks()
        self._is_shared = self.was_placed = False
        self._inherited: dict[str, str] | None = None
        self._saved = Written(self._keeper_path)

    @property
    def pid(self) -> int:
        return self.ref.pid

    @property
    def has_keeper_state(self) -> bool:
        return bool(self._stamps.get(self._keeper_path))

    @property
    def cwd(self) -> str:
        return self.statusline.cwd or self.hooks.cwd or self.ref.project

    @property
    def is_idle(self) -> bool:
        return self.keeper.is_idle

    @property
    def said(self) -> Said | None:
        """How the reply ends with which the conversation's latest turn ended."""
        return self.tail.reply.said(self.hooks)

    @property
    def is_users(self) -> bool:
        """Whether its replies are for the user, and not for a lead or a script."""
        return bool(self.ref.attended or self.entry.job_id) and not self.teammate

    @property
    def setup(self) -> Setup:
        return self.ref.client.setup(self.ref.project, self.process)

    def variable(self, name: str) -> str:
        """A variable of the session's environment. Without hooks, it is read from the process."""
        if self.hooks.env is not None and self.hooks.pid == self.pid and not self._is_shared:
            return self.hooks.env.get(name, "")
        if self._inherited is None:
            env = (self.process and self.process.environment()) or {}
            self._inherited = {name: env[name] for name in ENVIRONMENT if name in env}
        return self._inherited.get(name, "")

    def glance(self, depth: Depth) -> bool:
        """The quick look, several times a second. Returns whether anything is new.

        If nothing is new down to `depth`, the other files are not looked at.
        """
        changed = self._read_registry()
        if not changed and depth == "registry":
            return False
        stamp = files.stamp(self._journal_path)
        if not changed and depth == "journal" and stamp == self._stamps.get("journal"):
            return False
        is_first, has_moved = "journal" not in self._stamps, False
        if has_loaded := (is_first or not self._keeps) and self._stamps.is_new(self._keeper_path):
            changed |= self._load_keeper_state()
        if self._stamps.differs("journal", stamp) or is_first:
            self._fold(stamp, is_first)
            has_moved = True
        if self._stamps.is_new(self._statusline_path):
            self.statusline = StatuslineState.load(self._statusline_path) or self.statusline
            has_moved = True
        if has_moved or changed:
            self.locate()
        if is_first:
            self._recall()
        if self._is_shared and (has_moved or changed or self.tail.has_grown()):
            self._read_transcript()
            has_moved = True
        self.version += changed or has_moved
        return changed or has_moved or has_loaded

    def _load_keeper_state(self) -> bool:
        """Returns whether more than a budget's figure is new."""
        before, loaded = self.keeper, KeeperState.load(self._keeper_path)
        if loaded is None:
            return False
        self.keeper, loaded.ended, loaded.teammate = loaded, False, before.teammate
        self._copy_entry()
        held_at = loaded.budget and loaded.is_held and loaded.budget.held_at
        return self._stamps.differs("found by the keeper", codec.dumps(vars(loaded) | {"budget": held_at}))

    def _fold(self, stamp: files.Stamp | None, is_first: bool) -> None:
        events = None if is_first else fold.follow(self.hooks, self.id, stamp)
        if events is None:
            while fold.is_far_behind(self.id) and fold.advance(self.id):
                pass  # The cache was deleted.
            self.hooks = fold.current(self.id)
            if not is_first:
                self._recall()
        else:
            self.open_calls.add(events)
            self._streaks.add(events)
        if self._keeps and (events is None or (events and events[-1].event == journal.READING)):
            fold.keep(self.id, self.hooks)  # A hook keeps the fold of its own events.

    def _recall(self) -> None:
        """Reads the end of the journal for the calls, questions and streaks that are open."""
        self._streaks = recalled(self.id, self.hooks)
        open_calls, askers = self.open_calls, self.hooks.open_questions()
        open_calls.add(self._last_events(open_calls.recalled_bytes[self.is_idle]))
        if open_calls.ended:
            del open_calls.ended.calls[:-_ENDED_RECALLED], open_calls.ended.pauses[:]
        if self.keeper.status == "waiting" or askers:
            open_calls.add(self._last_events(_QUESTION_BYTES, _QUESTIONS))
        for request in filter(None, map(open_calls.requests.get, askers)):
            if not (
                self.is_idle or open_calls.call_of(request)
            ):  # Other agents have filled the journal since.
                own = OpenCalls()
                sign = request.agent_id or request.tool
                own.add(self._last_events(_QUESTION_BYTES, (f'"{sign}"'.encode(),)))
                open_calls.add(filter(None, [own.call_of(request)]))

    def _last_events(self, most_bytes: int, only: tuple[bytes, ...] = ()) -> list[Event]:
        start = max(0, self.hooks.offset - most_bytes)
        try:
            return (
                journal.read(self.id, start, self.hooks.offset - start, only)[0] if self.hooks.offset else []
            )
        except OSError:
            return []

    def locate(self, found: SessionRef | None = None) -> None:
        """Works out where the session runs. `found` is a process that only the registry told of."""
        before, self._found = self.ref, found or self._found
        ref = ref_from_state(self.id, self.hooks, self.statusline, last_seen_at(self.id))
        if found := self._found:
            if self.registered or not ref.since or (ref.since < found.since and ref.pid != found.pid):
                ref = found if found.pid else replace(found, seen_at=ref.seen_at)
            else:
                transcript = found.transcript if files.stamp(found.transcript) else ref.transcript
                ref = replace(ref, transcript=transcript, project=ref.project or found.project)
        ref, self._is_shared = placed(ref), ref.is_shared
        if self._stamps.differs("named transcript", ref.transcript) or not before.transcript:
            self.ref = replace(ref, transcript=ref.client.transcript_of(ref.id, ref.transcript))
        else:
            self.ref = replace(ref, transcript=before.transcript)
        if ref.pid != before.pid or not self._listed:
            self.process, self._inherited = ref.process(), None
            self.teammate, self.team = ref.client.teammate_of(self.process) if self.process else ("", "")
            self.keeper.teammate = bool(self.teammate)
        # By process, not by the id in the entry: that lags behind a `/clear`.
        if (listed := (ref.client, ref.listing)) != self._listed:
            self._listed = listed
            self._read_registry()
        if self._is_shared and self._keeps and self.entry.session_id and not self.registered:
            self.was_placed = True
            is_known = self.hooks.pid == ref.pid and self.hooks.ended_at < self.hooks.pid_at
            if not is_known and self._stamps.differs("placed", (ref.pid, self.hooks.pid_at)):
                shared.note_place(self)
        if self._found and not self.hooks.pid and not self.statusline.since and self.entry.session_id:
            self.ref = replace(self.ref, ended=self.entry.session_id != ref.id)  # A `/clear` with no hooks.

    def has_same_entry(self) -> bool:
        return self._entry_stamp() == self._stamps.get("registry")

    def _entry_stamp(self) -> object:
        return self._listed and self._listed[0].registry_stamp(self._listed[1])

    def _read_registry(self) -> bool:
        if not self._stamps.differs("registry", stamp := self._entry_stamp()):
            return False
        entry = self.ref.entry() if stamp else RegistryEntry()
        if entry is None:
            self._stamps["registry"] = "unread"  # Caught in the middle of a write.
            return False
        self.entry = entry
        self._copy_entry()
        return True

    def _copy_entry(self) -> None:
        keeper, entry = self.keeper, self.entry
        keeper.status, keeper.status_at, keeper.waiting_for = entry.status, entry.status_at, entry.waiting_for

    def note_suspension(self, now: float) -> bool:
        """Returns whether the process has been suspended or continued since the last call."""
        before = bool(self.keeper.suspended_at)
        self.keeper.note_suspension(bool(self.process and self.process.is_suspended()), now)
        return before != bool(self.keeper.suspended_at)

    def study(self, now: float, has_stirred: bool = False) -> bool:
        """The longer look, for what no hook tells. Returns whether anything was found."""
        keeper, before = self.keeper, dict(vars(self.keeper))
        self._read_transcript()
        if keeper.suspended_at or not has_stirred:  # A process that has just written is running.
            self.note_suspension(now)
        note_turn_end(self.hooks, keeper, self.tail.interrupted_at, now)
        note_agent_ends(self.hooks, keeper, self.ref, now)
        return vars(keeper) != before

    def _read_transcript(self) -> None:
        self.tail.catch_up(self.ref, self.keeper)
        if self._is_shared:
            shared.take_figures(self)
            shared.take_turn(self)

    def has_late_rows(self) -> bool:
        """Whether the transcript has grown since the turn's end. Its last reply can follow the Stop hook."""
        return self.tail.has_grown() and bool(self.hooks.stopped_at())

    def review(self) -> None:
        """The rare look, at what changes with no event."""
        ref, setup = self.ref, self.setup
        if self._stamps.differs("settings", (ref.pid, ref.profile, list(map(files.stamp, setup.files())))):
            self.keeper.settings = setup.settings() or self.keeper.settings
        if not ref.transcript:
            self.locate()

    def calls_at_work(self, agents: list[str] | None = None) -> list[tuple[Event, float]]:
        """The open calls of these agents, or of all, each with when it began. "" is the main conversation."""
        hooks, keeper, open_calls = self.hooks, self.keeper, self.open_calls
        agents = [*running_agents(hooks, keeper), *[""] * (not self.is_idle)] if agents is None else agents
        is_alone, found = len(agents) < 2 and not any(agents), list[tuple[Event, float]]()
        for call in open_calls.running(agents, max(hooks.valid_from, keeper.turn_over_at if is_alone else 0)):
            request = open_calls.requests.get(call.agent_id)
            was_asked = request and request.tool == call.tool and request.t > call.t - 1
            found.append(
                (call, max(call.t, keeper.status_at) if was_asked else call.t)
            )  # Approval starts it.
        return [] if self.registered else found

    def loops(self, at_least: int, since: float = 0.0) -> list[Loop]:
        """The open streaks that have `at_least` failures later than `since`, the oldest first."""
        return self._streaks.loops(at_least, since, self._run_over_at)

    def _run_over_at(self, agent_id: str) -> float:
        """No failure up to this time is of the agent's present run. This covers ends that fired no hook."""
        hooks, keeper = self.hooks, self.keeper
        if not agent_id:
            return max(hooks.valid_from, keeper.turn_over_at)
        if agent_id in hooks.agents.by_id and agent_id not in running_agents(hooks, keeper):
            return float("inf")
        return max(hooks.valid_from, (keeper.agents_over_at or {}).get(agent_id, 0))

    def agents_left_running(self) -> list[str]:
        """The agents that were running at the session's end. They run on if that was a `/clear`."""
        over_at = self.keeper.agents_over_at or {}
        running = self.hooks.agents.running(self.hooks.started_at - JITTER_S / 2)
        return [name for name, agent in running.items() if agent.alive_at > over_at.get(name, 0)]

    def is_of_an_earlier_process(self, at: float) -> bool:
        """Whether work that was last seen `at` ended with a client that has since been started again."""
        if self.hooks.env is None and not self.statusline.since:
            return at < self.ref.since  # By the registry.
        return self.hooks.started_by in ("resume", "fork") and at < self.hooks.started_at

    def has_left(self) -> bool:
        """Whether the session's hooks or its registry entry say that it has ended."""
        if self._is_shared:
            return not self.ref.is_alive(time.time())
        if not self.registered:
            return self.ref.ended
        has_said_so = self.hooks.ended_at > self.ref.since and self.hooks.ended_pid == self.pid
        return has_said_so or self.entry.session_id != self.ref.id

    def has_died(self, now: float, surely: bool) -> bool:
        """Only `surely` tells the process from a zombie, or from a later process with the same pid."""
        if self._is_shared:
            return not self.ref.is_alive(now)
        if self.process:
            return not (self.process.is_alive() if surely else self.process.is_there())
        return now - last_seen_at(self.id) > QUIET_S

    def save(self) -> None:
        self._saved.keep(self.keeper)
