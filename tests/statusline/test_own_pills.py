"""The user's own pills, and a gateway's limit."""

import re
import time

import pytest

from agent_cockpit.cli.setup.choices import Choices, TmuxChoice
from agent_cockpit.cli.setup.form import Form
from agent_cockpit.config.options import own_pill_option
from agent_cockpit.config.reader import parse, read_settings
from agent_cockpit.config.settings import Settings
from agent_cockpit.guard.rules import Rules
from support.files import holding
from support.payloads import status
from support.player import configure
from support.waiting import until


@pytest.mark.slow
def test_each_has_its_name_its_command_and_its_interval(player, cockpit, home):
    counter = f"run = 'echo x >> {home}/runs; sed -n $= {home}/runs'\ninterval_s = 1"
    configure(f"[pills.K8s]\nrun = 'echo prod # TOKEN=hunter2hunter2'\n[pills.runs]\n{counter}")
    cockpit("config", "set", "pills.once", f'{{run = "echo x >> {home}/once; echo done", interval_s = "1h"}}')
    until(lambda: re.search(r"\[once done] \[k8s prod] \[runs ([3-9]|\d\d)", player.render()))
    assert (home / "once").read_text() == "x\n"
    cockpit("config", "set", "statusline.pills", "once cost break K8S")
    assert player.render() == "[once done] [cost $1.23]\n[k8s prod]"
    assert "hunter2" not in cockpit("config", "show") and not holding("hunter2")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("[pills.cost]\nrun = 'x'", "a built-in pill has that name"),
        ("[pills.a]\ninterval_s = 5", "needs a command"),
        ("[pills.a]\nrun = 'x'\nintervall = 5", "did you mean interval_s"),
        ("[statusline]\npills = 'k8s'", "'k8s' is unknown"),
    ],
)
def test_a_mistake_is_named(text, problem):
    assert problem in parse(text)[1][0]


def test_a_change_keeps_the_rest_of_a_pill_and_unset_takes_it_out_of_the_list(cockpit):
    for words in (("k8s", "echo x"), ("K8s.interval_s", "1m"), ("k8s", "echo y")):
        cockpit("config", "set", f"pills.{words[0]}", words[1])
    assert read_settings().pills == {"k8s": {"run": "echo y", "interval_s": 60}}
    cockpit("config", "set", "statusline.pills", "cost break k8s")
    cockpit("config", "unset", "pills.k8s")
    assert ((after := read_settings()).statusline_pills, after.problems) == (["cost", "break"], [])


def test_setup_switches_one_off_and_on():
    settings = Settings({"pills": {"k8s": {"run": "x"}}})
    for expected in ({"run": "x", "shown": False}, {"run": "x"}):
        choices = Choices(settings, Rules(), "nowhere", {}, TmuxChoice())
        choices.toggle(next(pill for pill in choices.pills if pill.name == "k8s"))
        assert choices.changed_settings()[own_pill_option("k8s")] == expected
        settings = choices.settings
        assert list(settings.commands) == ["k8s"] * ("shown" not in expected)


def test_setup_adds_one():
    form = Form(choices := Choices(Settings(), Rules(), "nowhere", {}, TmuxChoice()), "Look", 4)
    for key in (*"kubectl q", "KEY_TAB"):
        form.press(key)
    assert form.page == "Look"  # It has no name yet.
    for key in (*"k8s", "KEY_DOWN", "KEY_DOWN", "KEY_RIGHT"):
        form.press(key)
    changed = {option.key: value for option, value in choices.changed_settings().items()}
    assert changed == {"pills.k8s": {"run": "kubectl q", "interval_s": 60}}


@pytest.mark.parametrize(
    ("given", "pill"),
    [
        ({"used_usd": 5, "limit_usd": 50}, "[spend 10% $5.00/$50.00]"),
        ({"used_percentage": 42}, "[spend 42%]"),
        (
            {"used_percentage": 104, "used_usd": 520.5, "limit_usd": 500, "resets_at": 7230},
            "[spend 104% $520.50/$500.00 resets in 2h01 ▲▲]",
        ),
        ({"used_percentage": 42, "resets_at": -5}, ""),
        ({"used_percentage": "many"}, ""),
    ],
)
def test_a_gateways_limit(player, no_keeper, given, pill):
    configure("[statusline]\npills = 'spend'")
    resets = {"resets_at": time.time() + given["resets_at"]} if "resets_at" in given else {}
    assert player.render(status(rate_limits={"spend_limit": given | resets})) == pill
