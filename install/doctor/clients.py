"""Checks the other clients that this user has: whether we can read their files, and Codex's hooks."""

from collections.abc import Iterator

from ...clients.catalog import own_clients
from ...clients.client import Client
from ...clients.codex.client import Codex
from ...clients.codex.settings import why_no_hooks
from ...clients.records import MONEY, Cursor
from ...config.errors import CockpitError
from ...text.clean import capitalized
from ...text.numbers import counted
from .. import codex, launchers
from .finding import Finding

_TRIED, _HEAD_BYTES = 20, 1 << 20


def _check_files(client: Client) -> Iterator[Finding]:
    """Only the latest: a new shape shows there first. The history's check has the rest."""
    files, faults = sorted(client.files(), key=lambda file: -(file.written_at or float("inf"))), 0
    for file in map(client.identified, files[:_TRIED]):
        reader = client.read(file, Cursor(), MONEY)
        for _ in reader.records(_HEAD_BYTES):
            pass
        if reader.problem:
            faults += 1
            yield Finding(client.name, "warn", f"{file.path}: {reader.problem}")
    if not faults:
        only = "" if "live" in client.capabilities else "; only the history has them"
        yield Finding(client.name, "ok", f"{counted(len(files), 'transcript')} in {client.folder}{only}")


def _check_hooks() -> Finding:
    try:
        is_current = not codex.plan_install().is_needed and launchers.are_current()
    except CockpitError as error:
        return Finding("codex", "warn", str(error))
    if why := why_no_hooks(Codex().folder):
        cause, _, remedy = why.partition(": ")
        effect = "so it sends no alerts by itself, and a budget can only interrupt it"
        return Finding("codex", "warn", f"{cause}, {effect}", f"{capitalized(remedy)}." if remedy else None)
    if not is_current:
        return Finding("codex", "warn", "our hooks are of another version", "Run `cockpit install`.")
    return Finding("codex", "ok", f"our hooks are in {codex.path()}, and you have trusted them")


def check_clients() -> Iterator[Finding]:
    if codex.is_found():
        yield _check_hooks()
    for client in own_clients()[1:]:
        yield from _check_files(client)
