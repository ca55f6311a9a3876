"""Asks Claude Code to count a session's context. That calls no model, but makes some 26 counting requests."""

import os
import shutil

from ...config.errors import CockpitError
from ...state.codec import Json, items, number, string, table
from ...system import subprocesses
from ..client import Setup
from ..decoding import fields_in
from ..facts import ContextCount

TIMEOUT_S = 60
_QUIETLY = ("--fork-session", "--no-session-persistence", "--settings", '{"disableAllHooks":true}')
_AS_JSON = ("--output-format", "stream-json", "--verbose")


def count_context(setup: Setup, session_id: str) -> ContextCount:
    """Uses the running client's environment, so that the conversation goes only where it already goes."""
    given = (setup.process and setup.process.environment()) or {**os.environ, **setup.client.environment()}
    env = {name: value for name, value in given.items() if value is not None and not name.startswith("TMUX")}
    client = shutil.which("claude", path=env.get("PATH"))
    if not client:
        raise CockpitError("there is no `claude` on PATH to do the counting")
    command = [client, "-p", "/context", f"--resume={session_id}", *_QUIETLY, *_AS_JSON]
    done = subprocesses.run(command, setup.project or "/", TIMEOUT_S, env, max_bytes=4 << 20)
    for line in done.out.split(b"\n"):
        if usage := table(fields_in(line).get("context_usage")):
            return _count(usage)
    raise CockpitError(os.fsdecode(done.err).strip() or "Claude Code printed no count")


def _count(usage: Json) -> ContextCount:
    used = [each for each in map(table, items(usage.get("categories"))) if each.get("kind") == "used"]
    kinds = {"memory_files": "Memory", "mcp_tools": "Tool", "agents": "Agent", "skills": "Skill"}
    named: list[tuple[float, str, str]] = []
    for key, kind in kinds.items():
        for each in map(table, items(usage.get(key))):
            name = string(each.get("name") or each.get("path") or each.get("agent_type"))
            named.append((number(each.get("tokens")) or 0, kind, name))
    categories = {string(each.get("name")): number(each.get("tokens")) or 0 for each in used}
    return ContextCount(number(usage.get("total_tokens")) or 0, categories, sorted(named, reverse=True)[:8])
