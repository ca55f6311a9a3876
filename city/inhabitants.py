"""A session and its agents as inhabitants of the city: where each is, and what each does there."""

from collections.abc import Iterator

from ..alerts.reasons import AlertReason, askers
from ..clients.facts import AgentInfo
from ..history.index.records import ACTIONS, actor_of
from ..reports.session_entry import Entry, open_call
from ..sessions.live.watcher import Watcher
from ..state.activity import running_agents
from ..state.codec import Json
from ..text.clean import printable, summary
from ..text.folders import relative
from ..text.times import iso
from .buildings import SQUARE, TOWN_HALL, BuildingMap
from .events import SessionEvents, inhabitant_id

_SESSIONS_OWN = ("nickname", "cost_usd", "context_tokens", "context_percent", "command", "said")


def _activity(watcher: Watcher, events: SessionEvents, agent: str, building_map: BuildingMap) -> Json:
    """An inhabitant's building and action. Between tool calls, the inhabitant stays where it last worked."""
    profile = events.profiles.get(actor_of(agent))
    last = profile and profile.last
    if found := open_call(watcher, [agent]):
        tool, text, since, is_running = found[0].tool, found[0].text, found[1], True
    elif watcher.registered and (call := watcher.tail.last_call):
        (tool, text), since, is_running = call, 0.0, False
    elif last and last.kind in (*ACTIONS, "prompt"):
        tool, text, since, is_running = last.tool, last.text, last.at, False
    else:
        return {}
    action = {
        "tool": summary(tool) or None,
        "text": summary(relative(text, events.project)),
        "since": iso(since),
        "running": is_running,
    }
    return {"building": building_map.of_tool(tool) if tool else TOWN_HALL, "action": action}


def waits_of(entry: Entry, watcher: Watcher) -> list[tuple[str, AlertReason]]:
    """Each request that the session waits on, with the id of the inhabitant that asks."""
    if entry.state != "waiting" or not entry.reason:
        return []
    return [(inhabitant_id(entry.id, actor_of(agent)), wait) for agent, wait in askers(watcher, entry.reason)]


def of_session(entry: Entry, project: str) -> Json:
    return {
        "id": entry.id,
        "session_id": entry.id,
        **dict.fromkeys(("parent_id", "agent_id", "type", "action")),
        "project": project or None,
        "nickname": entry.origin.name or None,
        "task": entry.title or entry.prompt or None,
        "building": {"working": TOWN_HALL, "waiting": TOWN_HALL, "ended": None}.get(entry.state, SQUARE),
        **entry.data(),
        "word": entry.word or entry.state,
    }


def gone_home(entry: Entry, project: str, now: float) -> Json:
    """A session that has ended; `entry` is how it last was."""
    ended = Entry(entry.key, entry.origin._replace(pane=""), "ended", now, entry.title, entry.prompt)
    ended.context, ended.cost_usd = entry.context, entry.cost_usd
    return of_session(ended, project)


def with_agents(
    entry: Entry, watcher: Watcher, events: SessionEvents, building_map: BuildingMap
) -> Iterator[Json]:
    """The session, and then each of its running agents."""
    lead = of_session(entry, events.project)
    is_at_work = entry.state in ("working", "waiting")
    yield lead | _activity(watcher, events, "", building_map) if is_at_work else lead
    running = running_agents(watcher.hooks, watcher.keeper)
    waits = dict(reversed(waits_of(entry, watcher)))
    for name in running:
        agent, client = watcher.hooks.agents.by_id.get(name), watcher.ref.client
        info = client.agent_info(client.agent_file(watcher.ref.transcript, name)) or AgentInfo()
        task, parent = summary(info.description or info.name, 80), info.parent_id
        wait = waits.get(own_id := inhabitant_id(entry.id, actor_of(name)))
        status = entry.state if entry.state in ("held", "idle") else "waiting" if wait else "working"
        own: Json = {
            "id": own_id,
            "parent_id": inhabitant_id(entry.id, actor_of(parent) if parent in running else 0),
            "agent_id": printable(name),
            "type": summary(agent.type if agent else "", 80) or "agent",
            "task": task or None,
            "status": status,
            "word": "suspended" if entry.word == "suspended" else status,
            "since": iso(wait.since if wait else agent and agent.started_at),
            "loops": [],
            "collisions": [],
            "building": TOWN_HALL,
        }
        yield lead | dict.fromkeys(_SESSIONS_OWN) | own | _activity(watcher, events, name, building_map)
