"""The demo's stand-in for Claude Code's screen: the conversation, with the pills below it."""

import os
import select
import shutil
import sys
import textwrap
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import click

from ...config.settings import Settings
from ...text.cells import clip
from ...tmux import keys
from ...tmux.server import Tmux, TmuxError
from ...tmux.side_panes import Controller
from ..output import has_color, styled
from .script import Beat, play
from .stage import Stage

_FRAME_S = 0.25
_UNATTENDED_S = 12


class Conversation:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._said, self.caption = stage, list[str](), ""

    def hold(self, seconds: float) -> bool:
        """Draws it again and again. Returns False as soon as Enter is pressed."""
        until = time.monotonic() + seconds
        while True:
            self._draw()
            left_s = max(0, until - time.monotonic())
            if select.select([0] * sys.stdin.isatty(), [], [], min(left_s, _FRAME_S))[0]:
                os.read(0, 4096)
                return False
            if not left_s:
                return True

    def _draw(self) -> None:
        columns, height = shutil.get_terminal_size()
        pills = self._stage.line(columns, has_color()).split("\n")
        words = [styled(line, dim=True) for line in textwrap.wrap(self.caption, max(10, columns - 4))]
        below = ["", styled("─" * (columns - 1), dim=True), *(f"  {row}" for row in [*pills, "", *words])]
        said = [styled(clip(line, columns - 1), bold=line.startswith(">")) for line in self._said]
        below += [""] * (2 - len(words))  # So that the pills stay where they are.
        said += [""] * (height - len(said) - len(below))
        click.echo("\x1b[H" + "\x1b[K\n".join([*said, *below][-height:]) + "\x1b[K\x1b[J", nl=False)

    def play(self, beats: Iterable[Beat], speed: float, turn_to: Callable[[str], None]) -> bool:
        for beat in beats:
            if beat.said:
                self._said += ["", beat.said] if beat.said.startswith(">") else [beat.said]
            self.caption = beat.caption or ("" if beat.said else self.caption)
            if beat.tab:
                turn_to(beat.tab)
            if not self.hold(beat.seconds / speed):
                return False
        return True


def main(speed: float) -> None:
    """In the demo's own tmux. Once the person has touched a key, the tabs and the ending are theirs."""
    tmux, pane = Tmux.required(), os.environ["TMUX_PANE"]
    os.environ["CLAUDE_PID"] = str(os.getpid())
    key, began = keys.bind(tmux, Settings.pane_key), time.time()

    def is_attended() -> bool:
        return any(int(at) > began + 1 for at in tmux.run(["list-clients", "-F", "#{client_activity}"]))

    def turn_to(tab: str) -> None:
        with suppress(TmuxError):
            if not is_attended():
                Controller(tmux, pane).open(tab, tab, floats=False)

    click.echo("\x1b[?25l", nl=False)
    conversation = Conversation(stage := Stage(Path.home()))
    with suppress(KeyboardInterrupt):
        if conversation.play(play(stage), speed, turn_to):
            turn_to("agents")
            conversation.caption = (
                f"Click around, or press Ctrl+B {key} m for the menu. Enter, here, ends the demo."
            )
            while conversation.hold(_UNATTENDED_S / speed) and is_attended():
                pass
    tmux.run(["kill-server"])


if __name__ == "__main__":
    main(float(sys.argv[1]))
