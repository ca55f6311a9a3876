"""`cockpit sessions`, `cockpit answer` and `cockpit send`."""

import os
import sys
import time

import click

from ...actions import answer as answering
from ...actions import send as sending
from ...actions.caller import calling_agent
from ...config import paths
from ...config.errors import CockpitError
from ...reports.session_entry import Entry
from ...reports.session_list import read_session_list
from ...reports.target import find_session
from ...state import files
from ...text.clean import summary
from ...text.ids import short_id
from ..options import TakesText, flag, json_option, yes_option
from ..targets import has_ended
from ..views.dialog import show_dialog
from ..views.output import confirm, handing_back, say

_SHOWN_COUNTS_S = 600


@click.command()
@flag("--once", help="Print one frame and exit.")
@json_option
@click.pass_context
def sessions(context: click.Context, once: bool, as_json: bool) -> None:
    """Open the Sessions tab: see every session, and answer, send, start and finish from there.

    \b
    Example:
      cockpit sessions --once
    """
    from ..pane import cockpit_pane

    context.invoke(cockpit_pane, first="sessions", once=once, as_json=as_json)


def _running(name: str) -> Entry:
    ref = find_session(name)
    found = [each for each in read_session_list().entries if each.id == ref.id and each.state != "ended"]
    if not found:
        raise has_ended(ref)
    if found[1:]:
        places = " and ".join(each.origin.place(None) for each in found)
        raise CockpitError(
            f"session {short_id(ref.id)} is open twice, in {places}. Choose one in `cockpit sessions`"
        )
    return found[0]


def _shown_path(session_id: str) -> str:
    return paths.session_part(session_id, "shown")


def _last_shown(session_id: str) -> str | None:
    """The request that this command has shown a short while ago, if it has."""
    if abs(time.time() - files.modified_at(path := _shown_path(session_id))) > _SHOWN_COUNTS_S:
        return None
    return files.read(path).decode()


@click.command(cls=TakesText)
@click.argument("session")
@click.argument("choice", nargs=-1)
@click.option("--request", "request_id", metavar="ID", help="Answer only this request, which you have seen.")
@yes_option
def answer(session: str, choice: tuple[str, ...], request_id: str | None, yes: bool) -> None:
    """Answer the dialog that a session waits at. With no CHOICE, show it.

    CHOICE is yes, no, an option's number, or words. A sentence refuses a command or a plan, and tells
    the agent what to do instead. For several questions, give one choice each. No agent can run this.

    \b
    Example:
      cockpit answer coupons yes
    """
    answering.refuse_agents()
    with handing_back(" ".join(choice) if " ".join(choice)[8:] else "", "answer"):
        entry = _running(session)
        try:
            requests = answering.open_requests(entry.origin, entry.teammates, entry.lead)
            # A choice that follows a look at a request is meant for that one.
            seen = request_id if request_id is not None or not choice else _last_shown(entry.id)
            request = answering.chosen_request(requests, seen, entry.request_id, entry.state == "waiting")
        except CockpitError as error:
            files.remove(_shown_path(entry.id))
            raise CockpitError(f"{entry.who}: {error}") from None
        if not (choice and seen):
            show_dialog(entry.who, request.dialog)
        if not choice:
            files.replace(_shown_path(entry.id), request.dialog.id.encode())
            others = [each.dialog.id for each in requests if each is not request]
            say(f"Request {request.dialog.id}" + f". Also open: {', '.join(others)}" * bool(others), dim=True)
            return
        given = answering.answer_from(request.dialog, choice)
        if given.allows and not (seen or yes) and sys.stdin.isatty():
            confirm(f"Answer {summary('; '.join(given.chosen)) or 'yes'} to this?", "nothing was sent")
        say(answering.answer(request, given))
        files.remove(_shown_path(entry.id))


class _Send(TakesText):
    def takes_option(self, texts_before: list[str]) -> bool:
        """`send shop git push --all` is for one session."""
        return len(texts_before) < 2


@click.command(cls=_Send)
@click.argument("words", metavar="SESSION TEXT", nargs=-1)
@flag("--all", "everyone", help="To every running session, in place of SESSION.")
def send(words: tuple[str, ...], everyone: bool) -> None:
    """Send a prompt to a session. A TEXT of `-` is read from stdin.

    Its draft and an open dialog stay as they are. A busy session gets the prompt at the end of its turn.

    \b
    Examples:
      cockpit send coupons "Now run the tests"
      cockpit send --all "Commit what you have"
    """
    if len(words) < (1 if everyone else 2):
        raise click.UsageError("give a session and a text, or --all and a text")
    if everyone and words[1:] and any(" " in word for word in words[1:]):
        raise click.UsageError("give either a session or --all")
    text = " ".join(words if everyone else words[1:])
    text = os.fsdecode(sys.stdin.buffer.read(4 * sending.MAX_CHARACTERS + 4)) if text == "-" else text
    with handing_back(text, "prompt"):
        if everyone:
            own = calling_agent()
            entries = [each for each in read_session_list().entries if each.takes_prompts and each.id != own]
        else:
            entries = [_running(words[0])]
        if not entries:
            raise CockpitError("no session is running")
        outcomes = list(zip(entries, sending.send([each.origin.ref for each in entries], text), strict=True))
        problems = [
            f"not sent to {entry.who}: {each.why}" for entry, each in outcomes if each.state == "failed"
        ]
        for entry, each in outcomes:
            if each.state == "delivered":
                say(f"Delivered to {entry.who}.")
            elif each.state == "queued":
                say(f"Queued for {entry.who}: {each.why}.")
            elif entries[1:]:
                say(f"Not sent to {entry.who}: {each.why}.")
        if problems:
            count = f"{len(problems)} of {len(entries)} sessions did not get it"
            raise CockpitError(count if entries[1:] else problems[0])
