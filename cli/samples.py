"""Made-up sessions, for seeing the pills in states that are hard to wait for."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..config.settings import Settings
from ..state.gauge import Gauge
from ..state.hook_state import HookState
from ..state.journal import AGENT_START, PERMISSION, PROMPT, READING, TURN_END, Event
from ..state.keeper_state import ClientSettings, Git, KeeperState
from ..state.statusline_state import StatuslineState
from ..statusline.session import Session

NOW = 1_800_000_000.0
_WINDOW = 400_000


def _reported(tokens: int, usd: float, **changes: Any) -> StatuslineState:
    fields: dict[str, object] = {
        "cwd": "/work/shop",
        "profile": "/home/dev/.claude-work",
        "name": "Add coupons to the cart",
        "model_id": "claude-opus-5-6",
        "model": "Opus 5.6",
        "effort": "high",
        "cost_usd": usd,
        "lines_added": 128,
        "lines_removed": 31,
        "context_tokens": tokens,
        "context_percent": round(tokens * 100 / _WINDOW),
        "context_size": 1_000_000,
        "cache_read_tokens": tokens * 0.94,
        "cache_expires_at": NOW + 230,
        "limits": {"five_hour": [38, NOW + 7740], "seven_day": [21, NOW + 3.3 * 86400]},
        "vim_mode": "INSERT",
        "pr_number": 482,
        "pr_state": "approved",
    }
    return StatuslineState(**fields | changes)


def _turn(statusline: StatuslineState, *events: Event) -> tuple[StatuslineState, list[Event]]:
    """A turn that began 83 s ago, added 8,300 tokens and cost 42 cents."""
    usd, tokens = statusline.cost_usd or 0, statusline.context_tokens or 0
    return statusline, [
        Event(t=NOW - 700, event=READING, usd=usd - 1.3, tokens=tokens - 30_000),
        Event(t=NOW - 200, event=READING, usd=usd - 0.42, tokens=tokens - 8300),
        Event(t=NOW - 83, event=PROMPT, prompt_id="p"),
        Event(t=NOW - 70, event=READING, prompt_id="p", usd=usd, tokens=tokens),
        *events,
    ]


def _agents(count: int) -> list[Event]:
    return [
        Event(t=NOW - 40, event=AGENT_START, agent_id=f"a{n}", agent_type="Explore") for n in range(count)
    ]


_DONE = Event(t=NOW - 5, event=TURN_END, prompt_id="p")
_ASKS = Event(t=NOW - 12, event=PERMISSION, prompt_id="p", tool="Bash")
_NEAR_LIMITS = {"five_hour": [82, NOW + 7740], "seven_day": [93, NOW + 9 * 3600]}
_SPEND = {"spend_percent": 42, "spend_usd": 210.4, "spend_limit_usd": 500, "spend_resets_at": NOW + 9 * 86400}

STATES: dict[str, Callable[[], tuple[StatuslineState, list[Event]]]] = {
    "new": lambda: (StatuslineState(cwd="/work/shop", model="Opus 5.6", effort="high", cost_usd=0), []),
    "working": lambda: _turn(_reported(141_000, 4.18), *_agents(3)),
    "waiting": lambda: _turn(_reported(141_000, 4.18), _ASKS),
    "filling": lambda: _turn(_reported(318_000, 17.35, limits=None), _DONE),
    "compacting": lambda: _turn(_reported(353_000, 21.06, limits=None)),
    "limits": lambda: _turn(_reported(141_000, 4.18, limits=_NEAR_LIMITS), _DONE),
    "gateway": lambda: _turn(_reported(141_000, 4.18, limits=None, **_SPEND), _DONE),
    "budget": lambda: _turn(_reported(141_000, 8.26, limits=None), *_agents(3)),
    "held": lambda: _turn(_reported(141_000, 10.04, limits=None), *_agents(3)),
}
_GAUGES = {
    "budget": Gauge(title="budget", used=8.26, amount=10),
    "held": Gauge(
        reason="budget $9.91 of $10.00, next ~$0.14",
        release="cockpit budget raise 5",
        typed="/cockpit-raise 5",
    ),
}


def sample(state: str, settings: Settings, client_settings: ClientSettings) -> Session:
    statusline, events = STATES[state]()
    hooks, keeper = HookState(), KeeperState(cwd=statusline.cwd)
    keeper.outputs = {
        name: "your command's output" if name == "command" else "its output" for name in settings.commands
    }
    for event in events:
        hooks.add(event)
    keeper.settings = ClientSettings(theme=client_settings.theme, padding=client_settings.padding)
    checkout = partial(Git, root=statusline.cwd, repository="shop")
    keeper.git = checkout(branch="coupons", changed=3, ahead=2) if events else checkout(branch="main")
    keeper.budget = _GAUGES.get(state)
    session = Session(settings, statusline, hooks, keeper, NOW)
    session.duration_s = 4380 if events else 3
    return session
