"""The processes that read, as Linux starts them and as macOS does."""

import os
import subprocess
import sys
import traceback
from pathlib import Path

import psutil
import pytest

from agent_cockpit.history.ingest.workers import parallel_map
from support.waiting import until


def workers():
    """The library's tracker of semaphores is no worker: it stays as long as its parent."""
    children = psutil.Process().children()
    return {each.pid for each in children if "resource_tracker" not in str(each.as_dict(["cmdline"]))}


@pytest.fixture(autouse=True, params=["linux", "darwin"])
def platform(request, monkeypatch):
    monkeypatch.setattr(sys, "platform", request.param)
    before = workers()
    yield
    until(lambda: workers() <= before)


def test_the_results_keep_their_order_and_an_error_comes_in_its_place():
    with parallel_map(3) as each:
        sizes = [3_000_000, 1, 0, 500_000] * 5
        assert list(map(len, each(bytes, sizes))) == sizes
        results = each(int, ["1", "2", "three", "4"])
        assert (next(results), next(results)) == (1, 2)
        with pytest.raises(ValueError, match="three") as raised:
            next(results)
    assert "".join(traceback.format_exception(raised.value)).count("Traceback (") == 2  # The worker's too.


def test_a_worker_that_dies_is_an_error_and_no_wait():
    with pytest.raises(OSError, match="was killed"), parallel_map(2) as each:
        list(each(os._exit, [9, 9]))


def test_workers_stay_only_a_little_ahead_and_end_when_the_reader_leaves(tmp_path):
    paths = [tmp_path / str(number) for number in range(100)]
    with parallel_map(2) as each:
        results = each(Path.touch, paths)
        next(results)
        until(paths[7].exists)
    assert not any(path.exists() for path in paths[9:])


def test_workers_end_when_their_parent_is_killed():
    program = f"""
import sys, time
from agent_cockpit.history.ingest.workers import parallel_map
sys.platform = {sys.platform!r}
with parallel_map(3) as each:
    next(each(bytes, [3_000_000] * 100))
    print("reading", flush=True)
    time.sleep(600)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"reading\n"
        assert len(psutil.Process(parent.pid).children()) >= 3
        parent.kill()
        assert parent.communicate(timeout=30)[0] == b""  # The output ends only with the last worker.
