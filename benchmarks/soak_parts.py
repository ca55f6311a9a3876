"""The processes that the soak starts and kills: hooks that write, and a clock that can be moved."""

import json
import os
import sys
import time
from itertools import count
from pathlib import Path

# For the site-packages of the soak's own install, so that the keeper and the indexer have it too.
CLOCK = """
import mmap, struct, time
with open({path!r}, "rb") as file:
    shift = mmap.mmap(file.fileno(), 8, prot=mmap.PROT_READ)
true_time = time.time
time.time = lambda: true_time() + struct.unpack_from("d", shift)[0]
"""
CALLS_IN_A_TURN = 48
KINDS = (
    "UserPromptSubmit",
    "SubagentStart",
    *["PreToolUse", "PostToolUse"] * CALLS_IN_A_TURN,
    "SubagentStop",
    "Stop",
)


def fields_of(number: int) -> dict[str, object]:
    """Of a session's event of that number."""
    kind, turn = KINDS[number % len(KINDS)], number // len(KINDS)
    fields: dict[str, object] = {"hook_event_name": kind, "prompt_id": f"p{turn}", "prompt": f"Step {turn}"}
    if "Subagent" in kind:
        fields |= {"agent_id": f"a{turn}", "agent_type": "Explore"}
    elif "Tool" in kind:
        fields |= {
            "tool_name": "Bash",
            "tool_use_id": f"toolu_{number // 2}",
            "tool_input": {"command": "npm test"},
        }
    return fields


def name_of(fields: dict[str, object]) -> tuple[object, ...]:
    """What tells an event from its session's others."""
    return fields["hook_event_name"], fields["prompt_id"], fields.get("tool_use_id", "")


def write_events(plan: Path, done: Path, each: int) -> None:
    """Runs the recorder for its sessions in turn. `done` grows by a byte after each that has finished."""
    from agent_cockpit.hooks.recorder import record

    sessions = json.loads(plan.read_text())
    with open(done, "ab", buffering=0) as receipts:
        for index in count(receipts.tell()):
            number, which = divmod(index, len(sessions))
            if number == each:
                return
            os.environ.update(sessions[which]["env"])
            while True:
                try:
                    record(sessions[which]["payload"] | fields_of(number))
                    break
                except OSError:  # The disk is full.
                    time.sleep(0.05)
            receipts.write(b".")


if __name__ == "__main__":
    write_events(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
