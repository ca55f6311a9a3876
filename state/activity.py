"""Whether a session works or waits, and how many agents run, by its hooks and the keeper's findings."""

from .client import Client
from .live import Live
from .prompts import JITTER_S
from .slow import Slow

_QUESTIONS = {"AskUserQuestion": "question", "ExitPlanMode": "plan"}
_REGISTRY_WAITS = {"permission prompt": "permission", "input needed": "question"}
_FULL_PERCENT = 95  # The last reply that got through can have reported a little less than all.


class Activity:
    __slots__ = ("agents", "detail", "resumes_at", "since", "state")

    def __init__(self, state: str = "idle", since: float = 0.0, detail: str = "", agents: int = 0) -> None:
        self.state = state  # working, waiting, interrupted, failed, limited, suspended or idle
        self.since = since
        self.detail = detail  # What it waits for, or the API's error.
        self.agents = agents
        self.resumes_at = 0.0  # When the limit of one that is limited resets.


def running_agents(live: Live, slow: Slow) -> list[str]:
    over_at = slow.agents_over_at or {}
    agents = live.agents
    running = agents.running(live.valid_from)
    names = [name for name, agent in running.items() if agent.alive_at > over_at.get(name, 0)]
    # Those from before a `/clear` count until this session's own hooks speak of them.
    unheard = (name for name in slow.inherited_agents or () if name not in agents.by_id)
    return names + [name for name in unheard if not agents.listed_at or name in agents.listed]


def conversation(live: Live, slow: Slow) -> tuple[Activity, float]:
    """The main conversation by its hooks, and when they last spoke of it."""
    turns = live.turns()
    if not turns:
        return Activity(), 0.0
    prompt = turns[-1][0]
    heard_at = max(prompt.first_at, prompt.active_at)
    ended_at, outcome = prompt.end or (
        slow.turn_over_at,
        "interrupted" if slow.turn_over_at > heard_at else "",
    )
    if outcome:
        was_refused = not prompt.end and slow.refused_at > heard_at - JITTER_S
        shown = outcome != "done" and not was_refused and ended_at > max(live.valid_from, live.compacted_at)
        return Activity(outcome if shown else "idle", ended_at, prompt.error), ended_at
    if heard_at < live.valid_from:
        return Activity(), live.valid_from
    turn = live.last_turn()
    since = turn.first_at if turn and turn.first_at > live.valid_from else prompt.first_at
    return Activity("working", since), heard_at


def unanswered(live: Live, slow: Slow, running: list[str]) -> list[tuple[str, float, str]]:
    """Who asked, when, and for which tool. Not those whose turn or agent has ended since."""
    over_at = slow.agents_over_at or {}
    return [
        (asker, at, tool)
        for asker, (at, tool) in live.open_questions().items()
        if at > (over_at.get(asker, 0) if asker else slow.turn_over_at)
        and (asker in running or asker not in live.agents.by_id)
    ]


def _open_question(live: Live, slow: Slow, agents: list[str]) -> Activity | None:
    for _, at, tool in unanswered(live, slow, agents):
        return Activity("waiting", at, _QUESTIONS.get(tool, "permission"))
    return None


def _stop_was_refused(live: Live, now: float) -> bool:
    """For a client that is still busy after `Stop`, with no agent to be busy with: another hook goes on."""
    has_agents = any(kind != "shell" for kind in live.agents.listed.values())
    return live.valid_from < live.stopped_at() < now - JITTER_S and not has_agents


def _is_ahead_of_registry(question: Activity, slow: Slow, now: float) -> bool:
    """It was asked a moment ago, and after the registry's last word."""
    return question.since > max(slow.status_at, now - JITTER_S)


def _at_limit(failed: Activity, client: Client, slow: Slow, now: float) -> Activity:
    """A refusal whose limit has a reset is no failure. The transcript names it, or else the status line."""
    reported = (limit[1] for limit in (client.limits or {}).values() if limit and limit[0] >= _FULL_PERCENT)
    resumes_at = slow.limit_resets_at if slow.limit_resets_at > failed.since else max(reported, default=0)
    if failed.detail != "rate_limit" or resumes_at <= failed.since:
        return failed
    if resumes_at <= now:
        return Activity("idle", resumes_at)
    limited = Activity("limited", failed.since)
    limited.resumes_at = resumes_at
    return limited


def activity(live: Live, client: Client, slow: Slow, keeper_runs: bool, now: float) -> Activity:
    agents = running_agents(live, slow)
    found, heard_at = conversation(live, slow)
    question = _open_question(live, slow, agents)
    status = slow.status if keeper_runs else ""  # Without the keeper, its copy of the registry only ages.

    is_open = question or slow.status_at > heard_at - JITTER_S  # The conversation can work behind an agent's.
    if keeper_runs and slow.suspended_at:
        return Activity("suspended", slow.suspended_at)  # Its agents stand still with it.
    if found.state == "failed":
        found = _at_limit(found, client, slow, now)
    if keeper_runs and slow.asked_at:
        found = question or Activity("waiting", slow.asked_at, "permission")
    elif status == "waiting" and slow.is_deciding:
        pass
    elif status == "waiting" and slow.waiting_for != "dialog open" and is_open:
        found = question or Activity("waiting", slow.status_at, _REGISTRY_WAITS.get(slow.waiting_for, ""))
    elif question and not slow.teammate and (not status or _is_ahead_of_registry(question, slow, now)):
        # No hook tells of an answer, so a question counts only until the registry has had its say.
        # A teammate has no registry entry, but its line is run only while no dialog is open.
        found = question
    elif status == "busy" and found.state != "working" and not agents:
        if slow.status_at > max(heard_at, live.started_at):
            found = Activity("working", slow.status_at)  # `/compact`, or a session without our hooks.
        elif _stop_was_refused(live, now) and (turn := live.last_turn()):
            found = Activity("working", turn.first_at)
    found.agents = len(agents)
    return found
