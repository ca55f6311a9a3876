"""`cockpit install` and `cockpit uninstall`."""

import difflib
import json
import os
import shlex
from collections.abc import Callable, Sequence
from typing import TypeVar

import click

from ..budget import actions
from ..config import paths
from ..config.errors import CockpitError
from ..history.health import forgotten_scopes
from ..install import entries, installer, launchers, leftovers, records, slash_command
from ..install.client_version import installed_version
from ..install.doctor import machine, settings
from ..install.installer import Change
from ..install.ordering import changing, has_orders
from ..model.known import live_sessions
from ..sources import git
from ..state.codec import string, table
from ..text.clean import printable, summary
from ..text.redact import redact
from .ordering import say_effects
from .output import hanging, say, shortened, styled

Command = TypeVar("Command", bound=Callable[..., None])


def _options(command: Command) -> Command:
    folder = click.Path(exists=True, file_okay=False)
    for option in (
        click.option("--yes", "-y", is_flag=True, help="Do not ask."),
        click.option("--dry-run", is_flag=True, help="Show the change line by line, and make none."),
        click.option(
            "--project", type=folder, metavar="DIR", help="Only in DIR, in its settings.local.json."
        ),
    ):
        command = option(command)
    return command


@click.command()
@_options
def install(project: str | None, dry_run: bool, yes: bool) -> None:
    """Put the pills into Claude Code's settings.

    The file is backed up first, and all that is not ours stays in it. Run it again after an update of
    Claude Code, to register the events that are new to it.

    \b
    Example:
      cockpit install --dry-run
    """
    version = installed_version()
    change = installer.plan_install(installer.settings_path(project), version)
    if (client := machine.check_client(version)).status != "ok":
        _note(f"{client.detail}. {client.remedy}")
    if launchers.is_temporary():
        _note(
            "This copy is temporary, and the pills will go with it. Use `uv tool install` or `pipx install`."
        )
    if not change.is_needed:
        click.echo(f"Already installed in {shortened(change.file.path)}.")
    if (change.is_needed and not _agreed(change, dry_run, yes)) or dry_run:
        return
    backup = installer.install(change)
    if change.is_needed:
        _say_backup(backup)
        click.echo("Installed. Start Claude Code to see the pills, or run `cockpit preview`.")
        click.echo("For the side panes' keys, run `cockpit tmux bind` in tmux.")
    here = os.path.abspath(project or ".")
    for finding in settings.check_overrides(settings.read_layers(here)[0], here):
        if finding.status != "ok":
            _note(f"{finding.detail}. {finding.remedy}")
    if project and git.would_track(change.file.path):
        _note("Git does not ignore .claude/settings.local.json, and it now names paths of this machine.")


@click.command()
@_options
@click.option("--purge", is_flag=True, help="Also delete the history, the backups and config.toml.")
def uninstall(project: str | None, dry_run: bool, yes: bool, purge: bool) -> None:
    """Take the pills out, and give back your status line.

    It also releases every hold, clears the budgets, and takes our keys, marks and side panes out of tmux.
    Without --purge, the history, the backups and your config.toml stay.

    \b
    Example:
      cockpit uninstall --dry-run
    """
    path = installer.settings_path(project)
    moved = [each.settings for each in records.all_records() if not os.path.exists(each.settings)]
    is_last = not set(installer.other_installs()) - {os.path.realpath(path)}
    ends_orders = (is_last or not project) and has_orders()
    try:
        change = installer.plan_uninstall(path)
    except CockpitError:
        # Settings that we cannot read must not keep anyone held.
        if ends_orders and not dry_run and not project:
            _end_orders()
        raise
    if purge:
        _check_purge(change)
    if not change.is_needed:
        click.echo(f"Not installed in {shortened(change.file.path)}.")
        if project and not purge and not records.record_of(path):
            return
    if ends_orders:
        click.echo("Every budget and pause ends with this, and the gate is taken out.")
    doomed = leftovers.kept() if purge else []
    if ends_up := is_last and not change.is_needed and launchers.are_current() and bool(live_sessions()):
        click.echo("The sessions that `cockpit up` started lose their pills.")
    has_effects = change.is_needed or doomed or ends_orders or ends_up
    if (has_effects and not _agreed(change, dry_run, yes, doomed)) or dry_run:
        return
    if ends_orders:
        _end_orders()
        change = installer.plan_uninstall(path)
    backup = installer.uninstall(change)
    if change.is_needed:
        _say_backup(None if purge else backup)
        click.echo("Uninstalled.")
    if purge:
        leftovers.purge()
        click.echo("Purged. Now you can remove the package.")
    elif is_last and (kept := leftovers.kept()):
        say(
            f"The history, backups and settings stay, in {' and '.join(kept)}. --purge deletes them.",
            dim=True,
        )
    _note_what_stays(change, moved)


