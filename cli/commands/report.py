"""`cockpit report` and `cockpit reuse`."""

import json
import os
import time
from pathlib import Path

import click

from ...config import paths
from ...config.errors import CockpitError
from ...config.prices import Prices
from ...config.reader import read_settings
from ...config.user_files import write_whole
from ...reports import reuse as rebuilding
from ...reports.markdown import HEADING, markdown
from ...reports.report import Report, data
from ...reports.snapshots import save_snapshot, snapshots
from ...reports.target import find
from ...reports.team import Team
from ...sessions.lookup import Names
from ...sessions.ref import SessionRef
from .. import targets
from ..options import flag, json_option
from ..views.output import print_json, say, shortened
from ..views.report import print_report


def _meant(target: str | None) -> SessionRef:
    if target is not None:
        return find(target)
    if ref := targets.nearest():
        return ref
    if saved := snapshots():
        return find(saved[0].id)
    raise CockpitError(f"there is no session yet, in {paths.profile()} or in our journals")


def _is_a_target(text: str) -> bool:
    """By an id's first eight characters at least, or a team's whole name."""
    names = Names()
    return text in names.teams() or (len(text) >= 8 and any(name.startswith(text) for name in names.ids))


def _report_of(target: str | None) -> Report:
    settings, now = read_settings(), time.time()
    team = Team(_meant(target), Prices(settings.prices), now)
    return team.whole_report(now, settings.team_stuck_timeout_s)


def _save(report: Report, name: str, as_json: bool, text: str) -> str:
    """Writes the report and returns its path. It replaces an earlier report, but no other file."""
    suffix = ".json" if as_json else ".md"
    stem = os.path.expanduser(name) or "./"
    if stem.endswith("/") or os.path.isdir(stem):
        stem = os.path.join(stem, paths.file_name(report.name))
    path = Path(stem if stem.lower().endswith(suffix) else f"{stem}-report{suffix}")
    start = text.partition(":")[0] if as_json else HEADING
    present = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    if present and not present.startswith(start):
        raise CockpitError(f"{path} is not a report, and was left as it is. Give --save another name")
    write_whole(str(path), text.encode())
    save_snapshot(report)
    return str(path)


@click.command()
@click.argument("target", required=False)
@flag("--md", "as_markdown", help="As Markdown.")
@json_option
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

    TARGET is a team, or a session by its id, its nickname or the client's name for it. Without it: the
    session of this window, of this folder, or the newest.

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
@flag("--prompt", "only_prompt", help="The prompt alone, for a pipe.")
@json_option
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
        folder = found.project or "an unknown folder"
        say(f"From {found.name} in {folder}. Paste this into a new session:", dim=True)
        click.echo()
    click.echo(rebuilding.prompt(found))
    if found.is_team and not only_prompt:
        click.echo()
        say("Teammates need CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1 in the client's environment.", dim=True)
