"""`cockpit jump`, `cockpit name` and `cockpit reopen`."""

import click

from ...config.errors import CockpitError
from ...reports.jump_target import can_reach, jump_to, next_of
from ...reports.session_entry import Entry
from ...reports.session_list import read_session_list
from ...reports.target import find_session
from ...sessions import notes
from ...sessions.lookup import Names
from ...sessions.ref import live_sessions
from ...sessions.windows import SavedWindow, window_of
from ...text.ids import short_id
from ...text.numbers import clock, counted
from ...tmux import reopen as windows
from .. import targets
from ..options import flag, session_option
from ..tmux_key import answering, key_option
from ..views.output import hanging, say, shortened


def _named(entries: list[Entry], text: str, kind: str) -> Entry:
    by_id = {each.origin.ref.id: each for each in reversed(entries)} | {each.id: each for each in entries}
    names = Names(((each, each) for each in by_id), among=by_id)
    return by_id[names.find(text, kind, "cockpit-pane sessions").id]


def _running(entries: list[Entry], text: str) -> Entry:
    """For a session that has ended, the error says how to resume it."""
    try:
        return _named([each for each in entries if each.state != "ended"], text, "running session")
    except CockpitError:
        ref = Names().find(text, "running session", "cockpit-pane sessions")
        folder = ref.client.first_folder(ref.transcript)
        if not folder or ref.id in {each.id for each in live_sessions()}:
            raise
        command = ref.client.resume_command(ref.id, ref.project or folder)
        raise CockpitError(f"{text!r} has ended. To resume it: {command}") from None


@click.command()
@flag("--any", "with_news", help="If none waits, to one that has finished or failed.")
@session_option("Go to this one.")
@key_option
def jump(with_news: bool, session: str | None, key_pane: str | None) -> None:
    """Go to the session that has waited longest; again, to the next.

    \b
    Example:
      cockpit jump --any
    """
    with answering(key_pane):
        session_list = read_session_list()
        session_list.locate()
        waiting = [each for each in session_list.entries if each.waits]
        reachable = [each for each in session_list.entries if can_reach(session_list, each)]
        news = sorted(
            (each for each in reachable if each.shown_state in ("finished", "error")),
            key=lambda each: each.since,
        )
        wanted = waiting + news if with_news and not any(each in reachable for each in waiting) else waiting
        if session is not None:
            wanted = [_running(session_list.entries, session)]
        if not wanted:
            hint = f" {counted(len(news), 'session')} came to an end unseen: `cockpit jump --any`"
            say(f"Nobody waits for you.{hint if news else ''}")
            return
        entry = next_of(session_list, wanted)
        left, alert = jump_to(session_list, entry), session_list.alert_of(entry)
        if not key_pane:  # After a tmux key, the pane that appears says enough.
            count = f" ({wanted.index(entry) + 1} of {len(wanted)})" if len(wanted) > 1 else ""
            say(f"{alert.who} {alert.reason.what}".rstrip() + f" · {entry.origin.place(alert.spot)}{count}")
        if left:
            say(left)
        for other in (session_list.alert_of(each) for each in wanted if each not in reachable):
            say(f"{other.who} {other.reason.what}, in {other.origin.place(None)}")


@click.command()
@click.argument("nickname", nargs=-1, required=True)
@session_option()
def name(nickname: tuple[str, ...], session: str | None) -> None:
    """Give a session a nickname, for the Sessions tab and for alerts. "" takes it away.

    \b
    Example:
      cockpit name checkout
    """
    ref = find_session(session) if session is not None else targets.nearest()
    if ref is None:
        raise CockpitError("there is no session to name")
    given = notes.set_nickname(ref.id, " ".join(nickname))
    say(
        f"Session {short_id(ref.id)} is now {given}."
        if given
        else f"Session {short_id(ref.id)} has no nickname."
    )


def _described(window: SavedWindow | None) -> list[str]:
    if window is None:
        return []
    sides = [f"side pane {', '.join(window.tabs)}"] if window.tabs else []
    return [f"window {window.index} {window.name}".rstrip(), *sides]


@click.command()
@session_option("Resume this one.")
@flag("--all", "everyone", help="Each of them.")
def reopen(session: str | None, everyone: bool) -> None:
    """List the sessions that a crash or a reboot ended, or resume them in the windows that they had.

    \b
    Example:
      cockpit reopen
    """
    if everyone and session is not None:
        raise click.UsageError("give either --session or --all")
    session_list, problems = read_session_list(), list[str]()
    only_lists = session is None and not everyone
    ended = [each for each in session_list.entries if each.state == "ended"]
    saved = {each.id: window_of(each.id) for each in ended}
    ended.sort(key=lambda each: (0, *at.order, at.pane_index) if (at := saved[each.id]) else (1, "", 0, 0))
    for entry in ended if session is None else [_named(ended, session, "crashed session")]:
        who, was_cut_off = session_list.alert_of(entry).who, "cut_off" in entry.flags
        if only_lists:
            parts = [who, *["cut off in a turn"] * was_cut_off, *_described(saved[entry.id])]
            head = f"{short_id(entry.id)}  {clock(entry.since, session_list.now)}  "
            hanging(shortened(head), shortened(" · ".join(parts)), margin=2)
            continue
        try:
            windows.reopen(entry.origin.ref, not everyone, was_cut_off)
            hint = " It was cut off in a turn: tell it to go on." * was_cut_off
            say(f"Resuming {who} in a new window.{hint}")
        except CockpitError as error:
            problems.append(f"{who}: {error}. By hand: {entry.remedy}")
    if problems:
        raise CockpitError(" · ".join(problems))
    if not ended:
        say("No session was ended by a crash or a reboot.")
    elif only_lists:
        say("`cockpit reopen --all` resumes them.")
