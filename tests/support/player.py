"""Plays Claude Code's part: runs the registered commands as it does, and keeps its files."""

import json
import os
import subprocess
import time
from datetime import UTC, datetime
from pathlib import Path

from agent_cockpit.config import paths
from agent_cockpit.install import launchers
from agent_cockpit.state import files, journal, log

from .payloads import status
from .waiting import until


def configure(text):
    files.replace(paths.config_file(), text.encode())


def logged():
    return "\n".join(message for _, message in log.entries(paths.error_log(), 1000))


def journal_of(session_id):
    return journal.read(session_id, 0, 1 << 24)[0]


class Player:
    def __init__(self, session_id="s1", cwd=None, profile=None):
        if not launchers.are_current():
            launchers.write()
        self.session_id, self.cwd = session_id, Path(cwd or Path.home())
        self.process = subprocess.Popen(["sleep", "600"])  # Stands for the client's.
        self.env = {"CLAUDE_PID": str(self.process.pid), "COLUMNS": "400", "NO_COLOR": "1"}
        if profile:
            self.env["CLAUDE_CONFIG_DIR"] = str(profile)
        self.profile = Path(profile or paths.profile())
        self.transcript = self.profile / "projects" / "p" / "t.jsonl"
        self.transcript.parent.mkdir(parents=True, exist_ok=True)

    def die(self):
        self.process.kill()
        self.process.wait()

    def payload(self, fields):
        common = {
            "session_id": self.session_id,
            "cwd": str(self.cwd),
            "transcript_path": str(self.transcript),
        }
        return json.dumps(common | fields).encode()

    def start(self, launcher, preexec_fn=None, **env):
        merged = {name: value for name, value in (os.environ | self.env | env).items() if value is not None}
        pipe = subprocess.PIPE
        # Without line.sh, which has tests of its own: the drawer stores a payload a moment after the line.
        command = [
            "/bin/sh",
            "-c",
            launchers.guarded(launchers.interpreter(), launchers.launcher_path(launcher)),
        ]
        return subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, env=merged, preexec_fn=preexec_fn
        )

    def run(self, launcher, data, **options):
        """Whatever it is given, it exits 0 with nothing on stderr, and prints valid UTF-8."""
        child = self.start(launcher, **options)
        out, err = child.communicate(data, timeout=60)
        assert (child.returncode, err) == (0, b"")
        return out.decode()

    def hook(self, event, **fields):
        assert self.run("hook", self.payload({"hook_event_name": event, **fields})) == ""

    def render(self, fields=None, **options):
        return self.run("statusline", self.payload(status() if fields is None else fields), **options).rstrip(
            "\n"
        )

    def wait_for(self, text, fields=None, present=True):
        def seen():
            line = self.render(fields)
            return (text in line) == present and line

        return until(seen, lambda: f"{text!r} in {self.render(fields)!r} is not {present}\n{logged()}")

    def register(self, state, **more):
        entry = {"sessionId": self.session_id, "status": state, "statusUpdatedAt": time.time() * 1000, **more}
        files.replace(f"{self.profile}/sessions/{self.process.pid}.json", json.dumps(entry).encode())

    def transcribe(self, at=None, **row):
        stamp = datetime.fromtimestamp(at or time.time(), UTC).isoformat()
        with open(self.transcript, "a") as file:
            file.write(json.dumps({"timestamp": stamp, **row}) + "\n")
