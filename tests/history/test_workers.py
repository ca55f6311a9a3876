"""The processes that read, as Linux starts them and as macOS does."""

import multiprocessing
import os
import sys

import pytest

from agent_cockpit.history.ingest.workers import parallel_map
from support.waiting import until


@pytest.fixture(autouse=True, params=["linux", "darwin"])
def platform(request, monkeypatch):
    monkeypatch.setattr(sys, "platform", request.param)
    yield
    until(lambda: not multiprocessing.active_children())


def test_the_results_keep_their_order_and_an_error_comes_in_its_place():
    with parallel_map(3) as each:
        sizes = [3_000_000, 1, 0, 500_000] * 5
        assert list(map(len, each(bytes, sizes))) == sizes
        results = each(int, ["1", "2", "three", "4"])
        assert (next(results), next(results)) == (1, 2)
        with pytest.raises(ValueError, match="three"):
            next(results)


def test_a_worker_that_dies_is_an_error_and_no_wait():
    with pytest.raises(OSError, match="was killed"), parallel_map(2) as each:
        list(each(os._exit, [9, 9]))
