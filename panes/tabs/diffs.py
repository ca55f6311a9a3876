"""The Diffs tab: what changed, file by file, and the keys that review it."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

from ...changes.review import Comment, changing
from ...config.errors import CockpitError
from ...sessions.detail.changed_files import ChangedFile
from ...sessions.detail.records import ToolCall
from ...sessions.detail.turns import Turn
from ...sessions.live.command_effects import WRITES, effect_of
from ...state.codec import Json
from ...system.git.branches import start_of
from ...text.numbers import counted
from ..details.diff import DiffPage
from ..details.git_diff import GitPage
from ..details.session_diff import EditsPage
from ..diff_notes import Notes, notes_on
from ..page_data import PageData
from ..reviewing import Reviewing
from ..rows.file_tree import FileTree, letter
from ..rows.overlaps import overlap_rows
from ..tab import Tab
from ..ui.line import GAP, Line, Span, shown, soft, spread
from ..ui.page import Key, Page, Question, Row, chip
from ..ui.widgets import facts, line_counts, note, placeholder, squares

SOURCES = {"s": "session", "t": "turn", "g": "git", "B": "branch"}
_BY_GIT = ("git", "branch")


class DiffsTab(Tab):
    color = "green"
    source = "session"
    turn_number = 0  # 0 follows the last turn that changed a file.
    _previewed: tuple[object, DiffPage] | None = None
    _listed: Sequence[str] = ()
    _newest = ""

    def __init__(self, data: PageData) -> None:
        super().__init__(data)
        self._reviewing = Reviewing(self, data)
        self._seen: tuple[object, frozenset[str]] = (None, frozenset())
        self._followed: tuple[object, Turn | None] = (None, None)

    def _turn(self) -> Turn | None:
        """None unless the source is a turn."""
        turns = self.session.turns if self.source == "turn" else []
        if not turns or 0 < self.turn_number <= len(turns):
            return turns[self.turn_number - 1] if turns else None
        if self._followed[0] != (signature := (self.session.version, self.data.findings().serial)):
            self._followed = (signature, self._last_with_changes(turns))
        return self._followed[1]

    def _last_with_changes(self, turns: list[Turn]) -> Turn:
        found = self.data.work.found
        writers = {call for steps in found.by_commands.values() for step in steps for call in step.calls}

        def writes(call: ToolCall) -> bool:
            is_unseen = (
                self.session.alive
                and call.kind == "command"
                and call.id not in found.watched
                and call.status != "denied"
            )
            return bool(call.change) or call in writers or (is_unseen and effect_of(call.subject) == WRITES)

        return next((turn for turn in reversed(turns) if any(map(writes, turn.calls))), turns[-1])

    def _calls(self) -> list[ToolCall] | None:
        """None for all of the session's."""
        turn = self._turn()
        return None if self.source == "session" else turn.calls if turn else []

    def _files(self) -> dict[str, ChangedFile]:
        if self.source in _BY_GIT:
            return self.data.git_files(self.source)
        self.data.findings()
        return self.data.work.files(self._calls())

    def _notes(self) -> Notes | None:
        turn = self._turn()
        return (
            Notes()
            if self.source in _BY_GIT
            else notes_on(self.data, turn.number if turn else 0, self._calls())
        )

    def _still_seen(self) -> frozenset[str]:
        review = self.data.review
        if self._seen[0] != (signature := (int(self.data.now), self.session.version, review.seen)):
            self._seen = (signature, frozenset(filter(review.is_seen, review.seen)))
        return self._seen[1]

    def stamp(self) -> object:
        data, keeper = self.data, self.session.watcher.keeper
        overlaps = [vars(each) for each in (*keeper.collisions, *keeper.conflicts)]
        common = (data.review, self._still_seen(), overlaps, self.session.alive)
        if self.source in _BY_GIT:
            return common, data.git(self.source).serial
        return (
            common,
            data.findings().serial,
            self._notes(),
            data.work,
            len(self.tool_calls.edits),
            len(self.session.turns),
        )

    def own_keys(self) -> list[Key]:
        def choose(source: str, _selected: str) -> None:
            self.source, self.turn_number = source, 0
            self.data.refreshes += source in _BY_GIT

        def other_turn(step: int, _selected: str) -> None:
            if self.source != "turn":
                self.source, step = "turn", 0
            turn = self._turn()
            self.turn_number = max(1, min(len(self.session.turns), turn.number + step if turn else 0))

        def other_file(step: int, selected: str) -> str | None:
            path, listed = selected or self._newest, self._listed
            return listed[(listed.index(path) + step) % len(listed)] if path in listed else None

        def comment(path: str) -> None:
            self._reviewing.ask_for_comment(Comment(path, 0, []))

        reviewing, has_files, notes = self._reviewing, bool(self._listed), self._notes()
        return [
            Key(
                "P",
                "put back",
                self._on(reviewing.put_back),
                bool(notes and notes.overwritten),
            ),
            *reviewing.keys(),
            Key("m", "seen", self._on(reviewing.toggle_seen), has_files),
            Key("u", "undo file", self._on(reviewing.undo_file), has_files),
            Key("U", "undo turn", self._undo_turn, has_files and self.source == "turn"),
            Key("o", "other base", self._ask_for_base, self.source == "branch"),
            *(Key(key, name, partial(choose, name), name != self.source) for key, name in SOURCES.items()),
            Key("[", "earlier turn", partial(other_turn, -1), self.source == "turn"),
            Key("]", "later turn", partial(other_turn, 1), self.source == "turn"),
            Key("c", "comment on the file. For a line, open the file first", self._on(comment), hinted=False),
            Key("n", "next file", partial(other_file, 1), hinted=False),
            Key("p", "previous file", partial(other_file, -1), hinted=False),
        ]

    def _on(self, act: Callable[[str], None]) -> Callable[[str], str]:
        def on_key(selected: str) -> str:
            if not (path := selected or self._newest):
                raise CockpitError("there is no file to act on")
            act(path)
            return path

        return on_key

    def _undo_turn(self, _selected: str) -> None:
        """From another source, the turn that `t` would show."""
        self.source = "turn"
        if not (turn := self._turn()):
            raise CockpitError("the session has had no turn")
        self._reviewing.undo_turn(turn)

    def _ask_for_base(self, _selected: str) -> None:
        self.data.refuse_in_a_replay()

        def choose(text: str) -> None:
            if not (checkout := self.data.checkout):
                raise CockpitError("this is not a git repository")
            if text.strip():
                start_of(checkout.root, text.strip())
            with changing(self.session.id) as review:
                review.base, self.data.base, self.source = text.strip(), "", "branch"

        self.question = Question(
            "Base", self.data.base or self.data.review.base, choose, "Empty is the main branch"
        )

    def _head(self, files: dict[str, ChangedFile], tree: FileTree, notes: Notes, width: int) -> list[Row]:
        data, keeper, seen = self.data, self.session.watcher.keeper, len(self._still_seen() & files.keys())
        chips = [chip(source, key, source == self.source, self.color) for key, source in SOURCES.items()]
        totals = [soft(counted(len(files), "file") + " "), *line_counts(tree.top.added, tree.top.removed)]
        comments = Span(
            f"✎ {counted(len(data.review.comments), 'comment')}" * bool(data.review.comments), "pink", "S"
        )
        rows = facts(
            [
                chips,
                totals if files else None,
                Span("? maybe more" * bool(files and notes.missing), "amber"),
                Span(f"✓ {seen} seen" * bool(seen), "green"),
                comments,
            ],
            width,
            GAP,
        )
        if turn := self._turn():
            arrows = [Span("← ", "blue", "["), Span(str(turn.number), "bold"), Span(" → ", "blue", "]")]
            rows.append(Row([*arrows, soft(shown(turn.first.prompt))]))
        if self.source == "branch" and (changes := data.git("branch").value) and (start := changes.start):
            rows.append(
                Row([soft("since "), Span(shown(start.base), "cyan", "o"), soft(f" at {changes.base[:7]}")])
            )
        if self.session.alive:
            rows += overlap_rows(keeper.collisions, keeper.conflicts, width)
        for path, by in notes.overwritten[:1]:
            more = f" and {len(notes.overwritten) - 1} more" * (len(notes.overwritten) > 1)
            rows += note(
                shown(f"▲ {by or 'Someone'} overwrote lines in {path.rpartition('/')[2]}{more}"), width, "red"
            )
        problems = (data.review_problem, "" if self.source in _BY_GIT else data.findings().error)
        return rows + [row for each in problems if each for row in note(shown(each), width, "red")]

    def rows(self, width: int) -> list[Row]:
        data, files, known = self.data, self._files(), self._notes()
        if self.filter:
            files = {path: file for path, file in files.items() if self.matches(data.relative(path))}
        tree, notes = FileTree(data.root, files, files), known or Notes()
        self._newest = max(files, key=lambda path: files[path].changed_at, default="")
        rows = self._head(files, tree, notes, width)
        nodes = list(islice(tree.walk(lambda _: True), self.max_items))
        self._listed = [path for _, path, folder in nodes if not folder]
        line = partial(
            _line, notes, self._still_seen(), Counter(each.path for each in data.review.comments), width
        )
        rows += [
            Row([soft(f"{_indent(depth)}▾ {shown(name)}")])
            if folder
            else Row(partial(line, depth, files[name]), name)
            for depth, name, folder in nodes
        ]
        if not files and (why := self._why_empty(known)):
            rows += placeholder(why, width)
        hint = " Press g or B for what git sees." * bool(data.checkout)
        return rows + (placeholder(" ".join(notes.missing) + hint, width) if notes.missing else [])

    def _why_empty(self, notes: Notes | None) -> str:
        if self.source in _BY_GIT and not (git := self.data.git(self.source)).value:
            return shown(git.error) or "Asking git…"
        if self.filter:
            return "No file matches."
        if self.source in _BY_GIT:
            return "Nothing differs from " + (
                "HEAD." if self.source == "git" else "the base. o picks another, such as HEAD~3."
            )
        if not notes or notes.is_awaited:
            return "Looking for changes…"
        if notes.missing:
            return ""
        if notes.may_have_written:
            return "No change was seen. Ignored files, submodules and other folders are not watched."
        return (
            "This turn wrote no file."
            if self.source == "turn"
            else "Nothing is written yet. Press g for all that git sees."
        )

    def open(self, key: str) -> DiffPage:
        return (
            GitPage(self.data, key, self.source)
            if self.source in _BY_GIT
            else EditsPage(self.data, key, self._calls)
        )

    def preview(self, key: str) -> Page | None:
        """The selected file's diff, or else the diff of the file that changed last."""
        if not (path := key or self._newest):
            return None
        turn = self._turn()
        signature = (path, self.source, turn and turn.number)
        if not self._previewed or self._previewed[0] != signature:
            self._previewed = (signature, self.open(path))
        return self._previewed[1]

    def default_key(self) -> str:
        return self._newest

    def file(self, key: str) -> tuple[str, int] | None:
        page = self.preview(key)
        return page and page.file("")

    def text(self, key: str) -> str:
        return self.data.relative(key or self._newest)

    def to_json(self) -> Json:
        data, files, turn, notes = self.data, self._files(), self._turn(), self._notes() or Notes()
        git = data.git(self.source) if self.source in _BY_GIT else None
        start = git and git.value and git.value.start
        return {
            "source": self.source,
            "turn": turn and turn.number,
            "base": start and {"name": shown(start.base), "commit": start.commit},
            "error": shown(git.error if git else data.findings().error) or None,
            "files": [
                {
                    "path": data.relative(path),
                    "status": file.letter,
                    "added": file.added,
                    "removed": file.removed,
                }
                for path, file in sorted(files.items())
            ],
            "unknown": list(notes.missing),
            "unsure": sorted(map(data.relative, notes.unsure)),
            "undone": sorted(map(data.relative, notes.undone)),
            "overwritten": [
                {"path": data.relative(path), "by": by or None} for path, by in notes.overwritten
            ],
            "seen": sorted(map(data.relative, self._still_seen() & files.keys())),
            "comments": [
                {
                    "path": data.relative(each.path),
                    "line": each.line or None,
                    "quote": each.quote,
                    "text": each.text,
                }
                for each in data.review.comments
            ],
        }


def _indent(depth: int) -> str:
    return " " * min(depth, 6)


def _line(
    notes: Notes, seen: frozenset[str], comments: Counter[str], width: int, depth: int, file: ChangedFile
) -> Line:
    path = file.path
    right = [soft("binary")] if file.git and file.git.binary else line_counts(file.added, file.removed)
    if path in notes.undone:
        right = [Span("↶ undone", "cyan")]
    elif file.added is not None:
        right += [Span(" "), *squares(file.added, file.removed or 0)]
    marks = [
        Span("▲ " * any(each == path for each, _ in notes.overwritten), "red"),
        Span("? " * (path in notes.unsure), "amber"),
        Span(f"✎{comments[path]} " * bool(comments[path]), "pink"),
        Span("✓ " * (path in seen), "green"),
    ]
    name = Span(f" {shown(path.rpartition('/')[2])}", "soft" if path in seen or path in notes.undone else "")
    return spread([Span(_indent(depth)), letter(file.letter), name], [*marks, *right], width)
