"""Between the real client's runs of the line, the link shows the updates that it is sent."""

import json
import os
import re
import signal

import pytest

from agent_cockpit.keeper.control import keeper_pid
from agent_cockpit.state import files
from agent_cockpit.state.inbox import tell_line
from agent_cockpit.statusline.updates import RUNS_EVERY_S
from support.rig import OLDEST, PINNED, reply
from support.scripted_api import tool
from support.waiting import until

pytestmark = pytest.mark.client


def set_line(rig, **fields):
    settings = json.loads(rig.settings.read_text())
    settings["statusLine"] |= fields
    rig.settings.write_text(json.dumps(settings))


def work(rig):
    rig.script(work=[reply(20_000, tool("Bash", command="sleep 100", description="Wait"))])
    rig.say("[[work]] Work")


def see_a_timer_tick(rig):
    """Runs of the line alone would show five readings in the time that this waits."""
    seen = set()
    until(lambda: seen.update(re.findall(r"working +(\d+)s", rig.below_the_prompt())) or len(seen) >= 7)


@pytest.mark.parametrize(("version", "interval_s"), [(PINNED, RUNS_EVERY_S), (OLDEST, 1)])
def test_a_timer_runs_with_the_interval_that_is_installed(rig, interval_s):
    assert json.loads(rig.settings.read_text())["statusLine"]["refreshInterval"] == interval_s
    rig.start()
    work(rig)
    see_a_timer_tick(rig)


@pytest.mark.parametrize(
    "line", ["\x1b[0m \x1b[48;5;61m \x1b[1mwalrus \x1b[0m\n\x1b[32motter\x1b[0m", " [walrus] \n[otter]"]
)
def test_an_update_looks_as_if_a_run_had_printed_it_and_lasts_until_one_prints_another(rig, home, line):
    def prints(text):
        files.replace(f"{home}/line", f"{text}\n".encode())

    def shows_after(after, text, word):
        until(lambda: tell_line(pid, after, text) and word in rig.below_the_prompt(), rig.terminal.described)

    def rows():
        return re.findall(r"(?m)^.*(?:walrus|otter)", rig.terminal.screen("-e"))

    prints(" first $")
    set_line(rig, command=f"cat {home}/line", refreshInterval=1, padding=2)
    rig.start()
    pid = rig.registry()["pid"]
    shows_after(" first $", line, "otter")
    updated = rows()
    assert len(updated) == 2
    assert tell_line(pid, "not on screen", "stale")
    assert tell_line(pid, " first $", " first $")
    assert rig.wait_for("first|stale")[0] == "first"

    shows_after(" first $", "passing", "passing")
    prints(line)
    until(lambda: rows() == updated, lambda: f"{rows()} != {updated}")
    prints(" first $")
    assert rig.wait_for("first|passing")[0] == "first"


def test_a_timer_runs_while_the_keeper_and_the_drawer_are_stopped(rig):
    rig.start()
    rig.wait_for("main")
    group = os.getpgid(keeper_pid())
    work(rig)
    rig.wait_for("working")
    os.killpg(group, signal.SIGSTOP)
    try:
        see_a_timer_tick(rig)
    finally:
        os.killpg(group, signal.SIGCONT)
