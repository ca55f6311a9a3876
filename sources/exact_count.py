"""Has Claude Code count a session's context. It calls no model, but makes some 26 counting requests."""

import os
import shutil
from dataclasses import dataclass

from ..config import paths
from ..config.errors import CockpitError
from ..state.codec import Json, items, number, string, table
from . import programs
from .transcripts.rows import decoded

TIMEOUT_S = 60
_QUIETLY = ("--fork-session", "--no-session-persistence", "--settings", '{"disableAllHooks":true}')


@dataclass(frozen=True)
class Count:
    total: float
    categories: dict[str, float]
    largest: list[tuple[float, str, str]]  # tokens, kind, name


def count_context(session_id: str, project: str, profile: str, env: dict[str, str] | None) -> Count:
    """`env` is the running client's own, so that the conversation goes only where it already goes."""
    env = {name: value for name, value in (env or os.environ).items() if not name.startswith("TMUX")}
    if profile != paths.profile():
        env.setdefault("CLAUDE_CONFIG_DIR", profile)
    client = shutil.which("claude", path=env.get("PATH"))
    if not client:
        raise CockpitError("there is no `claude` on PATH to do the counting")
    command = [
        client,
        "-p",
        "/context",
        f"--resume={session_id}",
        *_QUIETLY,
        "--output-format",
        "stream-json",
    ]
    done = programs.run([*command, "--verbose"], project, TIMEOUT_S, env, max_bytes=4 << 20)
    for line in done.out.split(b"\n"):
        if usage := table(table(decoded(line)).get("context_usage")):
            return _count(usage)
    raise CockpitError(os.fsdecode(done.err).strip() or "Claude Code printed no count")


def _count(usage: Json) -> Count:
    used = [each for each in map(table, items(usage.get("categories"))) if each.get("kind") == "used"]
    kinds = {"memory_files": "Memory", "mcp_tools": "Tool", "agents": "Agent", "skills": "Skill"}
    named = [
        (
            number(each.get("tokens")) or 0,
            kind,
            string(each.get("name") or each.get("path") or each.get("agent_type")),
        )
        for key, kind in kinds.items()
        for each in map(table, items(usage.get(key)))
    ]
    categories = {string(each.get("name")): number(each.get("tokens")) or 0 for each in used}
    return Count(number(usage.get("total_tokens")) or 0, categories, sorted(named, reverse=True)[:8])
