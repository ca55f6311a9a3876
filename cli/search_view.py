"""What `cockpit search` prints."""

import re
import time
from datetime import date

from ..history import search as finding
from ..history.choosing import project_named
from ..history.dates import Period
from ..history.index.records import MAIN
from ..history.index.store import Store
from ..history.search import Result
from ..text.cells import clip
from ..text.clean import printable
from ..text.folders import labels_of
from .indexing import from_history, user_settings
from .output import echo, print_json, say, styled
from .tables import page_width


def _print(results: list[Result], words: list[str]) -> None:
    """By session, which one command resumes."""
    width, pattern = page_width(), re.compile("|".join(map(re.escape, words)), re.IGNORECASE)
    labels = labels_of(each.deed.project for each in results)
    for index, session in enumerate(dict.fromkeys(each.deed.session for each in results)):
        own = [each for each in results if each.deed.session == session]
        if index:
            echo()
        echo(styled(clip(f"{labels[own[0].deed.project]} · {session[:8]}", width), bold=True))
        for result in own:
            text, found = result.text, pattern.search(result.text)
            if result.deed.agent != MAIN and result.deed.kind != "agent":
                text += f" ({result.deed.agent})"
            if found and found.end() > (room := width - 14):
                text = "…" + text[found.end() - max(len(found[0]), room * 2 // 3) :]
            text = pattern.sub(lambda match: styled(match[0], fg="yellow", bold=True), clip(text, width - 14))
            echo(f"{time.strftime('%b %d %H:%M', time.localtime(result.deed.at))}  {text}")
            echo(styled(f"  {result.replay}", dim=True))
        echo(
            styled(
                f"  {printable(own[0].resume) or 'Its transcript is not here, so it cannot be resumed.'}",
                dim=True,
            )
        )


def show(
    *text: str,
    since: date | None = None,
    until: date | None = None,
    project: str | None = None,
    limit: int | None = None,
    as_json: bool = False,
) -> None:
    words = finding.words_of(" ".join(text))
    period = Period(since, until)
    most = limit or (1000 if as_json else 20)
    settings = user_settings()

    def work(store: Store) -> list[Result]:
        chosen = None if project is None else project_named(store.db, project)
        return finding.search(store.db, words, period, chosen, most + 1)

    results = from_history(work, settings, with_events=True, with_words=True)
    if as_json:
        print_json(finding.data(results[:most], len(results) > most))
    elif results:
        _print(results[:most], words)
        if len(results) > most:
            echo()
            say(f"These are the latest {most}. --limit shows more.")
    elif settings.history_keep_days:
        say(f"Nothing matches in the last {settings.history_keep_days} days (`history.keep_days`).")
    else:
        say("Nothing matches.")
