"""Starts the keeper for a budget's sake, where the recorder is not installed to do it."""

from ..state import presence
from ..state.log import log


def main() -> None:
    try:
        presence.start_keeper()
    except OSError as error:
        log("wake", error)
