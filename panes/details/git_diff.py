"""What git sees in one file: against HEAD, or against where the branch began."""

from ...actions.undo_plan import Plan, plan_git_hunk
from ...changes.patch import Patch
from ...changes.review import Review
from ...changes.work import Work, present
from ...config.errors import CockpitError
from ...sessions.detail.changed_files import ChangedFile, hunks_of_git
from ...system.contents import MAX_FILE_BYTES
from ...system.git.committed import read_committed
from ...system.git.hunks import Hunk
from ..background import Outcome
from ..page_data import PageData
from ..rows.hunk import Spot
from ..ui.line import shown
from ..ui.page import Row
from ..ui.widgets import note, placeholder
from .diff import DiffPage


class GitPage(DiffPage):
    def __init__(self, data: PageData, path: str, source: str = "git") -> None:
        super().__init__(data, path)
        self._source = source

    def _file(self) -> ChangedFile | None:
        return self.data.git_files(self._source).get(self.path)

    def _read(self) -> Outcome[tuple[object, list[Hunk] | None]]:
        git, file, place = self.data.git(self._source), self._file(), (self.path, self._source)
        changes = git.value

        def read(_: object) -> tuple[object, list[Hunk] | None]:
            return place, hunks_of_git(changes, file) if changes and file else []

        return self.data.background.get("git diff", (place, git.serial), read)

    def stamp(self) -> object:
        return super().stamp(), self.data.git(self._source).serial, self._read().serial

    def _plan(self, work: Work, review: Review, spot: Spot, hunk: Hunk) -> Plan:
        changes, file = self.data.git(self._source).value, self._file()
        if not (changes and file and file.git):
            raise CockpitError("this file no longer differs")
        root, name = changes.checkout.root, file.git.old_path or file.git.path
        now = present(real := f"{root}/{file.git.path}")
        if name not in (committed := read_committed(root, changes.base, {name: now})):
            raise CockpitError("this file is large, or git converts it with a filter, so git has to undo it")
        patch = Patch(committed[name], now, self._hunks[spot.section])
        if hunks_of_git(changes, file) != self._hunks[spot.section]:
            raise CockpitError("the file has just changed. Look again")
        return plan_git_hunk(work, real, patch, spot.hunk, hunk.first_changed)

    def _body(self, width: int) -> tuple[ChangedFile | None, list[Row]]:
        file, read = self._file(), self._read()
        if file is None or file.git is None:
            return None, placeholder(
                shown(self.data.git(self._source).error) or "This file no longer differs.", width
            )
        rows = note(f"Renamed from {shown(file.git.old_path)}", width) if file.git.old_path else []
        place, hunks = read.value or (None, None)
        if read.error or place != (self.path, self._source):
            return file, rows + note(shown(read.error), width, "red")
        if file.git.binary or hunks is None:
            large = f"It is over {MAX_FILE_BYTES >> 20} MB, or no plain file, and is not shown."
            return file, rows + note("A binary file." if file.git.binary else large, width)
        same = "Only its mode changed." if file.letter == "M" else "No line changed."
        return file, rows + (self._drawn(hunks, width) if hunks else note(same, width))
