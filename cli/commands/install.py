"""`cockpit install`."""

import os

import click

from ...config.errors import CockpitError
from ...install import codex, installer, launchers, tmux_conf
from ...install.client_version import installed_version
from ...install.doctor import machine, settings
from ...system.git import command
from ..options import flag, options, yes_option
from ..views.install import agreed, note, say_backup
from ..views.output import say, shortened

_FOLDER = click.Path(exists=True, file_okay=False)
place_options = options(
    click.option("--project", type=_FOLDER, metavar="DIR", help="Only in DIR, in its settings.local.json."),
    flag("--dry-run", help="Show the change line by line, and make none."),
    yes_option,
)


@click.command()
@place_options
def install(project: str | None, dry_run: bool, yes: bool) -> None:
    """Put the pills into Claude Code's settings, and our hooks into Codex if you have it.

    The file is backed up first, and all that is not ours stays in it. Run it again after an update of
    Claude Code, to register the events that are new to it.

    \b
    Example:
      cockpit install --dry-run
    """
    install_in(project, dry_run, yes)
    if not dry_run and not tmux_conf.has_keys():
        click.echo("For the keys in tmux, run `cockpit tmux bind --save`.")


def install_in(project: str | None, dry_run: bool, yes: bool) -> None:
    if project or not codex.is_alone():
        _install_pills(project, dry_run, yes)
    if not project:
        offer_codex(dry_run, yes)


def offer_codex(dry_run: bool, yes: bool) -> None:
    """Beside Claude Code, a no or a fault here leaves that install as it is."""
    if not codex.is_found():
        return
    try:
        if not (change := codex.plan_install()).is_needed:
            click.echo(f"Already installed in {shortened(change.path)}.")
        if (change.is_needed and not agreed(change, dry_run, yes)) or dry_run:
            return
        say_backup(codex.install(change))
    except CockpitError as error:
        if codex.is_alone():
            raise
        note(f"Codex has none of our hooks: {error}.")
        return
    if change.is_needed:
        say(f"Installed in Codex. {codex.TRUST}")
        say("`cockpit sessions` lists its sessions.")


def _install_pills(project: str | None, dry_run: bool, yes: bool) -> None:
    version = installed_version()
    change = installer.plan_install(installer.settings_path(project), version)
    if (client := machine.check_client(version)).status != "ok":
        note(f"{client.detail}. {client.remedy}")
    if launchers.is_temporary():
        note(
            "This copy is temporary, and the pills will go with it. Use `uv tool install` or `pipx install`."
        )
    if not change.is_needed:
        click.echo(f"Already installed in {shortened(change.path)}.")
    if (change.is_needed and not agreed(change, dry_run, yes)) or dry_run:
        return
    backup = installer.install(change, version)
    if change.is_needed:
        say_backup(backup)
        click.echo("Installed. Start Claude Code to see the pills, or run `cockpit preview`.")
    here = os.path.abspath(project or ".")
    for finding in settings.check_overrides(settings.read_layers(here)[0], here):
        if finding.status != "ok":
            note(f"{finding.detail}. {finding.remedy}")
    if project and command.would_track(change.path):
        note("Git does not ignore .claude/settings.local.json, and it now names paths of this machine.")
