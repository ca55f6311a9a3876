"""Suspends a `claude -p` that a session started with no hooks, since nothing else can hold it."""

from ..sessions.spend.counter import SpendCounter
from ..system.process import ClientProcess
from .saved_state import HeldClient


def can_suspend(counter: SpendCounter) -> bool:
    """A process on a terminal is never suspended: its shell would take the terminal back."""
    process = counter.session and counter.session.watcher.process
    return bool(
        process
        and counter.account.parent
        and counter.ref.client.is_one_shot(process)
        and not process.terminal()
    )


def let_go(held: HeldClient) -> None:
    if held.is_suspended:
        ClientProcess(held.pid, held.since).resume()
