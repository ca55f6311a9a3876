"""The short form of a session's id, which every view shows and every command takes."""


def short_id(session_id: str) -> str:
    """An id that begins with its time shares that start with its neighbours, so its end stands for it."""
    is_timed = session_id[13:15] == "-7" or (session_id[3:4] == "_" and len(session_id) > 20)
    return session_id[-8:] if is_timed else session_id[:8]
