"""Fills in what a client does not tell whose sessions share one process: their figures, places and ends."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

from ...config.model_names import model_label
from ...hooks.events import ENVIRONMENT
from ...state import journal, limits
from ...state.journal import Event
from ...system.process import ClientProcess
from ...system.tmux_env import server_of
from ...text.clean import summary

if TYPE_CHECKING:
    from .watcher import Watcher

_ENDS = {"done": journal.TURN_END, "failed": journal.TURN_FAILURE, "interrupted": journal.INTERRUPT}
_FRESH_S = 5


def take_figures(watcher: "Watcher") -> None:
    """Those that a status line would have been given, from the end of the transcript."""
    figures, gauges, request, now = (
        watcher.statusline,
        watcher.tail.gauges,
        watcher.tail.last_request,
        time.time(),
    )
    figures.profile, figures.name = watcher.ref.profile, watcher.entry.name
    if request:
        figures.model_id, figures.model = summary(request.model), model_label(summary(request.model))
        figures.context_tokens, figures.output_tokens = request.context_tokens, request.figures[2]
        watcher.hooks.tokens_at = request.at
    if gauges.window:
        figures.context_size, figures.compacts_at = (
            gauges.window,
            watcher.setup.compaction_point(gauges.window),
        )
    if gauges.limits and gauges.limits != figures.limits:
        figures.limits = gauges.limits
        limits.share(figures.profile, gauges.limits, True, abs(now - gauges.at) < _FRESH_S, now)


def take_turn(watcher: "Watcher") -> None:
    """The latest turn, as hooks would have told it. None tells of a failure, even where they run."""
    prompt, end, hooks = watcher.tail.prompt, watcher.tail.end, watcher.hooks
    name, events = prompt.prompt_id if prompt else "", list[Event]()
    known = hooks.prompts.get(name)
    if prompt and watcher.registered and not known:
        events.append(Event(t=prompt.at, event=journal.PROMPT, prompt_id=name, text=summary(prompt.text)))
    is_untold = end and (watcher.registered or end.outcome == "failed") and not (known and known.ends)
    if end and is_untold and end.outcome in _ENDS:
        events.append(Event(t=end.at, event=_ENDS[end.outcome], prompt_id=name, cause=summary(end.error)))
    for event in events:
        hooks.add(event)
    if watcher.registered:  # What ended before it was loaded is no news.
        hooks.started_at = max(hooks.started_at, watcher.ref.since)
    watcher.open_calls.add(events)


def note_place(watcher: "Watcher") -> None:
    """The keeper journals where the session is shown, so that it can be reopened after a crash."""
    hooks, ref = watcher.hooks, watcher.ref
    env = {
        name: value
        for name in ENVIRONMENT
        if not name.startswith("CLAUDE") and (value := watcher.variable(name))
    }
    event = Event(event=journal.PLACED, pid=ref.pid, cwd=hooks.cwd, transcript=ref.transcript)
    event.env = (env if ref.pid else hooks.env or {}) | {journal.PROFILE: ref.profile}
    with suppress(OSError):
        journal.append(ref.id, event)


def note_end(watcher: "Watcher") -> None:
    """The client's own hook comes a minute late, and does not say whether the user has left."""
    _, server = server_of((watcher.hooks.env or {}).get("TMUX", ""))
    has_crashed = server and not ClientProcess(server, watcher.hooks.pid_at).is_alive()
    with suppress(OSError):
        cause = "other" if has_crashed else "left"
        journal.append(watcher.id, Event(event=journal.SESSION_END, pid=watcher.hooks.pid, cause=cause))
