"""`cockpit uninstall`."""

import os
import shlex

import click

from ...config import paths
from ...config.errors import CockpitError
from ...guard import audit_log
from ...install import codex, entries, installer, launchers, records, tmux_conf
from ...install.apply_rules import changing, has_rules
from ...install.installer import Change
from ...install.purge import check_unused, kept_folders, purge_files
from ...sessions.ref import live_sessions
from .. import tmux_parts
from ..options import flag
from ..rule_changes import say_effects
from ..views.install import agreed, note, say_backup, show_lines, show_outline
from ..views.output import say, shortened
from .install import place_options


@click.command()
@place_options
@flag("--purge", help="Also delete the history, the backups and config.toml.")
def uninstall(project: str | None, dry_run: bool, yes: bool, purge: bool) -> None:
    """Take the pills out, and give back your status line.

    It also releases every hold, clears the budgets, and takes our keys, marks and side panes out of tmux
    and tmux.conf. Without --purge, the history, the backups and your config.toml stay.

    \b
    Example:
      cockpit uninstall --dry-run
    """
    path = installer.settings_path(project)
    moved = [each.settings for each in records.all_records() if not os.path.exists(each.settings)]
    others = set(installer.other_installs()) - {os.path.realpath(path)}
    if in_codex := None if project else _plan_for_codex(others):
        others.discard(os.path.realpath(in_codex.path))
    is_last = not others
    ends_rules = (is_last or not project) and has_rules()
    try:
        change = installer.plan_uninstall(path)
    except CockpitError:
        # Settings that we cannot read must not keep anyone held.
        if ends_rules and not dry_run and not project:
            _end_rules()
        raise
    if purge:
        _check_purge(change, others)
    if in_codex and in_codex.is_needed:
        show_outline(in_codex)
        if dry_run:
            show_lines(in_codex)
    elif not change.is_needed:
        click.echo(f"Not installed in {shortened(change.path)}.")
        if project and not purge and not records.record_of(path):
            return
    if in_tmux := is_last and (planned := tmux_conf.plan(())).is_needed and planned:
        tmux_parts.show(in_tmux)
    if ends_rules:
        click.echo("Every budget and pause ends with this, and the hooks that hold agents are taken out.")
    doomed = kept_folders() if purge else []
    if (
        ends_up := is_last
        and not (change.is_needed or in_codex)
        and launchers.are_current()
        and bool(live_sessions())
    ):
        click.echo("The sessions that `cockpit up` started lose their pills.")
    is_needed = change.is_needed or bool(in_tmux or (in_codex and in_codex.is_needed))
    has_effects = is_needed or doomed or ends_rules or ends_up
    if (has_effects and not agreed(change, dry_run, yes, doomed)) or dry_run:
        return
    if ends_rules:
        _end_rules()
        change = installer.plan_uninstall(path)
    backups = [in_codex and codex.uninstall(in_codex), installer.uninstall(change)]
    backups.append(_leave_tmux_conf(in_tmux) if in_tmux else None)
    if is_needed:
        for backup in [] if purge else backups:
            say_backup(backup)
        click.echo("Uninstalled.")
    if purge:
        purge_files()
        click.echo("Purged. Now you can remove the package.")
    elif is_last and (kept := kept_folders()):
        where = " and ".join(kept)
        say(f"The history, backups and settings stay, in {where}. --purge deletes them.", dim=True)
    _note_what_stays(change, moved)


def _leave_tmux_conf(change: tmux_conf.Change) -> str | None:
    try:
        return tmux_conf.apply(change)
    except CockpitError as error:
        note(f"{error}. Take our lines out of it yourself.")
        return None


def _plan_for_codex(others: set[str]) -> Change | None:
    """Its hooks go with the usual profile's, or with the last."""
    is_usual = paths.profile() == paths.default_profile() or others <= {os.path.realpath(codex.path())}
    try:
        change = codex.plan_uninstall() if is_usual else None
    except CockpitError as error:
        if records.record_of(codex.path(), records.CODEX):
            note(f"{error}. Our hooks stay there.")
        return None
    return change if change and (change.is_needed or records.record_of(change.path, records.CODEX)) else None


def _note_what_stays(change: Change, moved: list[str]) -> None:
    for gone in set(moved) - {os.path.realpath(change.path)}:
        note(f"{gone} is gone. If its project has moved, run `cockpit uninstall --project NEW`.")
    if entries.runs_ours(change.document):
        note(
            "The status line is one that you edited, so it stays, with the launcher that it runs. "
            f"The one from before the install is in {records.backups_dir()}."
        )
    for path in installer.other_installs():
        note(f"Still installed in {path}. To remove that too: {_uninstall_command(path)}")


def _check_purge(change: Change, others: set[str]) -> None:
    check_unused()
    if others:
        commands = "; ".join(map(_uninstall_command, sorted(others)))
        raise CockpitError(f"other installs need what --purge deletes. First run: {commands}")
    if entries.runs_ours(change.document):
        raise CockpitError(
            f"the status line that you edited in {change.path} needs what --purge deletes. Take it out first"
        )


def _end_rules() -> None:
    with changing(even_if_damaged=True) as draft:
        draft.rules.budgets, draft.rules.pauses, draft.rules.loop = [], [], 0
    audit_log.record("clear", "uninstall", "cleared every budget and pause")
    say_effects(draft)


def _uninstall_command(path: str) -> str:
    folder = os.path.dirname(path)
    if path == os.path.realpath(installer.settings_path(None)):
        return "cockpit uninstall"
    if path.endswith("/.claude/settings.local.json"):
        return f"cockpit uninstall --project {shlex.quote(os.path.dirname(folder))}"
    if path.endswith("/hooks.json"):
        return f"CODEX_HOME={shlex.quote(folder)} cockpit uninstall"
    return f"CLAUDE_CONFIG_DIR={shlex.quote(folder)} cockpit uninstall"
