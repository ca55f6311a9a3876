"""Answers the dialog that a session waits at. The link ties the answer to the request that was shown."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..alerts.origin import Origin
from ..clients.dialogs import Answer, Dialog, Question
from ..config.errors import CockpitError
from ..guard import audit_log
from ..sessions.ref import SessionRef
from ..state.codec import Json, items, table
from ..text.clean import capitalized, summary
from ..text.numbers import counted
from . import forwarded
from .caller import calling_agent
from .letters import post
from .send import MAX_CHARACTERS

_TAKEN_WITHIN_S = 2.0
_SETTLES_WITHIN_S = 0.4
_YES, _NO = ("yes", "y", "allow", "accept", "approve"), ("no", "n", "refuse", "deny", "reject")
_AGREES = re.compile(
    rf"({'|'.join(_YES)}|ok|okay|yep|yeah|sure|go ahead|go on|looks good)\b|(do it|go for it)$"
)
GONE = "that request has been answered or replaced meanwhile, so nothing was sent"


class Request(NamedTuple):
    dialog: Dialog
    ref: SessionRef  # The session whose call asks.
    lead: Origin | None = None  # Set if the dialog shows in the pane of this session's lead.
    others: tuple[Dialog, ...] = ()  # For such a dialog: the others that may show there.
    is_in_front: bool = True  # False for such a dialog, or one of several, that is not seen in front.


def _dialogs_of(ref: SessionRef) -> list[Dialog]:
    reply = post(ref, {"kind": "dialogs"}, _TAKEN_WITHIN_S)
    return [ref.client.dialog_of(table(each)) for each in items(reply.get("dialogs"))]


def _is_waiting(ref: SessionRef) -> bool:
    """A teammate in a pane has no entry to say so."""
    entry = ref.entry()
    return entry is None or entry.status == "waiting"


def _requests_of(ref: SessionRef, lead: Origin | None) -> Iterator[Request]:
    for dialog in _dialogs_of(ref):
        if dialog.is_shown and _is_waiting(ref):
            yield Request(dialog, ref)
        elif lead and _is_waiting(lead.ref):
            dialog.agent = ref.teammate()
            yield Request(dialog, ref, lead)


def open_requests(origin: Origin, teammates: Sequence[SessionRef], lead: Origin | None) -> list[Request]:
    """What the session and its agents ask, the oldest first. `teammates` are its team's, in panes."""
    found = list(_requests_of(origin.ref, lead))
    for ref in (each for each in (*teammates, *([lead.ref] if lead else [])) if each.pid != origin.ref.pid):
        with suppress(CockpitError):
            found += _requests_of(ref, None if lead and ref is lead.ref else lead or origin)
    dialogs = [each.dialog for each in found]
    # The lists' reading of the pane can be a second old.
    looks = any(each.lead for each in found) or bool(found[1:] and origin.pane)
    front = forwarded.in_front(dialogs, lead or origin) if looks else ""
    for index, request in enumerate(found):
        if request.lead or front:
            others = tuple(each for each in dialogs if each is not request.dialog)
            found[index] = request._replace(others=others, is_in_front=request.dialog.id == front)
    return [each for each in found if each.ref.pid == origin.ref.pid or (each.lead and not lead)]


def chosen_request(requests: list[Request], named: str | None, in_front: str, waits: bool) -> Request:
    """The request that the user has `named`, or else the one that the lists show."""
    if named is not None:
        requests = [each for each in requests if each.dialog.id == named.strip()]
    if requests:
        return max(requests, key=lambda each: (each.is_in_front, each.dialog.id == in_front))
    if named is not None:
        raise CockpitError(GONE)
    if waits:
        raise CockpitError("this dialog can be answered only in the session; `cockpit jump` goes there")
    raise CockpitError("it waits for no answer. `cockpit send` gives it a prompt")


def title_of(dialog: Dialog) -> str:
    """What follows the session's name."""
    titles = {"question": "asks", "plan": "has a plan"}
    what = titles.get(dialog.kind) or f"wants to {'change a file' if dialog.path else f'run {dialog.tool}'}"
    return summary(what + f" ({dialog.agent})" * bool(dialog.agent))


