from functools import partial

import pytest

from support.desk import Writer


@pytest.fixture
def control(window, cockpit_pane):
    """`cockpit-pane`, as typed in the window's first pane."""
    return partial(cockpit_pane, **window.env())


@pytest.fixture
def session_in(window, players):
    def start(pane="%0", session_id="s1", prompt="Mend the cart"):
        player, writer = players(session_id), Writer(session_id)
        player.env |= window.env(pane)
        player.transcript = writer.path
        player.hook("SessionStart", source="startup")
        writer.prompt(prompt)
        writer.player = player
        return writer

    return start
