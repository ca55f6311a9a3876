import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.config import paths
from agent_cockpit.hooks.events import event_of
from agent_cockpit.install.client_version import EVENTS
from agent_cockpit.state import codec, files, fold
from agent_cockpit.state.hook_state import HookState
from support.payloads import status
from support.player import journal_of, logged
from support.strategies import JSON

SECRET = "Zq8fK2mX9wLp4Rv7Tb1Nc5Hd"


def everything_stored():
    folders = (paths.state_dir(), paths.cache_dir())
    return b"".join(
        path.read_bytes()
        for top in folders
        for path in Path(top).rglob("*")
        if path.suffix in (".json", ".jsonl", ".log")
    )


def test_forty_events_at_once_are_all_recorded_and_a_late_cost_needs_no_prompt(player):
    player.render(status(usd=0))
    player.hook("UserPromptSubmit", prompt_id="p")
    children = [player.start("hook") for _ in range(40)]
    for number, child in enumerate(children):
        fields = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_use_id": f"toolu_{number:010}"}
        child.stdin.write(player.payload(fields))
        child.stdin.flush()
    for child in children:
        assert child.communicate() == (b"", b"")
        assert json.loads(files.read(paths.session_part(player.session_id, "live.json")))["v"] == 1
    player.hook("Stop", prompt_id="p")
    assert len({event.call_id for event in journal_of(player.session_id) if event.call_id}) == 40
    assert fold.current(player.session_id).offset == files.size(paths.journal(player.session_id))
    assert "cost $0.15 +$0.15 turn" in player.render(status(usd=0.15, prompt_id="p"))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "stdin is empty"),
        (b"junk", "not valid JSON"),
        (b'{"session_id": 3}', "no session_id"),
        (b'{"session_id": "s", "hook_event_name": "Sto', "cut off"),
        (b" " * (65 << 20), "larger than 64 MB"),
    ],
    ids=lambda value: value[:12],
)
def test_junk_is_logged_and_nothing_is_said(player, data, cause):
    assert player.run("hook", data) == ""
    assert cause in logged()


def test_an_unwritable_state_folder_is_borne_in_silence(player, home):
    (home / "file").touch()
    assert (
        player.run("hook", player.payload({"hook_event_name": "Stop"}), XDG_STATE_HOME=str(home / "file"))
        == ""
    )


def test_a_held_lock_holds_up_no_hook_and_no_render(player):
    lock = files.try_lock(paths.session_part(player.session_id, "live.lock"))
    player.hook("UserPromptSubmit")
    assert "working" in player.render()
    os.close(lock)


def test_modules_in_the_sessions_folder_are_never_run(player, home):
    for name in ("_json", "select", "agent_cockpit", "psutil", "sitecustomize"):
        (home / f"{name}.py").write_text(f"open({str(home / 'ran')!r}, 'w')")
    player.env["PYTHONPATH"] = str(home)
    player.register("waiting")
    player.hook("SessionStart")
    player.wait_for("waiting")  # So the keeper has run too.
    assert not (home / "ran").exists()


def test_no_secret_and_no_content_of_a_file_is_stored(player):
    player.env |= {"ANTHROPIC_API_KEY": SECRET, "TMUX_PANE": "%3"}
    player.hook("UserPromptSubmit", prompt=f"{'x ' * 95}sk-ant-{SECRET}")
    player.hook("PreToolUse", tool_name="Bash", tool_input={"command": f"psql postgres://u:{SECRET}@db"})
    player.hook("PostToolUseFailure", tool_name="Bash", error=f"bad password: {SECRET}")
    player.hook("PreToolUse", tool_name="Write", tool_input={"file_path": "a.py", "content": SECRET})
    player.hook("PostToolUse", tool_name="Read", tool_response={"content": SECRET * 50_000})
    player.render(status(session_name=f"token={SECRET}"))
    assert SECRET[:3].encode() not in everything_stored()
    events = journal_of(player.session_id)
    assert [event.text for event in events[1:4]] == ["psql postgres://u:[redacted]@db", "", "a.py"]
    assert events[0].env == {"TMUX_PANE": "%3", "CLAUDE_PID": str(player.process.pid)}


def test_odd_characters_make_one_record_in_any_locale(player):
    data = player.payload({"hook_event_name": "UserPromptSubmit", "prompt": "a\udc80 é\u2028b"})
    player.run("hook", data.replace(b"\\u2028", "\u2028".encode()), LC_ALL="C")
    assert [event.text for event in journal_of(player.session_id)] == ["a é b"]


FIELDS = (
    "prompt_id agent_id agent_type error source prompt tool_name tool_input tool_response background_tasks"
)


@pytest.mark.slow
@given(st.sampled_from(list(EVENTS)), st.dictionaries(st.sampled_from(FIELDS.split()), JSON))
def test_any_field_may_hold_anything(kind, fields):
    event = event_of({"hook_event_name": kind, **fields}, 1)
    HookState().add(event)
    assert codec.loads(codec.dumps(event))["event"] == kind


def test_an_editors_notes_are_left_out_of_the_prompt(player):
    notes = "<ide_opened_file>a.py</ide_opened_file>\n<ide_selection>x = 1</ide_selection>\n"
    player.hook("UserPromptSubmit", prompt=f"{notes}Mend <ide_selection>")
    assert journal_of("s1")[-1].text == "Mend <ide_selection>"
