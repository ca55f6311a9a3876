"""Puts questions about the past to a process of their own, one at a time."""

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
    until: float = 1e12
    limit: int = 0


class Archive:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()

    @asynccontextmanager
    async def ask(self, question: Question) -> AsyncGenerator[BinaryIO]:
        """The answer is in a file, since a day's events can be megabytes."""
        with tempfile.TemporaryFile() as answer:
            async with self._turn:
                command, pipe = paths.module_command("city.answers"), subprocess.PIPE
                child = subprocess.Popen(
                    command, stdin=pipe, stdout=answer, stderr=pipe, start_new_session=True
                )
                try:
                    said = (await asyncio.to_thread(child.communicate, msgspec.json.encode(question)))[1]
                finally:
                    if child.returncode is None:  # Nobody waits any more. The index loses nothing.
                        with suppress(ProcessLookupError, PermissionError):  # macOS, of a zombie.
                            os.killpg(child.pid, signal.SIGKILL)
            answer.seek(0)
            if child.returncode == REFUSED:
                raise CockpitError(msgspec.json.decode(answer.read())["error"])
            if child.returncode:
                log("city", cause := said.decode(errors="replace").strip().rpartition("\n")[2])
                raise OSError(f"the history could not be read: {cause}")
            yield answer
