"""`$TMUX`, which tmux gives to every program in a pane."""


def server_of(variable: str) -> tuple[str, int]:
    """The server's socket, which may hold commas, and its pid. Empty and 0 outside tmux."""
    socket, pid = [*variable.rsplit(",", 2), ""][:2]
    return socket, int(pid) if pid.isdecimal() else 0
