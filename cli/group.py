"""The `cockpit` command. Each subcommand is imported only when it is asked for."""

from importlib import import_module
from keyword import iskeyword
from typing import Any

import click

from ..config.spelling import nearest
from .errors import Group, plain_errors

# By what a person wants to do, each command with the module that holds it.
_GROUPS = {
    "Get started": {
        "up": "commands.up",
        "setup": "setup.command",
        "demo": "demo.command",
        "doctor": "commands.doctor",
    },
    "See what your agents are doing": {
        "sessions": "commands.steer",
        "ls": "commands.ls",
        "jump": "commands.sessions",
        "watch": "commands.watch",
        "city": "commands.city",
    },
    "Start, steer and finish work": {
        "new": "commands.worktrees",
        "answer": "commands.steer",
        "send": "commands.steer",
        "undo": "commands.undo",
        "done": "commands.worktrees",
        "name": "commands.sessions",
        "reopen": "commands.sessions",
    },
    "Control what they spend": {
        "budget": "commands.budget",
        "pause": "commands.pause",
        "resume": "commands.pause",
        "usage": "commands.usage",
        "why": "commands.why",
    },
    "Look back": {
        "day": "commands.day",
        "search": "commands.search",
        "replay": "commands.replay",
        "report": "commands.report",
        "reuse": "commands.report",
        "achievements": "commands.history",
    },
    "Move or remove the history": dict.fromkeys(("export", "import", "forget"), "commands.history"),
    "Change the set-up": {
        "config": "commands.config",
        "preview": "commands.preview",
        "alerts": "commands.alerts",
        "tmux": "commands.tmux",
        "completion": "commands.completion",
        "install": "commands.install",
        "uninstall": "commands.uninstall",
    },
}
_COMMANDS = {name: module for group in _GROUPS.values() for name, module in group.items()}
# Words that people try, which look like no command.
_MEANT = {
    **dict.fromkeys(("status", "ps", "overview"), "sessions"),
    **dict.fromkeys(("cost", "costs", "stats", "spend"), "usage"),
    **dict.fromkeys(("stop", "kill"), "pause"),
    **dict.fromkeys(("approve", "allow"), "answer"),
    "list": "ls",
    "start": "up",
    "init": "setup",
    "limit": "budget",
    "find": "search",
    "help": "--help",
    "version": "--version",
    **{tab: f"cockpit-pane {tab}" for tab in ("agents", "diffs", "context", "turns", "tree")},
}


class _Cockpit(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def hint(self, ctx: click.Context, word: str) -> str:
        """One of `_MEANT` may be mistyped too."""
        near = nearest(word, [*_COMMANDS, *_MEANT])
        return f" (did you mean {_MEANT.get(near, near)}?)" if near else ""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _COMMANDS.get(cmd_name)
        name = cmd_name + "_" * iskeyword(cmd_name)
        return getattr(import_module(f"{__package__}.{module}"), name) if module else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Wraps a long summary, where click would cut it."""
        width = max(map(len, _COMMANDS))
        for title, names in _GROUPS.items():
            commands = ((name.ljust(width), self.get_command(ctx, name)) for name in names)
            with formatter.section(title):
                formatter.write_dl([(name, each.get_short_help_str(200)) for name, each in commands if each])

    def invoke(self, ctx: click.Context) -> Any:
        with plain_errors():
            return super().invoke(ctx)


@click.group(cls=_Cockpit, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="agent-cockpit")
def cockpit() -> None:
    """See and steer your coding agents in tmux.

    `cockpit COMMAND --help` says more of each command, and `cockpit-pane` opens the side pane.

    \b
    Example:
      cockpit preview
    """
