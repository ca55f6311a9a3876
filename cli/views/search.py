"""What `cockpit search` prints."""

import re
import time
from functools import partial

import click

from ...history.index.records import MAIN
from ...history.queries import search as finding
from ...history.queries.search import Result
from ...text.cells import clip
from ...text.clean import printable
from ...text.folders import labels_of
from ...text.ids import short_id
from .output import echo, print_json, say, styled, wrap
from .tables import page_width


def _cut(result: Result, pattern: re.Pattern[str], room: int) -> str:
    """A tool call on one line, in which the match shows."""
    text, found = result.text, pattern.search(result.text)
    if result.event.agent != MAIN and result.event.kind != "agent":
        text += f" ({result.event.agent})"
    if found and found.end() > room:
        text = "…" + text[found.end() - max(len(found[0]), room * 2 // 3) :]
    return clip(text, room)


def _print(results: list[Result], words: list[str]) -> None:
    """Prints the results by session, each with the command that resumes it."""
    width, pattern = page_width(), re.compile("|".join(map(re.escape, words)), re.IGNORECASE)
    labels = labels_of(each.event.project for each in results)
    marked = partial(pattern.sub, lambda match: styled(match[0], fg="yellow", bold=True))
    for index, session in enumerate(dict.fromkeys(each.event.session for each in results)):
        own = [each for each in results if each.event.session == session]
        if index:
            click.echo()
        echo(clip(f"{labels[own[0].event.project]} · {short_id(session)}", width), bold=True)
        for result in own:
            when = time.strftime("%b %d %H:%M", time.localtime(result.event.at))
            if result.event.kind in ("prompt", "reply"):
                who = styled(f"{result.who}:", fg="green" if result.who == "you" else "cyan")
                lines = wrap(f"{result.who}: {result.text}", max(10, width - 14))
                lines[0] = lines[0].removeprefix(f"{result.who}:")
                click.echo(f"{when}  {who}" + f"\n{' ' * 14}".join(map(marked, lines)))
            else:
                click.echo(f"{when}  {marked(_cut(result, pattern, width - 14))}")
            echo(f"  {result.replay}", dim=True)
        resume = printable(own[0].resume) or "Its transcript is not here, so it cannot be resumed."
        echo(f"  {resume}", dim=True)


def show(results: list[Result], most: int, words: list[str], searched: str, as_json: bool) -> None:
    """`results` has one more than `most` if there are more."""
    if as_json:
        print_json(finding.data(results[:most], len(results) > most, searched))
    elif results:
        _print(results[:most], words)
        if len(results) > most:
            click.echo()
            say(f"These are the latest {most}. --limit shows more.")
    else:
        say(f"Nothing matches. {searched}")
