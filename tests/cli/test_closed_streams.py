import subprocess

import pytest

COMMANDS = [
    *(
        "cockpit " + each
        for each in ("ls", "usage", "usage --json", "day", "search a", "budget show", "doctor")
    ),
    *(
        "cockpit " + each
        for each in ("--help", "preview", "report s1", "watch --once", "export -", "config show")
    ),
    *("cockpit-pane agents --once", "cockpit-pane sessions --json", "cockpit-statusline"),
]


@pytest.mark.slow
@pytest.mark.parametrize("closed", [">&-", "<&-", ">&- <&- 2>&-"])
def test_a_closed_stream_gives_no_traceback(client, closed):
    client("s1").begin_turn().spend(1)
    for command in COMMANDS:
        done = subprocess.run(f"{command} {closed}", shell=True, input="", capture_output=True, text=True)
        assert (command, done.returncode, done.stderr) == (command, 0, "")
