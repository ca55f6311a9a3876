"""Checks Claude Code's settings: that we are in them, and that no stronger layer undoes it."""

import os
import shlex
from collections.abc import Iterator

from ...clients.claude.settings import (
    hook_silencers,
    local_file,
    option_that_silences,
    settings_files,
    user_file,
)
from ...config import paths
from ...config.errors import CockpitError
from ...config.managed import is_managed
from ...sessions.ref import live_sessions
from ...state.codec import Json, string, table
from ...text.ids import short_id
from .. import entries, interval, launchers, records
from ..client_version import EVENTS, OLDEST, Version, events_for, spelled
from ..installer import interval_for
from ..settings_file import SettingsFile
from .finding import Finding


def install_command(path: str) -> str:
    """The command that installs into the settings file at `path`."""
    if path == user_file(paths.profile()):
        return "`cockpit install`"
    return f"`cockpit install --project {shlex.quote(os.path.dirname(os.path.dirname(path)))}`"


def read_layers(project: str) -> tuple[list[SettingsFile], list[Finding]]:
    """The settings files that can be read, weakest first, and what is wrong with the others."""
    layers: list[SettingsFile] = []
    findings: list[Finding] = []
    for path in settings_files(paths.profile(), project):
        try:
            layers.append(SettingsFile.read(path))
        except CockpitError as error:
            findings.append(Finding("settings", "fail", str(error), "Mend that file."))
    return layers, findings


def check_installs(layers: list[SettingsFile], version: Version | None) -> Iterator[Finding]:
    installed = [layer for layer in layers if entries.holds_ours(layer.document)]
    for layer in layers:
        if layer in installed:
            problems = list(_problems(layer, version))
            count = len(entries.our_hooks(layer.document))
            yield from problems or [
                Finding("settings", "ok", f"status line and {count} hooks in {layer.path}")
            ]
        elif records.record_of(layer.path):
            remedy = f"Run {install_command(layer.path)}, or the same with `uninstall` to leave it so."
            yield Finding("settings", "fail", f"our lines are gone from {layer.path}", remedy)
    if not installed:
        remedy = "Run `cockpit install`. `cockpit up` works without it."
        yield Finding("settings", "warn", "not installed for this user or this project", remedy)


def _problems(layer: SettingsFile, version: Version | None) -> Iterator[Finding]:
    again, path = f"Run {install_command(layer.path)} again.", layer.path
    hooks, line = entries.our_hooks(layer.document), table(layer.document.get("statusLine"))
    if not entries.is_ours(line):
        # The user may call us from a line of their own, and the hooks work for that too.
        is_by_hand = "cockpit" in string(line.get("command"))
        detail = f"the status line in {path} is not the one that we install"
        yield Finding("settings", "warn" if is_by_hand else "fail", detail, again)
    elif not launchers.is_quick(line["command"]):
        detail = f"the status line in {path} starts Python every second, and there is a faster one"
        yield Finding("settings", "warn", detail, again)
    elif not line.get("refreshInterval"):
        yield Finding("settings", "warn", f"no refreshInterval in {path}, so timers stand still", again)
    elif line["refreshInterval"] != (best_s := interval.users_own_s(layer) or interval_for(path, version)):
        yield Finding("settings", "warn", f"a refreshInterval of {best_s} in {path} suits this client", again)
    known = events_for(max(version or OLDEST, OLDEST))  # A client that is too old has its own finding.
    if version and (unknown := [event for event in EVENTS if event in hooks and event not in known]):
        detail = f"Claude Code {spelled(version)} does not know {', '.join(unknown)}, and will stop to ask"
        yield Finding("settings", "fail", detail, again)
    if missing := [event for event in known if event not in hooks]:
        # The keeper notices an interrupt without its hook, only later.
        status = "warn" if missing == ["Interrupt"] else "fail"
        yield Finding("settings", status, f"no hook for {', '.join(missing)} in {path}", again)
    if blocking := [event for event, hook in hooks.items() if hook.get("async") is not True]:
        yield Finding("settings", "warn", f"Claude Code waits for our hook on {', '.join(blocking)}", again)


def check_overrides(layers: list[SettingsFile], project: str) -> Iterator[Finding]:
    if not any(entries.holds_ours(layer.document) for layer in layers):
        return
    findings: list[Finding] = []
    for key, path in hook_silencers({layer.path: layer.document for layer in layers}):
        remedy = "Ask whoever manages this machine." if is_managed(path) else "Remove that key."
        findings.append(Finding("project", "fail", f"{key} in {path} silences us", remedy))
    if option := option_that_silences(None):
        findings.append(Finding("project", "fail", f"{option} silences us", "Unset that variable."))
    layer = next((each for each in reversed(layers) if each.document.get("statusLine") is not None), None)
    if layer and not entries.holds_ours(layer.document):
        remedy = f"Run {install_command(local_file(project))}, which outranks it for you alone."
        if is_managed(layer.path):
            remedy = "Ask whoever manages this machine."
        findings.append(Finding("project", "fail", f"the status line in {layer.path} hides ours", remedy))
    yield from findings or [Finding("project", "ok", f"nothing overrides us in {project}")]


def check_running() -> Iterator[Finding]:
    for ref in live_sessions():
        if (process := ref.process()) and (option := option_that_silences(process)):
            detail = f"session {short_id(ref.id)} was started with {option}, which leaves out your hooks"
            yield Finding(
                "session", "warn", detail, "Start it without that, to have pills and budgets there."
            )


def registered(layers: list[SettingsFile]) -> dict[str, tuple[str, str]]:
    """Each distinct command of ours, with its launcher's name and its settings file."""
    commands: dict[str, tuple[str, str]] = {}
    for layer in layers:
        found: list[tuple[str, Json]] = [("statusline", table(layer.document.get("statusLine")))]
        found += [("hook", hook) for hook in entries.our_hooks(layer.document).values()]
        for name, entry in found:
            if entries.is_ours(entry):
                commands[string(entry["command"])] = (name, layer.path)
    return commands
