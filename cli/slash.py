"""The hook behind `/cockpit [tab]`. It always blocks the prompt, so that no model hears of it."""

import json

import click

from ..config.errors import CockpitError
from ..state.codec import string
from ..state.log import log
from ..state.stdin import read_payload
from ..text.clean import summary
from .group import cockpit
from .pane import ACTIONS, control


def answer(words: list[str]) -> str:
    if words and words[0] in cockpit.list_commands(click.Context(cockpit)):
        return f"cockpit: /cockpit opens tabs. Run `cockpit {summary(' '.join(words))}` in a shell"
    action = words.pop(0) if words and words[0] in ACTIONS else "open" if words else "toggle"
    try:
        control(action, " ".join(words) or None, None)
    except CockpitError as error:
        return f"cockpit: {summary(str(error), 400)}"
    return f"cockpit: {' '.join([action, *words])} (no model was called)"


def main() -> None:
    try:
        reason = answer(string(read_payload(1 << 20, 3).get("command_args")).lower().split())
    except Exception as error:
        log("/cockpit", error)
        reason = "cockpit: that failed; run `cockpit doctor`"
    quietly = {"hookEventName": "UserPromptExpansion", "suppressOriginalPrompt": True}
    print(json.dumps({"decision": "block", "reason": reason, "hookSpecificOutput": quietly}))


if __name__ == "__main__":
    main()
