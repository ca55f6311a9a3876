"""The real Codex, Gemini CLI and OpenCode, each against a scripted API on loopback: no account, no cost."""

import json
import os
import shlex
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

from .other_apis import Gemini, Responses
from .repos import repository
from .scripted_api import Reply, ScriptedApi, text, tool
from .waiting import until

PACKAGES = ("@openai/codex@0.177.3", "@google/gemini-cli@0.72.0", "opencode-ai@1.19.5")
# At import, before any test has its scratch home.
_FOLDER = Path.home() / ".cache" / "cockpit-rig" / "-".join(each.rpartition("@")[2] for each in PACKAGES)
_NODE = shutil.which("node")
_PROGRAMS = {
    "codex": "@openai/codex-*/vendor/*/bin/codex",
    "gemini": "@google/gemini-cli/bundle/gemini.js",
    "opencode": "opencode-*-*/bin/opencode",
}
_FILES = {
    "README.md": "# Shop\n",
    "cart.py": "def total(items):\n    return sum(items)\n",
    "old.txt": "old\n",
}
MODEL = "gpt-6.3-astra"


def download():
    if not (_FOLDER / "package-lock.json").exists():
        _FOLDER.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", _FOLDER, *PACKAGES], check=True)


def program(name):
    found = min(
        (_FOLDER / "node_modules").glob(_PROGRAMS[name]), key=lambda path: len(str(path)), default=None
    )
    assert found, f"{name} is needed: run `make setup`"
    return found


def says(*blocks, **usage):
    """It costs $0.0221 in Codex, unless `usage` says otherwise."""
    return Reply(
        [text(each) if isinstance(each, str) else each for each in blocks], **{"reasoning": 30} | usage
    )


def _script(function, given):
    return tool("exec", freeform=f"text(await tools.{function}({json.dumps(given)}))")


def runs(command, **more):
    """As Codex's present models call a tool: from within a script."""
    return _script("exec_command", {"cmd": command, **more})


def asks_to_run(command):
    return runs(command, sandbox_permissions="require_escalated", justification="May I?")


def patches(*lines):
    return _script("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch"]))


class _Rig:
    def __init__(self, home, handler):
        self.home, self.api = home, ScriptedApi({}, handler)
        self.project = home / "shop" if (home / "shop").exists() else repository(home / "shop", _FILES)
        self.env = {"PATH": f"{os.environ['PATH']}:/usr/bin:/bin", "SHELL": "/bin/bash"}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.api.shutdown()
        self.api.server_close()

    def script(self, **scripts):
        self.api.scripts.update(scripts)

    def run(self, *command, **env):
        done = subprocess.run(
            command,
            cwd=self.project,
            env=os.environ | self.env | {"PWD": str(self.project)} | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def served(self):
        """The tokens of the scripted replies, under the names that `cockpit usage` has for them."""
        names = {
            "input_tokens": "input_tokens",
            "output_tokens": "output_tokens",
            "cache_read_tokens": "cache_read_input_tokens",
            "cache_write_tokens": "cache_creation_input_tokens",
        }
        usages = [each["usage"] for each in self.api.ledger if each["script"]]
        return {ours: sum(each[theirs] for each in usages) for ours, theirs in names.items()} | {
            "requests": len(usages)
        }


class GeminiRig(_Rig):
    def __init__(self, home):
        super().__init__(home, Gemini)
        self.env |= {
            "GOOGLE_GEMINI_BASE_URL": self.api.url,
            "GEMINI_API_KEY": "scripted-api-needs-no-real-key",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def prompt(self, words, *options):
        folder = Path(os.environ.get("GEMINI_CLI_HOME") or self.home, ".gemini")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "settings.json").write_text('{"security": {"auth": {"selectedType": "gemini-api-key"}}}')
        self.run(_NODE, program("gemini"), "-m", "gemini-3.1-pro-preview", "--yolo", *options, "-p", words)


class OpenCodeRig(_Rig):
    def __init__(self, home):
        super().__init__(home, None)
        options = {"baseURL": f"{self.api.url}/v1", "apiKey": "scripted-api-needs-no-real-key"}
        settings = {"permission": "allow", "provider": {"anthropic": {"options": options}}}
        self.env |= {
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings | {"model": "anthropic/claude-sonnet-4-6"}),
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        }

    def prompt(self, words, *options):
        self.run(program("opencode"), "run", *options, words)


class CodexRig(_Rig):
    def __init__(self, home, terminal):
        super().__init__(home, Responses)
        self.terminal, self.folder, self._is_open = terminal, home / ".codex", False
        (home.parent / "bin" / "codex").symlink_to(program("codex"))
        self.folder.mkdir()
        (self.folder / "config.toml").write_text(
            f'model = "{MODEL}"\nmodel_provider = "rig"\ncheck_for_update_on_startup = false\n'
            'sandbox_mode = "danger-full-access"\napproval_policy = "on-request"\n'
            "[features]\ndaemon_updates = false\nplugins = false\n[analytics]\nenabled = false\n"
            f'[model_providers.rig]\nname = "rig"\nbase_url = "{self.api.url}/v1"\nwire_api = "responses"\n'
            f'[projects."{self.project}"]\ntrust_level = "trusted"\n'
        )

    def __exit__(self, *_):
        self.terminal.__exit__()
        until(self._has_ended_all)
        super().__exit__()

    def _has_ended_all(self):
        """Its server has left the terminal, but has our scratch home."""
        found = False
        for each in psutil.process_iter():
            with suppress(psutil.Error):
                if each.name().startswith("codex") and each.environ().get("HOME") == str(self.home):
                    for process in (*each.children(recursive=True), each):
                        process.kill()
                    found = True
        return not found

    def shell(self):
        """The pane of a new shell in the project."""
        if self._is_open:
            return self.terminal.new_window("-c", self.project, "bash --norc")
        self.terminal.open(160, 40, self.project, os.environ | self.env)
        self._is_open = True
        return "%0"

    def start(self, *arguments, trusts=False):
        """With `trusts`, the user agrees to run the new hooks. Returns the pane."""
        self.terminal.keys(shlex.join(["codex", *arguments]), "Enter", pane=(pane := self.shell()))
        if trusts:
            self.trust(pane)
        self.terminal.wait_for("? for shortcuts", 90, pane)
        return pane

    def trust(self, pane):
        self.terminal.wait_for("Hooks need review", 90, pane)
        self._until_shown("› 2. Trust all", pane, "Down")
        self.terminal.keys("Enter", pane=pane)
        self.terminal.wait_for("Hooks need review", pane=pane, present=False)

    def _until_shown(self, words, pane, *keys):
        """Codex drops keys for a moment after it has changed its screen."""

        def is_shown():
            self.terminal.keys(*keys, pane=pane)
            with suppress(TimeoutError):
                self.terminal.wait_for(words, 3, pane)
                return True

        until(is_shown, lambda: self.terminal.described(pane), 40)

    def say(self, words, pane="%0"):
        """As a paste: Codex would take an Enter that follows quick keys for a part of one."""
        typed = f"─ › {words} ─"
        self._until_shown(typed, pane, "C-u", f"\x1b[200~{words}\x1b[201~")
        for _ in range(3):  # While it opens a conversation, Codex takes text but drops an Enter.
            self.terminal.keys("Enter", pane=pane)
            with suppress(TimeoutError):
                return self.terminal.wait_for(typed, 15, pane, present=False)
        return self.terminal.wait_for(typed, pane=pane, present=False)
