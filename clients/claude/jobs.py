"""Stops a background session with Claude Code's own command."""

import shutil

from ...config.errors import CockpitError
from ...system import subprocesses
from ...system.process import ClientProcess
from ...text.clean import summary

_TIMEOUT_S = 15
# What the command needs to find the job's daemon. It gets no key.
_PASSED = ("HOME", "PATH", "USER", "TMPDIR", "XDG_RUNTIME_DIR", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_TMPDIR")


def stop(job_id: str, process: ClientProcess) -> None:
    env = {name: value for name, value in (process.environment() or {}).items() if name in _PASSED}
    # An update may have deleted the job's own program.
    program = shutil.which(process.program()) or shutil.which("claude", path=env.get("PATH", "")) or "claude"
    try:
        done = subprocesses.run([program, "stop", job_id], "/", _TIMEOUT_S, env)
    except OSError as error:
        raise CockpitError(f"`claude stop` failed: {error}") from None
    if done.code:
        raise CockpitError(f"`claude stop` failed: {summary(done.problem)}")
