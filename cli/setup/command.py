"""`cockpit setup`."""

import os
import sys
from contextlib import suppress

import click

from ...budget import actions
from ...budget.orders import read_orders
from ...config import editor, paths
from ...config.errors import CockpitError
from ...config.reader import read_settings
from ...install import installer
from ...install.ordering import changing
from ...panes.screen import Screen
from ...sources.client_settings import read_client_settings
from ..install import install
from ..ordering import say_effects, set_budget
from ..output import say
from .choices import BudgetChoice, Choices
from .form import Form
from .view import frame


@click.command()
@click.pass_context
def setup(context: click.Context) -> None:
    """Choose pills, style, alerts and a budget by eye, and install.

    It shows the real status line as you choose, and changes nothing until its last page.

    \b
    Example:
      cockpit setup
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM", "dumb") == "dumb":
        raise CockpitError(
            "setup needs a terminal. In a script, use `cockpit config set` and `cockpit install --yes`"
        )
    settings = read_settings(paths.config_file())
    if settings.problems:
        raise CockpitError(
            f"{paths.config_file()}: {settings.problems[0]}. Mend it with `cockpit config edit`"
        )
    is_only_here = installer.other_installs() == [os.path.realpath(installer.settings_path(os.curdir))]
    choices = Choices(settings, read_orders(), "project" if is_only_here else "user")
    if _ask(Form(choices)) != "done":
        click.echo("Nothing was changed.")
        return
    for option, value in (changed := choices.changed_settings()).items():
        editor.store(paths.config_file(), option, None if value == option.default else value)
    say(f"Saved in {paths.config_file()}." if changed else "Your settings stay as they were.")
    try:
        if choices.place != "nowhere":
            context.invoke(install, project=os.curdir if choices.place == "project" else None, yes=True)
    finally:
        for budget in choices.budgets:
            _order(budget)


def _ask(form: Form) -> str:
    clients = read_client_settings(paths.profile(), os.getcwd())
    with Screen() as screen, suppress(EOFError):
        while not form.ending:
            shown = frame(form, clients, *screen.size)
            screen.paint(shown.lines)
            screen.wait(3600)
            for key in screen.typed():
                row, column = key.mouse_yx
                if key.name == "MOUSE_LEFT":
                    next((act for at, columns, act in shown.clicks if at == row and column in columns), int)()
                    shown = frame(form, clients, *screen.size)
                elif not form.ending:
                    form.press(key.name or str(key))
    return form.ending


def _order(choice: BudgetChoice) -> None:
    if not choice.has_changed:
        return
    if budget := choice.wanted():
        set_budget(budget, bool)
        return
    with changing() as draft:
        draft.orders.budgets = [
            each for each in draft.orders.budgets if not each.has_scope_of(choice.scope, bool)
        ]
    actions.record("clear", "by you", f"cleared the budget for {choice.scope.title}")
    say(f"Cleared the budget for {choice.scope.title}.")
    say_effects(draft)
