"""Opening a folder or an address on the user's desktop."""

import os
import sys

import pytest

from agent_cockpit.city.openers import show
from agent_cockpit.config.errors import CockpitError
from support.waiting import until


@pytest.mark.slow
def test_the_opener_gets_the_given_display_and_is_not_waited_for(program, home):
    os.mkfifo(home / "release")
    for name in ("xdg-open", "open"):
        program(name, f'read _ < {home}/release; echo "$DISPLAY $1" > {home}/opened')
    show("/a b; c", {**os.environ, "DISPLAY": ":7"})
    (home / "release").write_text("\n")
    until(lambda: (home / "opened").exists() and (home / "opened").read_text() == ":7 /a b; c\n")


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS always has `open`")
def test_a_missing_or_failing_opener_is_named(program, home, monkeypatch):
    monkeypatch.setattr("agent_cockpit.city.openers._FAILS_WITHIN_S", 30)  # The machine may be busy.
    with pytest.raises(CockpitError, match="xdg-open is not installed"):
        show("http://127.0.0.1:1/", {"PATH": str(home)})
    program("xdg-open", "exit 4")
    with pytest.raises(CockpitError, match="with exit status 4"):
        show(str(home), os.environ)
    program("wslview", "exit 5")
    with pytest.raises(CockpitError, match="wslview failed, with exit status 5"):
        show(str(home), os.environ)
