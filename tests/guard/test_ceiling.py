"""The ceiling, with the real asking process in the place of a link, and the guard a round at a time."""

import json
import os
import subprocess
import uuid
from pathlib import Path

import pytest

from agent_cockpit.config import paths
from agent_cockpit.guard.rules import Budget, Pause
from agent_cockpit.guard.saved_state import load_state
from agent_cockpit.install import launchers
from agent_cockpit.sessions.spend.store import Account, load_account, save_account
from agent_cockpit.state import codec, files, steps
from agent_cockpit.state.steps import Link, Step
from support.desk import SONNET
from support.player import logged

# Sonnet's output is $15 a million: a call of $0.30, whose successor is priced at about $0.53.
USAGE = {"input_tokens": 0, "cache_read_input_tokens": 100, "output_tokens": 20_000, "model": SONNET}


class Ask:
    """A step's note, locked by a process of its own as the real one is."""

    def __init__(self, client, now, agent="", pid=None, **more):
        self.client, self.path = client, f"{steps.steps_dir()}/{uuid.uuid4().hex}"
        fields = {"session_id": client.id, "agent_id": agent, "profile": paths.profile(), "model": SONNET}
        step = Step(pid=pid or client.pid, since=now, tokens=1000, **fields | more)
        step.save(self.path)
        code = "import os,sys; os.lockf(os.open(sys.argv[1], os.O_RDWR), os.F_LOCK, 0); print(); input()"
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [launchers.interpreter(), "-S", "-c", code, self.path], stdin=pipe, stdout=pipe
        )
        self.process.stdout.readline()

    @property
    def is_granted(self):
        return os.path.exists(self.path + steps.GRANTED)

    def finish(self, total_usd):
        done = {"session": self.client.id, "usd": total_usd, "usage": USAGE}
        Path(self.path + steps.DONE).write_text(json.dumps(done))

    def end(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def ask(rounds):
    made = []

    def asking(client, *arguments, **more):
        rounds.now += 0.01
        made.append(Ask(client, rounds.now, *arguments, **more))
        rounds.run(0.01)
        return made[-1]

    yield asking
    for each in made:
        if each.process.returncode is None:
            each.end()


def after_a_call(ask, rounds, client, total_usd=0.3, agent=""):
    ask(client, agent).finish(total_usd)
    rounds.run(0.1, 1.1)


def test_a_request_that_does_not_fit_is_held_and_goes_after_a_raise(rounds, client, ask):
    one, budget = client("s1").begin_turn(), Budget("each", 0.8, "pause")
    Link().save(steps.link_path(one.pid))
    rounds.set_rules(budget)
    after_a_call(ask, rounds, one)
    waiting = ask(one)
    assert (waiting.is_granted, one.is_held) == (False, True)
    notice = Link.load(steps.link_path(one.pid)).notice
    assert notice == "held, $0.30 of $0.80, next ~$0.53. To go on, type /cockpit-raise 1"
    budget.amount = 0.9
    rounds.set_rules(budget).run(0.1)
    assert (waiting.is_granted, one.is_held, Link.load(steps.link_path(one.pid)).notice) == (True, False, "")


def test_a_reservation_makes_another_session_wait_without_a_hold_even_across_a_restart(rounds, client, ask):
    one, two = client("s1").begin_turn(), client("s2").begin_turn()
    rounds.set_rules(Budget("daily", 1.5, "pause"))
    after_a_call(ask, rounds, one), after_a_call(ask, rounds, two)
    first, second = ask(one), ask(two)
    assert (first.is_granted, second.is_granted, two.is_held) == (True, False, False)
    two.reply("Done.", context=100, output=20_000)  # Its transcript tells a new keeper what a call costs.
    rounds.restart()
    rounds.run(0.1)
    assert not second.is_granted
    first.finish(0.31)
    rounds.run(0.1, 1.1)
    assert second.is_granted


def test_the_reservation_of_a_client_that_died_is_given_back(rounds, client, ask):
    one, two = client("s1").begin_turn(), client("s2").begin_turn()
    rounds.set_rules(Budget("daily", 1.5, "pause"))
    after_a_call(ask, rounds, one), after_a_call(ask, rounds, two)
    ask(one)
    second = ask(two)
    one.player.die()
    rounds.run(0.1, 1.1)
    assert second.is_granted


def test_a_hold_outlasts_its_interrupted_request_until_a_cheaper_one_comes(rounds, client, ask):
    one = client("s1").begin_turn()
    rounds.set_rules(Budget("each", 0.8, "pause"))
    after_a_call(ask, rounds, one)
    ask(one).end()
    assert rounds.run(0.1, 5) and one.is_held
    assert ask(one, model="claude-haiku-4-5").is_granted
    assert not one.is_held


def test_under_a_shared_budget_only_the_session_that_does_not_fit_is_held(rounds, client, ask):
    dear, cheap = client("s1").begin_turn(), client("s2").begin_turn()
    rounds.set_rules(Budget("weekly", 0.8, "pause"))
    after_a_call(ask, rounds, dear)
    assert (ask(dear).is_granted, ask(cheap).is_granted) == (False, True)
    assert (dear.is_held, cheap.is_held) == (True, False)


def test_a_status_line_that_lags_behind_the_link_counts_nothing_twice(rounds, client, ask):
    one = client("s1").begin_turn()
    rounds.set_rules(Budget("each", 9, "pause"))
    after_a_call(ask, rounds, one, 0.9)
    one.says(0.3), one.says(0.9)
    assert rounds.run(1.1).guard.gauge_of("s1").used == pytest.approx(0.9)


def test_a_second_terminal_on_a_paused_session_is_held_too(rounds, client, ask):
    one = client("s1").begin_turn()
    rounds.set_rules(Pause(session="s1"))
    assert not ask(one, pid=os.getpid()).is_granted


def family(client, *parents):
    """s0, s1 and so on, each with the parent that is given for it."""
    for index, parent in enumerate(parents):
        children = [f"s{at}" for at, each in enumerate(parents) if each == f"s{index}"]
        save_account(Account(f"s{index}", parent=parent, children=children))
    return [client(f"s{index}").begin_turn() for index in range(len(parents))]


@pytest.mark.parametrize(
    ("rules", "held"),
    [
        ([Budget("each", 2.5, "pause")], [True, True, True, False]),
        ([Budget("session", 1.5, "pause", session="s1")], [False, True, True, False]),
        ([Budget("each", 2.5, "pause"), Budget("session", 9, "pause", session="s2")], [False] * 4),
        ([Budget("each", 0.5, "pause"), Budget("session", 9, "pause", session="s0")], [False] * 3 + [True]),
        ([Budget("each", 2.5, "pause"), Budget("session", 9, session="s0")], [True, True, True, False]),
        ([Budget("each", 2.5, "pause"), Budget("session", 9, session="s0", stands_alone=True)], [False] * 4),
        ([Pause(session="s1")], [False, True, True, False]),
        ([Pause(spared=["s1"])], [True, False, False, True]),
    ],
)
def test_a_rule_covers_what_its_session_started_unless_that_has_its_own(rounds, client, rules, held):
    sessions = family(client, "", "s0", "s1", "")
    for each in sessions:
        each.spend(1)
    rounds.set_rules(*rules).run()
    assert [each.is_held for each in sessions] == held


def test_accounts_that_name_each_other_as_parents_are_one_family(rounds, client):
    sessions = family(client, "s1", "s0")
    sessions[0].spend(2), sessions[1].spend(2)
    rounds.set_rules(Budget("each", 3, "pause")).run()
    assert [each.is_held for each in sessions] == [True, True]


def test_a_fork_whose_status_line_runs_before_its_first_hook_inherits_nothing_into_the_day(
    rounds, client, players
):
    client("s1").begin_turn().spend(2)
    budget, early = Budget("daily", 9, "pause"), players("s2")
    early.render({"cost": {"total_cost_usd": 2}})
    rounds.set_rules(budget).run(0, 1.1)
    assert load_account("s2").total.client_usd == 2
    early.hook("SessionStart", source="fork")
    assert rounds.run(1.1) and load_state().used == {budget.id: pytest.approx(2)}


def run_step(**payload):
    given = json.dumps({"id": "a", "kind": "step", "session": "s1"} | payload)
    done = subprocess.run(
        ["/bin/sh", "-c", launchers.command("step")], input=given, capture_output=True, text=True
    )
    return done.stdout.strip(".")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "answer"),
    [
        ({"budgets": [{"scope": "each", "amount": 1, "action": "warn"}]}, "free"),
        ({"budgets": [{"scope": "session", "amount": 1, "action": "pause", "session": "other"}]}, "free"),
        ({"budgets": [{"scope": "each", "amount": 1, "action": "pause", "project": "/elsewhere"}]}, "free"),
        ({"budgets": 7}, "free"),
        ({"budgets": [{"scope": "each", "amount": 1, "action": "pause"}]}, "held"),
        ({"pauses": [{"action": "pause", "session": "s1"}]}, "held"),
    ],
)
def test_with_no_keeper_only_a_session_under_a_rule_waits(no_keeper, rules, answer):
    launchers.write()
    files.replace(paths.budgets_file(), codec.dumps(rules))
    assert (run_step(waits=False), logged()) == (answer, "")