def _chosen(question: Question, choice: str) -> str:
    labels = [label for label, _ in question.options]
    if not re.fullmatch(r"\d+([ ,]+\d+)*", choice):
        return next((label for label in labels if label.casefold() == choice.casefold()), choice)
    numbers = dict.fromkeys(int(each[:9]) for each in re.findall(r"\d+", choice))
    if not all(1 <= number <= len(labels) for number in numbers):
        raise CockpitError(
            f"the options are 1 to {len(labels)}. To answer with that number, add a word to it"
        )
    if len(numbers) > 1 and not question.takes_several:
        raise CockpitError("this question takes one option")
    return ", ".join(labels[number - 1] for number in numbers)


def answer_from(dialog: Dialog, choices: Sequence[str]) -> Answer:
    """Reads what was typed: yes, no, an option's number or words. Several questions take a choice each."""
    choices = [each.strip() for each in (choices if len(dialog.questions) > 1 else [" ".join(choices)])]
    if not all(choices) or sum(map(len, choices)) > MAX_CHARACTERS:
        raise CockpitError(f"an answer has from 1 to {MAX_CHARACTERS:,} characters")
    word = choices[0].casefold().rstrip(".!")
    if dialog.questions:
        if len(choices) != len(dialog.questions):
            raise CockpitError(
                f"it asks {counted(len(dialog.questions), 'question')}: give a choice for each"
            )
        return Answer(True, chosen=tuple(map(_chosen, dialog.questions, choices)))
    if word in (*_YES, *_NO):
        return Answer(word in _YES)
    if " " not in word or _AGREES.match(word):
        raise CockpitError("say yes or no. A sentence refuses it, and tells the agent what to do instead")
    return Answer(False, choices[0])


def _in_words(dialog: Dialog, given: Answer) -> str:
    what = {"plan": f"the plan {dialog.subject}", "question": dialog.subject}.get(dialog.kind)
    what = (what or f"{dialog.tool}: {dialog.subject}").rstrip(": ")
    if given.chosen:
        return f"answered {summary('; '.join(given.chosen))} to: {what}"
    verb = "refused" if not given.allows else "accepted" if dialog.kind == "plan" else "allowed"
    return f"{verb} {what}" + (f", and said: {summary(given.words)}" if given.words else "")


def refuse_agents() -> None:
    if calling_agent():
        raise CockpitError("only a person can answer, and this runs inside an agent's tool")


def _hand_over(request: Request, given: Answer) -> None:
    dialog, ref, lead = request.dialog, request.ref, request.lead
    refuse_agents()
    if not dialog.can_answer:
        raise CockpitError(
            "an agent's dialog takes an answer from outside only in Claude Code 2.1.358 or later, "
            "after `cockpit install`. `cockpit jump` goes to it"
        )
    if not _is_waiting(lead.ref if lead else ref):
        raise CockpitError(GONE)
    if lead and forwarded.in_front([dialog, *request.others], lead) != dialog.id:
        raise CockpitError(
            "nothing was sent, because that request is not seen in front in its lead's pane. "
            "`cockpit jump` goes there"
        )
    letter: Json = {"kind": "answer", "call": dialog.id, "verdict": ref.client.verdict_of(dialog, given)}
    outcome = post(ref, letter, _TAKEN_WITHIN_S, _SETTLES_WITHIN_S)
    if outcome.get("isGone"):
        raise CockpitError(GONE)
    if not ref.client.has_taken(dialog, given, outcome):
        raise CockpitError("it was answered in the session at the same moment, and that answer counts")


def answer(request: Request, given: Answer) -> str:
    """Returns what was done, in words."""
    dialog, sessions = request.dialog, [request.ref.id]
    told, reason = _in_words(dialog, given), f"by you, to request {dialog.id}"
    try:
        _hand_over(request, given)
    except CockpitError as error:
        audit_log.record(
            "answer", f"to request {dialog.id}", f"not sent: {error}. It would have {told}", sessions
        )
        raise
    audit_log.record("answer", reason, told, sessions)
    left = forwarded.close(dialog, request.others, request.lead) if request.lead else ""
    left = left or "The session is held" * request.ref.is_held(time.time())
    return summary(f"{capitalized(told)}{left and f'. {left}'}", 800)