def _note_what_stays(change: Change, moved: list[str]) -> None:
    for gone in set(moved) - {os.path.realpath(change.file.path)}:
        _note(f"{gone} is gone. If its project has moved, run `cockpit uninstall --project NEW`.")
    if entries.runs_ours(change.document):
        _note(
            "The status line is one that you edited, so it stays, with the launcher that it runs. "
            f"The one from before the install is in {records.backups_dir()}."
        )
    for path in installer.other_installs():
        _note(f"Still installed in {path}. To remove that too: {_uninstall_command(path)}")


def _check_purge(change: Change) -> None:
    leftovers.check_unused()
    others = set(installer.other_installs()) - {os.path.realpath(change.file.path)}
    if others:
        commands = "; ".join(map(_uninstall_command, sorted(others)))
        raise CockpitError(f"other installs need what --purge deletes. First run: {commands}")
    if entries.runs_ours(change.document):
        raise CockpitError(
            f"the status line that you edited in {change.file.path} needs what --purge deletes. "
            "Take it out first"
        )


def _end_orders() -> None:
    with changing(even_if_damaged=True) as draft:
        draft.orders.budgets, draft.orders.pauses = [], []
    actions.record("clear", "uninstall", "cleared every budget and pause")
    say_effects(draft)


def _uninstall_command(path: str) -> str:
    folder = os.path.dirname(path)
    if path == os.path.realpath(installer.settings_path(None)):
        return "cockpit uninstall"
    if path.endswith("/.claude/settings.local.json"):
        return f"cockpit uninstall --project {shlex.quote(os.path.dirname(folder))}"
    return f"CLAUDE_CONFIG_DIR={shlex.quote(folder)} cockpit uninstall"


def _note(text: str) -> None:
    hanging(styled("Note: ", fg="yellow", bold=True), shortened(text))


def _say_backup(name: str | None) -> None:
    if name:
        click.echo(shortened(f"Backup: {records.backups_dir()}/{name}"))


def _agreed(change: Change, dry_run: bool, yes: bool, doomed: Sequence[str] = ()) -> bool:
    if change.is_needed:
        _show_outline(change)
        _show_command(change)
    if doomed:
        click.echo(styled("Deleted for good, with the history and the backups:", bold=True))
        for path in doomed:
            hanging(styled("  - ", fg="red"), shortened(path))
        if forgotten_scopes():
            _note(
                "The purge also deletes the record of what you had us forget. Claude Code's own transcripts, "
                f"in {paths.profile()}/projects, still have those prompts, and a later install reads them "
                "again. To be rid of them, delete those transcripts too."
            )
    if dry_run:
        _show_lines(change)
        click.echo("Dry run: nothing was changed.")
        return False
    try:
        if yes or click.confirm("Make this change?"):
            return True
    except click.Abort:
        click.echo()
    raise click.ClickException("nothing was changed. To go ahead without being asked, add --yes")


def _show_outline(change: Change) -> None:
    before, after = change.file.document, change.document
    fate = " (new file)" if change.file.data is None else " (removed)" if change.data is None else ""
    click.echo(styled(shortened(f"In {change.file.path}{fate}:"), bold=True))
    signs = (("-", "red", before, after), ("+", "green", after, before))
    for sign, color, this, other in signs:
        if (line := this.get("statusLine")) not in (None, other.get("statusLine")):
            kept = "  (uninstall gives it back)" if sign == "-" and not entries.is_ours(line) else ""
            hanging(styled(f"  {sign} statusLine  ", fg=color), _described(line) + kept)
    for sign, color, this, other in signs:
        others = entries.our_hooks(other)
        hooks = {event: hook for event, hook in entries.our_hooks(this).items() if hook != others.get(event)}
        if hooks:
            hanging(styled(f"  {sign} hooks       ", fg=color), _described(next(iter(hooks.values()))))
            hanging(" " * 16, f"in the background, on {', '.join(hooks)}", dim=True)


def _show_command(change: Change) -> None:
    folder, is_adding = slash_command.installed_folder(), entries.holds_ours(change.document)
    if not installer.is_users(change.file.path):
        return
    if is_adding and not os.path.lexists(folder):
        hanging(styled("  + /cockpit    ", fg="green"), shortened(f"opens a side pane; in {folder}"))
    elif is_adding and not slash_command.is_ours(folder):
        _note(f"{folder} is not ours, so there will be no /cockpit command.")
    elif not is_adding and slash_command.is_ours(folder):
        hanging(styled("  - /cockpit    ", fg="red"), shortened(folder))


def _described(entry: object) -> str:
    command = string(table(entry).get("command"))
    if named := launchers.named_by(command):
        every = table(entry).get("refreshInterval")
        return shortened(f"{named[0]} -I -S {named[1]}") + (f"  (every {every} s)" if every else "")
    return shortened(summary(command or json.dumps(entry)))


def _show_lines(change: Change) -> None:
    if not change.is_needed:
        return
    before, after = (
        (data or b"").decode("utf-8-sig").splitlines() for data in (change.file.data, change.data)
    )
    click.echo()
    # No lines of context: a neighbour may hold a key.
    for line in list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:]:
        color = {"+": "green", "-": "red"}.get(line[0], "cyan")
        click.echo(styled(redact(printable(line.expandtabs(2))), fg=color))
