"""A stand-in for a client that changes real files: with our hooks, and a transcript like the client's."""

import re
import subprocess
import time

from agent_cockpit.changes import log
from agent_cockpit.cli.demo.transcript_writer import patch, use
from agent_cockpit.state import presence

from .desk import Writer
from .player import logged
from .waiting import until

KEPT_BYTES = 10_000  # The client keeps no larger `originalFile`.


def edit_result(before, after, **fields):
    """The client's patch has LF for CRLF, and two spaces for each leading tab."""
    spaced = (re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), each) for each in (before, after))
    return {
        "structuredPatch": patch(*spaced),
        "originalFile": before if len(before) < KEPT_BYTES else None,
        **fields,
    }


def tree(folder):
    """Each file's bytes and permissions, or the target of a link."""
    return {
        str(path.relative_to(folder)): str(path.readlink())
        if path.is_symlink()
        else (path.read_bytes(), path.stat().st_mode)
        for path in folder.rglob("*")
        if ".git" not in path.parts and (path.is_symlink() or path.is_file())
    }


class Worker:
    def __init__(self, players, session_id, cwd, has_hooks=True):
        self.id, self.cwd, self._has_hooks = session_id, cwd, has_hooks
        self.player, self.writer = players(session_id, cwd), Writer(session_id, cwd)
        self.player.transcript = self.writer.path
        self.waits = has_hooks  # For the keeper, after each call. A real model takes longer than that.
        self.hook("SessionStart", source="startup")
        if has_hooks:
            until(presence.keeper_runs)
            self.prompt("Hello")
            until(lambda: self.run("./warm-up", "true")["id"] in self._logged("watched"))

    def hook(self, event, **fields):
        if self._has_hooks:
            self.player.hook(event, **fields)

    def _logged(self, *kinds):
        return [name for entry in log.read(self.id, 0)[0] for kind in kinds for name in getattr(entry, kind)]

    def prompt(self, text="Go on"):
        self.writer.prompt(text)
        self.hook("UserPromptSubmit", prompt=text, prompt_id=self.writer.prompt_id)
        self.hook("PreToolUse", tool_name="Read", tool_use_id="read", prompt_id=self.writer.prompt_id)
        return self

    def look(self):
        """Returns once the keeper has seen the files as they are."""
        self.settle(self.run("./look", "true"))
        return self

    def begin(self, tool, **given):
        call = use(tool, **given)
        self.writer.reply(call)
        self.hook("PreToolUse", **self._named(call))
        self._began_at = time.time()
        return call

    def _named(self, call):
        named = {"tool_name": call["name"], "tool_input": call["input"], "tool_use_id": call["id"]}
        return named | {"prompt_id": self.writer.prompt_id}

    def end(self, call, **kept):
        self.writer.result(call, "Done.", False, **kept)
        self.hook("PostToolUse", duration_ms=(time.time() - self._began_at) * 1000, **self._named(call))
        return self.settle(call) if self.waits else call

    def settle(self, call):
        until(lambda: call["id"] in self._logged("watched", "unwatched"), logged)
        return call

    def run(self, command, really=None):
        """`really` is what a script of that name does."""
        call = self.begin("Bash", command=command)
        subprocess.run(["sh", "-ec", really or command], cwd=self.cwd, check=True, capture_output=True)
        return self.end(call, stdout="")

    def commit(self):
        return self.run("git add -A; git -c user.name=Dev -c user.email=dev@example.com commit -qm Work")

    def edit(self, name, old, new):
        path = self.cwd / name
        call, raw = self.begin("Edit", file_path=str(path), old_string=old, new_string=new), path.read_bytes()
        before = raw.decode().replace("\r\n", "\n")
        assert old in before
        after = before.replace(old, new, 1)
        path.write_bytes((after.replace("\n", "\r\n") if b"\r\n" in raw else after).encode())
        return self.end(call, **edit_result(before, after, oldString=old, newString=new))

    def write(self, name, content):
        path = self.cwd / name
        call = self.begin("Write", file_path=str(path), content=content)
        before = path.read_bytes().decode().replace("\r\n", "\n") if path.exists() else None
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode())
        if before is None:
            return self.end(call, type="create", content=content, structuredPatch=[], originalFile=None)
        return self.end(call, **edit_result(before, content, type="update", content=content))
