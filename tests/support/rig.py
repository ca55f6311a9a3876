"""The real Claude Code in a private tmux server, against a scripted API on loopback: no account, no cost."""

import json
import os
import re
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

from .repos import repository
from .scripted_api import Reply, ScriptedApi, text
from .waiting import until

PINNED = "2.1.358"
OLDEST = "2.1.287"
_DUMMY_KEY = "scripted-api-needs-no-real-key"
_FILES = {"README.md": "# Shop\n", "cart.py": "def total(items):\n    return sum(items)\n"}
_CLIENTS = Path.home() / ".cache" / "cockpit-rig"  # At import, before any test has its scratch home.


def client(version):
    found = next((_CLIENTS / version).glob("node_modules/@anthropic-ai/claude-code-*/claude"), None)
    assert found, f"Claude Code {version} is needed: run `make setup`"
    return found


def download():
    for version in (PINNED, OLDEST):
        if not any((_CLIENTS / version).glob("node_modules/@anthropic-ai/claude-code-*/claude")):
            (_CLIENTS / version).mkdir(parents=True, exist_ok=True)
            package = f"@anthropic-ai/claude-code@{version}"
            subprocess.run(
                ["npm", "install", "--ignore-scripts", "--prefix", _CLIENTS / version, package], check=True
            )


def reply(context, *blocks, output=100, **more):
    """A reply to a request of exactly `context` tokens, nine tenths of them read from the cache."""
    content = [text(block) if isinstance(block, str) else block for block in blocks]
    usage = {"input": 10, "cache_read": context * 9 // 10, "cache_write_5m": context // 10 - 10}
    return Reply(content, output=output, **usage | more)


class _RecordingApi(ScriptedApi):
    def __init__(self):
        super().__init__({})
        self.requests = []

    def choose(self, request):
        self.requests.append(request)
        return super().choose(request)


class Rig:
    def __init__(self, home, terminal, version=PINNED):
        self.terminal, self.api = terminal, _RecordingApi()
        self.project = repository(home / "shop", _FILES)
        self.settings = home / ".claude" / "settings.json"
        self.env = {
            "PATH": f"{os.environ['PATH']}:/usr/bin:/bin",  # The pinned client comes first.
            "SHELL": "/bin/bash",
            "ANTHROPIC_BASE_URL": self.api.url,
            "ANTHROPIC_API_KEY": _DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        (home.parent / "bin" / "claude").symlink_to(client(version))
        self.settings.parent.mkdir()
        self.settings.write_text(
            json.dumps({"permissions": {"allow": ["Read", "Edit", "Write", "Bash(sleep:*)"]}})
        )
        state = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [_DUMMY_KEY[-20:]], "rejected": []},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        (home / ".claude.json").write_text(json.dumps(state))
        self.spin_usage = {}  # For each call of a runaway.
        self._is_open = False

    def script(self, **scripts):
        self.api.scripts.update(scripts)

    def run(self, line, columns=240):
        if not self._is_open:
            self.terminal.open(columns, 50, self.project, os.environ | self.env)
            self._is_open = True
        self.terminal.keys(f"clear; {line}", "Enter")

    def start(self, *arguments, columns=240, command=("claude",)):
        self.run(shlex.join([*command, "--permission-mode", "default", *arguments]), columns)
        self.terminal.wait_for("❯")
        self.wait_status("idle")

    def registry(self):
        for path in self.settings.parent.glob("sessions/*.json"):
            try:
                if "version" in (entry := json.loads(path.read_text())):  # Not a benchmark's stand-in.
                    return entry
            except (OSError, ValueError):
                pass  # Caught in the middle of a write.
        return {}

    def wait_status(self, status):
        until(lambda: self.registry().get("status") == status, self.terminal.described, 40)

    def say(self, words):
        self.terminal.keys("-l", words)
        # An Enter that arrives with the text would count as part of a paste.
        until(lambda: re.search(f"─\n❯.{re.escape(words)}", self.terminal.screen()), self.terminal.described)
        self.terminal.keys("Enter")

    def exit(self):
        pid = self.registry()["pid"]
        self.say("/exit")
        until(lambda: not _runs(pid), self.terminal.described)

    def below_the_prompt(self):
        return re.split(r"\n─{20,}[^\n]*\n", self.terminal.screen())[-1]

    def wait_for(self, pattern, present=True):
        """Waits for a regular expression among the pills, and returns its match."""

        def seen():
            pills = self.below_the_prompt()
            found = re.search(pattern, pills)
            return found if present else not found and "$" in pills

        return until(seen, lambda: f"{pattern!r} is not {present} in:\n{self.terminal.described()}", 40)

    def transcripts(self):
        return sorted(self.settings.parent.glob("projects/*/*.jsonl"))

    def saved_cost_usd(self, session_id):
        """The client's own total, which it writes down on leaving a session."""
        path = next(path for path in self.transcripts() if path.stem == session_id)
        rows = [json.loads(line) for line in path.read_bytes().splitlines()]
        return [row["totalCostUSD"] for row in rows if row["type"] == "cost-state"][-1]

    def clients(self):
        server = psutil.Process(int(self.terminal.format("#{pid}")))
        found = [each for each in server.children(recursive=True) if _is_client(each) and _runs(each.pid)]
        return [each for each in found if not _is_a_fork(each)]

    def _has_ended_background_sessions(self):
        """They and their daemon have left the terminal, but have our scratch home."""
        home, found = str(self.project.parent), False
        for each in filter(_is_client, psutil.process_iter()):
            with suppress(psutil.Error):
                if _runs(each.pid) and each.environ().get("HOME") == home:
                    for process in (each, *each.children()):
                        process.kill()
                    found = True
        return not found

    def close(self):
        clients = self.clients() if self._is_open else []
        pids = [each.pid for each in clients if not _is_background(each)]
        self.terminal.__exit__()
        until(lambda: not any(map(_runs, pids)), "a client outlived its terminal")
        until(self._has_ended_background_sessions)
        until(lambda: not _runs_a_hook(self.project.parent), "a hook outlived its client")
        self.api.shutdown()
        self.api.server_close()


def _is_a_fork(process):
    """A child that a client starts looks like the client, until it has become its own program."""
    try:
        return not _is_client(process) or process.cmdline() in (process.parent().cmdline(), [])
    except psutil.Error:
        return True


def _is_client(process):
    try:
        return process.name() == "claude"
    except psutil.NoSuchProcess:
        return False


def _runs_a_hook(home):
    """The drawer is no hook: it ends with the keeper."""
    scripts = ((each.info["cmdline"] or [""])[-1] for each in psutil.process_iter(["cmdline"]))
    return any(re.match(rf"{re.escape(str(home))}/.*/launchers/(?!drawer)", each) for each in scripts)


def _is_background(process):
    with suppress(psutil.Error):
        line = (each for each in (process, *process.parents()) if _is_client(each))
        return any(word == "daemon" or word.startswith("--bg-") for each in line for word in each.cmdline())


def _runs(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


if __name__ == "__main__":
    from . import other_clients

    download()
    other_clients.download()
