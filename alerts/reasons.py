"""Works out why a session needs the user, and puts the reason into words."""

from collections.abc import Iterator
from typing import NamedTuple

from ..clients.catalog import kind_of_tool
from ..config.settings import Settings
from ..sessions.live.watcher import Watcher
from ..state.activity import running_agents, unanswered
from ..state.context import Context, context_tone
from ..state.journal import FORM, JOB_ASKS, NEEDS_PERMISSION, TOOL_START, Event
from ..state.limits import LONG_NAMES, Limit, limit_path
from ..state.prompts import JITTER_S
from ..text.cells import cells, clip
from ..text.clean import summary
from ..text.endings import ending
from ..text.folders import relative
from ..text.numbers import countdown, percent, tokens
from .dialogs import DialogReading

WAITS = ("permission", "question", "plan", "form", "link", "input")  # These block the session's work.
_ASKED_WITHIN_S = 2 * JITTER_S  # A dialog's hook comes within this time of the registry's `waiting`.


class AlertReason(NamedTuple):
    kind: str
    key: str  # Identifies the reason, and stays the same while the reason lasts.
    since: float
    text: str
    agent: str = ""  # The agent that asks; empty for the main conversation.
    sure_at: float = 0.0  # Before this time, the reason may still prove to be a false alarm.
    request_id: str = ""  # The id of the tool call that the dialog is for.
    said: str = ""  # Of a finished turn: the end of the reply, with which `text` ends too.
    asks: bool = False  # That reply ends in a question.

    @property
    def needs_answer(self) -> bool:
        return self.kind in WAITS or self.asks

    @property
    def what(self) -> str:
        return f"{self.text} ({self.agent})" if self.agent else self.text

    def text_within(self, width: int) -> str:
        """A reply loses its start, and any other text its end."""
        if not self.said or cells(self.text) <= width:
            return clip(self.text, width)
        start = "asks: " if self.asks else "finished: "
        return start + ending(self.said, width - len(start))


class _Dialog(NamedTuple):
    kind: str
    text: str
    agent: str = ""
    request_id: str = ""

    def as_reason(self, key: str, since: float) -> AlertReason:
        return AlertReason(self.kind, key, since, self.text, self.agent, request_id=self.request_id)


def subject(watcher: Watcher, call: Event) -> str:
    """`Bash: npm test`, or `Edit: cart.py`."""
    text = relative(call.text, watcher.ref.project)
    return summary(f"{call.tool}: {text}".removesuffix(": "), 240)


def _of_request(watcher: Watcher, request: Event) -> _Dialog:
    kind, text = {
        "question": ("question", f"asks a question: {request.text}"),
        "plan": ("plan", f"has a plan to approve: {request.text}"),
    }.get(kind_of_tool(request.tool), ("permission", f"wants to run {subject(watcher, request)}"))
    agent = summary(request.agent_type, 40) if request.agent_id else ""
    call = request if request.event == TOOL_START else watcher.open_calls.call_of(request)
    return _Dialog(kind, summary(text.removesuffix(": "), 260), agent, call.call_id if call else "")


def _forwarded_call(teammate: Watcher, notice: Event) -> Event | None:
    """The call for which a teammate in a pane asks through its lead. The notice names only the tool."""
    open_calls, tool = teammate.open_calls, notice.text.partition(NEEDS_PERMISSION)[2]
    own = (each for each in open_requests(teammate) if not each.agent_id and each.tool == tool)
    call = open_calls.call_of(next(own, Event(t=notice.t, tool=tool)))
    return call if call and call.t > teammate.hooks.valid_from else None


def _of_notice(notice: Event, teammates: list[Watcher]) -> _Dialog:
    text = summary(notice.text)
    if notice.event == FORM or notice.cause.startswith("elicitation"):
        kind = "link" if "url" in notice.cause else "form"
        server = summary(notice.tool, 40) or "an MCP server"
        asks = "has a link to open from" if kind == "link" else "has a form to fill in for"
        return _Dialog(kind, f"{asks} {server}: {text}".removesuffix(": "))
    if notice.cause == JOB_ASKS:
        return _Dialog("input", f"has an agent that needs input: {text}".removesuffix(": "))
    name, _, tool = text.partition(NEEDS_PERMISSION)  # A teammate in a pane asks through its lead.
    for teammate in (teammate for teammate in teammates if teammate.teammate == name):
        if call := _forwarded_call(teammate, notice):
            return _of_request(teammate, call)._replace(agent=name)
    return _Dialog("permission", f"wants to run {tool}", name) if tool else _Dialog("permission", text)


def open_requests(watcher: Watcher) -> list[Event]:
    """The permission requests whose end no hook has reported, the oldest first."""
    hooks, keeper = watcher.hooks, watcher.keeper
    found = [
        watcher.open_calls.requests.get(asker) or Event(t=at, tool=tool, agent_id=asker)
        for asker, at, tool in unanswered(hooks, keeper, running_agents(hooks, keeper))
    ]
    parallel = watcher.open_calls.parallel_requests() if keeper.status == "waiting" else []
    return sorted(dict.fromkeys([*found, *parallel]), key=lambda request: request.t)


def askers(watcher: Watcher, wait: AlertReason) -> list[tuple[str, AlertReason]]:
    """Who asks for what: first for `wait`, whose dialog is in front, then for each dialog queued behind it.

    The asker is an agent's id, or empty for the main conversation.
    """
    requests = [(each, _of_request(watcher, each)) for each in open_requests(watcher)]
    in_front = _Dialog(wait.kind, wait.text, wait.agent, wait.request_id)
    at = next((index for index, (_, dialog) in enumerate(requests) if dialog == in_front), None)
    if at is None:
        return [("", wait)]
    queued = (
        (each.agent_id, dialog.as_reason(f"{watcher.id} queued {each.t}", each.t))
        for each, dialog in requests[at + 1 :]
    )
    return [(requests[at][0].agent_id, wait), *queued]


