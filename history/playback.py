"""One session of a replay, as a session that the tabs can follow."""

import math
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from ..clients.catalog import client_at, kind_of_tool
from ..clients.records import Input, Place, Record, Reply, ToolEnd, ToolStart, is_there
from ..config import paths
from ..sessions.ref import SessionRef
from .index.records import ACTIONS, MAIN
from .timeline import Part


def _stand_in(part: Part) -> Iterator[Record]:
    """For a session whose transcript is gone: its prompts and tool calls, as far as the history has them."""
    errors = {event.call: event.text for event in part.events if event.kind == "failure"}
    yield Place(part.project, part.id, "", "", part.events[0].at)
    for event in part.events:
        if event.kind == "prompt":
            yield Input(event.at, "person", event.text or "…")
        elif event.kind == "answer" and event.agent == MAIN:
            yield Reply(event.at, "done")
        elif event.kind in ACTIONS:
            start = ToolStart(event.at, f"call{event.key}", event.tool, kind_of_tool(event.tool), event.text)
            yield start
            status = "failed" if event.key in errors else "done"
            yield ToolEnd(event.at + (event.seconds or 0), start.id, start, status, errors.get(event.key, ""))


class Playback:
    def __init__(self, part: Part, folder: Path) -> None:
        self.at, self._folder = 0.0, folder
        copy, profile = folder / f"replay-{folder.name}.jsonl", part.profile  # No journal has this id.
        folder.mkdir(parents=True)
        self._replay = (
            client_at(profile).replay(part.transcript, copy, []) if os.path.isfile(part.transcript) else None
        )
        self.lacks = ""  # Why only its events are played.
        if not self._replay:  # The first client can play any session's events.
            self.lacks = f"Of {client_at(profile).title}, only prompts and calls are replayed."
            if not is_there(part.transcript):
                self.lacks = "Its transcript is gone: only prompts and calls are left."
            profile = paths.profile()
            self._replay = client_at(profile).replay("/nothing", copy, list(_stand_in(part)))
        # The session gets this process's pid, so that the tabs take it for live.
        self.ref = SessionRef(copy.stem, profile, str(copy), part.project, os.getpid(), seen_at=math.inf)

    def play(self, until: float) -> None:
        """Plays forward only."""
        self.at = until
        if self._replay:
            self._replay.play(until)

    def close(self) -> None:
        if self._replay:
            self._replay.close()
        shutil.rmtree(self._folder, ignore_errors=True)
