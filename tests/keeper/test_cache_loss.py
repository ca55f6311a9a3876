"""The cache may be deleted at any moment, also between two steps of the keeper."""

import itertools
import json
import shutil
import time
from contextlib import closing

import pytest

from agent_cockpit.config import paths
from agent_cockpit.keeper import jobs
from agent_cockpit.keeper.loop import Keeper
from agent_cockpit.state import files, presence
from agent_cockpit.statusline.render import Render
from support.payloads import status
from support.player import logged
from support.repos import repository
from support.waiting import until


@pytest.mark.slow
def test_the_branch_comes_back_whenever_the_cache_was_deleted(players, home, monkeypatch):
    shop = players(cwd=repository(home / "shop"))
    (shop.cwd / "a.txt").write_text("changed")
    monkeypatch.setattr(presence, "start_keeper", lambda: None)
    # In one thread, the jobs' looks are moments too, and nothing writes while the cache is being deleted.
    monkeypatch.setattr(jobs, "in_thread", lambda _name, work: work())
    monkeypatch.setenv("CLAUDE_PID", str(shop.process.pid))
    monkeypatch.setenv("COLUMNS", "200")
    stamp, clock = files.stamp, itertools.count(time.time(), 4)

    def line():
        render = Render(json.loads(shop.payload(status())), time.time(), {})
        render.finish()
        return render.line

    def recovers_from_a_deletion_at(moment):
        """False if the keeper had shown the change before it looked at so many files."""
        looks = itertools.count()

        def stamp_after_deletion(path):
            if next(looks) == moment:
                shutil.rmtree(paths.cache_dir())
            return stamp(path)

        def shows_the_change():
            with monkeypatch.context() as patch:
                patch.setattr(files, "stamp", stamp_after_deletion)
                keeper.round(True, next(clock))
            return "1 changed" in line()

        shutil.rmtree(paths.cache_dir(), ignore_errors=True)
        line()
        with closing(Keeper()) as keeper:
            until(shows_the_change, f"deleted before look {moment}")
        return next(looks) > moment

    assert len(list(itertools.takewhile(recovers_from_a_deletion_at, itertools.count()))) > 20
    assert logged() == ""
