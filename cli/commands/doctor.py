"""`cockpit doctor`."""

import os

import click

from ...install.doctor.examine import examine
from ..options import flag
from ..views.output import hanging, print_json, shortened, styled

_MARKS = {"ok": ("ok  ", "green"), "warn": ("warn", "yellow"), "fail": ("FAIL", "red")}


@click.command()
@click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False),
    default=".",
    metavar="DIR",
    help="The folder that you start Claude Code in.  [default: this one]",
)
@flag("--json", "as_json", help="Print the findings as JSON.")
def doctor(project: str, as_json: bool) -> None:
    """Find what is broken, and say how to mend it.

    Checks each link from Claude Code to the pills. Exits 1 if one is broken; a warning is not a fault.

    \b
    Example:
      cockpit doctor --json
    """
    findings = examine(os.path.abspath(project))
    is_sound = all(finding.status != "fail" for finding in findings)
    if as_json:
        print_json({"ok": is_sound, "checks": [finding._asdict() for finding in findings]})
    else:
        for finding in findings:
            mark, color = _MARKS[finding.status]
            hanging(f"{styled(mark, fg=color, bold=True)}  {finding.check:<9}", shortened(finding.detail))
            if finding.remedy:
                hanging(" " * 15, shortened(finding.remedy), bold=True)
    if not is_sound:
        raise SystemExit(1)
