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
from msgspec import Struct

from ...config.settings import Settings
from ...text.cells import clip
from ...tmux import keys
from ...tmux.server import Tmux, TmuxError
from ...tmux.window import read_window
from ..views.output import has_color, styled
from .sandbox import Sandbox
from .script import Step, play

_FRAME_S = 0.25
_UNATTENDED_S = 12


class Conversation(Struct):
    _sandbox: Sandbox
    _said: list[str] = []
    caption: str = ""

    def show_for(self, seconds: float) -> bool:
        """Keeps redrawing the screen for that long. Returns False as soon as Enter is pressed."""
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
        pills = self._sandbox.line(columns, has_color()).split("\n")
        words = [styled(line, dim=True) for line in textwrap.wrap(self.caption, max(10, columns - 4))]
        below = ["", styled("─" * (columns - 1), dim=True), *(f"  {row}" for row in [*pills, "", *words])]
        said = [styled(clip(line, columns - 1), bold=line.startswith(">")) for line in self._said]
        below += [""] * (2 - len(words))  # So that the pills stay where they are.
        said += [""] * (height - len(said) - len(below))
        click.echo("\x1b[H" + "\x1b[K\n".join([*said, *below][-height:]) + "\x1b[K\x1b[J", nl=False)

    def play(self, steps: Iterable[Step], speed: float, steer: Callable[[Step], None]) -> bool:
        for step in steps:
            if step.said:
                self._said += ["", step.said] if step.said.startswith(">") else [step.said]
            self.caption = step.caption or ("" if step.said else self.caption)
            steer(step)
            if not self.show_for(step.seconds / speed):
                return False
        return True


def main(speed: float) -> None:
    """Runs in the demo's tmux. Once the user presses a key, the demo neither switches tabs nor ends."""
    from ...tmux.controller import Controller  # Imports libtmux, which `cockpit --help` does not need.

    tmux, pane = Tmux.required(), os.environ["TMUX_PANE"]
    os.environ["CLAUDE_PID"] = str(os.getpid())
    key, began = keys.bind(tmux, Settings.pane_key), time.time()

    def is_attended() -> bool:
        return any(int(at) > began + 1 for at in tmux.run(["list-clients", "-F", "#{client_activity}"]))

    def switch_tab(tab: str) -> None:
        with suppress(TmuxError):
            if not is_attended():
                Controller(tmux, pane).open(tab, tab, floats=False)

    def steer(step: Step) -> None:
        if step.tab:
            switch_tab(step.tab)
        with suppress(TmuxError):
            for side in read_window(tmux, pane).sides[:1] if step.keys and not is_attended() else ():
                tmux.run(["send-keys", "-t", side.id, *step.keys])

    click.echo("\x1b[?25l", nl=False)
    conversation = Conversation(sandbox := Sandbox(Path.home()))
    with suppress(KeyboardInterrupt):
        if conversation.play(play(sandbox), speed, steer):
            switch_tab("agents")
            conversation.caption = (
                f"Click around, or press Ctrl+B {key} m for the menu. Enter, here, ends the demo."
            )
            while conversation.show_for(_UNATTENDED_S / speed) and is_attended():
                pass
    tmux.run(["kill-server"])


if __name__ == "__main__":
    main(float(sys.argv[1]))
