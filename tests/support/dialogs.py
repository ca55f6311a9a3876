"""Brings the real client to each kind of dialog."""

import json
import re

from agent_cockpit.actions.answer import open_requests
from agent_cockpit.reports.session_list import read_session_list
from agent_cockpit.state.inbox import open_inbox

from .scripted_api import Reply, text, tool
from .waiting import until

ASKERS = ("conversation", "subagent", "background", "in-process", "tmux")
COMMAND = tool("Bash", command="echo ran >> runs.txt", description="Note a run")
DONE = Reply([text("That is done.")])


def question(*texts, several=False):
    options = [{"label": label, "description": f"Like {label.lower()}"} for label in ("Red", "Green", "Blue")]
    asked = [
        {"question": each, "header": "Colour", "multiSelect": several, "options": options} for each in texts
    ]
    return tool("AskUserQuestion", questions=asked)


def plan(rig, words):
    """The replies that end at a plan's dialog. The client names the file for the plan."""

    def path():
        return re.findall(r"/[^\s\"\\]*/plans/[\w-]+\.md", json.dumps(rig.api.last_request))[-1]

    steps = (tool("EnterPlanMode"), tool("Write", file_path=path, content=words), tool("ExitPlanMode"))
    return [Reply([each]) for each in steps]


def start(rig, *arguments, **more):
    rig.start(*arguments, **more)
    until(lambda: open_inbox(rig.registry()["pid"]), rig.terminal.described)


def ask(rig, asker, *replies, **more):
    """Starts a client in which `asker` plays the replies."""
    rig.script(go=[*replies, DONE], work=[*replies, DONE])
    if asker != "conversation":
        named = {"name": "reader"} if asker in ("in-process", "tmux") else {}
        rig.script(go=[Reply([tool("Agent", description="Work", prompt="[[work]] now", **named)]), DONE])
    if asker == "subagent":
        rig.env["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"] = "1"
    if asker in ("in-process", "tmux"):
        rig.env["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"] = "1"
        rig.settings.write_text(json.dumps(json.loads(rig.settings.read_text()) | {"teammateMode": asker}))
    start(rig, **more)
    rig.say("[[go]] now")


def waiting(rig):
    """The entry of the session that has the dialog, once the lists name its request."""

    def found():
        return next((each for each in read_session_list().entries if each.request_id and not each.lead), None)

    return until(found, rig.terminal.described, 40)


def request_of(rig, entry):
    return until(lambda: open_requests(entry.origin, entry.teammates, entry.lead), rig.terminal.described)[0]


def runs(rig):
    path = rig.project / "runs.txt"
    return path.read_text().split() if path.exists() else []


def told_the_model(rig):
    return json.dumps([each["messages"] for each in rig.api.requests])
