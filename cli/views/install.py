"""Shows a change to a client's settings, and asks whether to make it."""

import difflib
import json
import os
from collections.abc import Sequence
from functools import partial

import click

from ...clients.catalog import own_clients
from ...history.health import forgotten_scopes
from ...install import codex, entries, installer, launchers, plugin, records
from ...install.installer import Change
from ...state.codec import string, table
from ...text.clean import printable, summary
from ...text.redact import redact
from .output import confirm, echo, hanging, shortened, styled, warn

note = partial(warn, label="Note")


def say_backup(name: str | None) -> None:
    if name:
        click.echo(shortened(f"Backup: {records.backups_dir()}/{name}"))


def agreed(change: Change, dry_run: bool, yes: bool, doomed: Sequence[str] = ()) -> bool:
    if change.is_needed:
        show_outline(change)
        _show_command(change)
    if doomed:
        echo("Deleted for good, with the history and the backups:", bold=True)
        for path in doomed:
            hanging(styled("  - ", fg="red"), shortened(path))
        if forgotten_scopes():
            places = [
                f"{each.title}'s own transcripts, in {each.folder}" for each in own_clients() if each.files()
            ] or ["the clients' own transcripts"]
            note(
                "The purge also deletes the record of what you had us forget. A later install would read "
                f"those prompts again from {'; or from '.join(places)}. "
                "To be rid of them, delete them there too."
            )
    if dry_run:
        show_lines(change)
        click.echo("Dry run: nothing was changed.")
        return False
    if not yes:
        confirm("Make this change?", "nothing was changed")
    return True


def show_heading(path: str, before: object, after: object) -> None:
    """The file's content is None where there is no file."""
    fate = " (new file)" if before is None else " (removed)" if after is None else ""
    echo(shortened(f"In {path}{fate}:"), bold=True)


def show_outline(change: Change) -> None:
    before, after = change.file.document, change.document
    show_heading(change.path, change.file.data, change.data)
    signs = (("-", "red", before, after), ("+", "green", after, before))
    for sign, color, this, other in signs:
        if (line := this.get(entries.LINE)) not in (None, other.get(entries.LINE)):
            kept = "  (uninstall gives it back)" if sign == "-" and not entries.is_ours(line) else ""
            hanging(styled(f"  {sign} {entries.LINE}  ", fg=color), _described(line) + kept)
    for sign, color, this, other in signs:
        is_mine = codex.is_ours if (is_codex := change.path == codex.path()) else entries.is_ours
        ours, others = (entries.our_hooks(each, is_mine) for each in (this, other))
        if hooks := {event: hook for event, hook in ours.items() if hook != others.get(event)}:
            command = (
                shortened(launchers.codex_script_path())
                if is_codex
                else _described(next(iter(hooks.values())))
            )
            hanging(styled(f"  {sign} hooks       ", fg=color), command)
            hanging(" " * 16, f"in the background, on {', '.join(hooks)}", dim=True)
            if is_codex:
                hanging(
                    " " * 16,
                    "and before each request, which waits there only for a budget or a pause",
                    dim=True,
                )


def _show_command(change: Change) -> None:
    folder, is_adding = plugin.installed_folder(), entries.holds_ours(change.document)
    if not installer.is_users(change.path):
        return
    if is_adding and not os.path.lexists(folder):
        hanging(
            styled("  + /cockpit    ", fg="green"),
            shortened(
                "a plugin that opens a side pane, keeps to budgets, and passes on your answers and prompts; "
                f"in {folder} and, for a new client, in cockpit-dialogs beside it"
            ),
        )
    elif is_adding and not plugin.is_ours(folder):
        note(f"{folder} is not ours, so there will be no /cockpit command, and a budget will be no ceiling.")
    elif not is_adding and plugin.is_ours(folder):
        hanging(styled("  - /cockpit    ", fg="red"), shortened(folder))


def _described(entry: object) -> str:
    command = string(table(entry).get("command"))
    if named := launchers.named_by(command):
        every = table(entry).get(entries.LINE_INTERVAL)
        first = f"{os.path.dirname(named[1])}/line.sh, or else " * launchers.is_quick(command)
        return shortened(f"{first}{named[0]} -I -S {named[1]}") + (f"  (every {every} s)" if every else "")
    return shortened(summary(command or json.dumps(entry)))


def show_lines(change: Change) -> None:
    if not change.is_needed:
        return
    before, after = (
        (data or b"").decode("utf-8-sig").splitlines() for data in (change.file.data, change.data)
    )
    click.echo()
    # No lines of context: a neighbour may hold a key.
    for line in list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:]:
        color = {"+": "green", "-": "red"}.get(line[0], "cyan")
        echo(redact(printable(line.expandtabs(2))), fg=color)
