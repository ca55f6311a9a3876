"""What a session needs of the person, in words."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..config.settings import Settings
from ..model.doings import NEEDS_PERMISSION
from ..model.tracker import Tracker
from ..state.activity import Activity, running_agents, unanswered
from ..state.context import Context, context_tone
from ..state.journal import Event
from ..state.limits import LONG_NAMES, Limit, limit_path
from ..state.prompts import JITTER_S
from ..text.clean import summary
from ..text.folders import relative
from ..text.numbers import clock, countdown, duration, percent, tokens
from .dialogs import Look

WAITS = ("permission", "question", "plan", "form", "link", "input")  # The work stands still for these.
_ASKED_WITHIN_S = 2 * JITTER_S  # Of the registry's word, a hook about the same dialog comes.
_LEAD_ANSWERS_S = 3.0  # An agent's end nearly always starts another turn.
_TEAMMATE_STARTS_S = 20.0
_FLICKER_S = 0.25  # So long can the registry say `idle` between two turns.


@dataclass(frozen=True)
class Need:
    kind: str
    key: str  # The same for as long as it is the same need.
    since: float
    deed: str
    agent: str = ""  # Who asks, if not the conversation.
    sure_at: float = 0.0  # Before this, it may yet turn out to be nothing.

    @property
    def what(self) -> str:
        return f"{self.deed} ({self.agent})" if self.agent else self.deed


def subject(tracker: Tracker, call: Event) -> str:
    """`Bash: npm test`, or `Edit: cart.py`."""
    text = relative(call.text, tracker.known.project)
    return summary(f"{call.tool}: {text}".removesuffix(": "), 240)


def _of_request(tracker: Tracker, request: Event) -> tuple[str, str, str]:
    kind, deed = {
        "AskUserQuestion": ("question", f"asks a question: {request.text}"),
        "ExitPlanMode": ("plan", f"has a plan to approve: {request.text}"),
    }.get(request.tool, ("permission", f"wants to run {subject(tracker, request)}"))
    return (
        kind,
        summary(deed.removesuffix(": "), 260),
        summary(request.agent_type, 40) if request.agent_id else "",
    )


def _of_notice(notice: Event, teammates: list[Tracker]) -> tuple[str, str, str]:
    text = summary(notice.text)
    if notice.event == "Elicitation" or notice.cause.startswith("elicitation"):
        kind = "link" if "url" in notice.cause else "form"
        server = summary(notice.tool, 40) or "an MCP server"
        deed = (
            f"has a link to open from {server}" if kind == "link" else f"has a form to fill in for {server}"
        )
        return kind, f"{deed}: {text}".removesuffix(": "), ""
    if notice.cause == "agent_needs_input":
        return "input", f"has an agent that needs input: {text}".removesuffix(": "), ""
    name, _, tool = text.partition(NEEDS_PERMISSION)  # A teammate in a pane asks through its lead.
    for mate in (mate for mate in teammates if mate.teammate == name):
        if (call := mate.doings.action([""], mate.live.valid_from)) and call.tool == tool:
            return (*_of_request(mate, call)[:2], name)
    return ("permission", f"wants to run {tool}", name) if tool else ("permission", text, "")


def open_requests(tracker: Tracker) -> list[Event]:
    """For a permission, and with no end that a hook has told of. The oldest first."""
    live, slow = tracker.live, tracker.slow
    found = [
        tracker.doings.requests.get(asker) or Event(t=at, tool=tool, agent_id=asker)
        for asker, at, tool in unanswered(live, slow, running_agents(live, slow))
    ]
    return sorted(found, key=lambda request: request.t)


def _open_notice(tracker: Tracker) -> Event | None:
    doings = tracker.doings
    for event in (doings.elicitation, doings.notice):
        if (
            event
            and event.t > max(doings.elicited_at, tracker.live.valid_from)
            and not doings.has_gone_on(event)
        ):
            return event
    return None


def _queued(tracker: Tracker, look: Look) -> Event | None:
    """The request in front, if it has waited behind another. The registry says `waiting` all the while."""
    opened_at, requests = tracker.slow.status_at - _ASKED_WITHIN_S, open_requests(tracker)
    front = look.in_front(requests) or next((each for each in requests if each.t > opened_at), None)
    ahead = (each for each in tracker.doings.requests.values() if front and opened_at < each.t < front.t)
    return front if front and front.t > tracker.slow.status_at and any(ahead) else None


def _in_dialog(tracker: Tracker, teammates: list[Tracker], look: Look) -> tuple[str, str, str]:
    """The registry says only that one is open. The hooks that came with it say which."""
    slow, doings, requests = tracker.slow, tracker.doings, open_requests(tracker)
    opened_at, is_input = slow.status_at - _ASKED_WITHIN_S, slow.waiting_for == "input needed"
    recent = [request for request in requests if request.t > opened_at]
    elicitation = (
        doings.elicitation if doings.elicitation and doings.elicitation.t > doings.elicited_at else None
    )
    notices = [each for each in (elicitation, doings.notice) if each and each.t > opened_at]
    if notices and (not recent or (is_input and recent[0].tool != "AskUserQuestion")):
        return _of_notice(notices[0], teammates)
    if requests:
        return _of_request(tracker, look.in_front(requests) or (recent[0] if recent else requests[-1]))
    if tracker.registered and (call := tracker.tail.last_call):
        return _of_request(tracker, Event(tool=call[0], text=call[1]))
    if slow.waiting_for == "permission prompt":
        return "permission", "wants a permission", ""
    return ("question", "asks a question", "") if is_input else ("input", "needs input", "")


def wait_of(tracker: Tracker, teammates: list[Tracker], look: Look) -> Need | None:
    """Only the registry knows of an answer at once. A teammate has no entry, but it has a pane."""
    slow, notice = tracker.slow, _open_notice(tracker)
    if slow.is_deciding:
        return None
    if slow.status == "waiting" and slow.waiting_for != "dialog open":
        since, (kind, deed, agent) = slow.status_at, _in_dialog(tracker, teammates, look)
        since = queued.t if (queued := _queued(tracker, look)) else since
    elif not slow.status and look.is_open and (requests := open_requests(tracker)):
        since, (kind, deed, agent) = requests[0].t, _of_request(tracker, requests[0])
    elif notice and (not slow.status or (notice.cause == "agent_needs_input" and slow.status_at < notice.t)):
        since, (kind, deed, agent) = notice.t, _of_notice(notice, teammates)
    else:
        return None
    return Need(kind, f"{tracker.pid or tracker.id} wait {since}", since, deed, agent)


def forwarded_wait(mate: Tracker, lead: Tracker) -> Need | None:
    """Of a teammate in a pane, whose dialog is in its lead's pane. No hook of its own tells of that."""
    notice, call = lead.doings.forwarded.get(mate.teammate), mate.doings.action([""], mate.live.valid_from)
    is_open = notice and lead.slow.status == "waiting" and notice.t > lead.slow.status_at - _ASKED_WITHIN_S
    if not (notice and is_open and call and call.t < notice.t + JITTER_S):
        return None
    kind, deed, _ = _of_request(mate, call)
    return Need(kind, f"{mate.id} forwarded {notice.t}", notice.t, deed)


