"""`cockpit completion`."""

import click


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that lets a shell complete our commands.

    \b
    In ~/.bashrc (bash 4.4 or later):  eval "$(cockpit completion bash)"
    In ~/.zshrc, after compinit:       eval "$(cockpit completion zsh)"
    In fish's config.fish:             cockpit completion fish | source

    \b
    Example:
      cockpit completion zsh
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    script = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    for name in ("cockpit", "cockpit-pane"):
        variable = f"_{name}_COMPLETE".upper().replace("-", "_")
        click.echo(script(context.find_root().command, {}, name, variable).source())
