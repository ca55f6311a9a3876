import json
from pathlib import Path

import pytest

from agent_cockpit.config import paths
from agent_cockpit.install import launchers
from agent_cockpit.keeper.control import keeper_pid
from support.waiting import until


@pytest.fixture
def doctor(cockpit, home):
    (home / "shop" / ".claude").mkdir(parents=True)
    cockpit("tmux", "bind", "--save")

    def faults(status, **env):
        report = json.loads(cockpit("doctor", "--json", "--project", home / "shop", status=status, **env))
        assert report["ok"] == (status == 0)
        found = [check for check in report["checks"] if check["status"] != "ok"]
        return "\n".join("{status} {check}: {detail} -> {remedy}".format(**check) for check in found)

    return faults


@pytest.fixture
def installed(cockpit, settings):
    cockpit("install", "--yes")
    return json.loads(settings.read_text())


def test_before_an_install_nothing_is_broken(doctor, settings):
    remedy = "Run `cockpit install`. `cockpit up` works without it."
    assert doctor(0) == f"warn settings: not installed for this user or this project -> {remedy}"


def test_after_an_install_all_is_well_and_the_trial_leaves_no_session(doctor, installed):
    assert doctor(0) == ""
    assert (Path(paths.state_dir(), "journals").exists(), keeper_pid()) == (False, None)


@pytest.mark.slow
def test_a_running_keeper_is_named(cockpit, installed, player):
    player.render()
    pid = until(keeper_pid)
    assert f"background process runs as {pid}, for 1 session\n" in cockpit("doctor")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("settings.json", '{"statusLine": {"type": "command", "command": "x"}}', "hides ours"),
        ("settings.local.json", '{"disableAllHooks": true}', "silences us"),
        ("settings.json", "{,}", "line 1, column 2"),
    ],
)
def test_a_project_that_undoes_us_is_named(doctor, installed, home, name, content, said):
    (home / "shop" / ".claude" / name).write_text(content)
    found = doctor(1)
    assert (said in found, f"shop/.claude/{name}" in found) == (True, True)


@pytest.mark.slow
def test_the_remedy_for_a_projects_own_line_works(cockpit, doctor, installed, home):
    (home / "shop/.claude/settings.json").write_text('{"statusLine": {"type": "command", "command": "x"}}')
    assert f"cockpit install --project {home}/shop" in doctor(1)
    cockpit("install", "--yes", "--project", home / "shop")
    assert doctor(0) == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("damage", "status", "said"),
    [
        (lambda document: document.clear(), 1, "our lines are gone"),
        (lambda document: document["hooks"].pop("Stop"), 1, "no hook for Stop"),
        (lambda document: document["statusLine"].update(command="x"), 1, "is not the one that we install"),
        (lambda document: document["statusLine"].pop("refreshInterval"), 0, "timers stand still"),
        (
            lambda document: document["hooks"]["Stop"][0]["hooks"][0].pop("async"),
            0,
            "waits for our hook on Stop",
        ),
    ],
)
def test_damaged_settings_are_named_and_an_install_mends_them(
    cockpit, doctor, installed, settings, damage, status, said
):
    damage(installed)
    settings.write_text(json.dumps(installed))
    assert said in doctor(status)
    cockpit("install", "--yes")
    assert doctor(0) == ""


@pytest.mark.slow
def test_a_client_that_was_downgraded_would_stop_at_our_event(doctor, installed, claude):
    claude("2.1.300")
    assert "does not know Interrupt" in doctor(1)
    claude("2.1.286")
    assert "is older than 2.1.287" in doctor(1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda path: path.unlink(), "is gone"),
        (
            lambda path: path.write_text(path.read_text().replace("__path__ = ", "__path__ = [] and ")),
            "does nothing",
        ),
        (lambda path: path.write_text("oops("), "SyntaxError"),
    ],
)
@pytest.mark.parametrize("name", ["statusline", "hook"])
def test_a_broken_launcher_is_named_and_an_install_mends_it(cockpit, doctor, installed, name, damage, said):
    damage(Path(launchers.launcher_path(name)))
    assert said in doctor(1)
    cockpit("install")
    assert doctor(0) == ""


def test_a_folder_that_cannot_be_written_is_a_fault(doctor, settings, home):
    (home / "file").touch()
    assert "fail storage: cannot write" in doctor(1, XDG_CACHE_HOME=str(home / "file"))


@pytest.mark.slow
@pytest.mark.parametrize(("version", "is_old"), [("3.2", True), ("3.2a", False), ("next-3.10", False)])
def test_an_old_tmux_is_a_warning(doctor, installed, program, version, is_old):
    program("tmux", f"echo tmux {version}")
    assert ("is old" in doctor(0)) == is_old
