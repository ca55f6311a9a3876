"""Files that a later version left, as after a downgrade."""

from pathlib import Path

import pytest

from agent_cockpit.alerts import sent_log as alerts
from agent_cockpit.config import paths
from agent_cockpit.config.errors import CockpitError
from agent_cockpit.guard import audit_log
from agent_cockpit.guard import saved_state as guard
from agent_cockpit.reports.report import Report
from agent_cockpit.reports.snapshots import save_snapshot, snapshots
from agent_cockpit.sessions.notes import note_of, set_nickname
from agent_cockpit.sessions.spend.store import Account, load_account, save_account
from agent_cockpit.state import files
from support.player import logged

READERS = {
    "accounts/s1.json": lambda: load_account("s1"),
    "notes/s1.json": lambda: note_of("s1").nickname,
    "snapshots/s1.json": snapshots,
    "alerts.json": lambda: alerts.load_sent_log().told,
    "guard.json": lambda: guard.load_state().held_clients,
    "actions.jsonl": lambda: audit_log.Reader().entries(),
}


def newer(name):
    sample, path = Path(__file__).parent / "1/state" / name, Path(paths.state_dir(), name)
    files.replace(str(path), sample.read_bytes().replace(b'"v":1', b'"v":2'))
    return path


@pytest.mark.parametrize("name", READERS)
def test_none_is_read_and_the_log_says_why(name):
    path = newer(name)
    assert not READERS[name]()
    assert f"{path} was written by a newer agent-cockpit" in logged()


def test_what_cannot_be_rebuilt_is_not_written_over():
    before = {path: path.read_bytes() for path in map(newer, READERS)}
    save_account(Account("s1"))
    with pytest.raises(CockpitError, match="upgrade this one"):
        set_nickname("s1", "Bob")
    with pytest.raises(CockpitError, match="upgrade this one"):
        save_snapshot(Report("s1", "s1", ""))
    assert {path: path.read_bytes() for path in before} == before
