"""A step is what one tool call did to one file. One logged change can hold several."""

import math
import re
from dataclasses import dataclass, field
from functools import cached_property

from ..sessions.detail.changed_files import ChangedFile, hunks_of_edit, letter_of
from ..sessions.detail.records import ToolCall
from ..system.contents import PLAIN_MODE, Content
from ..system.git.hunks import Hunk
from .fragments import Fragments
from .log import Change
from .patch import Patch, encoded, key_of
from .versions import Sides

EDGE_S = 0.5  # What changes so near to a command's start or end is taken for its work.


@dataclass(eq=False)
class Step:
    calls: list[ToolCall]  # Several if they ran between two scans. The likeliest is last.
    path: str  # As the session spells it.
    real: str  # Through no link.
    patch: Patch | Fragments | None = None  # None if what the file held is not known.
    at: float = 0.0
    letter: str = "M"
    others: list[str] = field(default_factory=list[str])  # The sessions whose work it may be.
    is_mixed: bool = False  # It may be the user's work.
    is_named: bool = True  # Otherwise the call only ran at the time.
    is_by_hook: bool = False  # Made by the user's hooks after the call, such as a formatter.
    is_guessed: bool = False  # The transcript alone has the file that was overwritten, and not to the byte.
    origin: str = ""  # As in `Change`.
    twin: "Step | None" = None  # The other half of a rename.

    @property
    def call(self) -> ToolCall:
        return self.calls[-1]

    @property
    def is_edit(self) -> bool:
        return bool(self.call.change) and len(self.calls) == 1 and not self.is_by_hook

    @property
    def is_midway(self) -> bool:
        """Only a long command that does not name the file was running, so the user may have saved it."""
        return not (self.is_named or self.is_by_hook) and all(
            call.at + EDGE_S < self.at < (call.ended_at or math.inf) - EDGE_S for call in self.calls
        )

    @property
    def is_sure(self) -> bool:
        return not (self.others or self.is_mixed or self.is_midway or self.origin == "git")

    @property
    def key(self) -> str:
        return self.call.id if self.is_edit else f"{self.call.id} {self.at} {self.real}"

    @cached_property
    def _clients_hunks(self) -> list[Hunk]:
        return hunks_of_edit(self.call, self.path)

    @property
    def hunks(self) -> list[Hunk]:
        if self.is_edit:
            return self._clients_hunks
        return self.patch.hunks if isinstance(self.patch, Patch) and not self.twin else []

    @property
    def counts(self) -> tuple[int, int] | None:
        """The lines added and removed. None for a binary file, and where they are not known."""
        if self.is_edit:
            return self.call.added, self.call.removed
        if not isinstance(self.patch, Patch) or self.patch.is_binary:
            return None
        return (0, 0) if self.twin else self.patch.counts


def file_of(path: str, steps: list[Step]) -> ChangedFile:
    """Its counts are the sums of its steps."""
    counts = [each for step in steps if (each := step.counts)]
    added, removed = (sum(each[side] for each in counts) if counts else None for side in (0, 1))
    return ChangedFile(
        path, letter_of(steps[0].letter, steps[-1].letter), added, removed, changed_at=steps[-1].at
    )


def edit_step(call: ToolCall, real: str) -> Step:
    return Step([call], call.path, real, at=call.ended_at or call.at, letter=call.letter)


def _is_alike(one: Content | None, other: Content | None) -> bool:
    """Whether they differ at most in what a transcript loses."""
    return (one and [*map(key_of, one.lines())]) == (other and [*map(key_of, other.lines())])


def patch_by_transcript(step: Step, like: Content | None) -> Patch | Fragments | None:
    """With the line ends of `like`, which is the file at some time."""
    call = step.call
    texts = call.run.client.texts_at(call.ref, call.result, call.id)
    before, after = (
        None if each is None else Content(encoded(each), like.mode if like else PLAIN_MODE)
        for each in texts[:2]
    )
    if like and like.line_end == b"\r\n":
        before, after = (each and each._replace(data=_with_crlf(each.data)) for each in (before, after))
    if call.change == "create":
        return after and Patch(None, after)
    if call.change == "delete":
        return before and Patch(before, None)
    hunks, step.is_guessed = call.run.client.hunks_at(call.ref, call.result, call.id), texts.old is None
    if before and after and _is_alike(Fragments(hunks).apply(before).content, after):
        return Patch(before, after, hunks)
    # Hunks that were made from the call's input have no place in the old file.
    return (
        Fragments(hunks, texts.old or "", texts.new)
        if hunks and all(hunk.old_start for hunk in hunks)
        else None
    )


