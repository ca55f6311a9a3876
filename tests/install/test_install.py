import codecs
import json
import os
import stat
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.config import paths
from agent_cockpit.config.errors import CockpitError
from agent_cockpit.install import entries, installer, launchers, records
from agent_cockpit.install.client_version import EVENTS
from agent_cockpit.install.json_text import respelled
from agent_cockpit.install.temporary import client_arguments
from agent_cockpit.keeper.control import keeper_pid
from agent_cockpit.state import files
from support.repos import repository
from support.strategies import JSON
from support.waiting import until

THEIR_LINE = {"type": "command", "command": "~/line.sh", "padding": 1}
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "guard.sh"}]}
THEIRS = {"model": "opus", "statusLine": THEIR_LINE, "hooks": {"PreToolUse": [THEIR_HOOK]}, "note": "café"}
CLEAN = json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n"


def read(path):
    return json.loads(path.read_bytes())


def change(path, **fields):
    path.write_text(json.dumps(read(path) | fields, indent=2))


@pytest.mark.slow
def test_through_a_symlink_twice_and_back(cockpit, settings, home):
    target = home / "dotfiles.json"
    target.write_text(CLEAN)
    target.chmod(0o640)
    settings.symlink_to(target)

    assert "~/line.sh" in cockpit("install", stdin="y\n")
    once = target.read_bytes()
    assert "Already installed" in cockpit("install")
    assert (settings.is_symlink(), target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (
        True,
        once,
        0o640,
    )
    installed = read(target)
    assert (installed["model"], installed["statusLine"]["refreshInterval"]) == ("opus", 5)
    assert (installed["hooks"]["PreToolUse"][0], len(installed["hooks"]["PreToolUse"])) == (THEIR_HOOK, 2)
    assert [path.read_text() for path in Path(records.backups_dir()).iterdir()] == [CLEAN]

    cockpit("uninstall", "--yes")
    assert (settings.is_symlink(), target.read_text()) == (True, CLEAN)
    assert "Not installed" in cockpit("uninstall")


def test_every_hook_is_async_and_none_is_one_that_would_show(cockpit, settings):
    cockpit("install", "--yes")
    hooks = entries.our_hooks(read(settings))
    assert {event: hook["async"] for event, hook in hooks.items()} == dict.fromkeys(EVENTS, True)
    assert not {"PreCompact", "PostCompact", "WorktreeCreate", "WorktreeRemove"} & set(hooks)


@pytest.mark.slow
def test_only_events_that_the_client_knows_are_registered(cockpit, settings, claude):
    for version, has_interrupt in (
        ("2.1.334", False),
        ("2.2.0", True),
        ("unknown", True),
        ("2.1.300", False),
    ):
        claude(version)
        cockpit("install", "--yes")
        assert ("Interrupt" in read(settings)["hooks"]) == has_interrupt
    claude("2.1.286")
    assert "claude update" in cockpit("install", "--yes", status=1)


def test_with_no_client_on_path_it_installs_what_all_know_and_says_so(cockpit, home):
    assert "not on PATH" in cockpit("install", "--yes")
    assert set(read(home / ".claude/settings.json")["hooks"]) == set(EVENTS) - {"Interrupt"}
    cockpit("uninstall", "--yes")
    assert not (home / ".claude").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("  ", "\t").encode(),
        CLEAN.replace("\n", "\n\n").encode(),
        json.dumps(THEIRS).encode(),
        b'{"hooks": {"Stop": []}, "statusLine": null, "odd": "\\udc80"}',
        b'{"hooks": null}',
        b"{}",
        b"",
    ],
)
def test_a_file_as_people_save_it_comes_back_byte_for_byte(cockpit, settings, data):
    settings.write_bytes(data)
    cockpit("install", "--yes")
    installed = settings.read_bytes()
    assert set(entries.our_hooks(read(settings))) == set(EVENTS)
    assert installed.startswith(codecs.BOM_UTF8) == data.startswith(codecs.BOM_UTF8)
    assert installed.count(b"\r\n") == (installed.count(b"\n") if b"\r" in data else 0)
    cockpit("uninstall", "--yes")
    assert settings.read_bytes() == data


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"model":"x",}', "line 1, column 1"),
        (b'{\n  // mine\n  "a": 1}', "line 2, column 3"),
        (b"[]", "one JSON object"),
        (b'{"hooks": [1]}', '"hooks" must be an object'),
        (b'{"hooks": {"Stop": {"a": 1}}}', '"hooks.Stop" must be a list'),
        (b'{"a": 1, "a": 2}', '"a" stands twice'),
        (b'{"a": NaN}', "NaN is not JSON"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        (b" " * (9 << 20), "larger than 8 MB"),
    ],
    ids=lambda value: value[:16],
)
def test_a_file_that_we_cannot_read_whole_is_named_and_left_alone(cockpit, settings, data, cause):
    settings.write_bytes(data)
    said = cockpit("install", "--yes", status=1)
    assert (cause in said, str(settings) in said, settings.read_bytes() == data) == (True, True, True), said


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "answer", "status"), [(["--dry-run"], "", 0), ([], "n\n", 1), ([], "", 1)])
def test_without_a_yes_nothing_is_written_anywhere(cockpit, settings, home, flags, answer, status):
    settings.write_text(json.dumps({"env": {"MY_API_KEY": "hunter2"}, **THEIRS}))
    before = {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}
    said = cockpit("install", *flags, stdin=answer, status=status)
    assert ("statusLine" in said, "nothing was changed" in said, "hunter2" in said) == (True, True, False)
    assert {path: path.is_file() and path.read_bytes() for path in home.rglob("*")} == before


