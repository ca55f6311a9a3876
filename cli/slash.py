"""Answers `/cockpit`, for its hook or for the link. It blocks the prompt, so that no model is called."""

import io
import json
from contextlib import redirect_stdout

import click

from ..config.errors import CockpitError
from ..config.features import TABS
from ..hooks.slash import blocking, read_command
from ..state.log import log
from ..text.clean import summary
from .group import cockpit
from .pane import ACTIONS, control


def _run(*arguments: str) -> str:
    with redirect_stdout(printed := io.StringIO()):
        try:
            cockpit.main(arguments, "cockpit", standalone_mode=False)
        except click.ClickException as error:
            click.echo(error.format_message())
    return f"cockpit: {summary(printed.getvalue(), 600)}"


def answer(words: list[str], session_id: str = "") -> str:
    words = words[1:] if words[:2] == ["budget", "raise"] else words
    if words[:1] == ["raise"] and session_id:
        if len(words) != 2:
            return "cockpit: say by how many dollars, as in /cockpit-raise 5"
        return _run("budget", "raise", f"--holding={session_id}", "--", words[1])
    if words == ["resume"] and session_id:
        return _run("resume", f"--session={session_id}")
    if words and words[0] not in TABS and words[0] in cockpit.list_commands(click.Context(cockpit)):
        return f"cockpit: /cockpit opens tabs. Run `cockpit {summary(' '.join(words))}` in a shell"
    action = words.pop(0) if words and words[0] in ACTIONS else "open" if words else "toggle"
    try:
        control(action, " ".join(words) or None, None)
    except CockpitError as error:
        return f"cockpit: {summary(str(error), 400)}"
    return f"cockpit: {' '.join([action, *words])} (no model was called)"


def main() -> None:
    try:
        reason = answer(*read_command())
    except Exception as error:
        log("/cockpit", error)
        reason = "cockpit: that failed; run `cockpit doctor`"
    print(json.dumps(blocking(reason)))


if __name__ == "__main__":
    main()
