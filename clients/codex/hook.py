"""What Codex runs on each event, and around each request. It puts the payload into the shape that ours take.

Like every hook, it imports only the fast path. Codex runs it in a server for all of its sessions, whose
process and pane say nothing of this one.
"""

import sys
import time

from ...hooks import recorder, step
from ...state import codec, files, holds, journal, steps
from ...state.codec import Json, string, table
from ...state.log import log
from ...state.stdin import BadInput, read_payload
from .patches import as_a_move, call_id_for, changes_in

_TAIL_BYTES = 1 << 20
_BYTES_PER_TOKEN = 4


def translated(payload: Json) -> list[Json]:
    event, tool = (
        payload.get("hook_event_name"),
        string(payload.get("tool_name")).removeprefix("collaboration"),
    )
    own = payload | {"prompt_id": payload.get("turn_id")}
    if own.get("agent_id"):  # It has a turn and a transcript of its own.
        own |= {"prompt_id": "", "transcript_path": ""}
    if event == "PreModelRequest":  # Every call before it is over, also one that no hook has ended.
        return [own | {"hook_event_name": journal.TOOLS_END}] * (payload.get("kind") == "sampling")
    if tool != "apply_patch":
        return [own | {"tool_name": tool} if tool else own]
    changes = changes_in(string(table(payload.get("tool_input")).get("command")), string(payload.get("cwd")))
    found: list[Json] = []
    for path, change in changes.items():
        call: Json = {"tool_input": {"file_path": path}}
        if target := change.get("move_path"):
            call = {"tool_name": "Move", "tool_input": {"command": as_a_move(path, target)}}
        found.append(
            own | call | {"tool_use_id": call_id_for(string(payload.get("tool_use_id")), path, len(changes))}
        )
    return found[:1] if event == journal.PERMISSION else found


def _added_tokens(transcript: str) -> int:
    """A guess at what the model has been given since its last reply."""
    try:
        with open(transcript, "rb", buffering=0) as file:
            file.seek(max(0, files.size(transcript) - _TAIL_BYTES))
            lines = file.readall().rpartition(b'"type":"token_usage_record"')[2].split(b"\n")
    except (OSError, ValueError):
        return 0
    return sum(len(line) for line in lines if b'"type":"response_item"' in line[:130]) // _BYTES_PER_TOKEN


def _around_a_request(payload: Json, profile: str) -> None:
    path, session = (
        steps.step_path(string(payload.get("request_id"))),
        string(payload.get("session_id"))[:120],
    )
    if payload.get("hook_event_name") == "PreModelRequest":
        added = _added_tokens(string(payload.get("transcript_path")))
        asking = steps.Step(
            pid=holds.session_key(session),
            session_id=session,
            agent_id=string(payload.get("agent_id"))[:120],
            profile=profile,
            project=string(payload.get("cwd"))[:4096],
            model=string(payload.get("model"))[:400],
            is_compaction="compaction" in string(payload.get("kind")),
            tokens=added,
            new_tokens=added,
            since=time.time(),
        )
        step.ask(path, asking, waits=True)
    elif files.stamp(path + steps.GRANTED):
        usage = table(payload.get("token_usage"))
        files.replace(
            path + steps.DONE, codec.dumps({"usage": usage and usage | {"model": payload.get("model")}})
        )
    else:  # The turn was interrupted while it waited.
        files.remove(path)


def main() -> None:
    try:
        role, folder = sys.argv[1:]
        payload, profile = read_payload(recorder.MAX_BYTES, recorder.PATIENCE_S), f"codex:{folder}"
        if role == "step":
            _around_a_request(payload, profile)
        else:
            for each in translated(payload):
                recorder.record(each, profile)
    except BadInput as error:
        log("hook", str(error))
    except Exception as error:
        log("hook", error)
