"""The gate is in the settings only while it may be needed."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from agent_cockpit.config import paths
from agent_cockpit.config.errors import CockpitError
from agent_cockpit.install import apply_rules, gate, launchers, plugin, records
from agent_cockpit.state import files, holds
from support.clients import has_passed

ORIGINALS = [
    None,
    b'{"model":"opus"}',
    b'\xef\xbb\xbf{\r\n\t"hooks": {"Stop": []},\r\n\t"model": "opus"\r\n}\r\n',
]


@pytest.fixture
def path(home):
    (home / ".claude").mkdir()
    return home / ".claude" / "settings.json"


def gates(path):
    hooks = json.loads(path.read_text("utf-8-sig")).get("hooks", {}) if path.exists() else {}
    return {
        event: hook
        for event, groups in hooks.items()
        for group in groups
        for hook in group["hooks"]
        if "gate.py" in hook["command"]
    }


@pytest.mark.slow
@pytest.mark.parametrize("original", ORIGINALS)
def test_it_comes_with_the_first_rule_that_acts_and_goes_with_the_last(cockpit, path, original):
    if original:
        path.write_bytes(original)
    cockpit("budget", "set", 10, "--daily", "--warn")
    assert gates(path) == {}
    cockpit("budget", "set", 5, "--kill")
    assert set(gates(path)) == {"PreToolUse", "PostToolBatch", "SubagentStart", "UserPromptSubmit", "Stop"}
    for hook in gates(path).values():
        assert (hook["timeout"], hook["statusMessage"], "async" in hook) == (86400, "cockpit budget", False)
    assert "hooks that hold" not in cockpit("pause", "--all")
    assert plugin.is_current(plugin.installed_folder())
    cockpit("budget", "clear", "--each")
    assert gates(path)
    assert "Took the hooks that hold agents out" in cockpit("resume")
    assert (path.read_bytes() if path.exists() else None) == original
    assert not (path.parent / "skills").exists()


@pytest.mark.slow
def test_what_the_person_changed_meanwhile_stays(cockpit, path):
    cockpit("install", "--yes")
    installed = json.loads(path.read_text())
    cockpit("budget", "set", 5, "--pause")
    cockpit("install", "--yes")
    assert len(gates(path)) == 5
    path.write_text(json.dumps(json.loads(path.read_text()) | {"model": "haiku"}))
    cockpit("budget", "set", 5, "--warn")
    assert json.loads(path.read_text()) == installed | {"model": "haiku"}


@pytest.mark.slow
def test_the_settings_are_backed_up_before_it_is_taken_out(cockpit, path):
    cockpit("budget", "set", 5, "--pause")
    path.write_text(changed := json.dumps(json.loads(path.read_text()) | {"model": "haiku"}))
    cockpit("budget", "set", 5, "--warn")
    assert changed in [backup.read_text() for backup in Path(records.backups_dir()).iterdir()]


@pytest.mark.slow
def test_an_uninstall_releases_every_hold(cockpit, path, client):
    path.write_bytes(ORIGINALS[1])
    cockpit("install", "--yes")
    one = client("s1").begin_turn()
    cockpit("pause")
    waiting = one.at_gate()
    cockpit("uninstall", "--yes")
    assert has_passed(waiting)
    assert path.read_bytes() == ORIGINALS[1]


@pytest.mark.slow
def test_while_nothing_is_held_it_starts_no_python(cockpit, client):
    one = client("s1")
    cockpit("budget", "set", 5, "--pause")
    Path(launchers.launcher_path("gate")).write_text("print('Python ran')")
    assert has_passed(one.at_gate(waits=False))
    cockpit("pause")
    Path(launchers.launcher_path("gate")).write_text("print('Python ran')")
    assert one.at_gate(waits=False).stdout.read() == b"Python ran\n"


def test_once_our_files_are_gone_it_holds_nothing(cockpit, client):
    one = client("s1")
    cockpit("pause")
    waiting, command = one.at_gate(), gate.command()
    shutil.rmtree(paths.state_dir(), ignore_errors=True)
    assert has_passed(waiting)
    assert subprocess.run(["sh", "-c", command], capture_output=True, check=True).stdout == b""


@pytest.mark.slow
def test_a_budget_that_cannot_be_enforced_says_so_at_once(cockpit, path, client, home):
    path.write_text("{}")
    path.chmod(0o444)
    said = cockpit("budget", "set", 5, "--pause")
    assert "Warning: our hooks cannot be added" in said
    assert "read-only" in said
    assert "nothing can be held here" in cockpit("doctor", status=1)

    path.chmod(0o644)
    (home / "shop" / ".claude").mkdir(parents=True)
    (home / "shop" / ".claude" / "settings.json").write_text('{"disableAllHooks": true}')
    client("s1")
    assert "session s1 cannot be held: disableAllHooks in ~/shop" in cockpit("budget", "set", 5, "--pause")


@pytest.mark.slow
def test_it_reaches_the_sessions_of_another_profile(cockpit, players, home):
    players("s1", profile=home / "work").hook("SessionStart", source="startup")
    cockpit("pause", "--all")
    assert len(gates(home / "work" / "settings.json")) == 5
    cockpit("resume")
    assert not (home / "work" / "settings.json").exists()


@pytest.mark.parametrize("has_folder", [True, False])
def test_only_a_folder_that_was_made_for_it_goes_with_it(home, has_folder):
    if has_folder:
        (home / ".claude").mkdir()
    path = gate.add(paths.profile())
    assert (gate.add(paths.profile()), gate.remove(path), gate.remove(path)) == (None, True, False)
    assert ((home / ".claude").exists(), records.all_records(records.GATES)) == (has_folder, [])


def test_without_an_install_it_brings_a_hook_that_starts_the_keeper(cockpit, path):
    gate.add(paths.profile())
    assert ("wake.py" in path.read_text(), len(gates(path)), launchers.are_current()) == (True, 5, True)
    cockpit("install", "--yes")
    gate.add(paths.profile())
    assert ("wake.py" in path.read_text(), len(gates(path))) == (False, 5)


def test_a_gate_that_is_written_again_still_gives_back_the_first_bytes(path, monkeypatch):
    path.write_bytes(ORIGINALS[2])
    for timeout_s in (60, 600):
        monkeypatch.setattr(gate, "TIMEOUT_S", timeout_s)
        assert gate.add(paths.profile()) == str(path)
    gate.remove(str(path))
    assert path.read_bytes() == ORIGINALS[2]


def test_a_gate_that_was_copied_from_another_machine_is_remembered_and_taken_out(home):
    path = Path(gate.add(str(home / "work")))
    records.forget(str(path), records.GATES)
    assert (gate.add(str(home / "work")), str(path) in gate.places()) == (None, True)
    assert (gate.remove(str(path)), json.loads(path.read_text())) == (True, {})


def test_a_file_that_cannot_be_changed_is_named_and_its_record_is_as_before(path, claude):
    path.write_text('{"hooks": {"Stop": 5}}')
    with pytest.raises(CockpitError, match=f"{path}: .*must be a list"):
        gate.add(paths.profile())
    path.write_text("{}")
    for before in (0, 1):
        earlier = records.all_records(records.GATES)
        path.chmod(0o444)
        with pytest.raises(CockpitError, match="read-only"):
            gate.add(paths.profile())
        assert (len(earlier), records.all_records(records.GATES)) == (before, earlier)
        path.chmod(0o644)
        gate.add(paths.profile())
        path.write_text('{"model": "opus"}')


def test_the_last_rule_releases_and_names_a_gate_that_cannot_be_taken_out(cockpit, path, no_keeper):
    path.write_text("{}")
    gate.add(paths.profile()), files.touch(holds.flag_path(holds.EVERYONE))
    path.chmod(0o444)
    with apply_rules.changing() as draft:
        pass
    assert (holds.flag_names(), "the hooks for that stay" in draft.problems[0]) == ([], True)
    assert apply_rules.has_rules()


def test_a_gate_that_the_user_took_out_comes_back_to_the_file_as_it_is_now(path):
    gate.add(paths.profile())
    path.write_bytes(ORIGINALS[2])
    gate.remove(gate.add(paths.profile()))
    assert path.read_bytes() == ORIGINALS[2]


@pytest.mark.slow
def test_the_plugin_goes_from_another_profile_whose_settings_are_a_link(cockpit, players, home):
    players("s1", profile=home / "work").hook("SessionStart", source="startup")
    (home / "dotfile.json").write_text("{}")
    (home / "work").mkdir(exist_ok=True)
    (home / "work" / "settings.json").symlink_to(home / "dotfile.json")
    cockpit("pause", "--all")
    assert (home / "work" / "skills" / "cockpit").exists()
    cockpit("resume")
    assert not (home / "work" / "skills").exists()
