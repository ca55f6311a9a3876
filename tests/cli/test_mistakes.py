"""Finding the right command."""

import pytest


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("budgt 5", "budget"),
        ("Sessions", "sessions"),
        ("stop", "pause"),
        ("stauts", "sessions"),
        ("diffs", "cockpit-pane diffs"),
        ("help", "--help"),
        ("tmux bnd", "bind"),
        ("budget shwo", "show"),
        ("usage dialy", "daily"),
    ],
)
def test_a_mistyped_command_suggests_the_right_one(cockpit, typed, meant):
    assert f"(did you mean {meant}?)" in cockpit(*typed.split(), status=2)


@pytest.mark.slow
def test_the_help_groups_the_commands_by_what_a_person_wants(cockpit):
    groups = {
        title: [line.split()[0] for line in lines if line[2] != " "]
        for title, *lines in map(str.splitlines, cockpit("--help").split("\n\n"))
    }
    assert groups["Control what they spend:"] == ["budget", "pause", "resume", "usage", "why"]
    assert "did you mean" not in cockpit("zzz", status=2)
