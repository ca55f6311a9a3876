"""What changed, file by file."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

from ...model.edited import ChangedFile, edited_files
from ...model.records import Call
from ...model.turns import Turn
from ...state.codec import Json
from ...text.numbers import counted
from ..details.diff import DiffPage, EditsPage, GitPage
from ..file_tree import FileTree, letter
from ..line import Line, Span, flowed, shown, soft, spread
from ..page import BLANK, Key, Page, Row, Tab, chip
from ..widgets import line_counts, note, squares

SOURCES = {"s": "session", "t": "turn", "g": "git"}
_NOTHING = {
    "session": "No edits yet. Press g for all that git sees.",
    "turn": "This turn made no edits.",
    "git": "Nothing differs from HEAD.",
}


class DiffsTab(Tab):
    title, color = "Diffs", "green"
    source = "session"
    turn_number = 0  # 0 follows the last turn that made an edit.
    _previewed: tuple[object, DiffPage] | None = None
    _listed: Sequence[str] = ()
    _newest = ""

    def _turn(self) -> Turn | None:
        turns = self.scene.session.turns
        if 0 < self.turn_number <= len(turns):
            return turns[self.turn_number - 1]
        editing = (turn for turn in reversed(turns) if any(call.change for call in turn.calls))
        return next(editing, turns[-1] if turns else None)

    def _edits(self) -> list[Call]:
        if self.source == "session":
            return self.scene.session.transcripts.book.edits
        turn = self._turn()
        return [call for call in turn.calls if call.change] if turn else []

    def _files(self) -> dict[str, ChangedFile]:
        if self.source == "turn":
            return edited_files(self._edits())
        return self.scene.git_files() if self.source == "git" else self.scene.session.transcripts.book.edited

    def stamp(self) -> object:
        session, book = self.scene.session, self.scene.session.transcripts.book
        return (
            self.scene.git().serial if self.source == "git" else (book, len(book.edits), len(session.turns))
        )

    def own_keys(self) -> list[Key]:
        def choose(source: str, _selected: str) -> None:
            self.source, self.turn_number = source, 0
            self.scene.refreshes += source == "git"

        def other_turn(step: int, _selected: str) -> None:
            turn, count = self._turn(), len(self.scene.session.turns)
            number = turn.number + (step if self.source == "turn" else 0) if turn else 0
            self.source, self.turn_number = "turn", max(1, min(count, number))

        def other_file(step: int, selected: str) -> str | None:
            path, listed = selected or self._newest, self._listed
            return listed[(listed.index(path) + step) % len(listed)] if path in listed else None

        return [
            *(
                Key(key, source, partial(choose, source), source != self.source)
                for key, source in SOURCES.items()
            ),
            Key("[", "earlier turn", partial(other_turn, -1), self.source == "turn"),
            Key("]", "later turn", partial(other_turn, 1), self.source == "turn"),
            Key("n", "next file", partial(other_file, 1), hinted=False),
            Key("p", "previous file", partial(other_file, -1), hinted=False),
        ]

    def rows(self, width: int) -> list[Row]:
        scene, files = self.scene, self._files()
        if self.filter:
            files = {path: file for path, file in files.items() if self.matches(scene.relative(path))}
        tree = FileTree(scene.root, files, files)
        self._newest = max(files, key=lambda path: files[path].changed_at, default="")
        chips = [chip(source, key, source == self.source, self.color) for key, source in SOURCES.items()]
        totals = [soft(counted(len(files), "file") + " "), *line_counts(tree.top.added, tree.top.removed)]
        rows = [Row(line) for line in flowed([chips, totals if files else None], width, Span("  "))]
        if self.source == "turn" and (turn := self._turn()):
            arrows = [Span("← ", "blue", "["), Span(str(turn.number), "bold"), Span(" → ", "blue", "]")]
            rows.append(Row([*arrows, soft(shown(turn.first.prompt))]))
        nodes = list(islice(tree.walk(lambda _: True), self.most))
        self._listed = [path for _, path, folder in nodes if not folder]
        rows += [
            Row([soft(f"{_indent(depth)}▾ {shown(name)}")])
            if folder
            else Row(partial(_line, depth, files[name], width), name)
            for depth, name, folder in nodes
        ]
        return rows if files else [*rows, BLANK, *note(self._why_empty(), width)]

    def _why_empty(self) -> str:
        if self.source == "git" and not (git := self.scene.git()).value:
            return shown(git.error) or "Asking git…"
        return "No file matches." if self.filter else _NOTHING[self.source]

    def open(self, key: str) -> Page | None:
        return GitPage(self.scene, key) if self.source == "git" else EditsPage(self.scene, key, self._edits)

    def preview(self, key: str) -> Page | None:
        """With nothing selected, the file that changed last."""
        if not (path := key or self._newest):
            return None
        turn = self._turn() if self.source == "turn" else None
        signature = (path, self.source, turn and turn.number)
        if not self._previewed or self._previewed[0] != signature:
            page = self.open(path)
            assert isinstance(page, DiffPage)
            self._previewed = (signature, page)
        return self._previewed[1]

    def default_key(self) -> str:
        return self._newest

    def file(self, key: str) -> tuple[str, int] | None:
        page = self.preview(key)
        return page and page.file("")

    def text(self, key: str) -> str:
        return self.scene.relative(key or self._newest)

    def data(self) -> Json:
        turn = self._turn() if self.source == "turn" else None
        return {
            "source": self.source,
            "turn": turn and turn.number,
            "error": (shown(self.scene.git().error) or None) if self.source == "git" else None,
            "files": [
                {
                    "path": self.scene.relative(path),
                    "status": file.letter,
                    "added": file.added,
                    "removed": file.removed,
                }
                for path, file in sorted(self._files().items())
            ],
        }


def _indent(depth: int) -> str:
    return " " * min(depth, 6)


def _line(depth: int, file: ChangedFile, width: int) -> Line:
    right = [soft("binary")] if file.git and file.git.binary else line_counts(file.added, file.removed)
    if file.added is not None:
        right += [Span(" "), *squares(file.added, file.removed or 0)]
    name = Span(f" {shown(file.path.rpartition('/')[2])}")
    return spread([Span(_indent(depth)), letter(file.letter), name], right, width)
