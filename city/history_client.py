"""Asks questions about the history, one at a time, each in a worker process."""

import asyncio
import os
import signal
import subprocess
import tempfile
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager, suppress
from datetime import date
from typing import BinaryIO

import msgspec
from msgspec import Struct

from ..config import paths
from ..config.errors import CockpitError
from ..state.log import log

REFUSED = 3


class Question(Struct):
    about: str
    day: date | None = None
    project: str | None = None
    text: str = ""  # What to search for, or the id of an inhabitant or of a building.
    kind: str = ""
    inhabitant: str = ""  # A session's id stands for its agents too.
    until: float = 1e12
    limit: int = 0


class HistoryClient:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()

    @asynccontextmanager
    async def ask(self, question: Question) -> AsyncGenerator[BinaryIO]:
        """Yields the answer as a file, since a day's events can be megabytes."""
        with tempfile.TemporaryFile() as answer:
            async with self._turn:
                command, pipe = paths.module_command("city.history_worker"), subprocess.PIPE
                child = subprocess.Popen(
                    command, stdin=pipe, stdout=answer, stderr=pipe, start_new_session=True
                )
                try:
                    said = (await asyncio.to_thread(child.communicate, msgspec.json.encode(question)))[1]
                finally:
                    if child.returncode is None:  # The request was cancelled. The index survives a kill.
                        # macOS refuses to signal a zombie.
                        with suppress(ProcessLookupError, PermissionError):
                            os.killpg(child.pid, signal.SIGKILL)
            answer.seek(0)
            if child.returncode == REFUSED:
                raise CockpitError(msgspec.json.decode(answer.read())["error"])
            if child.returncode:
                log("city", cause := said.decode(errors="replace").strip().rpartition("\n")[2])
                raise OSError(f"the history could not be read: {cause}")
            yield answer
