import threading
import time

import pytest

from agent_cockpit.budget import actions, guard, stopper, warnings
from agent_cockpit.budget.memory import recall
from agent_cockpit.budget.orders import Budget, Orders, write_orders
from agent_cockpit.config import paths
from agent_cockpit.config.prices import Prices
from agent_cockpit.install import gate
from support.player import logged


class Rounds:
    """The guard in this process, a turn at a time, on a clock that begins with the first order."""

    def __init__(self):
        self.now, self.told = None, []
        self.restart()

    def restart(self):
        self.guard = guard.Guard(Prices())

    def order(self, *orders):
        budgets = [each for each in orders if isinstance(each, Budget)]
        self.orders = Orders(budgets=budgets, pauses=[each for each in orders if each not in budgets])
        if self.orders.need_gate:
            gate.add(paths.profile())
        write_orders(self.orders)
        self.now = self.now or time.time()
        return self

    def turn(self, *after_s):
        """One after each of these pauses."""
        for seconds in after_s or (0,):
            self.now += seconds
            before = set(threading.enumerate())
            self.guard.round((), self.now)
            for sending_a_key in set(threading.enumerate()) - before:
                sending_a_key.join()
        return self

    @property
    def stop(self):
        [only] = recall().stops.values()
        return only

    @property
    def done(self):
        return [entry.action for entry in actions.Reader().entries()]


@pytest.fixture
def rounds(no_keeper, monkeypatch):
    made = Rounds()
    for module in (guard, stopper, warnings):  # An alert's thread would outlive the test's home.
        monkeypatch.setattr(module, "tell", lambda text, *_, **__: made.told.append(text))
    yield made
    assert "Error" not in logged()
