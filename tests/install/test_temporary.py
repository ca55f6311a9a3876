"""`cockpit up` gives one run our lines, with nothing installed."""

import json
from pathlib import Path

import pytest

from agent_cockpit.config.errors import CockpitError
from agent_cockpit.install import entries, launchers, plugin
from agent_cockpit.install.temporary import client_arguments

THEIRS = '{"model": "opus"}'


def settings_in(arguments):
    return json.loads(Path(arguments[arguments.index("--settings") + 1]).read_text())


@pytest.mark.parametrize(
    "given", [["--settings", "mine.json"], ["--settings=mine.json"], ["--settings", f" {THEIRS}"]]
)
def test_the_users_settings_are_copied_and_their_other_arguments_stay(home, given):
    (home / "mine.json").write_text(THEIRS)
    arguments = client_arguments(["-c", *given, "-v", "--", "--settings", "x"], None)
    plain = client_arguments([], None)
    assert arguments[4:] == ["-c", "-v", "--", "--settings", "x"]
    assert settings_in(arguments) == {"model": "opus", **settings_in(plain)}
    assert (entries.holds_ours(settings_in(plain)), launchers.are_current()) == (True, True)
    assert ((home / "mine.json").read_text(), (home / ".claude").exists()) == (THEIRS, False)


def test_an_interval_that_the_users_settings_give_our_line_stays():
    line = settings_in(client_arguments([], None))["statusLine"] | {"refreshInterval": 30}
    given = json.dumps({"statusLine": line})
    assert settings_in(client_arguments(["--settings", given], None))["statusLine"] == line


def test_files_of_one_name_in_two_folders_have_a_copy_each(home, monkeypatch):
    runs = {}
    for name in ("a", "b"):
        (home / name).mkdir(), monkeypatch.chdir(home / name)
        Path("mine.json").write_text(json.dumps({"model": name}))
        runs[name] = client_arguments(["--settings", "mine.json"], None)
    assert [settings_in(each)["model"] for each in runs.values()] == ["a", "b"]


def test_the_slash_command_is_brought_along_unless_it_is_installed(cockpit):
    flag, folder, *_ = client_arguments([], None)
    assert (flag, plugin.is_ours(folder)) == ("--plugin-dir", True)
    cockpit("install", "--yes")
    assert "--plugin-dir" not in client_arguments([], None)


@pytest.mark.parametrize(
    ("given", "version", "cause"),
    [
        ("none.json", None, "no such file"),
        ("{", None, "not valid JSON"),
        (THEIRS, (2, 0, 0), "claude update"),
    ],
)
def test_what_cannot_be_used_is_named(given, version, cause):
    with pytest.raises(CockpitError, match=cause):
        client_arguments(["--settings", given], version)
