"""`cockpit achievements`, `forget`, `export` and `import`."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import BinaryIO, cast

import click

from ...clients.catalog import client_named
from ...config.errors import CockpitError
from ...history import forget as forgetting
from ...history.dates import start_of
from ...history.export import export_to, import_from, is_export
from ...history.index.store import Store
from ...history.queries import achievements as medals
from ...history.queries.filters import project_named, session_named
from ...state import files
from ...text.ids import short_id
from ...text.numbers import counted
from ..client_options import client_option
from ..indexing import from_history, moment_option
from ..options import json_option, session_option, yes_option
from ..settings import user_settings
from ..views.output import confirm, print_json, say, shortened
from ..views.tables import Column, print_table


@click.command()
@json_option
def achievements(as_json: bool) -> None:
    """Show the medals that your agents have earned, and how near the others are.

    \b
    Example:
      cockpit achievements
    """
    found = from_history(lambda store: medals.achievements(store.db))
    if as_json:
        print_json(medals.data(found))
        return
    found.sort(key=lambda each: (each.earned_on or "~", -each.progress / each.goal))
    say(f"{sum(bool(each.earned_on) for each in found)} of {len(found)} earned", bold=True)
    filled = [each.progress * 8 // each.goal for each in found]
    print_table(
        [
            Column("", ["★" if each.earned_on else "☆" for each in found], style={"fg": "yellow"}),
            Column("", [each.name for each in found], False),
            Column("", ["▰" * count + "▱" * (8 - count) for count in filled], leaves=2, style={"fg": "blue"}),
            Column("", [each.earned_on or f"{each.progress:,}/{each.goal:,}" for each in found]),
            Column("", [each.rule for each in found], False, 1, {"dim": True}, goes_below=True),
        ]
    )


@click.command()
@click.argument("named", metavar="[SESSION]", required=False)
@session_option("All of it.")
@click.option("--project", metavar="DIR", help="All its sessions so far.")
@moment_option("--before", help="All that was before this day or time.")
@client_option
@yes_option
def forget(
    named: str | None,
    session: str | None,
    project: str | None,
    before: date | None,
    client: str | None,
    yes: bool,
) -> None:
    """Remove a session, a project or all before a date from the history, for good.

    The clients' own transcripts stay, and are never read into the history again. --client alone forgets
    all of that client's sessions so far.

    \b
    Example:
      cockpit forget --before 2020-01-01 --yes
    """
    if (sum(each is not None for each in (named, session, project, before)) or bool(client)) != 1:
        raise click.UsageError("give one of --session, --project and --before")
    if before and start_of(before) > time.time():
        raise click.UsageError(f"{before} is still to come; to forget today, name its sessions or projects")
    settings, session, now = user_settings(), named if session is None else session, time.time()

    def plan(store: Store) -> forgetting.Plan:
        one = None if session is None else session_named(store.db, session, strictly=True)
        folder = None if project is None else project_named(store.db, project, strictly=True)
        return forgetting.plan(store, now, one, folder, start_of(before) if before else None, client)

    def told(chosen: forgetting.Plan) -> str:
        first = chosen.sessions[0] if chosen.sessions else None
        where = f", in {shortened(first.project) or 'no project'}" if first and (session or project) else ""
        whose = (f" in {client_named(client).title}" if client else "") + (
            f", before {before}" if before else where
        )
        which = (
            f"session {short_id(first.id)}" if first and session else counted(len(chosen.sessions), "session")
        )
        return f"{counted(chosen.requests, 'request')} of {which}{whose}"

    def work(store: Store) -> forgetting.Plan:
        forgetting.carry_out(store, chosen := plan(store))
        return chosen

    if not yes:  # The history is not locked while the user thinks.
        confirm(f"Forget {told(from_history(plan, settings))}, for good?", "nothing was forgotten")
    say(f"Forgot {told(from_history(work, settings))}.")


def _export_to(path: str, opened: Callable[[], BinaryIO], client: str | None) -> None:
    def write(store: Store) -> None:
        try:
            with opened() as file:
                export_to(store, file, client)
                file.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            name = "stdout" if path == "-" else path
            raise CockpitError(f"cannot write to {name}: {error.strerror}") from None

    from_history(write)


@click.command()
@click.argument("path", metavar="[FILE]", default="-")
@client_option
def export(path: str, client: str | None) -> None:
    """Write the history to a file, or to stdout, for `cockpit import` on another machine.

    \b
    Example:
      cockpit export history.jsonl
    """
    if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):  # A pipe or a device.
        _export_to(path, lambda: cast("BinaryIO", click.open_file(path, "wb")), client)
        return
    if not os.path.isdir(folder := os.path.dirname(os.path.abspath(path))):
        raise CockpitError(f"there is no folder {folder}")
    if os.path.exists(path) and os.path.getsize(path):
        with open(path, "rb") as file:
            if not is_export(file):
                raise CockpitError(f"{path} exists and is no export, so it was left as it is")
    draft = f"{os.path.realpath(path)}.{os.getpid()}.tmp"
    try:
        _export_to(path, lambda: os.fdopen(files.open_private(draft, os.O_WRONLY | os.O_TRUNC), "wb"), client)
        os.replace(draft, os.path.realpath(path))
    finally:
        files.remove(draft)
    say(f"Wrote {path}. It holds your prompts and the agents' replies, commands and paths, all redacted.")


@click.command("import")
@click.argument("path", metavar="FILE", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
def import_(path: str) -> None:
    """Merge another machine's export into this history. Nothing counts twice. - is stdin.

    \b
    Example:
      cockpit export | cockpit import -
    """
    # Copy first: the command that writes the pipe may need the history's lock.
    with tempfile.TemporaryFile() as copy:
        with click.open_file(path, "rb") as given:
            shutil.copyfileobj(given, copy)

        work = partial(import_from, file=copy, name="stdin" if path == "-" else path)
        added, too_old = from_history(work)
    say(f"Imported {counted(added, 'new request')}.")
    if too_old:
        say(
            f"The text of {counted(too_old, 'event')} is older than `history.keep_days`, and was left out. "
            "To keep it, raise that and import again."
        )
