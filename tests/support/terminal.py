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
        self.tmux("resize-window", "-t", "%0", "-x", columns, "-y", rows)  # tmux 3.2 ignores the first size.

    def new_window(self, *command):
        """Its pane."""
        return self.tmux("new-window", "-d", "-PF", "#{pane_id}", *command or ["cat"]).strip()

    def keys(self, *keys, pane="%0"):
        self.tmux("send-keys", "-t", pane, *keys)

    def format(self, text, pane="%0"):
        return self.tmux("display-message", "-p", "-t", pane, text).strip()

    def panes(self, text="#{pane_id}"):
        return self.tmux("list-panes", "-a", "-F", text).splitlines()

    def env(self, pane="%0"):
        """What a program in that pane is told of it."""
        return {"TMUX": self.format("#{socket_path},#{pid},0"), "TMUX_PANE": pane}

    def resize(self, columns):
        self.tmux("resize-window", "-t", "%0", "-x", columns)

    def screen(self, *flags, pane="%0"):
        return self.tmux("capture-pane", "-p", "-t", pane, *flags)

    def described(self, pane="%0"):
        return "\n".join(line.rstrip(" │") for line in self.screen(pane=pane).split("\n") if line.strip(" │"))

    def wait_for(self, text, timeout_s=40, pane="%0", present=True):
        """Runs of spaces count as one."""

        def seen():
            return (" ".join(text.split()) in " ".join(self.screen(pane=pane).split())) == present

        until(seen, lambda: f"{text!r} is not {present} in:\n{self.described(pane)}", timeout_s)