def _with_crlf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")


def split(
    change: Change, sides: Sides | None, calls: list[ToolCall], hooked: list[ToolCall], path: str
) -> list[Step]:
    """Takes the edits off both ends of the change. What is left in the middle is the commands' work.

    The user's hooks ran after the `hooked` edits.
    """
    edits = [edit_step(call, change.path) for call in calls if call.change]
    commands = [call for call in calls if not call.change]
    if sides is None:
        return [_rest(change, commands, path, None)] if commands else []
    first, last = sides
    is_binary = any(each and each.is_binary for each in sides)  # The client edits UTF-16 too.
    patches = {step: None if is_binary else patch_by_transcript(step, last or first) for step in edits}
    commands = [*(step.call for step in edits if not patches[step]), *commands]
    edits = [step for step in edits if patches[step]]
    early, late = dict[Step, Sides](), dict[Step, Sides]()
    if edits and isinstance(whole := patches[edits[0]], Patch) and _is_alike(first, whole.before):
        # The file was as the edit found it, so whatever else happened came later.
        first = _take(edits, edits[0], first or last, first, early, back=False)
    is_first = bool(early)
    for step in edits[::-1]:
        last = _take(edits, step, last or first, last, late, back=True)
    for step in edits[:]:
        first = _take(edits, step, first or last, first, early, back=False)
    late = dict(reversed(late.items()))
    middle: list[Step] = []
    if not commands and (_is_alike(first, last) or (first and not first.data and not last and late)):
        for step in list(late)[:1]:
            late[step] = (first, late[step][1])
        for step in [] if late else list(early)[-1:]:
            early[step] = (early[step][0], last)
    elif commands and first != last:
        makers = [*(step.call for step in edits), *commands]
        shown = hunks_of_edit(makers[0], path) if makers[0].change and not makers[1:] else None
        middle = [_rest(change, makers, path, Patch(first, last, shown))]
    elif first != last and not edits and (hooked or (is_first and not (change.is_mixed or change.others))):
        middle = [_rest(change, hooked[-1:] or [list(early)[-1].call], path, Patch(first, last))]
        middle[0].is_by_hook = True
    for step, (before, after) in (*early.items(), *late.items()):
        step.patch, step.at, step.is_guessed = Patch(before, after, step.hunks), change.at, False
    return [*early, *middle, *late]


def _take(
    edits: list[Step],
    step: Step,
    like: Content | None,
    content: Content | None,
    into: dict[Step, Sides],
    back: bool,
) -> Content | None:
    """Makes the edit, or takes it back, if it fits. Returns the file as it then is."""
    patch = patch_by_transcript(step, like)
    if not patch or (found := patch.apply(content, back=back)).clashes or not found.hunks:
        return content
    edits.remove(step)
    into[step] = (found.content, content) if back else (content, found.content)
    return found.content


def _rest(change: Change, calls: list[ToolCall], path: str, patch: Patch | None) -> Step:
    named = [call for call in calls if call.id in change.named]
    before, after = (patch.before, patch.after) if patch else (change.before, change.after)
    letter = "D" if not after else "A" if not before else "M"
    is_moved = letter == "A" and any(re.search(r"\bmv\s", call.subject) for call in named)
    origin = change.origin or "older" * is_moved
    return Step(
        [*(call for call in calls if call not in named), *named],
        path,
        change.path,
        patch,
        change.at,
        letter,
        change.others,
        change.is_mixed,
        is_named=bool(named),
        origin="" if origin == "older" and letter != "A" else origin,
    )


def pair_renames(steps: list[Step]) -> None:
    """A file that one command removed, and one with the same bytes that it made."""
    gone: dict[tuple[str, bytes], list[Step]] = {}
    alone = [
        (each, each.patch)
        for each in steps
        if isinstance(each.patch, Patch) and not (each.twin or each.is_edit)
    ]
    for step, patch in alone:
        if patch.before and not patch.after:
            gone.setdefault((step.call.id, patch.before.data), []).append(step)
    for step, patch in alone:
        if patch.after and not patch.before and (olds := gone.get((step.call.id, patch.after.data))):
            old = olds.pop(0)
            step.twin, step.letter, old.twin, step.origin = old, "R", step, old.origin
