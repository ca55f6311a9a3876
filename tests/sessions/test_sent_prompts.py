"""Prompts that come through our plugin: the person's count as typed, and an agent's do not."""

import pytest

from agent_cockpit.hooks.events import as_relayed
from support.alerts import statuses
from support.desk import session_of

pytestmark = pytest.mark.usefixtures("no_keeper")


def test_only_the_persons_text_is_a_turn_and_is_found(asker, cockpit):
    session = asker("s1").begin_turn("kiwi typed").end_turn()
    for text, origin in {
        "kiwi sent": {"name": "cockpit", "asUser": True},
        "kiwi relayed": {"name": "cockpit"},
        "kiwi foreign": {"name": "other", "asUser": True},
    }.items():
        session.row("user", message={"content": text}, origin={"kind": "plugin", **origin})
        session.reply("Done.")
    assert [turn.first.prompt for turn in session_of("s1").turns] == ["kiwi typed", "kiwi sent"]
    found = cockpit("search", "kiwi")
    assert [word in found for word in ("typed", "sent", "relayed", "foreign")] == [True, True, False, False]


def test_an_agents_text_is_not_the_users_by_the_hooks_either(asker, cockpit):
    session = asker("s1")
    session.hook("UserPromptSubmit", prompt="kiwi typed", prompt_id="a")
    session.hook("Stop", prompt_id="a")
    session.hook("UserPromptSubmit", prompt=as_relayed("kiwi relayed"), prompt_id="b")
    session.register("busy")
    status = statuses()["s1"]
    assert (status.state, status.watcher.open_calls.prompt.text) == ("working", "kiwi typed")
    assert [turn.first.prompt for turn in session_of("s1").turns] == ["kiwi typed"]
    assert "relayed" not in cockpit("search", "kiwi")
