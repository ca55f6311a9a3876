"""Whatever it is given, the real process prints a useful line and exits 0. The player checks the latter."""

import json
import os
import resource
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcswidth

from agent_cockpit.config import paths
from agent_cockpit.config.features import PRIORITY
from agent_cockpit.keeper.control import stop_keeper
from agent_cockpit.statusline.draw import draw
from support.payloads import five_hour, status
from support.player import configure, logged
from support.scene import START, Scene
from support.strategies import JSON

BAD = {
    "stdin is empty": b"",
    "is cut off": json.dumps(status()).encode()[:70],
    "not a JSON object": b"[1, 2]",
    "not valid JSON": b"\xff\xfe\x00junk",
    "(200000 bytes)": b'{"a":' * 40_000,
    "larger than 1 MB": b'{"a":"' + b"x" * 3_000_000 + b'"}',
}


@pytest.mark.slow
@pytest.mark.parametrize("cause", BAD)
def test_bad_stdin_draws_the_last_good_figures_and_the_doctor_names_the_cause(player, cockpit, cause):
    assert "cockpit" in player.run("statusline", BAD[cause])
    player.render()
    assert "$1.23" in player.run("statusline", BAD[cause], CLAUDE_CODE_SESSION_ID=player.session_id)
    assert cause in cockpit("doctor")


@pytest.mark.parametrize("whole", [True, False])
def test_a_pipe_that_stays_open_does_not_hold_it(player, whole):
    with player.start("statusline") as child:
        child.stdin.write(player.payload(status()) if whole else b"")
        child.stdin.flush()
        assert child.wait(timeout=30) == 0
        assert (b"$1.23" if whole else b"cockpit") in child.stdout.read()
    assert ("stdin is empty" in logged()) != whole


def _paths(value, path=()):
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield (*path, key)
        yield from _paths(inner, (*path, key))


EVERYTHING = status(
    **five_hour(40, START + 60),
    workspace={"current_dir": "/w", "project_dir": "/w", "git_worktree": "t"},
    prompt_cache={"warm": True, "expires_at": START},
    pr={"number": 1, "url": "https://x", "review_state": "approved"},
    vim={"mode": "INSERT"},
    session_name="n",
    prompt_id="p",
)
EVERYTHING["cost"] |= {"total_duration_ms": 1, "total_lines_added": 1, "total_lines_removed": 1}


@pytest.mark.slow
@given(
    st.dictionaries(
        st.sampled_from(list(_paths(EVERYTHING))), JSON | st.floats() | st.floats(0, 2), max_size=4
    )
)
def test_any_field_may_hold_anything(changes):
    payload = json.loads(json.dumps(EVERYTHING))
    for path in sorted(changes, key=len, reverse=True):
        holder = payload
        for key in path[:-1]:
            holder = holder[key]
        holder[path[-1]] = changes[path]
    line = draw(Scene(statusline_pills=PRIORITY).report(payload).session(), 999, color=False)
    assert "cockpit" in line
    assert not any(unicodedata.category(character) == "Cc" for character in line)
    assert logged() == ""


@pytest.mark.slow
@pytest.mark.parametrize("part", ["live.json", "client.json", "slow.json"])
@pytest.mark.parametrize(
    "content",
    [
        b"",
        b'{"v":1,"data":{"of',
        b'{"v":1,"data":[]}',
        b'{"v":1,"data":{"prompts":3,"limits":3,"compacted_at":"x"}}',
    ],
)
def test_a_corrupt_state_file_is_logged_and_mended(player, part, content):
    player.hook("UserPromptSubmit")
    player.render()
    stop_keeper()
    Path(paths.session_part(player.session_id, part)).write_bytes(content)
    assert "$1.23" in player.render()
    assert logged()
    player.wait_for("working")


def _fill_the_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


@pytest.mark.slow
def test_with_a_full_disk_the_line_is_whole_and_the_hook_is_silent(player):
    configure("[statusline]\nstyle = 'ascii'")
    assert "25% 100k] [cost $1.23]" in player.render(preexec_fn=_fill_the_disk)
    assert player.run("hook", player.payload({"hook_event_name": "Stop"}), preexec_fn=_fill_the_disk) == ""
    assert not list(Path(paths.cache_dir()).rglob("*.tmp"))
    assert "$1.23" in player.render()


def test_with_no_folder_to_write_in_the_line_is_whole(player, home):
    (home / "file").touch()
    assert "$1.23" in player.render(XDG_STATE_HOME=str(home / "file"), XDG_CACHE_HOME=str(home / "file"))


def test_a_broken_config_says_so_on_the_line_and_in_the_doctor(player, cockpit):
    configure("[statusline\n")
    assert player.render().startswith("[▲ config.toml: run cockpit doctor] [home] [context")
    assert "line 1" in logged()
    assert "line 1" in cockpit("doctor", status=1)


@pytest.mark.slow
@pytest.mark.parametrize(("given", "columns"), [("60", 60), ("0", 80), ("abc", 80), ("-5", 80), (None, 80)])
def test_an_unknown_width_is_80_columns(player, given, columns):
    line = player.render(COLUMNS=given)
    assert line == player.render(COLUMNS=str(columns))
    assert max(map(wcswidth, line.split("\n"))) <= columns - 4


def test_outside_text_is_only_text_in_any_locale(player):
    configure("[statusline]\npills = ['git', 'name', 'model', 'pr']")
    fields = {
        "cwd": "/w/caf\u00e9\x1b[2J",
        "session_name": "a\udc80\u2028b token=abc123",
        "model": {"display_name": "\x1b]0;x\x07M\r\n"},
        "pr": {"number": 1, "url": "https://x\x07\x1b[31m"},
    }
    assert player.render(fields, LC_ALL="C") == "[café] [a b token=[redacted]] [M] [PR #1]"
    assert "\x07" not in player.render(fields, NO_COLOR=None)


def test_no_color_is_honoured_unless_it_is_empty(player):
    assert ["\x1b" in player.render(NO_COLOR=value) for value in ("1", "", None)] == [False, True, True]


@pytest.mark.slow
@pytest.mark.parametrize("session_id", ["../../../../escape", "/escape", "..", "a\0b", "x" * 5000])
def test_a_session_id_never_becomes_a_path_outside_our_folders(players, home, session_id):
    player = players(session_id)
    player.hook("UserPromptSubmit")
    assert "working" in player.render()
    ours = (paths.cache_dir(), paths.state_dir())
    assert [
        path for path in home.parent.rglob("*") if path.is_file() and not str(path).startswith(ours)
    ] == []


def test_a_render_reads_no_transcript(player):
    os.mkfifo(player.transcript)  # Whoever opens it waits for ever.
    assert "$1.23" in player.render()
    player.transcript.unlink()


def test_a_mistyped_field_is_named_in_the_log(player):
    assert player.render({"model": "opus", "cost": {"total_cost_usd": "3.5"}})
    assert logged() == "status line: stdin has the wrong type in cost.total_cost_usd, model"