def end_of(
    tracker: Tracker, activity: Activity, teammates: list[tuple[Tracker, Activity]], awaits_teammate: bool
) -> Need | None:
    """How its turn ended, once all its agents have too."""
    live, slow, stopped_at = tracker.live, tracker.slow, tracker.live.stopped_at()
    if activity.state == "limited":
        deed = f"has reached a usage limit, and resumes {clock(activity.resumes_at, activity.since)}"
        return Need("error", f"{tracker.id} error {activity.since}", activity.since, deed)
    if activity.state == "failed":
        cause = summary(activity.detail.replace("_", " "), 60)
        deed = "has reached a usage limit" if cause == "rate limit" else f"stopped on an API error: {cause}"
        return Need(
            "error",
            f"{tracker.id} error {activity.since}",
            activity.since,
            deed.removesuffix(": unknown").removesuffix(": "),
        )
    agents, over_at = live.agents, slow.agents_over_at or {}
    tasks = {name: kind for name, kind in agents.listed.items() if kind != "shell"}
    has_work = (
        activity.agents
        or any(each.state in ("working", "waiting") or each.agents for _, each in teammates)
        or (slow.status == "busy" and "teammate" not in tasks.values())  # With one, it is always busy.
        or (
            not tracker.is_idle
            and any(kind != "teammate" and name not in agents.by_id for name, kind in tasks.items())
        )
    )
    is_persons = (tracker.known.attended or tracker.entry.job_id) and not tracker.teammate
    if has_work or activity.state != "idle" or stopped_at <= live.valid_from or not is_persons:
        return None
    # Side calls pose as agents that have no type.
    ends = [max(agent.ended_at, over_at.get(name, 0)) for name, agent in agents.by_id.items() if agent.type]
    since = max([stopped_at, *ends, *(each.since for _, each in teammates)])
    turn, prompt = live.last_turn(), tracker.doings.prompt
    took_s = since - turn.first_at if turn else 0
    deed = f"has finished after {duration(took_s)}" if took_s >= 1 else "has finished"
    if turn and prompt and prompt.text and prompt.t > turn.first_at - JITTER_S:  # `!` runs no hook.
        deed += f": {summary(prompt.text)}"
    answers_in_s = _LEAD_ANSWERS_S if since > stopped_at else 0
    patience_s = _TEAMMATE_STARTS_S if awaits_teammate else answers_in_s
    sure_at = max(since + patience_s, slow.status_at + _FLICKER_S)
    return Need("finished", f"{tracker.id} finished {stopped_at}", since, deed, sure_at=sure_at)


def warnings_of(tracker: Tracker, context: Context | None, settings: Settings, now: float) -> Iterator[Need]:
    live, profile = tracker.live, tracker.known.profile
    points = (settings.context_warn_points, settings.context_danger_points)
    if context and context.left is not None and context_tone(context, *points) == "danger":
        key = f"{tracker.id} context {live.compacted_at or tracker.slow.compacted_at}"
        yield Need("context", key, live.tokens_at, f"is near compaction: {tokens(context.left)} tokens left")
    for name, report in (tracker.client.limits or {}).items():
        if name in LONG_NAMES and report and 0 < settings.alerts_limit_percent <= report[0]:
            # Its sessions share one, whose time of reset does not waver as theirs do.
            limit = Limit.load(limit_path(profile, name)) or Limit(percent=report[0], resets_at=report[1])
            if limit.percent >= settings.alerts_limit_percent and not limit.has_reset(now):
                resets = f"; it resets in {countdown(limit.resets_at - now)}" if limit.resets_at else ""
                deed = f"has used {percent(limit.percent)} of the {LONG_NAMES[name]} limit{resets}"
                key = f"{profile} {name} {limit.resets_at} {limit.percent >= 100}"
                yield Need("limit", key, limit.rose_at or now, deed)
