"""A scan can fall between an edit and the user's formatter, and our own hook can start after both."""

import pytest

from agent_cockpit.changes import log
from agent_cockpit.changes.log import Change, Version
from agent_cockpit.changes.scan import Scan
from agent_cockpit.changes.tracker import Project, Tracker
from agent_cockpit.changes.writers import HOOK, Writer


@pytest.mark.parametrize(("changed_at", "makers"), [(100.09, [[f"{HOOK}c1"]]), (100.3, [])])
def test_a_change_before_the_batch_ended_is_the_hooks_and_a_later_one_is_not(
    home, monkeypatch, changed_at, makers
):
    def scan(since, began_at, at, before, after):
        change = Change(path, at, Version(0o644, before), Version(0o644, after))
        tracker.match(project, Scan(since, began_at, 0, [change]), [])

    path, tracker, project, logged = f"{home}/a.py", Tracker(), Project(str(home)), []
    monkeypatch.setattr(log, "append", lambda _session, entry: logged.extend(entry.changes))
    project.writers = [
        Writer("s1", "c1", path, True, 100, 100.1, [path]),
        Writer("s1", f"{HOOK}c1", path, False, 100.1, 100.2, [path], prompted_at=100),
    ]
    scan(99, 100.05, 100.04, "old", "edited")
    scan(100.05, 101, changed_at, "edited", "formatted")
    assert [each.calls for each in logged if each.calls] == [["c1", f"{HOOK}c1"], *makers]
