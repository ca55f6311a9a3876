"""Prints a report in a terminal, or into a pipe."""

import time

import click

from ...panes.page_data import palette_for
from ...panes.printing import MIN_WIDTH
from ...panes.rows.team import report_rows
from ...panes.ui.line import fit
from ...reports.report import Report
from .output import has_color, terminal_columns

_WIDEST = 110


def print_report(report: Report) -> None:
    width, palette = max(MIN_WIDTH, min(_WIDEST, terminal_columns() or _WIDEST)), palette_for(None)
    lines = (fit(row.line(), width) for row in report_rows(report, time.time(), width))
    click.echo(palette.printed(lines, has_color()))
