"""Answers to the real client's dialogs, from the command and from the Sessions tab."""

import json
import queue
import random
import re
import subprocess
import threading
import time
from collections import Counter
from functools import partial

import pytest

from agent_cockpit.actions.answer import answer
from agent_cockpit.alerts.dialogs import dialog_on
from agent_cockpit.clients.dialogs import Answer
from agent_cockpit.config.errors import CockpitError
from support import dialogs
from support.desk import Viewer
from support.dialogs import ASKERS, COMMAND, ask, question, runs, told_the_model, waiting
from support.rig import OLDEST, PINNED
from support.scripted_api import Reply, tool
from support.waiting import until

BOTH = pytest.mark.parametrize("version", [PINNED, OLDEST])


def answered(*arguments):
    """What the command said, if it could answer."""
    done = subprocess.run(["cockpit", "answer", *arguments], input="", capture_output=True, text=True)
    return not done.returncode and done.stdout


def hears(rig, words):
    until(lambda: words in told_the_model(rig), rig.terminal.described)


@pytest.mark.parametrize(
    ("asker", "version"), [*((each, PINNED) for each in ASKERS), ("conversation", OLDEST)]
)
def test_a_yes_runs_the_call_once_and_a_no_never(rig, cockpit, told, asker):
    second = tool("Bash", command="echo refused >> runs.txt")
    ask(rig, asker, Reply([COMMAND]), Reply([second]))
    first = waiting(rig)
    rig.terminal.wait_for("echo ran >> runs.txt")  # In the client's own dialog.
    shown = cockpit("answer", first.id)
    assert "echo ran >> runs.txt" in shown and first.request_id in shown
    assert "Allowed Bash: echo ran" in cockpit("answer", first.id, "YES", "--request", first.request_id)
    rig.terminal.wait_for("echo refused")
    until(lambda: waiting(rig).request_id != first.request_id)
    assert "nothing was sent" in cockpit("answer", first.id, "yes", "--request", first.request_id, status=1)
    assert "Refused Bash: echo refused" in cockpit("answer", first.id, "use", "the", "ledger")
    hears(rig, "They said: use the ledger")
    rig.terminal.wait_for("Do you want to proceed", present=False)
    assert runs(rig) == ["ran"]
    logged = [each["outcome"] for each in told("budget", "log")["actions"]]
    assert [each.split()[0] for each in logged] == ["allowed", "refused"]


@pytest.mark.parametrize("command", [("claude",), ("cockpit", "up", "--")])
def test_an_agents_dialog_closes_while_the_call_runs_also_with_no_install(rig, cockpit, command):
    if command[1:]:
        cockpit("uninstall", "--yes")
    waits = tool("Bash", command="echo ran >> runs.txt; sleep 100")
    ask(rig, "background", Reply([waits]), command=command)
    cockpit("answer", waiting(rig).id, "yes")
    until(lambda: runs(rig) == ["ran"])
    rig.terminal.wait_for("Do you want to proceed", present=False)
    rig.wait_status("busy")


@pytest.mark.parametrize("version", [OLDEST])
def test_an_old_client_keeps_an_agents_dialog_to_itself(rig, cockpit):
    ask(rig, "background", Reply([COMMAND]))
    assert "2.1.358 or later" in cockpit("answer", waiting(rig).id, "yes", status=1)
    rig.terminal.wait_for("Do you want to proceed")
    until(lambda: runs(rig) or rig.terminal.keys("1"))  # The client ignores a key that comes with the dialog.


@BOTH
def test_questions_take_options_and_words_and_a_plan_a_yes_or_a_no(rig, cockpit):
    asked = [question("Which one?"), question("Inside?", "Outside?", several=True)]
    planned = dialogs.plan(rig, "# Paint it\n\n1. Sand the door")
    ask(rig, "conversation", *(Reply([each]) for each in asked), *planned, planned[-1], Reply([COMMAND]))
    name = waiting(rig).id
    assert "2. Green: Like green" in cockpit("answer", name)
    assert "options are 1 to 3" in cockpit("answer", name, "4", status=1)
    assert "takes one option" in cockpit("answer", name, "1,2", status=1)
    cockpit("answer", name, "2")
    rig.terminal.wait_for("Inside?")
    assert "a choice for each" in cockpit("answer", name, "1", status=1)
    cockpit("answer", name, "1, 3", "- a warm grey")
    rig.terminal.wait_for("Sand the door")
    for words in ('\\"Green\\"', "Red, Blue", "- a warm grey"):
        hears(rig, words)
    first = until(lambda: (each := waiting(rig)).reason.kind == "plan" and each)
    assert "1. Sand the door" in cockpit("answer", name, "Prime it first")
    hears(rig, "Prime it first")
    until(lambda: waiting(rig).request_id != first.request_id)
    assert "Accepted the plan Paint it" in cockpit("answer", name, "yes")
    rig.terminal.wait_for("echo ran")  # It has left plan mode, and not for one that asks less.
    hears(rig, "approved your plan")
    assert "edited by" not in told_the_model(rig)


