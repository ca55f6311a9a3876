"""`cockpit setup`."""

import os
from contextlib import suppress

import click

from ...budget.orders import read_orders
from ...config import editor, paths
from ...config.errors import CockpitError
from ...config.reader import read_settings
from ...install import installer
from ...install.client_version import installed_version
from ...install.entries import is_ours
from ...install.installer import Change
from ...install.ordering import changing
from ...panes.screen import Screen
from ...sources.client_settings import read_client_settings
from ..install import install
from ..ordering import say_effects, set_budget, tell_cleared
from ..output import can_show_a_screen, say, shortened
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
    if not can_show_a_screen():
        raise CockpitError(
            "setup needs a terminal. In a script, use `cockpit config set` and `cockpit install --yes`"
        )
    settings = read_settings()
    if settings.problems:
        raise CockpitError(
            f"{paths.config_file()}: {settings.problems[0]}. Mend it with `cockpit config edit`"
        )
    is_only_here = installer.other_installs() == [os.path.realpath(installer.settings_path(os.curdir))]
    version = installed_version()
    installs = {
        place: _effect(installer.plan_install(installer.settings_path(folder), version))
        for place, folder in (("user", None), ("project", os.curdir))
    }
    form = Form(choices := Choices(settings, read_orders(), "project" if is_only_here else "user", installs))
    try:
        _ask(form)
    finally:
        if form.ending != "done":
            with suppress(OSError):  # The terminal may be gone.
                click.echo("Nothing was changed.")
    if form.ending != "done":
        return
    for option, value in (changed := choices.changed_settings()).items():
        editor.store(paths.config_file(), option, None if value == option.default else value)
    if changed:
        say(f"Saved in {paths.config_file()}.")
    try:
        if choices.place != "nowhere":
            context.invoke(install, project=os.curdir if choices.place == "project" else None, yes=True)
    finally:
        for budget in choices.budgets:
            _order(budget)


def _effect(change: Change) -> str:
    if not change.is_needed:
        return ""
    line, path = change.file.document.get("statusLine"), change.file.path
    replacing = (
        ", in place of yours, which `cockpit uninstall` gives back" if line and not is_ours(line) else ""
    )
    more = ", and add the /cockpit command" * installer.is_users(path)
    return shortened(f"put our hooks and status line into {path}{replacing}{more}")


def _ask(form: Form) -> None:
    clients = read_client_settings(paths.profile(), os.getcwd())
    with Screen() as screen, suppress(EOFError):
        while not form.ending:
            shown = frame(form, clients, *screen.size)
            screen.paint(shown.lines)
            screen.wait(3600)
            for key in screen.typed():
                row, column = key.mouse_yx
                if key.name == "MOUSE_LEFT":
                    hit = (act for at, columns, act in shown.clicks if at == row and column in columns)
                    if act := next(hit, None):
                        act()
                    shown = frame(form, clients, *screen.size)
                elif not form.ending:
                    form.press(key.name or str(key))


def _order(choice: BudgetChoice) -> None:
    if not choice.has_changed:
        return
    if budget := choice.wanted():
        set_budget(budget)
        return
    with changing() as draft:
        gone = [each for each in draft.orders.budgets if each.has_scope_of(choice.scope)]
        draft.orders.remove(gone)
    tell_cleared(gone)
    say_effects(draft)
