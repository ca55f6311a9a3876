"""What `cockpit answer` prints of a request: all of it."""

from ...actions.answer import title_of
from ...clients.dialogs import Dialog
from ...config import paths
from ...text.verbatim import verbatim, verbatim_line
from .hunks import show_hunks
from .output import echo, say


def show_dialog(who: str, dialog: Dialog) -> None:
    say(f"{who} {title_of(dialog)}", bold=True)
    for line in verbatim(dialog.text) if dialog.text else ():
        echo(f"  {line}")
    if dialog.path:
        echo(f"  {verbatim_line(paths.with_tilde(dialog.path))}")
    show_hunks(dialog.hunks, verbatim_line)
    for name, value in dialog.details.items():
        for line in verbatim(f"{name}: {value}"):
            echo(f"  {line}", dim=name == "description")
    for line in verbatim(dialog.reason) if dialog.reason else ():
        echo(f"  {line}", fg="yellow")
    for question in dialog.questions:
        echo(f"  {verbatim_line(question.text)}" + " (one or several, as in 1,3)" * question.takes_several)
        for number, (label, description) in enumerate(question.options, 1):
            echo(f"    {number}. {verbatim_line(f'{label}: {description}'.removesuffix(': '))}")
