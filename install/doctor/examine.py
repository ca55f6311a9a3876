"""Checks each part of the chain from Claude Code to the pills, in order."""

from ...config.errors import CockpitError
from ...text.clean import summary
from .. import codex
from ..client_version import installed_version
from . import budgets, clients, history, link, machine, running, settings
from .finding import Finding


def _is_among(finding: Finding, others: list[Finding]) -> bool:
    """Whether one of the others is about the same file."""
    return any(other.status != "ok" and other.detail.partition(": ")[0] in finding.detail for other in others)


def examine(project: str) -> list[Finding]:
    version = installed_version()
    layers, unreadable = settings.read_layers(project)
    commands = settings.registered(layers)
    findings = [] if (lacks_claude := codex.is_alone()) else [machine.check_client(version), *unreadable]
    try:
        findings += () if lacks_claude else settings.check_installs(layers, version)
    except (CockpitError, OSError) as error:
        findings.append(Finding("settings", "fail", str(error)))
    findings += [
        *settings.check_overrides(layers, project),
        *settings.check_running(),
        *running.check_launchers(commands),
        running.check_keeper(commands),
        *link.check_link(version),
        *budgets.check_budgets(layers),
        *(others := list(clients.check_clients())),
        *(each for each in history.check_history() if not _is_among(each, others)),
        *machine.check_config(),
        machine.check_storage(),
        machine.check_git(),
        (tmux := machine.check_tmux()),
        *([machine.check_keys()] if tmux.status == "ok" else []),
        *machine.check_errors(),
    ]
    return [finding._replace(detail=summary(finding.detail, 1000)) for finding in findings]
