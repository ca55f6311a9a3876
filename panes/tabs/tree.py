"""The Tree tab: the files that were read, edited or changed."""

import os
from functools import partial
from itertools import islice

from ...sessions.detail.changed_files import ChangedFile
from ...sessions.detail.file_access import GLOW_S, Files, Touched
from ...state.codec import Json
from ...system.git.changes import project_files
from ...system.project_files import MAX_FILES, files_under
from ...text.cells import clip, clip_start
from ...text.numbers import counted
from ..background import Outcome
from ..details.git_diff import GitPage
from ..details.session_diff import EditsPage
from ..page_data import PageData
from ..rows.calls import who
from ..rows.file_tree import FileTree, Folder, letter
from ..tab import Tab
from ..ui.line import GAP, Line, Span, cells_of, joined, padded, shown, soft, spread, width_of
from ..ui.page import BLANK, Key, Page, Row, chip
from ..ui.widgets import facts, heading, line_counts, note

_BADGE_CELLS = len(" writing ")
_AT_ONCE = 3  # The fixed height of the "Now" section, so that the tree below never moves.


def _plain_files(root: str) -> list[str]:
    return files_under(root)[0]


class TreeTab(Tab):
    color = "orange"

    def __init__(self, data: PageData) -> None:
        super().__init__(data)
        self._all_open: bool | None = None  # None: open the folders in which a file was touched.
        self._opened: dict[str, bool] = {}
        self._folders: dict[str, Folder] = {}
        self._exists: dict[str, tuple[object, bool]] = {}

    def _everything(self) -> Outcome[list[str]]:
        data = self.data
        root, read = data.root, project_files if data.checkout else _plain_files
        if not self.shows_all:
            return Outcome()
        return data.background.get("files", (root, data.git().serial, data.refreshes), lambda _: read(root))

    def stamp(self) -> object:
        data = self.data
        return data.session.version, data.git().serial, self._everything().serial, data.older_touches().serial

    def _changed(self) -> dict[str, ChangedFile]:
        """The changed files according to git, or outside git according to the edit tools."""
        data, edited = self.data, self.tool_calls.edited
        if not data.git().value:
            return edited
        inside = f"{data.root.rstrip('/')}/"
        return {path: file for path, file in edited.items() if not path.startswith(inside)} | data.git_files()

    def _touched(self, changed: dict[str, ChangedFile]) -> dict[str, Touched]:
        """The files in use. A word in a command counts only if that file exists or is being written."""

        def is_file(path: str, touched: Touched) -> bool:
            asked = (touched.last.id, touched.last.status)
            if self._exists.get(path, (None,))[0] != asked:
                is_written = touched.last_wrote and touched.last.status == "running"
                self._exists[path] = (asked, not os.path.isdir(path) if is_written else os.path.isfile(path))
            return self._exists[path][1]

        has_folder = os.path.isdir(self.data.root)
        return {
            path: each
            for path, each in self.data.touched().items()
            if each.is_sure or path in changed or is_file(path, each) or (each.writes and not has_folder)
        }

    def _is_open(self, node: Folder) -> bool:
        by_default = node.marked if self._all_open is None else self._all_open
        return bool(self.filter) or self._opened.get(node.path, by_default)

    def own_keys(self) -> list[Key]:
        def all_to(is_open: bool, _selected: str) -> None:
            self._all_open, self._opened = is_open, {}

        def fold(is_open: bool, selected: str) -> None:
            if selected in self._folders:
                self._opened[self._folders[selected].path] = is_open

        return [
            Key("a", "touched only" if self.shows_all else "whole project", self.toggle_all),
            Key("x", "unfold all", partial(all_to, True)),
            Key("r", "fold all", partial(all_to, False)),
            Key("KEY_RIGHT", "unfold", partial(fold, True), hinted=False),
            Key("KEY_LEFT", "fold", partial(fold, False), hinted=False),
            Key("g", "ask git again", self.read_again, hinted=False),
        ]

    def rows(self, width: int) -> list[Row]:
        data, changed = self.data, self._changed()
        touched, everything, root = self._touched(changed), self._everything(), data.root.rstrip("/")
        marked = changed.keys() | touched.keys()
        others = {f"{root}/{name}" for name in everything.value or ()} - marked
        if self.filter:
            marked, others = (
                {path for path in each if self.matches(data.relative(path))} for each in (marked, others)
            )
        tree = FileTree(root, marked, changed, others)
        chips = [
            chip("touched", "a" if self.shows_all else "", not self.shows_all, self.color),
            chip("all", "" if self.shows_all else "a", self.shows_all, self.color),
        ]
        rows = [*self._branch(changed, width), *self._now(touched, width)]
        rows += [BLANK, Row([*chips, Span(" " + "─" * max(0, width - width_of(chips) - 1), "faint")])]
        nodes = list(islice(tree.walk(self._is_open), self.max_items))
        self._folders = {f"folder:{folder.path}": folder for _, _, folder in nodes if folder}
        line = partial(self._file_line, changed, touched, width)
        rows += [
            Row(partial(self._folder_line, depth, name, folder, width), f"folder:{folder.path}")
            if folder
            else Row(partial(line, depth, name), name)
            for depth, name, folder in nodes
        ]
        if not self.data.checkout and len(everything.value or ()) >= MAX_FILES:
            rows += note(f"Outside git, only the first {MAX_FILES:,} files are listed.", width)
        empty = "No file matches." if self.filter else "Nothing has been read or changed yet."
        if everything.error or not nodes:
            rows += note(shown(everything.error) or empty, width)
        return rows

    def _branch(self, changed: dict[str, ChangedFile], width: int) -> list[Row]:
        git, files = self.data.git(), changed.values()
        counts = line_counts(sum(file.added or 0 for file in files), sum(file.removed or 0 for file in files))
        if not git.value:
            return facts([counts], width) + note(shown(git.error) or "Asking git…", width)
        status = git.value.status
        branch = Span(shown(status.branch or f"@{status.commit[:7]}"), "bold cyan")
        distances = {"↑": status.ahead, "↓": status.behind}
        apart = [Span(f" {arrow}{count}", "amber") for arrow, count in distances.items() if count]
        state = soft(f"{len(changed)} changed" if changed else "clean")
        return facts([[branch, *apart], state, counts], width)

    def _now(self, touched: dict[str, Touched], width: int) -> list[Row]:
        data = self.data
        since = data.now - GLOW_S
        lit = [entry for entry in touched.items() if (entry[1].last.ended_at or data.now) > since]
        lit.sort(key=lambda entry: -entry[1].glow(data.now))

        def line(index: int) -> Line:
            glowing = [entry for entry in lit if entry[1].glow(data.now)]
            if index >= len(glowing):
                return [soft("No file is in use.")] if index == 0 else []
            if index == _AT_ONCE - 1 and len(glowing) > _AT_ONCE:
                return [soft(f"… and {counted(len(glowing) - index, 'more file')}")]
            path, each = glowing[index]
            badge, name = _badge(each, data), shown(data.relative(path))
            by = soft(who(each.last.agent_id, data))
            room = width - _BADGE_CELLS - 1
            by = by._replace(text=clip(by.text, max(room // 3, room - cells_of(name) - 1)))
            name = clip_start(name, room - cells_of(by.text) - 1)
            return spread([*padded([badge], _BADGE_CELLS), Span(f" {name}")], [by], width)

        return [*heading("Now", width), *(Row(partial(line, index)) for index in range(_AT_ONCE))]

    def _folder_line(self, depth: int, name: str, folder: Folder, width: int) -> Line:
        title = f"{_indent(depth, width)}{'▾' if self._is_open(folder) else '▸'} {shown(name)}/"
        counts = line_counts(folder.added, folder.removed)
        return spread([Span(title, "blue" if folder.marked else "soft")], [*counts, GAP], width)

    def _file_line(
        self, changed: dict[str, ChangedFile], touches: Files, width: int, depth: int, path: str
    ) -> Line:
        file, touched, now = changed.get(path), touches.get(path), self.data.now
        style = "" if file or (touched and touched.writes) else "soft"
        counts, state = line_counts(file.added, file.removed) if file else [], Span("")
        if touched and (glow := touched.glow(now)):
            color = "orange" if touched.last_wrote else "purple"
            style = f"bold {color}" if glow > 0.6 else color if glow > 0.25 else ""
            state = _badge(touched, self.data)
        elif touched and not file:
            state = soft("edited" if touched.writes else f"read {touched.reads}×".removesuffix(" 1×"))
        right = joined([state if width >= 44 or not counts else None, counts], width, GAP)
        name = [Span(f"{_indent(depth, width)}  "), Span(shown(path.rpartition("/")[2]), style)]
        return spread(name, [*right, Span(" "), letter(file.letter if file else "")], width)

    def open(self, key: str) -> Page | None:
        data = self.data
        if node := self._folders.get(key):
            self._opened[node.path] = not self._is_open(node)
        elif file := self._changed().get(key):
            if file.git:
                return GitPage(data, key)
            return EditsPage(data, key, lambda: None)
        return None

    def file(self, key: str) -> tuple[str, int] | None:
        return (key, 1) if key.startswith("/") else None

    def text(self, key: str) -> str:
        return self._folders[key].path.lstrip("/") if key in self._folders else self.data.relative(key)

    def to_json(self) -> Json:
        data, changed, git = self.data, self._changed(), self.data.git()
        touched, status = self._touched(changed), git.value and git.value.status
        files: list[Json] = []
        for path in sorted(changed.keys() | touched.keys()):
            file, each = changed.get(path) or ChangedFile(path, ""), touched.get(path)
            is_open = each and each.glow(data.now) == 1 and not data.session.is_asking(each.last)
            files.append(
                {
                    "path": data.relative(path),
                    "status": file.letter or None,
                    "added": file.added,
                    "removed": file.removed,
                    "reads": each.reads if each else 0,
                    "writes": each.writes if each else 0,
                    "now": ("writing" if each.last_wrote else "reading") if each and is_open else None,
                }
            )
        return {
            "branch": status and status.branch and shown(status.branch),
            "ahead": status and status.ahead,
            "behind": status and status.behind,
            "error": shown(git.error) or None,
            "files": files,
        }


def _indent(depth: int, width: int) -> str:
    return "  " * min(depth, width // 8)


def _badge(touched: Touched, data: PageData) -> Span:
    now = data.now
    if data.session.is_asking(touched.last):
        return Span(" waiting ", "chip-amber")
    color, glow = "orange" if touched.last_wrote else "purple", touched.glow(now)
    if glow == 1:
        return Span(" writing " if touched.last_wrote else " reading ", f"chip-{color}")
    verb = "wrote" if touched.last_wrote else "read"
    return Span(f"{verb} {max(0, int(touched.ago_s(now)))}s", color if glow > 0.4 else "soft")
