"""The bell, and a notification by the terminal itself, which also works over ssh."""

import os


def _write(tty: str, text: str) -> None:
    descriptor = os.open(
        tty, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK
    )  # One that is stopped holds nobody up.
    try:
        if os.isatty(descriptor):
            os.write(descriptor, text.encode(errors="replace"))
    finally:
        os.close(descriptor)


def ring(tty: str) -> None:
    _write(tty, "\a")


def notify(tty: str, terminal: str, title: str, body: str) -> None:
    """Of text that is already safe. `terminal` is what it calls itself."""
    name, body = terminal.lower(), body.replace("\n", " · ")[:400]
    if "kitty" in name:
        _write(tty, f"\x1b]99;i=cockpit:d=0;{title}\x1b\\\x1b]99;i=cockpit:p=body;{body}\x1b\\")
    elif any(each in name for each in ("rxvt", "foot", "vte")):
        _write(tty, f"\x1b]777;notify;{title.replace(';', ',')};{body}\a")
    else:  # To some, a text that begins with a number is a command.
        _write(tty, f"\x1b]9;cockpit: {title}: {body}\a")
