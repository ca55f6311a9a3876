"""The command that opens a file at a line in the user's editor."""

import os
import shlex

_TAKE_GOTO = ("code", "code-insiders", "codium", "cursor")
_TAKE_A_COLON = (*_TAKE_GOTO, "subl", "zed", "hx", "helix")


def editor_command(path: str, line: int) -> list[str]:
    """$VISUAL or $EDITOR may hold arguments and quotes, so a shell parses it, but never the path."""
    editor = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or "vi"
    name = os.path.basename(editor if os.path.isfile(editor) else editor.split()[0].strip("'\""))
    editor = shlex.quote(editor) if os.path.isfile(editor) else editor
    line = max(1, line)
    place = [f"+{line}", path]
    if name in _TAKE_A_COLON:
        place = ["-g", f"{path}:{line}"] if name in _TAKE_GOTO else [f"{path}:{line}"]
    return ["/bin/sh", "-c", f'{editor} "$@"', "sh", *place]
