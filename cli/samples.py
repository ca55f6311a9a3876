"""Made-up sessions, for seeing the pills in states that are hard to wait for."""

from collections.abc import Callable
from typing import Any

from ..config.settings import Settings
from ..state.client import Client
from ..state.journal import READING, Event
from ..state.live import Live
from ..state.slow import ClientSettings, Gauge, Git, Slow
from ..statusline.session import Session

NOW = 1_800_000_000.0
_WINDOW = 400_000


def _client(tokens: int, usd: float, **changes: Any) -> Client:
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
    return Client(**fields | changes)


def _turn(client: Client, *events: Event) -> tuple[Client, list[Event]]:
    """A turn that began 83 s ago, added 8,300 tokens and cost 42 cents."""
    usd, tokens = client.cost_usd or 0, client.context_tokens or 0
    return client, [
        Event(t=NOW - 700, event=READING, usd=usd - 1.3, tokens=tokens - 30_000),
        Event(t=NOW - 200, event=READING, usd=usd - 0.42, tokens=tokens - 8300),
        Event(t=NOW - 83, event="UserPromptSubmit", prompt_id="p"),
        Event(t=NOW - 70, event=READING, prompt_id="p", usd=usd, tokens=tokens),
        *events,
    ]


def _agents(count: int) -> list[Event]:
    return [
        Event(t=NOW - 40, event="SubagentStart", agent_id=f"a{n}", agent_type="Explore") for n in range(count)
    ]


_DONE = Event(t=NOW - 5, event="Stop", prompt_id="p")
_ASKS = Event(t=NOW - 12, event="PermissionRequest", prompt_id="p", tool="Bash")
_NEAR_LIMITS = {"five_hour": [82, NOW + 7740], "seven_day": [93, NOW + 9 * 3600]}

STATES: dict[str, Callable[[], tuple[Client, list[Event]]]] = {
    "new": lambda: (Client(cwd="/work/shop", model="Opus 5.6", effort="high", cost_usd=0), []),
    "working": lambda: _turn(_client(141_000, 4.18), *_agents(3)),
    "waiting": lambda: _turn(_client(141_000, 4.18), _ASKS),
    "filling": lambda: _turn(_client(318_000, 17.35, limits=None), _DONE),
    "compacting": lambda: _turn(_client(353_000, 21.06, limits=None)),
    "limits": lambda: _turn(_client(141_000, 4.18, limits=_NEAR_LIMITS), _DONE),
    "budget": lambda: _turn(_client(141_000, 8.26, limits=None), *_agents(3)),
    "held": lambda: _turn(_client(141_000, 10.04, limits=None), *_agents(3)),
}
_GAUGES = {
    "budget": Gauge(title="budget", used=8.26, amount=10),
    "held": Gauge(reason="budget $10.04 of $10.00", release="cockpit budget raise 6"),
}


def sample(state: str, settings: Settings, clients: ClientSettings) -> Session:
    client, events = STATES[state]()
    live, slow = Live(), Slow(cwd=client.cwd, command_output="your command's output")
    for event in events:
        live.add(event)
    slow.settings = ClientSettings(theme=clients.theme, padding=clients.padding)
    slow.git, slow.budget = Git(root=client.cwd, repository="shop", branch="main"), _GAUGES.get(state)
    if events:
        slow.git = Git(root=client.cwd, repository="shop", branch="coupons", changed=3, ahead=2)
    session = Session(settings, client, live, slow, NOW)
    session.duration_s = 4380 if events else 3
    return session
