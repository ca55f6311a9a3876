import shutil
from pathlib import Path

import pytest

from agent_cockpit.config import paths
from agent_cockpit.install import purge, records
from agent_cockpit.state import files
from support.city import City
from support.player import configure

pytestmark = pytest.mark.slow


def ours(home):
    """What is directly in our three folders."""
    return {path.name for path in home.glob("**/agent-cockpit/*")}


@pytest.fixture
def used(cockpit, client, told):
    cockpit("install", "--yes")
    configure("[statusline]\nstyle = 'ascii'")
    session = client("s1").begin_turn()
    session.spend(2)
    session.says(2)
    cockpit("budget", "set", 1, "--pause")
    session.wait_held()
    assert told("usage")["totals"]["cost_usd"] == pytest.approx(2)
    return session


def test_an_uninstall_leaves_only_what_is_the_users_and_a_purge_takes_that(used, cockpit, told, home):
    assert "--purge" in cockpit("uninstall", "--yes")
    kept = {"history", "journals", "actions.jsonl", "backups", "config.toml"}
    assert kept <= ours(home) <= {*kept, "accounts"}
    used.path.unlink()
    assert told("usage")["totals"]["cost_usd"] == pytest.approx(2)

    before = ours(home)
    assert "for good" in cockpit("uninstall", "--purge", "--dry-run")
    assert "nothing was changed" in cockpit("uninstall", "--purge", stdin="n\n", status=1)
    assert ours(home) == before
    cockpit("uninstall", "--purge", stdin="y\n")
    assert list(home.glob("**/agent-cockpit")) == []


def test_a_purge_uninstalls_too_and_spares_what_a_link_leads_to(used, cockpit, home):
    config = Path(paths.config_file())
    config.rename(dotfile := home / "dotfile")
    config.symlink_to(dotfile)
    cockpit("uninstall", "--purge", "--yes")
    assert list(home.glob("**/agent-cockpit")) == []
    assert (dotfile.exists(), (home / ".claude/settings.json").exists()) == (True, False)
    assert used.path.exists()


def test_a_purge_is_refused_while_something_needs_the_files(cockpit, home):
    cockpit("install", "--yes", "--project", home)
    assert "cockpit uninstall --project" in cockpit("uninstall", "--purge", "--yes", status=1)
    assert "launchers" in ours(home)
    with City():
        assert "`cockpit city`" in cockpit("uninstall", "--purge", "--yes", "--project", home, status=1)
    assert "launchers" in ours(home)


def test_a_purge_waits_for_a_watcher(used, cockpit, window):
    window.keys("cockpit watch s1", "Enter")
    window.wait_for("7 Team")
    assert "`cockpit watch`" in cockpit("uninstall", "--purge", "--yes", status=1)


def test_no_hold_ends_unasked_where_nothing_was_installed(cockpit, client, home):
    session = client("s1").begin_turn()
    cockpit("pause", "--all")
    session.wait_held()
    assert "Not installed" in cockpit("uninstall", "--project", home)
    assert "nothing was changed" in cockpit("uninstall", status=1)
    assert session.is_held


def test_an_install_whose_project_has_moved_is_named(cockpit, home):
    (shop := home / "shop").mkdir()
    cockpit("install", "--yes", "--project", shop)
    shop.rename(home / "moved")
    assert "~/shop/.claude/settings.local.json is gone" in cockpit("uninstall", "--purge", "--yes")
    cockpit("uninstall", "--yes", "--project", home / "moved")
    assert "agent-cockpit" not in (home / "moved/.claude/settings.local.json").read_text()


def test_a_purge_empties_folders_that_are_links_to_another_disk(home):
    for folder in map(Path, (paths.state_dir(), paths.cache_dir())):
        (disk := home / f"disk{folder.parent.name}").mkdir(), folder.parent.mkdir(parents=True)
        folder.symlink_to(disk), (folder / "ours").touch()
    purge.purge_files()
    assert (list(home.glob("disk*/*")), list(home.glob("**/agent-cockpit"))) == ([], [])


def test_where_nothing_was_recorded_no_folder_stays(cockpit, home):
    cockpit("install", "--yes")
    shutil.rmtree(records.backups_dir(), ignore_errors=True)
    files.touch(f"{paths.state_dir()}/running/999999")
    purge.remove_working_files()
    assert list(home.glob("**/agent-cockpit")) == []
