import json
import os

from agent_cockpit.clients.catalog import client_at
from agent_cockpit.clients.claude.workflow_files import WorkflowFiles
from agent_cockpit.config import managed, paths
from agent_cockpit.sessions.live.transcript_end import TranscriptEnd
from agent_cockpit.sessions.ref import SessionRef
from agent_cockpit.state import files
from agent_cockpit.state.keeper_state import KeeperState
from agent_cockpit.system.process import ClientProcess
from support.desk import Writer, data
from support.scene import START


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\ufeff" + json.dumps(value))


def usage(kind):
    return {"usage": {"cache_read_input_tokens": 9, "cache_creation": {f"ephemeral_{kind}_input_tokens": 9}}}


def test_the_stronger_layer_of_the_clients_settings_wins(home):
    write(home / ".claude.json", {"theme": "light", "autoCompactEnabled": False})
    write(home / ".claude/settings.json", {"autoCompactWindow": 1, "statusLine": {"padding": 2}})
    write(home / "p/.claude/settings.json", {"autoCompactWindow": 2})
    write(home / "p/.claude/settings.local.json", {"modelSettings": {"m": {"autoCompactWindow": 3}}})
    process = ClientProcess(os.getpid(), float("inf"))
    process.arguments = ["claude", "--settings", '{"autoCompactEnabled": true}', "--autocompact", "300k"]
    found = client_at(f"{home}/.claude").setup(f"{home}/p", process).settings()
    assert vars(found) == {
        "theme": "light",
        "padding": 2,
        "auto_compact": True,
        "window": 2,
        "model_windows": {"m": 3},
        "window_flag": 300_000,
    }


def test_an_agents_reply_does_not_keep_the_conversations_cache_warm(player):
    player.transcribe(START, type="assistant", message=usage("1h"))
    player.transcribe(START + 1200, type="assistant", message=usage("5m"), isSidechain=True)
    TranscriptEnd().catch_up(
        SessionRef("s1", paths.profile(), str(player.transcript)), found := KeeperState()
    )
    assert found.cache_expires_at - (START + 1800) == 1800


def test_half_a_line_waits_for_its_rest_and_a_shorter_file_is_read_again(player):
    boundary = {"type": "system", "subtype": "compact_boundary"}
    player.transcribe(START, padding="x" * 5_000_000)
    player.transcribe(START, **boundary, compactMetadata={"postTokens": 20_000})
    whole, tail = player.transcript.read_bytes(), TranscriptEnd()
    sizes, found = [], KeeperState()
    for content in (whole[:-20], whole, whole[-200:].replace(b"20000", b"30000")):
        player.transcript.write_bytes(content)
        tail.catch_up(SessionRef("s1", paths.profile(), str(player.transcript)), found)
        sizes.append(found.compacted_to_tokens)
    assert sizes == [None, 20_000, 30_000]


def test_the_managed_file_outranks_settings_on_the_command_line(home, monkeypatch):
    monkeypatch.setattr(managed, "FOLDER", f"{home}/etc")
    write(path := home / "etc/managed-settings.d/10-policy.json", {"disableAllHooks": True})
    process = ClientProcess(os.getpid(), float("inf"))
    process.arguments = ["claude", "--settings", '{"disableAllHooks": false}']
    cause = client_at(f"{home}/.claude").setup(f"{home}/p", process).hold_obstacle()
    assert cause == f"disableAllHooks in {path} turns our hooks off"


def test_only_the_managed_file_can_allow_its_own_hooks_alone(home):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}
    write(home / ".claude/settings.json", {"allowManagedHooksOnly": True, "hooks": hooks})
    Writer().prompt("Go")
    assert [hook["active"] for hook in data("inventory")["sections"]["hooks"]] == [True]


def test_a_resumed_workflow_runs_until_it_has_a_new_summary(home):
    run, summary = WorkflowFiles(f"{home}/s1.jsonl", "w"), home / "s1/workflows/w.json"

    def status_after(**entry):
        files.append(f"{run.folder}/journal.jsonl", json.dumps(entry).encode() + b"\n")
        run.catch_up()
        return run.workflow.status

    write(summary, {"status": "killed"})
    assert status_after(type="started", key="k", agentId="a") == "killed"
    assert status_after(type="started", key="k", agentId="b") == ""
    write(summary, {"status": "completed"})
    assert status_after(type="result", key="k", agentId="b") == "completed"
