"""`cockpit undo`."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import click

from ...actions.undo import carry_out, wait_for_writers
from ...actions.undo_plan import Plan, plan_files, plan_line, plan_redo, plan_turn
from ...changes.collisions import name_of_session
from ...changes.review import Review, load_review
from ...changes.work import Work
from ...changes.writers import real_place
from ...config.errors import CockpitError
from ...config.paths import reviews_dir
from ...config.prices import Prices
from ...reports.target import find_session
from ...reports.undoing import why_nothing
from ...sessions.detail.session import SessionDetail
from ...sessions.projects import place_of
from ...sessions.ref import SessionRef
from ...system.listing import names_in
from ...text.folders import is_in, relative
from ...text.ids import short_id
from .. import targets
from ..options import flag, session_option, yes_option
from ..views.output import confirm, say
from ..views.undo import show_plan


def _work_of(ref: SessionRef) -> Work:
    session = SessionDetail(ref, Prices(), time.time())
    return Work(session, place_of(session.cwd, session.project)[1])


def _places_of(word: str, work: Work) -> list[str]:
    """From this folder, and else from the session's."""
    places = (os.path.abspath(os.path.expanduser(word)), os.path.normpath(os.path.join(work.root, word)))
    return [work.spelled(real) for each in places for real in (real_place(each), os.path.realpath(each))]


def _changed_under(word: str, work: Work) -> list[str]:
    known = {path: work.spelled(work.real_of(path)) for path in (*work.files(), *work.found.by_commands)}
    for place in _places_of(word, work):
        if found := [
            path for path in sorted(known) if any(is_in(each, place) for each in (path, known[path]))
        ]:
            return found
    return []


def _plan_for_paths(words: tuple[str, ...], takes_midway: bool, work: Work, review: Review) -> Plan:
    paths: list[str] = []
    for word in words:
        found, at_line = _changed_under(word, work), re.fullmatch(r"(.+):(\d{1,9})", word)
        if not found and at_line and len(found := _changed_under(at_line[1], work)) == 1:
            if words[1:]:
                raise click.UsageError("give one PATH:LINE at a time")
            return plan_line(work, review, found[0], int(at_line[2]))
        if not found:
            unknown = work.unknown(work.tool_calls.ended_calls, time.time(), 1)
            unseen = "as far as is known: some of its commands ran unwatched" if unknown else ""
            name = name_of_session(work.session.id)
            said = f"session {name} has not changed {relative(word, work.root)}" + f", {unseen}" * bool(
                unseen
            )
            raise CockpitError(f"{said}. --session picks another, and `cockpit-pane diffs` lists its files")
        paths += found
    return plan_files(work, review, list(dict.fromkeys(paths)), takes_midway)


def _plan_for_turn(number: int, takes_midway: bool, work: Work, review: Review) -> Plan:
    turns = work.session.turns
    if number > len(turns):
        raise CockpitError(
            f"session {name_of_session(work.session.id)} has no turn {number}; it has had {len(turns)}"
        )
    return plan_turn(work, review, turns[number - 1], time.time(), takes_midway)


def _settled(ref: SessionRef, planner: Callable[[Work, Review], Plan], words: tuple[str, ...]) -> Plan:
    """Plans again if an agent was writing one of the files."""
    work = _work_of(ref)
    wait_for_writers([work.real_of(each) for word in words for each in _places_of(word, work)[:1]], work.root)
    work.catch_up()
    plan = planner(work, load_review(ref.id))
    if wait_for_writers(plan.now, plan.root):
        work.catch_up()
        return planner(work, load_review(ref.id))
    return plan


def _last_undone() -> SessionRef | None:
    """The session of the last undo in this folder's project."""
    here, found = os.path.realpath(os.getcwd()), list[tuple[float, str]]()
    for name in names_in(reviews_dir()):
        with suppress(CockpitError):
            found += [(each.at, name) for each in load_review(name).undos[-1:] if is_in(here, each.root)]
    return find_session(max(found)[1]) if found else None


@click.command()
@click.argument("words", metavar="[PATH[:LINE]]...", nargs=-1)
@click.option(
    "--turn", type=click.IntRange(1), metavar="N", help="All that this turn changed. The first is 1."
)
@flag("--redo", help="Put back what the last undo took.")
@flag("--all", "takes_midway", help="Also what changed midway through a command, which you may have saved.")
@session_option()
@yes_option
def undo(
    words: tuple[str, ...], turn: int | None, redo: bool, takes_midway: bool, session: str | None, yes: bool
) -> None:
    """Take back a session's changes: to a file or a folder, at one line, or of a turn.

    It shows what will change, and asks. Later edits stay; where they overlap, nothing is changed.

    \b
    Examples:
      cockpit undo src/cart.py
      cockpit undo --redo
      cockpit undo --turn 1
    """
    if bool(words) + bool(turn) + redo != 1:
        raise click.UsageError("give paths, or --turn N, or --redo")
    if "" in words:
        raise click.UsageError("a path is empty")
    ref = find_session(session) if session is not None else (redo and _last_undone()) or targets.nearest()
    if not ref:
        raise CockpitError("there is no session yet")
    if redo:
        plan = plan_redo(ref, load_review(ref.id))
    else:
        planner = partial(_plan_for_turn, turn) if turn else partial(_plan_for_paths, words)
        plan = _settled(ref, partial(planner, takes_midway), words)
    show_plan(plan, name_of_session(ref.id))
    if plan.clashes:
        raise CockpitError("nothing was changed")
    if not (plan.changed or redo):
        raise CockpitError(why_nothing(plan))
    if not yes:
        confirm(f"{plan.verb} that?", "nothing was changed")
    say(carry_out(plan))
    if not redo:
        say(f"`cockpit undo --redo --session {short_id(ref.id)}` puts it back.", dim=True)
