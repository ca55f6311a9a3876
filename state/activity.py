"""Whether a session works or waits, and how many agents run, by its hooks and the keeper's findings."""

from .hook_state import HookState
from .keeper_state import KeeperState
from .prompts import JITTER_S
from .statusline_state import StatuslineState

_QUESTIONS = {"AskUserQuestion": "question", "ExitPlanMode": "plan"}
_REGISTRY_WAITS = {"permission prompt": "permission", "input needed": "question"}
_FULL_PERCENT = 95  # The last reply before the limit may have reported a little less than 100%.


class Activity:
    __slots__ = ("agents", "detail", "resumes_at", "since", "state")

    def __init__(self, state: str = "idle", since: float = 0.0, detail: str = "") -> None:
        self.state = state  # working, waiting, interrupted, failed, limited, suspended or idle
        self.since = since
        self.detail = detail  # What it waits for, or the API's error.
        self.agents = 0
        self.resumes_at = 0.0  # For the state `limited`: when the limit resets.


def running_agents(hooks: HookState, keeper: KeeperState) -> list[str]:
    over_at = keeper.agents_over_at or {}
    agents = hooks.agents
    running = agents.running(hooks.valid_from)
    names = [name for name, agent in running.items() if agent.alive_at > over_at.get(name, 0)]
    # Agents from before a `/clear` count as running until this session's own hooks mention them.
    without_hooks = (name for name in keeper.inherited_agents or () if name not in agents.by_id)
    return names + [name for name in without_hooks if not agents.listed_at or name in agents.listed]


def conversation(hooks: HookState, keeper: KeeperState) -> tuple[Activity, float]:
    """The main conversation's activity according to its hooks, and the time of the last such hook."""
    turns = hooks.turns()
    if not turns:
        return Activity(), 0.0
    prompt = turns[-1][0]
    seen_at = max(prompt.first_at, prompt.active_at)
    ended_at, outcome = prompt.end or (
        keeper.turn_over_at,
        "interrupted" if keeper.turn_over_at > seen_at else "",
    )
    if outcome:
        was_refused = not prompt.end and keeper.refused_at > seen_at - JITTER_S
        shown = outcome != "done" and not was_refused and ended_at > max(hooks.valid_from, hooks.compacted_at)
        return Activity(outcome if shown else "idle", ended_at, prompt.error), ended_at
    if seen_at < hooks.valid_from:
        return Activity(), hooks.valid_from
    turn = hooks.last_turn()
    since = turn.first_at if turn and turn.first_at > hooks.valid_from else prompt.first_at
    return Activity("working", since), seen_at


def unanswered(hooks: HookState, keeper: KeeperState, running: list[str]) -> list[tuple[str, float, str]]:
    """The open questions: who asked, when, and for which tool. One ends with its turn or its agent."""
    over_at = keeper.agents_over_at or {}
    return [
        (asker, at, tool)
        for asker, (at, tool) in hooks.open_questions().items()
        if at > (over_at.get(asker, 0) if asker else keeper.turn_over_at)
        and (asker in running or asker not in hooks.agents.by_id)
    ]


def _open_question(hooks: HookState, keeper: KeeperState, agents: list[str]) -> Activity | None:
    for _, at, tool in unanswered(hooks, keeper, agents):
        return Activity("waiting", at, _QUESTIONS.get(tool, "permission"))
    return None


def _stop_was_refused(hooks: HookState, now: float) -> bool:
    """Whether another hook refused the `Stop`. Asked of a client that is still busy, and has no agents."""
    has_agents = any(kind != "shell" for kind in hooks.agents.listed.values())
    return hooks.valid_from < hooks.stopped_at() < now - JITTER_S and not has_agents


def _is_ahead_of_registry(question: Activity, keeper: KeeperState, now: float) -> bool:
    """Whether the question was asked a moment ago, after the registry was last updated."""
    return question.since > max(keeper.status_at, now - JITTER_S)


def _at_limit(failed: Activity, statusline: StatuslineState, keeper: KeeperState, now: float) -> Activity:
    """Turns a rate-limit error into `limited` if the transcript or the status line gives a reset time."""
    reported = (
        limit[1] for limit in (statusline.limits or {}).values() if limit and limit[0] >= _FULL_PERCENT
    )
    resumes_at = keeper.limit_resets_at if keeper.limit_resets_at > failed.since else max(reported, default=0)
    if failed.detail != "rate_limit" or resumes_at <= failed.since:
        return failed
    if resumes_at <= now:
        return Activity("idle", resumes_at)
    limited = Activity("limited", failed.since)
    limited.resumes_at = resumes_at
    return limited


def activity(
    hooks: HookState, statusline: StatuslineState, keeper: KeeperState, keeper_runs: bool, now: float
) -> Activity:
    agents = running_agents(hooks, keeper)
    found, seen_at = conversation(hooks, keeper)
    question = _open_question(hooks, keeper, agents)
    status = keeper.status if keeper_runs else ""  # Without the keeper, its copy of the registry is stale.

    # The main conversation can go on working while an agent's dialog is open.
    is_open = question or keeper.status_at > seen_at - JITTER_S
    if keeper_runs and keeper.suspended_at:
        return Activity("suspended", keeper.suspended_at)  # Its agents are suspended with it.
    if found.state == "failed":
        found = _at_limit(found, statusline, keeper, now)
    if keeper_runs and keeper.asked_at:
        found = question or Activity("waiting", keeper.asked_at, "permission")
    elif status == "waiting" and keeper.is_deciding:
        pass
    elif status == "waiting" and keeper.is_in_dialog and is_open:
        found = question or Activity("waiting", keeper.status_at, _REGISTRY_WAITS.get(keeper.waiting_for, ""))
    elif question and not keeper.teammate and (not status or _is_ahead_of_registry(question, keeper, now)):
        # No hook reports an answer, so a question counts only until the registry is updated.
        # A teammate has no registry entry, but its status line runs only while no dialog is open.
        found = question
    elif status == "busy" and found.state != "working" and not agents:
        if keeper.status_at > max(seen_at, hooks.started_at):
            found = Activity("working", keeper.status_at)  # `/compact`, or a session without our hooks.
        elif _stop_was_refused(hooks, now) and (turn := hooks.last_turn()):
            found = Activity("working", turn.first_at)
    found.agents = len(agents)
    return found
