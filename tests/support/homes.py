"""The files that the real client left in scripted sessions, cut down to the fields that we read.

A recording's first line holds the truth: each reply that the API served, and the client's own totals.
Then each file is named on a line, with its text or followed by its rows.
"""

import json
from pathlib import Path

from agent_cockpit.state import journal

FOLDER = Path(__file__).parent.parent / "recordings" / "homes"
OLD = FOLDER.with_name("old")  # Of old clients. Their truth has the turns, agents and cost of each session.
NAMES = sorted(path.stem for path in FOLDER.glob("*.jsonl"))


def unpack(name, reported=True, folder=FOLDER):
    """Into the scratch home. With `reported`, each session also has the last total of its status line."""
    text = (folder / f"{name}.jsonl").read_text().replace("/home/dev", str(Path.home()))
    truth, *entries = map(json.loads, text.splitlines())
    for entry in entries:
        if "file" in entry:
            path = Path.home() / entry["file"]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(entry.get("text", ""))
        else:
            with open(path, "a") as file:
                file.write(json.dumps(entry) + "\n")
    for session_id, usd in truth["reported"].items() if reported else ():
        journal.append(session_id, journal.Event(event=journal.READING, usd=usd, t=1.0))
        journal.append(session_id, journal.Event(event="SessionEnd"))
    return truth
