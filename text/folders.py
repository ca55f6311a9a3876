"""Short names for folders, and paths without the project's folder, which would fill the line."""

TYPE_CHECKING = False
if TYPE_CHECKING:  # A render imports this module.
    from collections.abc import Iterable

_BEFORE_A_PATH = ("", *" \t\n\"'`=(<>")  # Not a colon: `host:/app/x` is another machine's.


def is_in(path: str, folder: str) -> bool:
    """Whether the path is that folder, or lies inside it."""
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def relative(path: str, folder: str) -> str:
    return path.removeprefix(folder.rstrip("/") + "/") if folder else path


def with_relative_paths(command: str, folder: str) -> str:
    """Removes the folder from each path in the command that begins with it and goes on after it."""
    prefix = folder.rstrip("/") + "/"
    if prefix == "/":
        return command
    first, *rests = command.split(prefix)
    pieces, before = [first], first[-1:]
    for rest in rests:
        is_inside = before in _BEFORE_A_PATH and rest[:1] not in (*_BEFORE_A_PATH, *"/);&|")
        pieces.append(rest if is_inside else prefix + rest)
        before = rest[-1:] or "/"
    return "".join(pieces)


def labels_of(folders: "Iterable[str]") -> dict[str, str]:
    """The name of each folder, with as many parent folders as it takes to tell it from the others."""
    parts = {folder: [name for name in folder.split("/") if name] for folder in folders}
    labels: dict[str, str] = {}
    for folder, own in parts.items():
        namesakes = [other for other in parts.values() if other != own and other[-1:] == own[-1:]]
        depth = 1
        while any(other[-depth:] == own[-depth:] for other in namesakes):
            depth += 1
        labels[folder] = "/".join(own[-depth:]) or folder or "(none)"
    return labels