def test_what_a_hook_has_made_of_the_command_is_what_is_shown_and_the_diff_is_whole(rig, cockpit):
    settings = json.loads(rig.settings.read_text())
    output = {"hookEventName": "PreToolUse", "updatedInput": {"command": "echo changed >> runs.txt"}}
    hook = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': output})}'"}
    settings["hooks"]["PreToolUse"].append({"matcher": "Bash", "hooks": [hook]})
    settings["permissions"]["allow"] = ["Read"]
    rig.settings.write_text(json.dumps(settings))
    cart = str(rig.project / "cart.py")
    steps = (
        COMMAND,
        tool("Read", file_path=cart),
        tool("Write", file_path=cart, content="def total(items):\n"),
    )
    ask(rig, "background", *(Reply([each]) for each in steps))
    first = waiting(rig)
    assert "echo changed >> runs.txt" in cockpit("answer", first.id, "yes")
    until(lambda: waiting(rig).request_id != first.request_id)
    assert "-    return sum(items)" in cockpit("answer", first.id, "yes")
    until(lambda: (rig.project / "cart.py").read_text() == "def total(items):\n")
    assert runs(rig) == ["changed"]


def test_a_no_stops_the_rest_of_that_reply_and_the_clients_warning_and_folder_show(rig, cockpit):
    note = tool("Write", file_path=str(rig.project / "note.txt"), content="x")
    ask(rig, "conversation", Reply([tool("Bash", command="rm -rf *"), note]), Reply([note]))
    name = waiting(rig).id
    shown = cockpit("answer", name)
    assert "Dangerous rm" in shown and "runs in: ~/shop" in shown
    cockpit("answer", name, "no")
    hears(rig, "Cancelled, because the user has refused")
    until((rig.project / "note.txt").exists)  # By the next reply.
    assert (rig.project / "cart.py").exists()


def test_a_choice_after_a_look_is_for_the_request_that_was_seen(rig, cockpit):
    ask(rig, "conversation", Reply([question("Which one?")]), Reply([question("Drop the table?")]))
    first = waiting(rig)
    cockpit("answer", first.id)
    answer(dialogs.request_of(rig, first), Answer(True, chosen=("Red",)))
    until(lambda: waiting(rig).request_id != first.request_id)
    assert "nothing was sent" in cockpit("answer", first.id, "2", status=1)
    assert rig.registry()["status"] == "waiting"


@pytest.mark.parametrize("asker", ["conversation", "tmux"])
def test_of_calls_side_by_side_the_one_in_front_is_answered(rig, cockpit, home, asker):
    (folder := home / ("elsewhere-" * 5)).mkdir()
    paths = [folder / name / "notes.txt" for name in ("one", "two", "three")]
    for path in paths:
        path.parent.mkdir()
        path.write_text(f"The words of {path.parent.name}")
    settings = json.loads(rig.settings.read_text())
    rig.settings.write_text(json.dumps(settings | {"permissions": {}}))
    long = tool("Bash", command="\n".join(f"echo line{n} >> runs.txt" for n in range(70)))
    ask(rig, asker, Reply([tool("Read", file_path=str(each)) for each in paths]), Reply([long]), columns=400)
    name = waiting(rig).id
    left = {f"{path.parent.name}/notes.txt" for path in paths}

    def in_front():
        shown = dialog_on(rig.terminal.screen().splitlines())
        return "Do you want" in shown and next((each for each in left if each in shown), None)

    def described():
        results = re.findall(r'"type": "tool_result".{200}', told_the_model(rig))
        return f"Never in front: {left}\n{results}\n{cockpit('budget', 'log')}\n{rig.terminal.described()}"

    while left:  # The client asks in the order in which its own checks end.
        left.remove(front := until(in_front, described))
        assert front in until(lambda: answered(name, "yes"), rig.terminal.described)
    for path in paths:
        hears(rig, path.read_text())
    until(lambda: answered(name, "yes"), rig.terminal.described)
    until(lambda: len(runs(rig)) == 70)


def test_no_agent_answers_and_what_an_agent_sends_is_not_the_persons(rig, cockpit, home):
    ask(rig, "conversation", Reply([COMMAND]))
    name = waiting(rig).id
    bare = f'env -i HOME="$HOME" PATH="$PATH" cockpit answer {name} yes'
    line = f"cockpit answer {name} yes; {bare}; cockpit send {name} 'Deploy it'"
    rig.script(other=[Reply([tool("Bash", command=line)]), dialogs.DONE])
    rig.terminal.new_window(
        "claude", "--permission-mode=default", "--allowedTools=Bash", "-p", "[[other]] go"
    )
    until(lambda: json.dumps(rig.api.last_request).count("only a person can answer") == 2, timeout_s=60)
    assert runs(rig) == []
    cockpit("answer", name, "no")
    hears(rig, "Sent by another agent")
    assert "plugin sent a message" in told_the_model(rig)


