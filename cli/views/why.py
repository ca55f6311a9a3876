"""What `cockpit why` prints."""

import click

from ...reports.why import NOTHING, Why, amount_of
from .output import echo, hanging, say, shortened, styled
from .tables import bar, page_width


def show(why: Why, title: str) -> None:
    if title:
        say(title, dim=True)
    say(why.headline(), bold=True)
    if why.cost_usd and not why.findings:
        say(NOTHING)
    width = max((len(amount_of(each)) for each in why.shown), default=0)
    margin = " " * (width + 2 if page_width() >= 50 else 2)
    for each in why.shown:
        gauge = styled(bar(each.usd / why.findings[0].usd, min(24, page_width() - width - 8)), fg="blue")
        echo(f"\n{styled(amount_of(each).rjust(width), bold=True)}  {gauge} {why.share_of(each)}")
        if not why.session_id:
            hanging(margin, each.habit, bold=True)
        hanging(margin, shortened(why.sentence(each)))
        hanging(margin + styled("→ ", fg="green"), each.advice)
    if remarks := why.remarks():
        click.echo()
        say(" ".join(remarks), dim=True)
