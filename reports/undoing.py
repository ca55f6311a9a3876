"""What an undo would do, in words and hunks, for the command and the tab alike."""

import stat
from typing import NamedTuple

from ..actions.undo_plan import Plan
from ..changes.patch import Patch
from ..system.contents import Content
from ..system.git.hunks import Hunk


class FilePreview(NamedTuple):
    path: str
    name: str
    letter: str
    remark: str
    hunks: list[Hunk]
    counts: tuple[int, int]


def remark_on(before: Content | None, after: Content | None) -> str:
    """What the hunks of a change do not show."""
    remarks = ["a binary file"] * any(each and each.is_binary for each in (before, after))
    remarks += ["a link"] * any(each and each.is_link for each in (before, after))
    if before and after and not (before.is_link or after.is_link):
        if before.mode != after.mode:
            remarks.append(f"mode {stat.S_IMODE(before.mode):o} → {stat.S_IMODE(after.mode):o}")
        if (
            before.is_text
            and after.is_text
            and before.line_end != after.line_end
            and after.data
            and before.data
        ):
            remarks.append("line ends become " + ("CRLF" if after.line_end == b"\r\n" else "LF"))
    return ", ".join(remarks)


def previews(plan: Plan) -> list[FilePreview]:
    gone = {content: real for real in plan.changed if (content := plan.now[real]) and not plan.then[real]}
    found: dict[str, FilePreview] = {}
    moved: list[str] = []
    for real in plan.changed:
        now, then = plan.now[real], plan.then[real]
        if then and not now and (old := gone.pop(then, None)):
            found[real] = FilePreview(
                real, plan.name(real), "R", f"renamed from {plan.name(old)}", [], (0, 0)
            )
            moved.append(old)
        else:
            patch, letter = Patch(now, then), "D" if not then else "A" if not now else "M"
            remarks = ({"D": "is removed", "A": "comes back"}.get(letter, ""), remark_on(now, then))
            remark = ", ".join(filter(None, remarks))
            found[real] = FilePreview(real, plan.name(real), letter, remark, patch.hunks, patch.counts)
    return [each for real, each in found.items() if real not in moved]


def why_nothing(plan: Plan) -> str:
    """For a plan that changes no file."""
    if plan.left:
        return "that leaves nothing to undo"
    return "there is nothing to undo: it has been undone already, or is no longer in the files"