def _open_notice(watcher: Watcher) -> Event | None:
    open_calls = watcher.open_calls
    after = max(open_calls.elicited_at, watcher.hooks.valid_from)
    notices = (each for each in (open_calls.elicitation, open_calls.notice) if each and each.t > after)
    return next((each for each in notices if not open_calls.has_gone_on(each)), None)


def _queued(watcher: Watcher, dialog: DialogReading) -> Event | None:
    """The request in front, if it was queued behind another. The registry says `waiting` throughout."""
    opened_at, requests = watcher.keeper.status_at - _ASKED_WITHIN_S, open_requests(watcher)
    front = dialog.in_front(requests) or next((each for each in requests if each.t > opened_at), None)
    ahead = (each for each in watcher.open_calls.requests.values() if front and opened_at < each.t < front.t)
    return front if front and front.t > watcher.keeper.status_at and any(ahead) else None


def _in_dialog(watcher: Watcher, teammates: list[Watcher], dialog: DialogReading) -> _Dialog:
    """The registry says that a dialog is open; hooks say which."""
    keeper, open_calls, requests = watcher.keeper, watcher.open_calls, open_requests(watcher)
    opened_at, is_input = keeper.status_at - _ASKED_WITHIN_S, keeper.waiting_for == "input needed"
    recent = [request for request in requests if request.t > opened_at]
    form = open_calls.elicitation
    unanswered_form = form if form and form.t > open_calls.elicited_at else None
    notices = [each for each in (unanswered_form, open_calls.notice) if each and each.t > opened_at]
    if notices and (not recent or (is_input and kind_of_tool(recent[0].tool) != "question")):
        return _of_notice(notices[0], teammates)
    if requests:
        return _of_request(watcher, dialog.in_front(requests) or (recent[0] if recent else requests[-1]))
    if watcher.registered and (call := watcher.tail.last_call):
        return _of_request(watcher, Event(tool=call[0], text=call[1]))
    if keeper.waiting_for == "permission prompt":
        return _Dialog("permission", "wants a permission")
    return _Dialog("question", "asks a question") if is_input else _Dialog("input", "needs input")


def wait_of(watcher: Watcher, teammates: list[Watcher], dialog: DialogReading) -> AlertReason | None:
    """What the session waits for.

    Only the registry shows an answer at once. A teammate has no registry entry, so its pane is read.
    """
    keeper, notice = watcher.keeper, _open_notice(watcher)
    if keeper.is_deciding:
        return None
    if keeper.is_in_dialog:
        since, found = keeper.status_at, _in_dialog(watcher, teammates, dialog)
        since = queued.t if (queued := _queued(watcher, dialog)) else since
    elif not keeper.status and dialog.is_open and (requests := open_requests(watcher)):
        since, found = requests[0].t, _of_request(watcher, requests[0])
    elif notice and (not keeper.status or (notice.cause == JOB_ASKS and keeper.status_at < notice.t)):
        since, found = notice.t, _of_notice(notice, teammates)
    else:
        return None
    return found.as_reason(f"{watcher.pid or watcher.id} wait {since}", since)


def forwarded_wait(teammate: Watcher, lead: Watcher) -> AlertReason | None:
    """The wait of a teammate whose dialog shows in its lead's pane. Only the lead's hooks report that."""
    notice = lead.open_calls.forwarded.get(teammate.teammate)
    if not (
        notice and lead.keeper.status == "waiting" and notice.t > lead.keeper.status_at - _ASKED_WITHIN_S
    ):
        return None
    call = _forwarded_call(teammate, notice)
    return call and _of_request(teammate, call).as_reason(f"{teammate.id} forwarded {notice.t}", notice.t)


def warnings_of(
    watcher: Watcher, context: Context | None, settings: Settings, now: float
) -> Iterator[AlertReason]:
    hooks, profile = watcher.hooks, watcher.ref.profile
    for each in watcher.keeper.collisions:
        if each.is_later:  # One alert serves both.
            key = f"{watcher.id} collision {each.other} {each.since}"
            yield AlertReason("collision", key, each.since - 1, f"collides with {each.name} in {each.files}")
    points = (settings.context_warn_points, settings.context_danger_points)
    if context and context.left is not None and context_tone(context, *points) == "danger":
        key = f"{watcher.id} context {hooks.compacted_at or watcher.keeper.compacted_at}"
        text = f"is near compaction: {tokens(context.left)} tokens left"
        yield AlertReason("context", key, hooks.tokens_at, text)
    for name, report in (watcher.statusline.limits or {}).items():
        if name in LONG_NAMES and report and 0 < settings.alerts_limit_percent <= report[0]:
            # A profile's sessions share one stored limit. Its reset time is steady, while theirs wavers.
            limit = Limit.load(limit_path(profile, name)) or Limit(percent=report[0], resets_at=report[1])
            if limit.percent >= settings.alerts_limit_percent and not limit.has_reset(now):
                resets = f"; it resets in {countdown(limit.resets_at - now)}" if limit.resets_at else ""
                text = f"has used {percent(limit.percent)} of the {LONG_NAMES[name]} limit{resets}"
                key = f"{profile} {name} {limit.resets_at} {limit.percent >= 100}"
                yield AlertReason("limit", key, limit.rose_at or now, text)
