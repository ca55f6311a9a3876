"""What the real client sent in scripted sessions, cut down to the fields that we read.

A file's first line holds the client's own cost totals. Each other line is a hook's payload, a status
line's, or a change in the client's registry, with its time.
"""

import json
from pathlib import Path

from .scene import Scene

FOLDER = Path(__file__).parent.parent / "recordings"
NAMES = sorted(path.stem for path in FOLDER.glob("*.jsonl"))


def load(name):
    truth, *rows = map(json.loads, (FOLDER / f"{name}.jsonl").read_text().splitlines())
    return truth, rows


def replay(rows):
    """Yields each row, once it has been played, with the scene of the session that spoke last."""
    scenes, scene, pid = {}, None, 1
    for row in rows:
        pid = row.get("pid", pid)
        if payload := row.get("hook") or row.get("statusline"):
            scene = scenes.setdefault(payload["session_id"], Scene(payload["session_id"]))
            scene.pid, scene.now = pid, row["t"]
            if "hook" in row:
                scene.hook(payload["hook_event_name"], **{"prompt_id": None, **payload})
            else:
                scene.payload = payload
                scene.session()
        if scene:
            yield row, scene
