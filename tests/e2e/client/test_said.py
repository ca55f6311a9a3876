"""What a real client said, which call its dialog is for, and prompts that are sent to it."""

import json

import pytest

from agent_cockpit.reports.session_list import read_session_list
from support import dialogs, runaways
from support.alerts import MARKS, Inbox
from support.desk import session_of
from support.player import journal_of
from support.rig import OLDEST, PINNED
from support.scripted_api import Reply, text, tool
from support.waiting import until

pytestmark = pytest.mark.client


def entries():
    return read_session_list().entries


def call_ids(rig, command):
    rows = (json.loads(line) for path in rig.transcripts() for line in path.read_text().split("\n")[:-1])
    blocks = (block for row in rows if row["type"] == "assistant" for block in row["message"]["content"])
    return [block["id"] for block in blocks if block.get("input", {}).get("command") == command]


@pytest.mark.parametrize("version", [PINNED, OLDEST])
def test_a_question_waits_until_the_next_prompt_whose_dialog_has_its_calls_id(rig, told):
    def listed():
        both = (told("ls"), told("sessions", command="cockpit-pane"))
        return [
            (s["status"], s["flags"], s["said"], s["request_id"]) for each in both for s in each["sessions"]
        ]

    inbox, command = Inbox(), "touch one\ntouch two"
    rig.script(
        ask=[Reply([text("## Done\n\nI set `TOKEN=hunter2hunter2`.\n\n**Shall I deploy?**")])],
        deploy=[Reply([text("Like this?"), tool("Bash", command=command, description="Go")])],
    )
    rig.start()
    rig.say("[[ask]] set it")
    said = inbox.wait_for(1)[0]["said"]
    assert (said.startswith("Done · I set TOKEN=[redacted]"), said.endswith(" Shall I deploy?")) == (
        True,
        True,
    )
    assert listed() == [("idle", ["asks"], said, None)] * 2
    until(lambda: rig.terminal.tmux("list-windows", "-F", MARKS).split() == ["@0◆"])
    rig.say("[[deploy]] yes")
    call_id = until(lambda: entries()[0].request_id, rig.terminal.described)
    until(lambda: listed() == [("waiting", [], None, call_id)] * 2, listed)
    rig.terminal.keys("Escape")
    until(lambda: listed() == [("idle", [], None, None)] * 2, listed)
    # A call does not always reach the transcript while its dialog is open.
    assert until(lambda: call_ids(rig, command)) == [call_id]


def test_a_pane_teammates_call_id_is_on_its_own_row_and_on_its_leads(rig):
    rig.env["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"] = "1"
    teammate = tool("Agent", description="Deploy", prompt="[[deploy]] go", name="shipper")
    runaways.prepare(rig, [Reply([teammate]), Reply([text("Started.")])], teammateMode="tmux")
    rig.script(deploy=[Reply([tool("Bash", command="touch deployed", description="Go")], delay=1)])
    rig.start()
    rig.say("[[go]] start")
    until(lambda: [bool(each.request_id) for each in entries()] == [True] * 2, lambda: str(entries()), 40)
    lead, mate = sorted(entries(), key=lambda each: each.is_forwarded)
    (call_id,) = (each.call_id for each in journal_of(mate.id) if each.event == "PreToolUse")
    assert (lead.request_id, mate.request_id) == (call_id, call_id)
    assert ([each.id for each in lead.teammates], lead.lead) == ([mate.id], None)
    assert (mate.lead.ref.id, mate.teammates) == (lead.id, lead.teammates)


@pytest.mark.parametrize("version", [PINNED, OLDEST])
def test_a_sent_prompt_counts_as_typed_unless_an_agent_sent_it(rig, cockpit, home):
    gate = tool("Bash", command=f"until [ -e {home}/go ]; do sleep 0.1; done", description="Wait")
    rig.script(
        busy=[Reply([gate]), Reply([text("Waited.")])], a=[Reply([text("Ok.")])], z=[Reply([text("Last.")])]
    )
    dialogs.start(rig, "--allowedTools", "Bash")
    prompts = ["[[busy]] kiwi when idle", "[[a]] kiwi when busy", "[[z]] kiwi of an agent"]
    for prompt in prompts:
        cockpit(
            "send", rig.registry()["sessionId"], prompt, **{"CLAUDECODE": "1"} if "agent" in prompt else {}
        )
        until(lambda: any(each.action for each in entries()), rig.terminal.described, 40)
    (home / "go").touch()
    (entry,) = until(lambda: [each for each in entries() if each.said == "Last."], rig.terminal.described, 40)
    assert entry.prompt == prompts[1]
    assert [turn.first.prompt for turn in session_of(entry.id).turns] == prompts[:2]
    found = cockpit("search", "kiwi")
    assert [words in found for words in ("when idle", "when busy", "of an agent")] == [True, True, False]
