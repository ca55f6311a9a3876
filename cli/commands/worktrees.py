"""`cockpit new` and `cockpit done`."""

import os
import sys

import click

from ...actions.finish import finish
from ...actions.finish_review import Review, review
from ...actions.start import start
from ...clients.catalog import usual_client
from ...clients.client import Client
from ...config.errors import CockpitError
from ...reports.finishing import LABEL_CELLS, facts_of, plan_of
from ...reports.target import find_session
from ...text.cells import clip
from ...text.clean import summary
from ..client_options import starting_option
from ..options import TakesText, flag, yes_option
from ..views.output import confirm, handing_back, hanging, say, shortened, styled, terminal_columns

_CLIENT_ARGUMENTS = "client arguments"


class _TakesAPrompt(TakesText):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """click would not tell where `--` stood."""
        end = args.index("--") if "--" in args else len(args)
        ctx.meta[_CLIENT_ARGUMENTS] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- CLIENT ARGS]"]


@click.command(cls=_TakesAPrompt)
@click.argument("name")
@click.argument("words", metavar="[PROMPT]", nargs=-1)
@click.option("--base", metavar="REF", help="Where the branch starts.  [default: what is checked out here]")
@starting_option
@click.pass_context
def new(
    context: click.Context, name: str, words: tuple[str, ...], base: str | None, client: Client | None
) -> None:
    """Start a session in a worktree, on a branch and in a window of its own.

    Each of them is called NAME. A PROMPT of `-` is read from stdin.

    \b
    Example:
      cockpit new coupons "Add coupons"
    """
    prompt = " ".join(words)
    prompt = os.fsdecode(sys.stdin.buffer.read()).rstrip("\n") if prompt == "-" else prompt
    with handing_back(prompt, "prompt"):
        started = start(name, prompt, _this_folder(), base, context.meta[_CLIENT_ARGUMENTS], client)
    say(f"Started {name} from {started.base}, in {started.worktree}")
    if not started.is_isolated and "link" in (client or usual_client()).capabilities:
        say("Here the client cannot keep the session from writing to the main checkout.")
    if not started.is_ready:
        say(f"The client has not begun yet, and may have a question for you in the window {name}.")
    else:
        say(f"`cockpit jump --session {name}` goes to its window, and `cockpit done {name}` finishes it.")


def _this_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise CockpitError("the current folder is gone. `cd` into the repository") from None


def _show(found: Review) -> None:
    for fact in facts_of(found):
        hanging(styled(fact.label.ljust(LABEL_CELLS), dim=True), shortened(fact.text))
        for item in fact.listed:
            click.echo(clip(f"  {summary(item)}", (terminal_columns() or 10**6) - 1))


@click.command()
@click.argument("session")
@flag("--merge", help="First merge its commits into the branch that it started from.")
@yes_option
def done(session: str, merge: bool, yes: bool) -> None:
    """End a session, and remove its window, its worktree and its merged branch.

    It shows what is uncommitted and unmerged, and what the session cost. It never discards work.

    \b
    Example:
      cockpit done coupons --merge
    """
    found = review(find_session(session), merge)
    _show(found)
    click.echo()
    if found.obstacles:
        for obstacle in found.obstacles:
            hanging(styled("✗ ", fg="red"), shortened(obstacle))
        raise CockpitError("nothing was changed")
    if not (plan := plan_of(found)):
        say("Nothing is left to end or remove.")
    elif not yes:
        say(plan)
        confirm("Go ahead?", "nothing was changed")
    finish(found, say)
    if found.work and not os.path.exists(os.environ.get("PWD") or "/"):
        say(f"Your shell was in the worktree. `cd` to {found.work.worktree.main}")
