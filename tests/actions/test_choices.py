import pytest

from agent_cockpit.actions.answer import answer_from
from agent_cockpit.actions.send import as_prompt
from agent_cockpit.clients.claude.dialogs import dialog_of
from agent_cockpit.clients.dialogs import Answer
from agent_cockpit.config.errors import CockpitError

COMMAND = dialog_of({"tool": "Bash", "input": {"command": "make"}})
OPTIONS = [{"label": "Red"}, {"label": "No"}]
QUESTION = dialog_of(
    {"tool": "AskUserQuestion", "input": {"questions": [{"question": "?", "options": OPTIONS}]}}
)


@pytest.mark.parametrize(
    ("dialog", "typed", "meant"),
    [
        (COMMAND, " Yes. ", Answer(True)),
        (COMMAND, "N", Answer(False)),
        (COMMAND, "not now", Answer(False, "not now")),
        (QUESTION, "2", Answer(True, chosen=("No",))),
        (QUESTION, "no", Answer(True, chosen=("No",))),
        (QUESTION, "3 coats", Answer(True, chosen=("3 coats",))),
    ],
)
def test_a_choice_is_read_as_it_is_meant(dialog, typed, meant):
    assert answer_from(dialog, [typed]) == meant


@pytest.mark.parametrize("typed", ["1", "yes, but be careful", "ok", " ", "yse", "go ahead"])
def test_what_may_mean_yes_neither_allows_nor_refuses(typed):
    with pytest.raises(CockpitError):
        answer_from(COMMAND, [typed])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("\r\n ", "empty"), ("a" * 100_001, "at most"), ("caf\udce9", "UTF-8"), (" /exit", "command")],
)
def test_a_prompt_that_cannot_be_sent_says_why(text, cause):
    with pytest.raises(CockpitError, match=cause):
        as_prompt(text, "")


def test_an_edit_shows_every_place_that_it_changes(home):
    (path := home / "a.txt").write_text("old\n" + "same\n" * 20 + "old\n")
    given = {"file_path": str(path), "old_string": "old", "new_string": "new", "replace_all": True}
    dialog = dialog_of({"tool": "Edit", "input": given})
    assert [(hunk.new_start, hunk.lines.count("+new")) for hunk in dialog.hunks] == [(1, 1), (19, 1)]


def test_a_session_without_the_link_or_a_tool_of_an_agent_gets_a_clear_error(client, cockpit):
    client("s1").begin_turn()
    said = cockpit("send", "s1", "- keep this", status=1)
    assert "has not loaded our plugin" in said and "- keep this" in said
    assert "only a person" in cockpit("answer", "s1", "yes", status=1, CLAUDECODE="1")
    assert "loaded our plugin" in cockpit(
        "answer", "s1", "yes", status=1, CLAUDECODE="1", CLAUDE_CODE_SSE_PORT="1"
    )
