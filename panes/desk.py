"""The tabs of one session, and the frame that shows one of them. Nothing here touches a terminal."""

from dataclasses import dataclass

from ..reports.board import Board
from ..state.log import log
from . import session_rows
from .background import Background
from .catalog import OF_A_SESSION
from .header import summary_line, tabs_line
from .help import hints
from .line import Line, Span, clip_start, padded, shown, soft, wrapped
from .scene import Scene
from .tabs.diffs import DiffsTab
from .tabs.sessions import SessionsTab
from .view import View

_SIDE_BY_SIDE_FROM = 90


@dataclass(frozen=True)
class Area:
    """Where a view is in the frame."""

    view: View
    top: int
    left: int
    height: int
    width: int

    def holds(self, row: int, column: int) -> bool:
        return 0 <= row - self.top < self.height and 0 <= column - self.left < self.width


class Desk:
    def __init__(self, tab: str, source: str = "session", stuck_after_s: float | None = None) -> None:
        self.tab, self._source, self._stuck_after_s = tab, source, stuck_after_s
        self.scene: Scene | None = None
        self.board: Board | None = None  # Of every session, once their tab has been shown.
        self.banner: list[Line] = []  # Above all else.
        self.lacking: dict[str, str] = {}  # Tabs that cannot be shown, and why.
        self.absence = ""  # Why there is no session.
        self.message = Span("")  # In the footer, until the next key.
        self.is_typing = False
        self.hasty_items: int | None = None  # Enough to fill the screen, if `complete` follows each frame.
        self.areas: list[Area] = []
        self.lines: list[Line] = []
        self._stacks: dict[str, list[View]] = {}
        self._preview: View | None = None

    def show(self, scene: Scene) -> None:
        self._stacks = {name: stack for name, stack in self._stacks.items() if name not in OF_A_SESSION}
        self.scene, self._preview, self.is_typing = scene, None, False
        scene.stuck_after_s = self._stuck_after_s

    def show_board(self, board: Board, background: Background) -> None:
        self.board, self._stacks["sessions"] = board, [View(SessionsTab(board, background))]

    @property
    def stack(self) -> list[View]:
        """The tab, and the details that were opened from it. Empty with no session."""
        if self.tab not in OF_A_SESSION or self.tab in self.lacking:
            return self._stacks.get(self.tab, [])
        if self.scene and self.tab not in self._stacks:
            page = OF_A_SESSION[self.tab](self.scene)
            if isinstance(page, DiffsTab):
                page.source = self._source
            page.most = self.hasty_items
            self._stacks[self.tab] = [View(page)]
        return self._stacks[self.tab] if self.scene else []

    def complete(self) -> bool:
        """Lets a tab that has shown only its start make all its rows. Returns whether it had to."""
        view = next(iter(self._stacks.get(self.tab, ())), None)
        if view is None or view.page.most is None:
            return False
        view.page.most = None
        view.invalidate()
        return True

    def frame(self, width: int, height: int | None) -> list[Line]:
        """With no height, the whole page."""
        board = self.board if self.tab == "sessions" else None
        head = (
            session_rows.summary_line(board, width)
            if board
            else summary_line(self.scene, width, self.tab == "team" and not self.lacking)
        )
        top, shown_of = [head, tabs_line(self.tab, width)], board or self.scene
        problems = [*self.scene.session.problems] if self.scene and not board else []
        problems += [f"config.toml: {each}" for each in shown_of.settings.problems[:1]] if shown_of else []
        notes = [
            [Span(f" {line}", "amber")]
            for each in problems
            for line in wrapped(f"▲ {shown(each)}", width - 2)
        ]
        stack = self.stack
        if stack:
            page = stack[-1].page
            stack[-1].prepare(self._list_width(stack[-1], width))
            self.message, page.said = page.said or self.message, None
        top += [*notes[: height and max(1, height // 6)], self._rule(width)]
        top = top[1:2] if height is not None and height < 7 else [*self.banner, *top]
        room = None if height is None else max(0, height - len(top) - 1)
        if stack:
            body = self._body(stack[-1], len(top), width, room)
        else:
            body = [
                [],
                *(
                    [soft(f" {line}")]
                    for line in wrapped(shown(self.lacking.get(self.tab, self.absence)), width - 2)
                ),
            ]
            body = body if room is None else [*body, *[[]] * room][:room]
        footer = [
            span._replace(style=f"on-footer {span.style}") for span in padded(self._footer(width), width)
        ]
        lines = [*top, *body, *([footer] if height else [])]
        self.lines = [padded(line, width) for line in lines[:height]]
        return self.lines

    def _rule(self, width: int) -> Line:
        crumbs = " › ".join(view.page.title for view in self.stack[1:])
        start = [Span("─", "faint"), Span(f" ← {crumbs} ", "soft", "KEY_ESCAPE")] if crumbs else []
        return [*start, Span("─" * max(0, width - sum(len(span.text) for span in start)), "faint")]

    def _previewed(self, view: View) -> View | None:
        try:
            page = view.page.preview(view.selected)
        except Exception as error:
            log("pane", error)
            page = None
        if page is None or self._preview is None or self._preview.page is not page:
            self._preview = page and View(page)
        return self._preview

    def _list_width(self, view: View, width: int) -> int:
        is_beside = width >= _SIDE_BY_SIDE_FROM and not view.page.is_table and self._previewed(view)
        return max(36, min(52, width // 3)) if is_beside else width

    def _body(self, view: View, top: int, width: int, height: int | None) -> list[Line]:
        left = self._list_width(view, width)
        view.prepare(left)
        preview = self._previewed(view)
        upper = len(view.rows)
        if height is not None:
            upper = min(upper, height * (3 if view.page.is_table else 2) // 5)
        if preview:
            preview.page.height = height and height - upper - 1
            preview.prepare(width - left - 1 if left < width else width)
        if preview and left < width:
            height = max(len(view.rows), len(preview.rows)) if height is None else height
            self.areas = [
                Area(view, top, 0, height, left),
                Area(preview, top, left + 1, height, width - left - 1),
            ]
            sides = (area.view.lines(area.width, height) for area in self.areas)
            return [[*first, Span("│", "faint"), *second] for first, second in zip(*sides, strict=True)]
        if preview and (height is None or height >= 10):
            lower = len(preview.rows) if height is None else height - upper - 1
            self.areas = [Area(view, top, 0, upper, width), Area(preview, top + upper + 1, 0, lower, width)]
            return [*view.lines(width, upper), [Span("─" * width, "faint")], *preview.lines(width, lower)]
        self.areas = [Area(view, top, 0, len(view.rows) if height is None else height, width)]
        return view.lines(width, self.areas[0].height)

    def _footer(self, width: int) -> Line:
        page = self.stack[-1].page if self.stack else None
        if self.message.text:
            return [Span(" "), self.message]
        if page and page.question:
            label, text = f" {page.question.label}: ", page.question.text
            return [
                Span(label, "bold blue"),
                Span(clip_start(text, width - len(label) - 2)),
                Span("█", "blue"),
                soft("  Enter keeps it"),
            ]
        if page and (self.is_typing or page.filter):
            end = (
                [Span("█", "blue"), soft("  Enter keeps it")] if self.is_typing else [soft("  Esc clears it")]
            )
            return [Span(" / ", "bold blue"), Span(page.filter[-(width - 6) :]), *end]
        if not page:
            return [Span(" q", "bold", "q"), soft(" close")]
        return hints(page.own_keys(), len(self.stack) > 1, self.stack[-1].has_choices, width)
