"""Prints a report in a terminal, or into a pipe."""

import time

import click

from ..panes.line import fit, plain
from ..panes.printing import MIN_WIDTH
from ..panes.scene import palette_for
from ..panes.team_rows import report_rows
from ..reports.report import Report
from .output import has_color, terminal_columns

_WIDEST = 110


def print_report(report: Report) -> None:
    width, palette = max(MIN_WIDTH, min(_WIDEST, terminal_columns() or _WIDEST)), palette_for(None)
    lines = (fit(row.line(), width) for row in report_rows(report, time.time(), width))
    texts = (palette.paint(line) if has_color() else palette.spelled(plain(line)).rstrip() for line in lines)
    click.echo("\n".join(texts))
