"""The `cockpit` command. Each subcommand is imported only when it is asked for."""

from importlib import import_module
from keyword import iskeyword
from typing import Any

import click

from .errors import plain_errors

# name: the module that holds a command of that name
_COMMANDS = {
    "setup": "setup.command",
    "install": "install",
    "uninstall": "install",
    "doctor": "doctor",
    "config": "config",
    "preview": "preview",
    "up": "up",
    "tmux": "tmux",
    "budget": "budget",
    "pause": "pause",
    "resume": "pause",
    "jump": "sessions",
    "name": "sessions",
    "reopen": "sessions",
    "alerts": "alerts",
    "watch": "watch",
    "ls": "ls",
    "report": "report",
    "reuse": "report",
    "usage": "asking",
    "day": "asking",
    "search": "asking",
    "replay": "replay",
    "achievements": "history",
    "forget": "history",
    "export": "history",
    "import": "history",
    "city": "city",
    "demo": "demo.command",
    "completion": "completion",
}


class _Cockpit(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _COMMANDS.get(cmd_name)
        name = cmd_name + "_" * iskeyword(cmd_name)
        return getattr(import_module(f"{__package__}.{module}"), name) if module else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """A summary wraps, where click would cut it."""
        commands = ((name, self.get_command(ctx, name)) for name in _COMMANDS)
        with formatter.section("Commands"):
            formatter.write_dl([(name, each.get_short_help_str(200)) for name, each in commands if each])

    def invoke(self, ctx: click.Context) -> Any:
        with plain_errors():
            return super().invoke(ctx)


@click.group(cls=_Cockpit, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="agent-cockpit")
def cockpit() -> None:
    """Instruments for Claude Code in tmux.

    \b
    Example:
      cockpit preview
    """
