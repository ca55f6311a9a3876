"""`cockpit jump`, `cockpit name` and `cockpit reopen`."""

import time

import click

from ..config.errors import CockpitError
from ..model import finder, notes
from ..reports.board import Board, Entry
from ..reports.jumping import can_reach, jump_to, next_of
from ..text.numbers import clock, counted
from ..tmux import jump as windows
from . import targets
from .keyed import answering, key_option
from .output import say


def _board() -> Board:
    board = Board()
    board.refresh(time.time())
    return board


def _named(entries: list[Entry], word: str, absent: str) -> Entry:
    """By the start of its id, or by its name."""
    word = word.strip().lower()
    found = [
        each for each in entries if word and (each.id.lower().startswith(word) or each.name.lower() == word)
    ]
    if len(found) > 1:
        raise CockpitError(f"{word} could be {' or '.join(each.id[:13] for each in found[:4])}")
    if not found:
        raise CockpitError(f"{absent} is called {word!r}. `cockpit-pane sessions` lists them")
    return found[0]


@click.command()
@click.option("--any", "with_news", is_flag=True, help="If none waits, to one that has finished or failed.")
@click.option("--session", metavar="ID", help="To this one, by the start of its id or by its name.")
@key_option
def jump(with_news: bool, session: str | None, key_pane: str | None) -> None:
    """Go to the session that has waited longest; again, to the next.

    \b
    Example:
      cockpit jump --any
    """
    with answering(key_pane):
        board = _board()
        board.locate()
        waiting = [each for each in board.entries if each.state == "waiting" and not each.is_forwarded]
        reachable = [each for each in board.entries if can_reach(board, each)]
        news = sorted(
            (each for each in reachable if each.standing in ("finished", "error")),
            key=lambda each: each.since,
        )
        wanted = waiting + news if with_news and not any(each in reachable for each in waiting) else waiting
        if session is not None:
            wanted = [
                _named(
                    [each for each in board.entries if each.state != "ended"], session, "no running session"
                )
            ]
        if not wanted:
            hint = (
                f" {counted(len(news), 'session')} came to an end unseen: `cockpit jump --any`"
                if news
                else ""
            )
            say(f"Nobody waits for you.{hint}")
            return
        entry = next_of(board, wanted)
        left, alert = jump_to(board, entry), board.alert_of(entry)
        if not key_pane:  # There, the pane speaks for itself.
            count = f" ({wanted.index(entry) + 1} of {len(wanted)})" if len(wanted) > 1 else ""
            say(f"{alert.who} {alert.need.what}".rstrip() + f" · {entry.origin.place(alert.spot)}{count}")
        if left:
            say(left)
        for other in (board.alert_of(each) for each in wanted if each not in reachable):
            say(f"{other.who} {other.need.what}, in {other.origin.place(None)}")


@click.command()
@click.argument("nickname", nargs=-1, required=True)
@click.option(
    "--session", metavar="ID", help="Or its start.  [default: this window's, this folder's, the newest]"
)
def name(nickname: tuple[str, ...], session: str | None) -> None:
    """Give a session a nickname, for the Sessions tab and for alerts. "" takes it away.

    \b
    Example:
      cockpit name checkout
    """
    known = finder.by_id(session) if session is not None else targets.nearest()
    if known is None:
        raise CockpitError("there is no session to name")
    given = notes.set_nickname(known.id, " ".join(nickname))
    say(f"Session {known.id[:8]} is now {given}." if given else f"Session {known.id[:8]} has no nickname.")


@click.command()
@click.option("--session", metavar="ID", help="By the start of its id, or by its name.")
@click.option("--all", "everyone", is_flag=True, help="Each of them.")
def reopen(session: str | None, everyone: bool) -> None:
    """List the sessions that a crash or a reboot ended, or resume them in new windows.

    \b
    Example:
      cockpit reopen
    """
    if everyone and session is not None:
        raise click.UsageError("give either --session or --all")
    board, problems = _board(), list[str]()
    ended = [each for each in board.entries if each.state == "ended"]
    for entry in ended if session is None else [_named(ended, session, "no crashed session")]:
        who = board.alert_of(entry).who
        if session is None and not everyone:
            say(f"{entry.id[:8]}  {clock(entry.since, board.now)}  {who}")
            continue
        try:
            windows.reopen(entry.origin.known, selected=not everyone)
            say(f"Resuming {who} in a new window.")
        except CockpitError as error:
            problems.append(f"{who}: {error}. By hand: {entry.remedy}")
    if problems:
        raise CockpitError(" · ".join(problems))
    if not ended or (session is None and not everyone):
        say(
            "`cockpit reopen --all` resumes them."
            if ended
            else "No session was ended by a crash or a reboot."
        )
