"""Checks what Claude Code runs, by running it: the launchers, and the keeper that they start."""

import json
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from ...config import paths, places
from ...keeper.control import keeper_pid
from ...state import files, presence
from ...system import subprocesses
from ...text.numbers import counted
from .. import launchers
from .finding import Finding
from .settings import install_command

_TIMEOUT_S = 15
_SAMPLE = {"session_id": "doctor", "hook_event_name": "Stop", "cost": {"total_cost_usd": 1.23}}
_RECENT_S = 60


def _trial(name: str, command: str) -> str | None:
    """Why the command does not work, or None. The sample session is stored in a scratch folder."""
    python, launcher = launchers.named_by(command) or ("", "")
    for path in (python, launcher):
        if not os.path.exists(path):
            return f"{path} is gone"
    with tempfile.TemporaryDirectory() as scratch:
        env = {"HOME": scratch, "NO_COLOR": "1"}
        copy = f"{scratch}/.local/state{launchers.MARK}{os.path.basename(launcher)}"
        files.replace(copy, files.read(launcher))
        folders = (scratch, f"{scratch}/.config", f"{scratch}/.cache")
        files.replace(f"{os.path.dirname(copy)}/{places.FILE_NAME}", os.fsencode("\0".join(folders)))
        # As if a keeper were on its way, so that none is started.
        files.touch(f"{scratch}/.cache/agent-cockpit/{os.path.basename(presence.start_mark())}")
        try:
            done = subprocesses.run(
                ["/bin/sh", "-c", launchers.guarded(python, copy)],
                "/",
                _TIMEOUT_S,
                env,
                json.dumps(_SAMPLE).encode(),
            )
        except OSError as error:
            return f"{launcher} {error}"
        if done.code or done.err:
            return f"{launcher} exited with {done.code}: {done.problem[-300:]}"
        worked = b"$1.23" in done.out if name == "statusline" else any(Path(scratch).rglob("doctor.jsonl"))
    return None if worked else f"{launcher} does nothing: the package that it names is gone or damaged"


def check_launchers(commands: dict[str, tuple[str, str]]) -> Iterator[Finding]:
    findings = [
        Finding("launcher", "fail", cause, f"Run {install_command(path)} again.")
        for command, (name, path) in commands.items()
        if (cause := _trial(name, command))
    ]
    if findings:
        yield from dict.fromkeys(findings)
    elif commands and not launchers.are_current():
        again = f"Run {install_command(next(iter(commands.values()))[1])} to use this one."
        yield Finding(
            "launcher",
            "warn",
            "the scripts that the client runs work, but are of another copy or version of the package",
            again,
        )
    elif commands:
        yield Finding("launcher", "ok", "the status line draws and the hook records")


def check_keeper(commands: dict[str, tuple[str, str]]) -> Finding:
    marks = [files.modified_at(str(mark)) for mark in Path(paths.active_dir()).glob("*")]
    if pid := keeper_pid():
        if files.stamp(paths.budgets_file()) and presence.is_stuck(time.time()):
            remedy = f"See the errors below, or run `kill -9 {pid}`: the next hook starts another."
            return Finding(
                "keeper", "fail", f"our background process, {pid}, no longer looks at the budgets", remedy
            )
        return Finding(
            "keeper", "ok", f"our background process runs as {pid}, for {counted(len(marks), 'session')}"
        )
    for python in {(launchers.named_by(command) or ("",))[0] for command in commands}:
        if os.path.exists(python) and (cause := _import_failure(python)):
            remedy = "Reinstall agent-cockpit with pipx or uv, and run `cockpit install`."
            return Finding("keeper", "fail", f"our background process cannot start: {cause}", remedy)
    if time.time() - max(marks, default=0) < _RECENT_S:
        remedy = "The next hook or render starts it. If none does, see the errors below."
        return Finding(
            "keeper",
            "warn",
            "our background process is not running, although a session was just active",
            remedy,
        )
    return Finding("keeper", "ok", "our background process is not running; it starts with the next session")


def _import_failure(python: str) -> str | None:
    env = {os.fsdecode(name): os.fsdecode(value) for name, value in presence.keeper_env().items()}
    try:
        done = subprocesses.run(
            [python, "-P", "-c", "import agent_cockpit.keeper.loop"], "/", _TIMEOUT_S, env
        )
    except OSError as error:
        return str(error)
    return done.last_problem if done.code else None