@pytest.mark.slow
def test_what_the_user_changed_since_the_install_stays(cockpit, settings):
    settings.write_text(CLEAN)
    cockpit("install", "--yes")
    installed = read(settings)
    installed["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "say done"})
    change(
        settings,
        model="sonnet",
        hooks=installed["hooks"],
        statusLine=installed["statusLine"] | {"padding": 2},
    )
    cockpit("install", "--yes")
    assert read(settings)["statusLine"]["padding"] == 2
    cockpit("uninstall", "--yes")
    hooks = {**THEIRS["hooks"], "Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}
    assert read(settings) == THEIRS | {"model": "sonnet", "hooks": hooks}


@pytest.mark.slow
def test_a_status_line_that_the_user_set_since_is_the_one_that_stays(cockpit, settings):
    settings.write_text(CLEAN)
    cockpit("install", "--yes")
    wrapper = {"type": "command", "command": f"date; {read(settings)['statusLine']['command']}"}
    change(settings, statusLine=wrapper)
    cockpit("install", "--yes")
    assert "one that you edited, so it stays" in cockpit("uninstall", "--yes")
    assert read(settings) == THEIRS | {"statusLine": wrapper}
    assert launchers.are_current()


def test_a_file_that_changes_while_we_ask_is_not_overwritten(settings):
    planned = installer.plan_install(str(settings), None)
    settings.write_text(CLEAN)
    with pytest.raises(CockpitError, match="changed meanwhile"):
        installer.install(planned)
    assert settings.read_text() == CLEAN


def test_a_read_only_file_is_left_alone(cockpit, settings):
    settings.write_text(CLEAN)
    settings.chmod(0o444)
    assert "read-only" in cockpit("install", "--yes", status=1)
    assert (settings.read_text(), records.all_records()) == (CLEAN, [])


@pytest.mark.slow
def test_a_project_and_the_user_share_the_launchers_until_the_last_goes(cockpit, settings, home, players):
    project = repository(home / "my shop")
    assert "Git does not ignore" in cockpit("install", "--yes", "--project", project)
    assert not settings.exists()
    cockpit("install", "--yes")
    # So the client runs each hook once. Only the line's interval differs.
    own, users = read(project / ".claude/settings.local.json"), read(settings)
    assert own == users | {"statusLine": users["statusLine"] | {"refreshInterval": 1}}
    players().render()
    until(keeper_pid)

    assert "cockpit uninstall --project" in cockpit("uninstall", "--yes")
    assert (launchers.are_current(), bool(keeper_pid())) == (True, True)
    cockpit("uninstall", "--yes", "--project", project)
    assert (os.path.exists(paths.launchers_dir()), keeper_pid(), (project / ".claude").exists()) == (
        False,
        None,
        False,
    )


def test_installing_in_one_profile_leaves_the_other_alone(cockpit, settings, home):
    settings.write_text(CLEAN)
    cockpit("install", "--yes", CLAUDE_CONFIG_DIR=f"{home}/work/")
    assert settings.read_text() == CLEAN
    assert "Already" in cockpit("install", CLAUDE_CONFIG_DIR=f"{home}/work")
    assert "CLAUDE_CONFIG_DIR=" in cockpit("uninstall")
    assert launchers.are_current()


@pytest.mark.slow
def test_an_install_from_another_place_replaces_the_lines_of_the_first(cockpit, settings, home):
    settings.write_text(CLEAN)
    cockpit("install", "--yes")
    settings.write_text(settings.read_text().replace(launchers.interpreter(), "/old/python"))
    cockpit("install", "--yes")
    assert "/old/python" not in settings.read_text()
    cockpit("uninstall", "--yes")
    assert settings.read_text() == CLEAN


DOCUMENTS = st.dictionaries(st.sampled_from("abc"), JSON.filter(lambda value: value not in (0, 1)))


@pytest.mark.slow
@given(DOCUMENTS, DOCUMENTS, st.sampled_from([None, 0, 2, "\t"]))
def test_a_respelled_text_says_what_it_should(old, changes, indent):
    assert json.loads(respelled(json.dumps(old, indent=indent), old, old | changes)) == old | changes


def test_what_did_not_change_keeps_its_spelling():
    text = '{\n    "a": [1,2.50],  "b" : "\\u00e9",\n    "c": [\n      {"x":1}\n    ]\n}'
    new = json.loads(text) | {"c": [{"x": 1}, 2], "d": 3}
    assert respelled(text, json.loads(text), new) == text.replace(
        "1}\n    ]", '1},\n      2\n    ],\n    "d": 3'
    )


@pytest.mark.slow
def test_a_cockpit_skill_of_the_users_own_is_left_alone(cockpit, settings):
    theirs = settings.parent / "skills/cockpit/SKILL.md"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("Mine")
    assert "no /cockpit command" in " ".join(cockpit("install", "--yes").split())
    cockpit("uninstall", "--yes")
    assert (list(theirs.parent.iterdir()), theirs.read_text()) == ([theirs], "Mine")


@pytest.mark.slow
def test_the_slash_command_comes_and_goes_with_the_users_install_alone(cockpit, settings, home):
    cockpit("install", "--yes", "--project", home.parent)
    assert not (settings.parent / "skills").exists()
    cockpit("install", "--yes")
    cockpit("uninstall", "--yes", "--project", home.parent)
    assert (settings.parent / "skills/cockpit/skills/cockpit/SKILL.md").exists()
    cockpit("uninstall", "--yes")
    assert list(settings.parent.iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize(("content", "cause"), [('{"v": 2}', "newer agent-cockpit"), ("[]", "is damaged")])
def test_a_record_that_cannot_be_read_stops_an_uninstall(cockpit, settings, content, cause):
    cockpit("install", "--yes")
    [record] = Path(paths.state_dir(), "installs").iterdir()
    record.write_text(content)
    assert (cause in cockpit("uninstall", "--yes", status=1), entries.holds_ours(read(settings))) == (
        True,
        True,
    )


@pytest.mark.slow
def test_what_the_user_added_to_a_file_that_we_made_stays(cockpit, settings):
    cockpit("install", "--yes")
    change(settings, model="opus")
    cockpit("uninstall", "--yes")
    backups = os.listdir(records.backups_dir())
    cockpit("uninstall", "--yes")
    assert (read(settings), os.listdir(records.backups_dir())) == ({"model": "opus"}, backups)


@pytest.mark.slow
def test_an_uninstall_forgets_its_own_record_and_spares_the_launchers_for_a_file_it_cannot_read(
    cockpit, settings, home
):
    cockpit("install", "--yes"), cockpit("install", "--yes", "--project", home.parent)
    settings.write_text("{")
    cockpit("uninstall", "--yes", "--project", home.parent)
    assert ([each.settings for each in records.all_records()], launchers.are_current()) == (
        [str(settings)],
        True,
    )
    records.forget(str(settings))
    assert installer.other_installs() == []


def test_a_second_install_that_fails_keeps_the_line_that_the_first_replaced(cockpit, settings):
    settings.write_text(CLEAN)
    cockpit("install", "--yes")
    change(settings, statusLine={"command": "other.sh"})
    settings.chmod(0o444)
    cockpit("install", "--yes", status=1)
    assert records.record_of(str(settings)).replaced_line == THEIR_LINE


def test_a_launcher_finds_the_package_after_its_environment_is_rebuilt_for_a_newer_python(home, monkeypatch):
    present = "python{}.{}".format(*sys.version_info)
    (home / "lib" / present).mkdir(parents=True)
    (home / "lib" / present / "agent_cockpit").symlink_to(launchers.PACKAGE_DIR)
    with monkeypatch.context() as earlier:
        earlier.setattr(launchers, "PACKAGE_DIR", home / "lib/python3.0/agent_cockpit")
        earlier.setattr(launchers, "sys", SimpleNamespace(version_info=(3, 0)))
        files.replace(
            launchers.launcher_path("statusline"), launchers._script(launchers.ENTRIES["statusline"])
        )
    payload = b'{"session_id": "s1", "cost": {"total_cost_usd": 2}}'
    assert (
        b"$2.00"
        in subprocess.run(
            launchers.command("statusline"), shell=True, input=payload, capture_output=True
        ).stdout
    )


@pytest.mark.parametrize(
    ("version", "flags", "interval_s"),
    [("2.1.358", (), 5), ("2.1.357", (), 1), ("2.1.358", ("--project", "."), 1)],
)
def test_the_line_runs_seldom_only_where_the_link_updates_it(
    cockpit, settings, claude, version, flags, interval_s
):
    claude(version)
    cockpit("install", "--yes", *flags)
    path = Path(".claude/settings.local.json") if flags else settings
    assert read(path)["statusLine"]["refreshInterval"] == interval_s


def test_the_interval_follows_the_client_until_the_user_sets_one(cockpit, settings, claude):
    def interval_after_install(version):
        claude(version)
        cockpit("install", "--yes")
        return read(settings)["statusLine"]["refreshInterval"]

    assert list(map(interval_after_install, ["2.1.287", "2.1.358", "unknown", "2.1.300"])) == [1, 5, 5, 1]
    claude("2.1.358")
    assert (
        "a refreshInterval of 5"
        in subprocess.run(["cockpit", "doctor"], capture_output=True, text=True).stdout
    )
    assert interval_after_install("2.1.358") == 5
    settings.write_text(settings.read_text().replace('"refreshInterval": 5', '"refreshInterval": 1'))
    assert interval_after_install("2.1.358") == 1
    _, for_up, *_ = client_arguments([], (2, 1, 358))
    assert read(Path(for_up))["statusLine"]["refreshInterval"] == 1
