"""Codex keeps no list of its live sessions. This makes one, from its processes and their open files."""

import os
import threading
import time
from collections import defaultdict

from ...state import files, fold
from ...system.listing import names_in
from ...system.process import ClientProcess, ProcessesNamed
from ...system.tmux_env import server_of
from ...text.clean import summary
from ..facts import RegistryEntry
from . import rollouts
from .client import folder_in
from .screens import WAITING, Match, Screen, matched, titles_on
from .threads import Thread

_FRESH_S = 0.2
_PROCESSES_S, _OPEN_FILES_S = 2.0, 30.0
_IDLE_TITLES_S, _AFTER_A_FAILURE_S = 3.0, 10.0
_ONE_RUN = ("exec", "e", "review")
_NO_SCREEN = (
    "app-server",
    "mcp-server",
    "exec-server",
    "remote-control",
    "sandbox",
    "login",
    "--remote",
    "--cloud",
)


class Registry:
    def __init__(self, folder: str) -> None:
        self._folder, self._locks = folder, f"{folder}/thread-writer-locks"
        self._processes, self._lock = ProcessesNamed("codex"), threading.Lock()
        self._own: dict[int, Screen | None] = {}  # By process. None for one of another profile.
        self._threads: dict[str, Thread] = {}
        self._holders: dict[str, Screen] = {}  # By thread: the process that runs it.
        self._entries: dict[str, RegistryEntry] = {}
        self._stamp: object = ()
        self._signs: tuple[object, ...] = ()
        self._matches: dict[str, Match] = {}
        self._surveyed_at = self._listed_at = self._opened_at = self._titled_at = self._fails_until = float(
            "-inf"
        )

    def entries(self) -> dict[str, RegistryEntry]:
        """By session."""
        with self._lock:
            if (now := time.monotonic()) - self._surveyed_at >= _FRESH_S:
                self._entries = self._survey(now)
                self._surveyed_at = time.monotonic()
            return self._entries

    def _survey(self, now: float) -> dict[str, RegistryEntry]:
        self._find_threads(now)
        by_session = defaultdict[str, list[Thread]](list)
        for thread in self._threads.values():
            thread.catch_up()
            by_session[thread.session].append(thread)
        sessions = [self._threads[name] for name in by_session if name in self._threads]
        self._match(sessions, now)
        found = {each.id: self._entry(each, by_session[each.id]) for each in sessions}
        # With no screen, a session is listed from the start of a turn until Codex unloads it.
        return {
            name: entry
            for name, entry in found.items()
            if entry.pid or entry.status != "idle" or self._has_worked_unseen(name)
        }

    def _has_worked_unseen(self, name: str) -> bool:
        if self._entries.get(name, RegistryEntry()).job_id:
            return True
        hooks = fold.current(name)
        return not hooks.pid and hooks.pid_at > max(hooks.ended_at, self._threads[name].loaded_at)

    def _find_threads(self, now: float) -> None:
        """A process holds a lock for each thread. An early client only holds the rollout open."""
        stamp, running = files.stamp(self._locks), [each for each in self._own.values() if each]
        has_changed = stamp != self._stamp or not all(each.process.is_there() for each in running)
        if not has_changed and now - self._listed_at < _PROCESSES_S:
            return
        self._stamp, self._listed_at, before = stamp, now, set(self._own)
        is_unused = stamp and all(name.startswith(".") for name in names_in(self._locks))
        processes = {} if is_unused else self._processes.find()
        self._own = {
            pid: self._own[pid] if pid in before else self._screen(pid, each)
            for pid, each in processes.items()
        }
        # A lock's file is there a moment before its process can be seen to hold it.
        is_settled = stamp and time.time() - stamp[0] / 1e9 > 2 * _PROCESSES_S
        if has_changed or before != set(self._own) or not is_settled or now - self._opened_at > _OPEN_FILES_S:
            self._opened_at, self._holders = now, {}
            for holder in filter(None, self._own.values()):
                self._holders |= dict.fromkeys(
                    filter(None, map(self._thread_of, holder.process.open_paths())), holder
                )
            self._threads = {name: self._threads.get(name) or self._loaded(name) for name in self._holders}

    def _screen(self, pid: int, process: ClientProcess) -> Screen | None:
        environment = process.environment()
        is_codex = "sandbox" not in "".join(process.arguments[:1]) and "code-mode" not in "".join(
            process.arguments[:1]
        )
        return (
            Screen(pid, process, environment)
            if is_codex and environment and folder_in(environment) == self._folder
            else None
        )

    def _thread_of(self, path: str) -> str:
        folder, name = os.path.split(path)
        return (
            name.removesuffix(".lock") * (name[0] != ".")
            if folder == self._locks
            else rollouts.thread_of(path)
        )

    def _loaded(self, name: str) -> Thread:
        loaded_at = files.modified_at(f"{self._locks}/{name}.lock")
        return Thread(self._folder, name, max(loaded_at, self._holders[name].started_at))

    def _match(self, sessions: list[Thread], now: float) -> None:
        screens = [each for each in self._own.values() if each and not each.process.has(*_NO_SCREEN)]
        signs = [(each.id, each.name, each.path) for each in sessions], [each.pid for each in screens]
        is_busy = any(
            each.is_busy or time.time() - each.status_at < _IDLE_TITLES_S for each in self._threads.values()
        )
        if sessions and (is_busy or signs != self._signs[:2] or now - self._titled_at >= _IDLE_TITLES_S):
            self._read_titles(screens, now)
        if (present := (*signs, [each.shown_name for each in screens])) == self._signs:
            return
        self._signs, served = present, [each for each in sessions if self._holders[each.id] not in screens]
        self._matches = {}
        for screen in screens[:]:
            if own := [each for each in sessions if self._holders[each.id] is screen]:
                chosen = next(iter(matched([screen], own)), own[-1].id)
                self._matches[chosen] = Match(screen, False)
            if own or screen.process.has(*_ONE_RUN, "--no-daemon") or not screen.process.terminal():
                screens.remove(screen)
        self._matches |= matched(screens, served)

    def _read_titles(self, screens: list[Screen], now: float) -> None:
        self._titled_at = now
        for variable in {each.tmux for each in screens} - {""} if now > self._fails_until else ():
            try:
                titles = titles_on(server_of(variable)[0])
            except OSError:
                titles, self._fails_until = {}, now + _AFTER_A_FAILURE_S
            for screen in (each for each in screens if each.tmux == variable):
                screen.title = titles.get(screen.pane, "")

    def _entry(self, thread: Thread, family: list[Thread]) -> RegistryEntry:
        screen, is_guessed = self._matches.get(thread.id) or (None, False)
        is_run = bool(screen and screen.process.has(*_ONE_RUN))
        status, at = ("busy" if thread.is_busy else "idle"), max(each.status_at for each in family)
        if thread.is_busy:
            at = thread.status_at
        elif any(each.is_busy for each in family):
            status, at = "busy", thread.status_at + 0.001
        if status == "busy" and not is_run and (asked_at := self._asked_at(thread, screen)):
            status, at = "waiting", asked_at
        if (before := self._entries.get(thread.id)) and before.status != "idle" and status != "idle":
            # Nothing is written when the user answers.
            at = (
                max(before.status_at, at * (status == "busy"))
                if status == before.status
                else max(at, time.time() * (status == "busy"))
            )
        return RegistryEntry(
            status,
            at,
            "permission prompt" * (status == "waiting"),
            screen.pid if screen else 0,
            thread.id,
            thread.cwd or (screen.cwd if screen else ""),
            screen.pane if screen else "",
            thread.loaded_at,
            summary(rollouts.name_of(self._folder, thread.id), 60),
            "" if screen else thread.id,
            tmux=screen.tmux if screen else "",
            shown_at=screen.started_at if screen else 0.0,
            is_attended=not is_run,
            is_guessed=is_guessed,
        )

    def _asked_at(self, thread: Thread, screen: Screen | None) -> float:
        """0 if it does not wait. Without a title, an approved command seems to wait until it ends."""
        if screen and screen.shows_work and WAITING not in screen.title:
            return 0.0
        by_hooks = max((at for at, _ in fold.current(thread.id).open_questions().values()), default=0.0)
        if screen and WAITING in screen.title:
            return max(by_hooks, files.modified_at(thread.path))
        return by_hooks * (by_hooks > thread.status_at)