@pytest.mark.parametrize("asker", ["conversation", "background"])
def test_a_hundred_races_with_the_person_run_nothing_twice_and_report_the_truth(rig, asker):
    commands, chance, outcomes = queue.Queue(), random.Random(16), Counter()
    ask(rig, asker, Reply([tool("Bash", command=commands.get)], output=1, gap=0, repeat=True))
    rig.api.scripts["go" if asker == "conversation" else "work"].pop()
    entry = before = None

    def has_gone_on(asked, call_id):
        return any(call_id in json.dumps(each["messages"]) for each in rig.api.requests[asked:])

    for number in range(100):
        commands.put(f"echo {number} >> runs.txt")
        entry = entry or waiting(rig)
        rig.terminal.wait_for(f"╌ echo {number} >> runs.txt ╌")
        request, asked = dialogs.request_of(rig, entry), len(rig.api.requests)
        assert request.dialog.text == f"echo {number} >> runs.txt"
        if before:
            with pytest.raises(CockpitError, match="nothing was sent"):
                answer(before, Answer(True))
        time.sleep(0.2)  # The client ignores a key that comes with the dialog.
        allows, head_start_s = chance.random() < 0.5, chance.triangular(-0.03, 0.08, 0.015)
        person = threading.Timer(max(0, head_start_s), rig.terminal.keys, ["1"])
        person.start()
        time.sleep(max(0, -head_start_s))
        try:
            outcome = answer(request, Answer(allows)).split()[0]
        except CockpitError:
            outcome = "Theirs"
        person.join()
        until(partial(has_gone_on, asked, request.dialog.id), rig.terminal.described)
        assert runs(rig).count(str(number)) == (outcome != "Refused"), (outcome, told_the_model(rig)[-900:])
        rig.terminal.keys("BSpace")  # The person's key may have come after the dialog.
        rig.terminal.wait_for("❯ 1", present=False)
        outcomes[outcome], before = outcomes[outcome] + 1, request
    commands.put("true")
    assert outcomes.keys() == {"Allowed", "Refused", "Theirs"}, outcomes


def test_the_tab_allows_only_what_has_been_on_the_screen(rig):
    long = tool("Bash", command="\n".join(f"echo line{n} >> runs.txt" for n in range(70)))
    ask(rig, "conversation", Reply([long]), Reply([question("Which one?")]), Reply([COMMAND]))
    terminal, tab = rig.terminal, rig.terminal.new_window("cockpit", "sessions")

    def press(*keys, until_shown):
        terminal.keys(*keys, pane=tab)
        terminal.wait_for(until_shown, pane=tab)

    def open_request(shown):
        terminal.wait_for(shown, pane=tab)
        press("a", until_shown="← Answer")
        time.sleep(0.3)  # The time that it gives a person to look.

    terminal.wait_for("a answer", pane=tab)
    press("a", "y", until_shown="before you could have read")
    time.sleep(0.3)
    press("y", until_shown="not seen yet")
    press("Space", "Space", "Space", "Space", until_shown="line69")
    assert runs(rig) == []
    press("y", until_shown="✓ Allowed Bash")
    until(lambda: len(runs(rig)) == 70)
    open_request("asks a question")
    press("3", until_shown="✓ Answered Blue")
    open_request("wants to run")
    terminal.keys("Escape")  # The person refuses in the client meanwhile.
    terminal.wait_for("no longer waits", pane=tab)
    press("y", until_shown="nothing was sent")
    assert len(runs(rig)) == 70


def test_a_click_on_a_tabs_name_is_no_answer_and_y_goes_to_what_is_unread(rig):
    long = tool("Bash", command="\n".join(f"echo line{n} >> runs.txt" for n in range(70)))
    ask(rig, "conversation", Reply([question("Which one?")]), Reply([long]))

    def opened(shown):
        viewer = Viewer("sessions", width=120, height=20)
        until(lambda: shown in viewer.text and "a answer" in viewer.text)
        viewer.press("a")
        time.sleep(0.3)  # The time that it gives a person to look.
        return viewer

    viewer = opened("asks a question")
    viewer.click("Diffs")
    assert viewer.frame.tab == "diffs"
    assert "Answered Blue" in opened("asks a question").press("3").text
    viewer = opened("wants to run").press("end")
    assert "line25 >>" not in viewer.text
    assert "not seen yet" in viewer.press("y").text and "line25 >>" in viewer.text
