"""One patch can change many files. It counts as a call for each, for the hooks and for the reader alike."""

from ...config.paths import absolute, file_name

_ACTIONS = {"*** Add File": "add", "*** Update File": "update", "*** Delete File": "delete"}


def changes_in(patch: str, cwd: str) -> dict[str, dict[str, str]]:
    """By path, in the shape in which a rollout has them. `patch` has the lines as the model wrote them."""
    found: dict[str, dict[str, str]] = {}
    change: dict[str, str] = {}
    lines: dict[str, list[str]] = {}
    own: list[str] = []
    for line in patch.split("\n"):
        head, _, path = line.strip().partition(": ")
        if not line.startswith("***"):
            own.append(line)
        elif head in _ACTIONS:
            path = absolute(path, cwd)
            change, own = found.setdefault(path, {"type": _ACTIONS[head]}), lines.setdefault(path, [])
        elif head == "*** Move to":
            change["move_path"] = absolute(path, cwd)
        elif head == "*** End Patch":
            break
    return {path: each | {"patch": "\n".join(lines[path])} for path, each in found.items()}


def call_id_for(patch_id: str, path: str, count: int) -> str:
    return patch_id if count < 2 else f"{patch_id}#{file_name(path)}"


def as_a_move(path: str, target: str) -> str:
    """A rollout lacks the text of a file that was moved. So that is found as any command's work is."""
    return " ".join(["mv", *("'" + each.replace("'", "'\\''") + "'" for each in (path, target))])
