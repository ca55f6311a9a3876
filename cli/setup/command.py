"""`cockpit setup`."""

import os
from contextlib import suppress

import click

from ...config import editor, paths
from ...config.errors import CockpitError
from ...config.reader import read_settings
from ...guard.rules import read_rules
from ...install import codex, installer, tmux_conf
from ...install.apply_rules import changing
from ...install.client_version import installed_version
from ...install.doctor.machine import check_tmux
from ...install.entries import LINE, is_ours
from ...install.installer import Change
from ...install.tmux_conf import KEYS, SEGMENT
from ...panes.ui.screen import Screen
from ...sessions.ref import client_settings_in
from .. import tmux_parts
from ..commands.install import install_in
from ..rule_changes import say_effects, set_budget, tell_cleared
from ..views.output import can_show_a_screen, say, shortened
from .choices import BudgetChoice, Choices, TmuxChoice
from .form import Form
from .view import frame


@click.command()
def setup() -> None:
    """Choose pills, style, alerts, a budget and the tmux keys by eye, and install.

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
    in_codex = _codex_effect()
    installs["user"] = in_codex if codex.is_alone() else "; ".join(filter(None, (installs["user"], in_codex)))
    place = "project" if is_only_here else "user"
    form = Form(choices := Choices(settings, read_rules(), place, installs, _tmux_choice()))
    if codex.is_alone():  # It has no status line of ours.
        form.open("Alerts")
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
            install_in(os.curdir if choices.place == "project" else None, dry_run=False, yes=True)
    finally:
        for budget in choices.budgets:
            _apply_budget(budget)
    if choices.tmux.wanted != choices.tmux.saved:
        tmux_parts.switch(choices.tmux.saved, choices.tmux.wanted)


def _tmux_choice() -> TmuxChoice:
    """Both parts are on in a first set-up. Later, they are as the user left them."""
    saved, by_hand = tmux_conf.saved(), tmux_conf.set_by_hand()
    has_tmux = check_tmux().status == "ok"
    offered = [part for part in (KEYS, SEGMENT) if part in saved or (has_tmux and part not in by_hand)]
    return TmuxChoice(saved, set(saved if saved or installer.other_installs() else offered), offered)


def _effect(change: Change) -> str:
    if not change.is_needed:
        return ""
    line, path = change.file.document.get(LINE), change.path
    replacing = (
        ", in place of yours, which `cockpit uninstall` gives back" if line and not is_ours(line) else ""
    )
    more = ", and add our plugin" * installer.is_users(path)
    return shortened(f"put our hooks and status line into {path}{replacing}{more}")


def _codex_effect() -> str:
    with suppress(CockpitError):  # The install says what is wrong.
        if codex.is_found() and (change := codex.plan_install()).is_needed:
            return shortened(f"put our hooks into {change.path}")
    return ""


def _ask(form: Form) -> None:
    client_settings = client_settings_in(os.getcwd())
    with Screen() as screen, suppress(EOFError):
        while not form.ending:
            shown = frame(form, client_settings, *screen.size)
            screen.paint(shown.lines)
            screen.wait(3600)
            for key in screen.typed():
                row, column = key.mouse_yx
                if key.name == "MOUSE_LEFT":
                    hit = (act for at, columns, act in shown.clicks if at == row and column in columns)
                    if act := next(hit, None):
                        act()
                    shown = frame(form, client_settings, *screen.size)
                elif not form.ending:
                    form.press(key.name or str(key))
                    if form.scrolled:  # Only a frame knows how far the page can go.
                        shown = frame(form, client_settings, *screen.size)


def _apply_budget(choice: BudgetChoice) -> None:
    if not choice.has_changed:
        return
    if budget := choice.wanted():
        set_budget(budget)
        return
    with changing() as draft:
        gone = [each for each in draft.rules.budgets if each.has_scope_of(choice.scope)]
        draft.rules.remove(gone)
    tell_cleared(gone)
    say_effects(draft)
