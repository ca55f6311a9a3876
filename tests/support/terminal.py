"""A private tmux server."""

import subprocess

from .waiting import until


class Terminal:
    def __init__(self, socket):
        self.socket = socket

    def __enter__(self):
        return self

    def __exit__(self, *_):
        subprocess.run(["tmux", "-S", self.socket, "kill-server"], capture_output=True)

    def tmux(self, *arguments, env=None):
        command = ["tmux", "-u", "-S", self.socket, "-f", "/dev/null", *map(str, arguments)]
        return subprocess.run(command, env=env, capture_output=True, encoding="utf-8", check=True).stdout

    def open(self, columns=120, rows=40, cwd=".", env=None):
        self.tmux("new-session", "-d", "-x", columns, "-y", rows, "-c", cwd, "bash --norc", env=env)

    def keys(self, *keys):
        self.tmux("send-keys", "-t", "%0", *keys)

    def resize(self, columns):
        self.tmux("resize-window", "-t", "%0", "-x", columns)

    def screen(self, *flags):
        return self.tmux("capture-pane", "-p", "-t", "%0", *flags)

    def described(self):
        return "\n".join(line.rstrip(" │") for line in self.screen().split("\n") if line.strip(" │"))

    def wait_for(self, text, timeout_s=40):
        until(lambda: text in self.screen(), lambda: f"no {text!r} in:\n{self.described()}", timeout_s)
