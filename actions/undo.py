"""Carries out an undo, a redo or a putting back: all of it or nothing, and never while an agent writes."""

import os
import time
from collections.abc import Collection
from contextlib import suppress

from ..changes.claims import load_claims, save_claims
from ..changes.cleanup import trim_undos
from ..changes.collisions import name_of_session
from ..changes.log import Version
from ..changes.review import Review, Undo, changing, note_path, redo_copies, save_review
from ..changes.work import present
from ..changes.writers import running_writers
from ..config.errors import CockpitError
from ..sessions.live.watchers import Watchers
from ..sessions.ref import SessionRef
from ..state import files, presence
from ..state.inbox import open_inbox
from ..system.contents import Content, status_of, write_content
from ..system.threads import polling
from ..text.clean import summary
from ..text.folders import is_in, relative
from ..text.numbers import counted, listed
from .undo_plan import Plan

_PATIENCE_S = 3.0
_NAMES_TOLD = 30
_UNDONE = (
    "The user has undone {what}, with agent-cockpit. That changed: {names}. Read a file again before you "
    "edit it, and do not make the undone change again unless the user asks for it."
)
_OTHERWISE = "The user has put back {what}, with agent-cockpit. That changed: {names}."


def _writer_of(watchers: Watchers, reals: Collection[str]) -> tuple[str, str, str] | None:
    """The session, the call and the file, if a running call names the file or has been changing it."""
    watchers.refresh(time.time())
    for watcher in watchers.by_id.values():
        for writer in running_writers(watcher):
            for real in reals:
                status = None if writer.is_edit else status_of(real)
                is_ours = status and load_claims(watcher.id).is_by_undo(real, status.st_ctime)
                is_there = is_in(real, os.path.realpath(watcher.ref.project or watcher.cwd))
                if writer.names(real) or (
                    status and is_there and not is_ours and status.st_ctime >= writer.began_at
                ):
                    return watcher.id, writer.text, real
    return None


def wait_for_writers(reals: Collection[str], root: str) -> bool:
    """Returns whether it had to wait. Raises if an agent goes on writing one of the files."""
    watchers, has_waited, found = Watchers(False), False, None
    for _ in polling(_PATIENCE_S, 0.1):
        if not (found := _writer_of(watchers, reals)):
            return has_waited
        has_waited = True
    session, text, real = found or ("", "", "")
    raise CockpitError(
        f"{name_of_session(session)} is writing {relative(real, root)} ({summary(text, 60)}), so nothing was "
        "changed. Try again when that has ended"
    )


def _write_all(plan: Plan) -> None:
    """Removals come first, since a file may stand where a folder is needed."""
    written: list[str] = []
    try:
        for real in sorted(plan.changed, key=lambda each: plan.then[each] is not None):
            write_content(real, plan.then[real])
            written.append(real)
    except BaseException:
        for real in reversed(written):
            write_content(real, plan.now[real])
        raise


def _tell_the_agent(session_id: str, text: str, instead_of: str) -> None:
    """If it has yet to hear of an undo that is now redone, it hears of neither."""
    waiting = ""
    with suppress(FileNotFoundError):
        waiting = files.read(note_path(session_id)).decode()
    before, is_untold, after = waiting.rpartition(instead_of) if instead_of else ("", "", "")
    if waiting := before + after if is_untold else waiting + text:
        files.replace(note_path(session_id), waiting.encode())
    else:
        files.remove(note_path(session_id))


def _note_of(plan: Plan) -> str:
    def how(real: str) -> str:
        return " (removed)" if not plan.then[real] else " (restored)" if not plan.now[real] else ""

    names = [plan.name(real) + how(real) for real in plan.changed]
    what = plan.what.replace("the change", "your change", 1)
    what = f"your changes of {what} (counting the user's prompts)" if what.startswith("turn ") else what
    text = (_UNDONE if plan.verb == "Undo" else _OTHERWISE).format(
        what=what, names=listed(names, _NAMES_TOLD)
    )
    return summary(text, 4000) + "\n"


def _record(plan: Plan, review: Review, now: float) -> Undo:
    copies = redo_copies(plan.ref.id)

    def version(content: Content | None) -> Version | None:
        return content and Version(content.mode, copies.put(content.data))

    sides = [(real, version(plan.now[real]), version(plan.then[real])) for real in plan.changed]
    claimed = load_claims(plan.ref.id).edited
    released = {real: claimed[real] for real in plan.cleared if real in claimed}
    marks = [each for each in plan.marks if each not in review.undone]
    what = plan.what if plan.verb == "Undo" else f"the file as it was before {plan.what} were put back"
    return Undo(now, what, plan.root, sides, marks, released, _note_of(plan))


def _update_claims(plan: Plan, undo: Undo, now: float) -> None:
    claims = load_claims(plan.ref.id)
    kept = {real: each for real, each in claims.edited.items() if real not in undo.claims}
    regained = (
        undo.claims
        if plan.redone
        else dict.fromkeys(plan.changed, (plan.root, now))
        if plan.verb == "Put back"
        else {}
    )
    claims.edited, claims.undone_at = kept | regained, dict.fromkeys(plan.changed, now)
    save_claims(plan.ref.id, claims)


def carry_out(plan: Plan) -> str:
    """Returns what to tell the user."""
    if plan.clashes:
        raise CockpitError(f"nothing was changed: {'; '.join(plan.clashes)}")
    session_id = plan.ref.id
    wait_for_writers(plan.changed, plan.root)
    with changing(session_id) as review:
        if moved := [real for real in plan.changed if present(real) != plan.now[real]]:
            raise CockpitError(f"{plan.name(moved[0])} has just changed, so nothing was changed. Try again")
        if plan.redone and review.undos[-1:] != [plan.redone]:
            raise CockpitError("there has been another undo or redo meanwhile, so nothing was changed")
        undo, before = plan.redone or _record(plan, review, time.time()), list(review.undos)
        if not plan.redone:  # First, so that a kill in the middle loses nothing.
            review.undos.append(undo)
            save_review(session_id, review)
        try:
            _write_all(plan)
        except OSError as error:
            review.undos = before
            save_review(session_id, review)
            raise CockpitError(f"nothing was changed: {error}") from None
        _update_claims(plan, undo, time.time())
        if plan.redone:
            review.undos.pop()
            marks = set(undo.marks)
            review.undone = [each for each in review.undone if each not in marks]
        else:
            review.undone += undo.marks
        trim_undos(session_id, review, time.time())
        if plan.changed:
            _tell_the_agent(session_id, _note_of(plan), undo.note if plan.redone else "")
    if presence.keeper_runs():
        presence.wake_keeper(session_id)
    return _told(plan)


def _has_no_link(ref: SessionRef) -> bool:
    if not ref.is_alive(time.time()) or not ref.attended:
        return False
    if (inbox := open_inbox(ref.pid)) is not None:
        os.close(inbox)
    return inbox is None


def _told(plan: Plan) -> str:
    done = {"Undo": "Undid", "Redo": "Redid", "Put back": "Put back"}[plan.verb] + " a part of" * bool(
        plan.left
    )
    text = (
        f"{done} {plan.what}" + (f", in {counted(len(plan.changed), 'file')}" * (len(plan.changed) > 1)) + "."
    )
    if "link" not in (client := plan.ref.client).capabilities:
        return f"{text} {client.title} cannot be told from here, so tell the agent yourself."
    if _has_no_link(plan.ref):
        return f"{text} The session has not loaded our plugin, so tell the agent yourself."
    return text + " The agent is told at its next prompt." * (not plan.redone)
