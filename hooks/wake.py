"""Starts the keeper for a budget, where the recorder is not installed to start it."""

from ..state import presence
from ..state.log import log


def main() -> None:
    try:
        presence.start_keeper()
    except OSError as error:
        log("wake", error)
