"""Where Claude is at work: the files that were read, edited or changed."""

import os
from functools import partial
from itertools import islice

from ...model.edited import ChangedFile
from ...model.touches import GLOW_S, Files, Touched
from ...sources.git_changes import project_files
from ...sources.project_files import MAX_FILES, files_under
from ...state.codec import Json
from ...text.cells import clip
from ...text.numbers import counted
from ..background import Outcome
from ..calls import who
from ..details.diff import EditsPage, GitPage
from ..file_tree import FileTree, Folder, letter
from ..line import Line, Span, cells_of, clip_start, joined, padded, shown, soft, spread, width_of
from ..page import BLANK, Key, Page, Row, Tab, chip
from ..scene import Scene
from ..widgets import facts, heading, line_counts, note

_BADGE_CELLS = len(" writing ")
_AT_ONCE = 3  # Lines that "Now" has, so that the tree below it never moves.


class TreeTab(Tab):
    title, color = "Tree", "orange"

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self.whole = False
        self._all_open: bool | None = None  # None: open where something was touched.
        self._opened: dict[str, bool] = {}
        self._folders: dict[str, Folder] = {}
        self._exists: dict[str, tuple[object, bool]] = {}

    def _everything(self) -> Outcome[list[str]]:
        scene = self.scene
        root, read = scene.root, project_files if scene.checkout else files_under
        if not self.whole:
            return Outcome()
        return scene.background.get(
            "files", (root, scene.git().serial, scene.refreshes), lambda _: read(root)
        )

    def stamp(self) -> object:
        return (
            self.scene.session.version,
            self.scene.git().serial,
            self._everything().serial,
            self.scene.older_touches().serial,
        )

    def _changed(self) -> dict[str, ChangedFile]:
        """By git. Where there is none, by the edit tools."""
        scene, edited = self.scene, self.scene.session.transcripts.book.edited
        if not scene.git().value:
            return edited
        inside = f"{scene.root.rstrip('/')}/"
        return {
            path: file for path, file in edited.items() if not path.startswith(inside)
        } | scene.git_files()

    def _touched(self, changed: dict[str, ChangedFile]) -> dict[str, Touched]:
        """A command's word counts as a file if it is one, or is about to be."""

        def is_file(path: str, touched: Touched) -> bool:
            asked = (touched.last.id, touched.last.status)
            if self._exists.get(path, (None,))[0] != asked:
                is_coming = (
                    touched.last_wrote and touched.last.status == "running" and not os.path.isdir(path)
                )
                self._exists[path] = (asked, is_coming or os.path.isfile(path))
            return self._exists[path][1]

        has_folder = os.path.isdir(self.scene.root)
        return {
            path: each
            for path, each in self.scene.touched().items()
            if each.is_sure or path in changed or is_file(path, each) or (each.writes and not has_folder)
        }

    def _is_open(self, node: Folder) -> bool:
        return bool(self.filter) or self._opened.get(
            node.path, node.marked if self._all_open is None else self._all_open
        )

    def own_keys(self) -> list[Key]:
        def toggle(_selected: str) -> None:
            self.whole = not self.whole

        def all_to(is_open: bool, _selected: str) -> None:
            self._all_open, self._opened = is_open, {}

        def fold(is_open: bool, selected: str) -> None:
            if selected in self._folders:
                self._opened[self._folders[selected].path] = is_open

        def refresh(_selected: str) -> None:
            self.scene.refreshes += 1

        return [
            Key("a", "touched only" if self.whole else "whole project", toggle),
            Key("x", "unfold all", partial(all_to, True)),
            Key("r", "fold all", partial(all_to, False)),
            Key("KEY_RIGHT", "unfold", partial(fold, True), hinted=False),
            Key("KEY_LEFT", "fold", partial(fold, False), hinted=False),
            Key("g", "ask git again", refresh, hinted=False),
        ]

    def rows(self, width: int) -> list[Row]:
        scene, changed = self.scene, self._changed()
        touched, everything, root = self._touched(changed), self._everything(), scene.root.rstrip("/")
        marked = changed.keys() | touched.keys()
        others = {f"{root}/{name}" for name in everything.value or ()} - marked
        if self.filter:
            marked, others = (
                {path for path in each if self.matches(scene.relative(path))} for each in (marked, others)
            )
        tree = FileTree(root, marked, changed, others)
        chips = [
            chip("touched", "a" if self.whole else "", not self.whole, self.color),
            chip("all", "" if self.whole else "a", self.whole, self.color),
        ]
        rows = [*self._branch(changed, width), *self._now(touched, width)]
        rows += [BLANK, Row([*chips, Span(" " + "─" * max(0, width - width_of(chips) - 1), "faint")])]
        nodes = list(islice(tree.walk(self._is_open), self.most))
        self._folders = {f"folder:{folder.path}": folder for _, _, folder in nodes if folder}
        line = partial(self._file_line, changed, touched, width)
        rows += [
            Row(partial(self._folder_line, depth, name, folder, width), f"folder:{folder.path}")
            if folder
            else Row(partial(line, depth, name), name)
            for depth, name, folder in nodes
        ]
        if not self.scene.checkout and len(everything.value or ()) >= MAX_FILES:
            rows += note(f"Outside git, only the first {MAX_FILES:,} files are listed.", width)
        empty = "No file matches." if self.filter else "Nothing has been read or changed yet."
        return (
            rows if nodes and not everything.error else rows + note(shown(everything.error) or empty, width)
        )

    def _branch(self, changed: dict[str, ChangedFile], width: int) -> list[Row]:
        git, files = self.scene.git(), changed.values()
        counts = line_counts(sum(file.added or 0 for file in files), sum(file.removed or 0 for file in files))
        if not git.value:
            return facts([counts], width) + note(shown(git.error) or "Asking git…", width)
        status = git.value.status
        branch = Span(shown(status.branch or f"@{status.commit[:7]}"), "bold cyan")
        apart = [
            Span(f" {arrow}{count}", "amber")
            for arrow, count in (("↑", status.ahead), ("↓", status.behind))
            if count
        ]
        return facts(
            [[branch, *apart], soft(f"{len(changed)} changed" if changed else "clean"), counts], width
        )

    def _now(self, touched: dict[str, Touched], width: int) -> list[Row]:
        scene = self.scene
        since = scene.now - GLOW_S
        lit = [entry for entry in touched.items() if (entry[1].last.ended_at or scene.now) > since]
        lit.sort(key=lambda entry: -entry[1].glow(scene.now))

        def line(index: int) -> Line:
            glowing = [entry for entry in lit if entry[1].glow(scene.now)]
            if index >= len(glowing):
                return [soft("No file is in use.")] if index == 0 else []
            if index == _AT_ONCE - 1 and len(glowing) > _AT_ONCE:
                return [soft(f"… and {counted(len(glowing) - index, 'more file')}")]
            path, each = glowing[index]
            badge, name = _badge(each, scene), shown(scene.relative(path))
            by = soft(who(each.last.agent_id, scene))
            room = width - _BADGE_CELLS - 1
            by = by._replace(text=clip(by.text, max(room // 3, room - cells_of(name) - 1)))
            name = clip_start(name, room - cells_of(by.text) - 1)
            return spread([*padded([badge], _BADGE_CELLS), Span(f" {name}")], [by], width)

        return [*heading("Now", width), *(Row(partial(line, index)) for index in range(_AT_ONCE))]

    def _folder_line(self, depth: int, name: str, folder: Folder, width: int) -> Line:
        title = f"{_indent(depth, width)}{'▾' if self._is_open(folder) else '▸'} {shown(name)}/"
        counts = line_counts(folder.added, folder.removed)
        return spread([Span(title, "blue" if folder.marked else "soft")], [*counts, Span("  ")], width)

    def _file_line(
        self, changed: dict[str, ChangedFile], touches: Files, width: int, depth: int, path: str
    ) -> Line:
        file, touched, now = changed.get(path), touches.get(path), self.scene.now
        style = "" if file or (touched and touched.writes) else "soft"
        counts, state = line_counts(file.added, file.removed) if file else [], Span("")
        if touched and (glow := touched.glow(now)):
            color = "orange" if touched.last_wrote else "purple"
            style = f"bold {color}" if glow > 0.6 else color if glow > 0.25 else ""
            state = _badge(touched, self.scene)
        elif touched and not file:
            state = soft("edited" if touched.writes else f"read {touched.reads}×".removesuffix(" 1×"))
        right = joined([state if width >= 44 or not counts else None, counts], width, Span("  "))
        name = [Span(f"{_indent(depth, width)}  "), Span(shown(path.rpartition("/")[2]), style)]
        return spread(name, [*right, Span(" "), letter(file.letter if file else "")], width)

    def open(self, key: str) -> Page | None:
        scene = self.scene
        if node := self._folders.get(key):
            self._opened[node.path] = not self._is_open(node)
        elif file := self._changed().get(key):
            return (
                GitPage(scene, key)
                if file.git
                else EditsPage(scene, key, lambda: scene.session.transcripts.book.edits)
            )
        return None

    def file(self, key: str) -> tuple[str, int] | None:
        return (key, 1) if key.startswith("/") else None

    def text(self, key: str) -> str:
        return self._folders[key].path.lstrip("/") if key in self._folders else self.scene.relative(key)

    def data(self) -> Json:
        scene, changed, git = self.scene, self._changed(), self.scene.git()
        touched, status = self._touched(changed), git.value and git.value.status
        files: list[Json] = []
        for path in sorted(changed.keys() | touched.keys()):
            file, each = changed.get(path) or ChangedFile(path, ""), touched.get(path)
            is_open = each and each.glow(scene.now) == 1
            files.append(
                {
                    "path": scene.relative(path),
                    "status": file.letter or None,
                    "added": file.added,
                    "removed": file.removed,
                    "reads": each.reads if each else 0,
                    "writes": each.writes if each else 0,
                    "now": ("writing" if each.last_wrote else "reading")
                    if each and is_open and not scene.session.is_asking(each.last)
                    else None,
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


def _badge(touched: Touched, scene: Scene) -> Span:
    now = scene.now
    if scene.session.is_asking(touched.last):
        return Span(" waiting ", "chip-amber")
    color, glow = "orange" if touched.last_wrote else "purple", touched.glow(now)
    if glow == 1:
        return Span(" writing " if touched.last_wrote else " reading ", f"chip-{color}")
    verb = "wrote" if touched.last_wrote else "read"
    return Span(f"{verb} {max(0, int(touched.ago_s(now)))}s", color if glow > 0.4 else "soft")
