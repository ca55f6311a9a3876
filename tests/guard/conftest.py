import threading
import time

import pytest

from agent_cockpit.config import paths
from agent_cockpit.config.prices import Prices
from agent_cockpit.guard import audit_log, escalation, guard, warnings
from agent_cockpit.guard.rules import Budget, Rules, write_rules
from agent_cockpit.guard.saved_state import load_state
from agent_cockpit.install import gate
from support.player import logged


class Rounds:
    """The guard in this process, a round at a time, on a clock that begins with the first rule."""

    def __init__(self):
        self.now, self.told = None, []
        self.restart()

    def restart(self):
        self.guard = guard.Guard(Prices())

    def set_rules(self, *rules):
        budgets = [each for each in rules if isinstance(each, Budget)]
        self.rules = Rules(budgets=budgets, pauses=[each for each in rules if each not in budgets])
        if self.rules.need_gate:
            gate.add(paths.profile())
        write_rules(self.rules)
        self.now = self.now or time.time()
        return self

    def run(self, *after_s):
        """One round after each of these delays."""
        for seconds in after_s or (0,):
            self.now += seconds
            before = set(threading.enumerate())
            self.guard.round((), self.now)
            for sending_a_key in set(threading.enumerate()) - before:
                sending_a_key.join()
        return self

    @property
    def held(self):
        [only] = load_state().held_clients.values()
        return only

    @property
    def done(self):
        return [entry.action for entry in audit_log.Reader().entries()]


@pytest.fixture
def rounds(no_keeper, monkeypatch):
    made = Rounds()
    for module in (guard, escalation, warnings):  # An alert's thread would outlive the test's home.
        monkeypatch.setattr(module, "send_budget_alert", lambda text, *_, **__: made.told.append(text))
    yield made
    assert "Error" not in logged()
