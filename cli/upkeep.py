"""What every command does first. Nearly always that is only a look at a few files."""

import os
import sys

from ..state import presence, upgrades


def _open_closed_streams() -> None:
    """After `>&-`, the next file that we opened would take the place of stdout."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115 (it stays open)


def prepare() -> None:
    _open_closed_streams()
    if upgrades.is_due():
        from ..install.upgrade import upgrade

        upgrade()
    if presence.keeper_has_died():
        from ..keeper.control import recover

        recover()
