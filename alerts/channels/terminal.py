"""The bell, and a notification by the terminal itself, which also works over ssh."""

import os


def _write(tty: str, text: str) -> None:
    # Without blocking, so that a stopped terminal delays nothing.
    descriptor = os.open(tty, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        if os.isatty(descriptor):
            os.write(descriptor, text.encode(errors="replace"))
    finally:
        os.close(descriptor)


def ring(tty: str) -> None:
    _write(tty, "\a")


def notify(title: str, body: str, tty: str, terminal: str) -> None:
    """The texts must be safe to draw. `terminal` is the name that the terminal program reports."""
    name, body = terminal.lower(), body.replace("\n", " · ")[:400]
    if "kitty" in name:
        _write(tty, f"\x1b]99;i=cockpit:d=0;{title}\x1b\\\x1b]99;i=cockpit:p=body;{body}\x1b\\")
    elif any(each in name for each in ("rxvt", "foot", "vte")):
        _write(tty, f"\x1b]777;notify;{title.replace(';', ',')};{body}\a")
    else:  # Some terminals take a text that begins with a number for a command, hence the prefix.
        _write(tty, f"\x1b]9;cockpit: {title}: {body}\a")
