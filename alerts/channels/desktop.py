"""Desktop notifications, through the operating system's own program."""

import os
import shutil
import sys
from collections.abc import Mapping

from ...config.errors import CockpitError
from ...system import subprocesses

DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS")
_TIMEOUT_S = 15
_BUS = "org.freedesktop.Notifications"
_APPLESCRIPT = ("on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run")
_POWERSHELL = (
    "Add-Type -AssemblyName System.Windows.Forms, System.Drawing;"
    "$n = New-Object Windows.Forms.NotifyIcon; $n.Icon = [Drawing.SystemIcons]::Warning; $n.Visible = $true;"
    "$n.ShowBalloonTip(8000, $env:COCKPIT_TITLE, $env:COCKPIT_TEXT, 'Warning'); Start-Sleep 8; $n.Dispose()"
)


def notifier() -> str | None:
    """The program to notify with. WSL has no notification service, even where it has notify-send."""
    names = ["osascript"] if sys.platform == "darwin" else ["powershell.exe", "notify-send"]
    return next((name for name in names if shutil.which(name)), None)


def notify(title: str, text: str, display: Mapping[str, str]) -> str:
    """Returns the id that closes the notification, if any. The text is never part of a script."""
    program, env = notifier(), {**os.environ, **display}
    if program is None:
        raise CockpitError("no desktop notification: notify-send is not installed")
    if program == "osascript":
        arguments = [*(word for line in _APPLESCRIPT for word in ("-e", line)), "--", title, text]
    elif program == "notify-send":
        import html  # Its tables are large, and many keepers never need them.

        body = html.escape(text, quote=False).replace("\\", "\\\\")  # notify-send interprets both.
        arguments = ["--print-id", "--app-name=agent-cockpit", "--", title, body]
    else:
        arguments = ["-NoProfile", "-Command", _POWERSHELL]
        env |= {"COCKPIT_TITLE": title, "COCKPIT_TEXT": text, "WSLENV": "COCKPIT_TITLE:COCKPIT_TEXT"}
    done = subprocesses.run([program, *arguments], "/", _TIMEOUT_S, env)
    if done.code and b"--print-id" in done.err:  # libnotify before 0.8, as in Ubuntu 22.04.
        done = subprocesses.run([program, *arguments[1:]], "/", _TIMEOUT_S, env)
    if done.code:
        raise CockpitError(f"no desktop notification: {program}: {done.problem}")
    return done.out.decode().strip() if done.out.strip().isdigit() else ""


def close(number: str, display: Mapping[str, str]) -> None:
    if shutil.which("gdbus"):
        call = ["gdbus", "call", "--session", "--dest", _BUS, "--object-path", "/" + _BUS.replace(".", "/")]
        call += ["--method", f"{_BUS}.CloseNotification", number]
        subprocesses.run(call, "/", _TIMEOUT_S, {**os.environ, **display})
