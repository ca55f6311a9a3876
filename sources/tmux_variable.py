"""`$TMUX`, which tmux gives to every program in a pane."""


def server_of(variable: str) -> tuple[str, int]:
    """Its socket, which may hold commas, and its server's process. Empty and 0 outside tmux."""
    socket, pid = [*variable.rsplit(",", 2), ""][:2]
    return socket, int(pid) if pid.isdecimal() else 0
