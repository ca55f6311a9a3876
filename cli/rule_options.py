"""The flags of the commands that change rules."""

from ..guard.rules import Action
from .options import flag, options

kill_options = options(
    flag("--kill", help="Hold, and interrupt each running turn with one C-c."),
    flag("--terminate", help="As --kill, then SIGTERM to a client that goes on."),
)
budget_options = options(
    flag("--pause", help="Hold each request that would pass it."),
    kill_options,
    flag("--notify", help="Also warn with a desktop notification."),
)


def action_of(pause: bool, kill: bool, terminate: bool) -> Action:
    return "terminate" if terminate else "kill" if kill else "pause" if pause else "warn"
