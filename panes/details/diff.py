"""One file's diff: the edits that were made to it, or what git sees."""

import os
from collections.abc import Callable

from ...model.changes import hunks_of_edit, hunks_of_git
from ...model.edited import ChangedFile, edited_files
from ...model.records import Call
from ...sources.git_changes import MAX_FILE_BYTES
from ...sources.hunks import Hunk
from ...text.numbers import clock, counted
from ..background import Outcome
from ..calls import tool_name, who
from ..file_tree import letter
from ..hunk_rows import hunk_rows
from ..line import Span, clip_start, shown, spread, width_of
from ..page import BLANK, Page, Row
from ..scene import Scene
from ..syntax import Colorer, colorer_for
from ..widgets import heading, line_counts, note

MAX_LINES = 3000
_MAX_EDITS = 60


class DiffPage(Page):
    title = "Diff"

    def __init__(self, scene: Scene, path: str) -> None:
        super().__init__(scene)
        self.path = path
        self._hunks: list[Hunk] = []

    def _colorer(self) -> Outcome[Colorer | None]:
        name = os.path.splitext(self.path)[1] or os.path.basename(self.path)
        return self.scene.background.get(f"syntax {name}", None, lambda _: colorer_for(self.path))

    def _title(self, file: ChangedFile, width: int) -> Row:
        counts = line_counts(file.added, file.removed)
        name = clip_start(shown(self.scene.relative(self.path)), width - width_of(counts) - 3)
        return Row(spread([letter(file.letter), Span(f" {name}", "bold")], counts, width))

    def _drawn(self, hunks: list[Hunk], width: int, section: int = 0) -> list[Row]:
        """Within what is left of MAX_LINES."""
        room, kept = MAX_LINES - sum(len(hunk.lines) for hunk in self._hunks), list[Hunk]()
        left_out = max(0, sum(len(hunk.lines) for hunk in hunks) - room)
        for hunk in hunks:
            if room > 0:
                kept.append(Hunk(hunk.old_start, hunk.new_start, hunk.lines[:room]))
            room = max(0, room - len(hunk.lines))
        self._hunks += kept
        rows = hunk_rows(kept, self.path, self._colorer().value, width, section)
        if left_out:
            rows += note(f"… {counted(left_out, 'more line')}. Press e to open the file.", width)
        return rows

    def file(self, key: str) -> tuple[str, int] | None:
        """With no line selected, the first that changed."""
        if key.startswith("line:"):
            return self.path, int(key.rpartition(":")[2])
        first = next((hunk for hunk in self._hunks if hunk.new_start), Hunk(1, 1, []))
        context = next((index for index, line in enumerate(first.lines) if line[:1] in "+-"), 0)
        return self.path, (first.new_start or 1) + context

    def text(self, key: str) -> str:
        return f"{self.scene.relative(self.path)}:{(self.file(key) or ('', 1))[1]}"


class EditsPage(DiffPage):
    def __init__(self, scene: Scene, path: str, edits: Callable[[], list[Call]]) -> None:
        super().__init__(scene, path)
        self._edits = edits

    def stamp(self) -> object:
        return len(self._edits()), id(self.scene.session.transcripts.book), self._colorer().serial

    def rows(self, width: int) -> list[Row]:
        scene, self._hunks = self.scene, []
        name = os.path.basename(self.path)
        file = edited_files(call for call in self._edits() if name in call.subject).get(self.path)
        if file is None:
            return [BLANK, *note("This file has no edits here.", width)]
        rows = [self._title(file, width)]
        if (older := len(file.edits) - _MAX_EDITS) > 0:
            rows += note(f"… {counted(older, 'earlier edit')}", width)
        for number, call in list(enumerate(file.edits, 1))[-_MAX_EDITS:]:
            if len(file.edits) > 1 or call.agent_id:
                by = f"{who(call.agent_id, scene)[:30]} · " if call.agent_id else ""
                title = (
                    f"{tool_name(call.tool)} {number} of {len(file.edits)}"
                    if len(file.edits) > 1
                    else tool_name(call.tool)
                )
                rows += heading(title, width, by + clock(call.at, scene.now))[len(rows) == 1 :]
            hunks = hunks_of_edit(call, self.path)
            rows += self._drawn(hunks, width, number) if hunks else note("No line changed.", width)
        return rows


class GitPage(DiffPage):
    def _file(self) -> ChangedFile | None:
        return self.scene.git_files().get(self.path)

    def _read(self) -> Outcome[tuple[str, list[Hunk] | None]]:
        git, file = self.scene.git(), self._file()
        changes = git.value

        def read(_: object) -> tuple[str, list[Hunk] | None]:
            return self.path, hunks_of_git(changes, file) if changes and file else []

        return self.scene.background.get("git diff", (self.path, git.serial), read)

    def stamp(self) -> object:
        return self.scene.git().serial, self._read().serial, self._colorer().serial

    def rows(self, width: int) -> list[Row]:
        file, read, self._hunks = self._file(), self._read(), []
        if file is None or file.git is None:
            return [
                BLANK,
                *note(shown(self.scene.git().error) or "This file no longer differs from HEAD.", width),
            ]
        rows = [self._title(file, width)]
        if file.git.old_path:
            rows += note(f"Renamed from {shown(file.git.old_path)}", width)
        path, hunks = read.value or ("", None)
        if read.error or path != self.path:
            return rows + note(shown(read.error), width, "red")
        if file.git.binary or hunks is None:
            large = f"It is over {MAX_FILE_BYTES >> 20} MB, or no plain file, and is not shown."
            return rows + note("A binary file." if file.git.binary else large, width)
        same = "Only its mode changed." if file.letter == "M" else "No line changed."
        return rows + (self._drawn(hunks, width) if hunks else note(same, width))
