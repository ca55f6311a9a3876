import pytest

from agent_cockpit.cli.slash import answer


@pytest.mark.parametrize("command", ["budget", "city", "setup", "install"])
def test_a_command_is_sent_to_a_shell(command):
    assert answer([command]) == f"cockpit: /cockpit opens tabs. Run `cockpit {command}` in a shell"


def test_a_tab_that_is_a_command_too_is_a_tab():
    assert "in a shell" not in answer(["sessions"])
