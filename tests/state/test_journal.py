import shutil
import stat
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.config import paths
from agent_cockpit.state import files, fold, journal, log
from agent_cockpit.state.journal import Event
from support.player import journal_of
from support.scene import Scene


def test_a_torn_line_costs_no_other():
    journal.append("s", Event(event="A"))
    files.append(paths.journal("s"), b'{"v":1,"event":"to')
    journal.append("s", Event(event="B", text="one\u2028record"))
    assert [(event.event, event.text) for event in journal_of("s")] == [("A", ""), ("B", "one\u2028record")]


@given(st.lists(st.sampled_from(["Stop", "Reading", "Waited"]), max_size=8), st.booleans())
def test_a_filtered_read_has_each_wanted_event_once_and_in_order(kinds, is_cut):
    files.replace(paths.journal("s"), b"")
    for number, kind in enumerate(kinds):
        journal.append("s", Event(event=kind, pid=number, text="Waited" if kind == "Reading" else ""))
    files.append(paths.journal("s"), b'{"v":1,"event":"Waited"}' if is_cut else b"")
    events, _ = journal.read("s", 0, 1 << 20, (b'"Waited"', b'"Reading"'))
    assert [event.pid for event in events] == [number for number, kind in enumerate(kinds) if kind != "Stop"]


def test_half_a_line_is_read_once_its_rest_has_come():
    files.append(paths.journal("s"), b'{"v":1,"event":"PostTool')
    fold.advance("s")
    files.append(paths.journal("s"), b'Use"}\n')
    fold.advance("s")
    assert fold.current("s").has_called


def test_a_mistyped_or_endless_line_stops_nothing():
    files.append(paths.journal("s"), b'{"v":1,"event":"Stop","t":"x"}\n' + b"x" * 300_000 + b"\n")
    journal.append("s", Event(event="PostToolUse"))
    while fold.advance("s"):
        pass
    assert fold.current("s").has_called


@pytest.mark.slow
def test_the_cached_state_does_not_grow_with_the_session():
    scene, sizes = Scene(), []
    for turn in range(400):
        scene.prompt(f"prompt-{turn}").report(usd=turn, tokens=1000 + turn)
        who = {"agent_id": f"agent-{turn}", "agent_type": "Explore"}
        scene.hook("SubagentStart", **who).hook("PermissionRequest", tool_name="Bash", **who)
        scene.hook("PostToolUse", tool_name="Bash", tool_use_id=f"toolu_{turn:010}", **who)
        scene.hook("SubagentStop", **who).hook("Stop")
        sizes.append(files.stamp(paths.session_part(scene.id, "live.json"))[1])
    assert max(sizes[300:]) < max(sizes[200:300]) * 1.05 < 10_000
    assert fold.current(scene.id).offset == files.size(paths.journal(scene.id))


def test_a_deleted_cache_is_rebuilt_from_the_journal():
    scene = Scene().report(usd=2).report(usd=5).report(usd=0.1).prompt("p").report(usd=0.6)
    before = scene.pill("cost"), scene.pill("activity")
    shutil.rmtree(paths.cache_dir())
    assert (
        (scene.pill("cost"), scene.pill("activity")) == before == ("cost $5.60 +$0.50 turn", "● working 1s")
    )


def test_our_folders_and_files_are_private(home):
    Scene().prompt("p").report()
    log.log("test", "x")
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in home.rglob("*")}
    assert modes == {(True, 0o700), (False, 0o600)}


def test_the_log_is_capped_redacted_and_does_not_repeat_itself():
    for number in range(600):
        log.log("test", f"{number} password=hunter2 " + "x" * 500)
    log.log("test", "again")
    log.log("test", "again")
    kept = [path.read_bytes() for path in Path(paths.state_dir()).glob("errors.log*")]
    assert len(kept) == 2
    assert max(map(len, kept)) <= log.MAX_BYTES
    assert (b"".join(kept).count(b"again"), b"".join(kept).count(b"hunter2")) == (1, 0)
