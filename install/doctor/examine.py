"""Checks each link of the chain from Claude Code to the pills, in order."""

from dataclasses import replace

from ...config.errors import CockpitError
from ...text.clean import summary
from ..client_version import installed_version
from . import budgets, history, machine, running, settings
from .finding import Finding


def examine(project: str) -> list[Finding]:
    version = installed_version()
    layers, unreadable = settings.read_layers(project)
    commands = settings.registered(layers)
    findings = [machine.check_client(version), *unreadable]
    try:
        findings += settings.check_installs(layers, version)
    except (CockpitError, OSError) as error:
        findings.append(Finding("settings", "fail", str(error)))
    findings += [
        *settings.check_overrides(layers, project),
        *settings.check_running(),
        *running.check_launchers(commands),
        running.check_keeper(commands),
        *budgets.check_budgets(layers),
        *history.check_history(),
        *machine.check_config(),
        machine.check_storage(),
        machine.check_git(),
        machine.check_tmux(),
        *machine.check_errors(),
    ]
    return [replace(finding, detail=summary(finding.detail, 1000)) for finding in findings]
