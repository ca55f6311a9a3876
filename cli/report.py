"""`cockpit report` and `cockpit reuse`."""

import json
import os
import time
from pathlib import Path

import click

from ..config import paths
from ..config.errors import CockpitError
from ..config.prices import Prices
from ..config.reader import read_settings
from ..config.user_files import write_whole
from ..model.finder import every_id
from ..model.known import Known
from ..model.teams import leads_by_team
from ..reports import reuse as rebuilding
from ..reports.finding import find
from ..reports.markdown import HEADING, markdown
from ..reports.report import Report, data
from ..reports.snapshots import save_snapshot, snapshots
from ..reports.team import Team
from . import targets
from .output import print_json, say, shortened
from .report_view import print_report


def _meant(target: str | None) -> Known:
    if target is not None:
        return find(target)
    if known := targets.nearest():
        return known
    if saved := snapshots():
        return find(saved[0].id)
    raise CockpitError(f"there is no session yet, in {paths.profile()} or in our journals")


def _is_a_target(text: str) -> bool:
    """By an id's first eight characters at least, or a team's whole name."""
    return text in leads_by_team() or (len(text) >= 8 and any(name.startswith(text) for name in every_id()))


def _report_of(target: str | None) -> Report:
    settings, now = read_settings(), time.time()
    team = Team(_meant(target), Prices(settings.prices), now)
    return team.whole_report(now, settings.team_stuck_timeout_s)


def _save(report: Report, name: str, as_json: bool, text: str) -> str:
    """Over an earlier report, and over no other file."""
    suffix = ".json" if as_json else ".md"
    stem = os.path.expanduser(name) or "./"
    stem = (
        os.path.join(stem, paths.file_name(report.name))
        if stem.endswith("/") or os.path.isdir(stem)
        else stem
    )
    path = Path(stem if stem.lower().endswith(suffix) else f"{stem}-report{suffix}")
    start = text.partition(":")[0] if as_json else HEADING
    if (
        path.is_file()
        and path.stat().st_size
        and not path.read_text("utf-8-sig", "replace").startswith(start)
    ):
        raise CockpitError(f"{path} is not a report, and was left as it is. Give --save another name")
    write_whole(str(path), text.encode())
    save_snapshot(report)
    return str(path)


@click.command()
@click.argument("target", required=False)
@click.option("--md", "as_markdown", is_flag=True, help="As Markdown.")
@click.option("--json", "as_json", is_flag=True, help="For a program.")
@click.option(
    "--save",
    "name",
    is_flag=False,
    flag_value="",
    metavar="[NAME]",
    help="Also write NAME-report.md (with --json, .json), and keep a snapshot.",
)
def report(target: str | None, as_markdown: bool, as_json: bool, name: str | None) -> None:
    """Sum up a team or a session: its agents, tasks and alerts.

    TARGET is a team's name or a session's id, or the start of one. Without it: the session of this
    window, of this folder, or the newest.

    \b
    Examples:
      cockpit report
      cockpit report --md
    """
    if as_markdown and as_json:
        raise click.UsageError("give either --md or --json")
    if name and target is None and _is_a_target(name):
        raise click.UsageError(
            f"{name} would be the file's name. For its report: cockpit report {name} --save"
        )
    found = _report_of(target)
    text = json.dumps(data(found), indent=2) + "\n" if as_json else markdown(found)
    path = "" if name is None else _save(found, name, as_json, text)
    if as_markdown or as_json:
        click.echo(text, nl=False)
    else:
        print_report(found)
    if path:
        click.echo(shortened(f"Saved {path}"), err=as_markdown or as_json)


@click.command()
@click.argument("target", required=False)
@click.option("--prompt", "only_prompt", is_flag=True, help="The prompt alone, for a pipe.")
@click.option("--json", "as_json", is_flag=True, help="For a program.")
def reuse(target: str | None, only_prompt: bool, as_json: bool) -> None:
    """Turn a past team into a prompt that builds it again.

    TARGET is as for `cockpit report`.

    \b
    Example:
      cockpit reuse --prompt
    """
    if only_prompt and as_json:
        raise click.UsageError("give either --prompt or --json")
    found = _report_of(target)
    if as_json:
        print_json(rebuilding.data(found))
        return
    if not only_prompt:
        say(
            f"From {found.name} in {found.project or 'an unknown folder'}. Paste this into Claude Code:",
            dim=True,
        )
        click.echo()
    click.echo(rebuilding.prompt(found))
    if found.is_team and not only_prompt:
        click.echo()
        say("Teammates need CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1 in the client's environment.", dim=True)
