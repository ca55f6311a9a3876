"""A session and its agents, as people of the city: where each is, and what it does there."""

from collections.abc import Iterator
from functools import lru_cache

from ..alerts.needs import open_requests
from ..history.index.records import ACTIONS, actor_of
from ..model.tracker import Tracker
from ..reports.board import Entry, open_call
from ..sources.agent_files import meta_path_of, read_meta
from ..state import files
from ..state.activity import running_agents
from ..state.codec import Json
from ..text.clean import printable, summary
from ..text.folders import relative
from ..text.times import iso
from .buildings import SQUARE, TOWN_HALL, Zoning
from .deeds import inhabitant_id
from .diary import Diary


@lru_cache(1024)
def _task_and_parent(path: str, _stamp: files.Stamp | None) -> tuple[str, str]:
    meta = read_meta(path)
    return summary(meta.description or meta.name, 80), meta.parent_id


def _doing(tracker: Tracker, diary: Diary, agent: str, zoning: Zoning) -> Json:
    """Between two calls it stays where it last worked."""
    profile = diary.profiles.get(actor_of(agent))
    last = profile and profile.last
    if found := open_call(tracker, [agent]):
        tool = found[0].tool
        text = found[0].text
        since = found[1]
        is_running = True
    elif tracker.registered and (call := tracker.tail.last_call):
        (tool, text), since, is_running = call, 0.0, False
    elif last and last.kind in (*ACTIONS, "prompt"):
        tool = last.tool
        text = last.text
        since = last.at
        is_running = False
    else:
        return {}
    action = {
        "tool": summary(tool) or None,
        "text": summary(relative(text, diary.project)),
        "since": iso(since),
        "running": is_running,
    }
    return {"building": zoning.of_tool(tool) if tool else TOWN_HALL, "action": action}


def of_session(entry: Entry, project: str) -> Json:
    context = entry.context
    return {
        "id": entry.id,
        "session_id": entry.id,
        "parent_id": None,
        "agent_id": None,
        "type": None,
        "project": project or None,
        "nickname": entry.origin.name or None,
        "task": entry.title or entry.prompt or None,
        "branch": entry.origin.branch or None,
        "status": entry.state,
        "flags": list(entry.flags),
        "resumes_at": iso(entry.resumes_at),
        "since": iso(entry.since),
        "building": {"working": TOWN_HALL, "waiting": TOWN_HALL, "ended": None}.get(entry.state, SQUARE),
        "action": None,
        "cost_usd": entry.cost_usd,
        "context_tokens": context and context.tokens,
        "context_percent": context and context.percent,
        "pane": summary(entry.origin.pane) or None,
        "command": summary(entry.remedy, 2000) or None,
    }


def of_family(entry: Entry, tracker: Tracker, diary: Diary, zoning: Zoning) -> Iterator[Json]:
    lead = of_session(entry, diary.project)
    yield lead | (_doing(tracker, diary, "", zoning) if entry.state in ("working", "waiting") else {})
    running = running_agents(tracker.live, tracker.slow)
    askers = {each.agent_id for each in open_requests(tracker) if entry.state == "waiting"}
    for name in running:
        agent, path = tracker.live.agents.by_id.get(name), meta_path_of(tracker.known.transcript, name)
        task, parent = _task_and_parent(path, files.stamp(path))
        own: Json = {
            "id": inhabitant_id(entry.id, actor_of(name)),
            "parent_id": inhabitant_id(entry.id, actor_of(parent) if parent in running else 0),
            "agent_id": printable(name),
            "type": summary(agent.type if agent else "", 80) or "agent",
            "task": task or None,
            "status": entry.state
            if entry.state in ("held", "idle")
            else "waiting"
            if name in askers
            else "working",
            "since": iso(agent and agent.started_at),
            "building": TOWN_HALL,
        }
        unshared = dict.fromkeys(("nickname", "cost_usd", "context_tokens", "context_percent", "command"))
        yield lead | unshared | own | _doing(tracker, diary, name, zoning)
