"""The dialog of a teammate in a pane, which shows in its lead's pane.

The answer goes to the teammate's own link. The lead is not told, so its dialog stays, with no effect, until
Esc closes it. That is the only key that an answer ever sends, and it allows nothing.
"""

import re
from collections.abc import Sequence

from ..alerts.dialogs import dialog_on, shown_part
from ..alerts.origin import Origin
from ..clients.dialogs import Dialog
from ..tmux.interrupt import escape
from ..tmux.server import Tmux


def _likeness(dialog: Dialog, shown: str) -> tuple[bool, int, bool] | None:
    """Whether the screen names the asker, how much of the request it has, and whether that is all of it."""
    part = shown_part(dialog.target, shown)
    # A narrow pane wraps the title in two columns, so the name is looked for as a word.
    return part and (dialog.agent in re.findall(r"[\w-]+", shown), *part)


def _in_front(dialogs: Sequence[Dialog], screen: list[str]) -> str:
    shown = dialog_on(screen)
    alike = {each.id: found for each in dialogs if (found := _likeness(each, shown))}
    best = [name for name in alike if alike[name] == max(alike.values())]
    return best[0] if len(best) == 1 and re.search(r"❯\s+\d\.", shown) else ""


def in_front(dialogs: Sequence[Dialog], lead: Origin) -> str:
    """The id of the one of all open `dialogs` that the lead's pane shows; empty unless that is certain."""
    return _in_front(dialogs, Tmux(lead.socket).run(["capture-pane", "-p", "-t", lead.pane]))


def close(dialog: Dialog, others: Sequence[Dialog], lead: Origin) -> str:
    """Returns what is left for the user to do."""

    def objection(screen: list[str]) -> str:
        return "" if _in_front([dialog, *others], screen) == dialog.id else "another is in front"

    process = lead.ref.process()
    why_not = process and escape(lead.ref.client, process, lead.tmux, lead.pane, objection)
    return "If the lead's pane still shows that dialog, Esc closes it" if why_not else ""
