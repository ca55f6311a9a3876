"""What `cockpit undo` prints before it asks."""

import click

from ...actions.undo_plan import Plan
from ...reports.undoing import previews
from ...system.git.hunks import cut_to
from ...text.code import safe_line
from ...text.numbers import counted
from .hunks import show_hunks
from .output import echo, hanging, say, shortened, styled

_MAX_LINES = 200  # For each file.


def show_plan(plan: Plan, session: str) -> None:
    say(f"{plan.verb} {plan.what}, of session {session}", bold=True)
    for file in () if plan.clashes else previews(plan):
        click.echo()
        hanging(f"{file.letter} ", shortened(file.name + f" ({file.remark})" * bool(file.remark)), bold=True)
        hunks, left_out = cut_to(file.hunks, _MAX_LINES)
        show_hunks(hunks, lambda line, path=file.path: safe_line(line, path), file.letter == "M")
        if left_out:
            echo(f"  … {counted(left_out, 'more line')}", dim=True)
    click.echo()
    for text in plan.left:
        hanging(styled("▲ ", fg="yellow"), shortened(f"Left as it is: {text}"))
    if plan.has_midway:
        say("If you saved nothing then, --all takes that back too.", dim=True)
    for text in () if plan.clashes else plan.warnings:
        hanging(styled("? ", fg="yellow"), shortened(text))
    for text in plan.clashes:
        hanging(styled("✗ ", fg="red"), shortened(text))
