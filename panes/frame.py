"""Lays out the header, the current page and the footer as lines. Nothing here touches a terminal."""

from typing import NamedTuple

from msgspec import Struct

from ..config.features import TAB_TABLE
from ..reports.session_list import SessionList
from ..sessions.ref import SessionRef
from ..state.log import log
from ..text.cells import clip, clip_start
from ..text.clean import printable_line
from .background import Background
from .catalog import TAB_CLASSES
from .header import summary_line, tabs_line
from .help import hints
from .page_data import PageData
from .rows import session
from .tab import Tab
from .tabs.diffs import DiffsTab
from .tabs.sessions import SessionsTab
from .ui.line import Line, Span, cells_of, filled, padded, shown, soft, wrapped
from .ui.page import Page
from .ui.viewport import Viewport

_SIDE_BY_SIDE_FROM = 90


class Area(NamedTuple):
    """A viewport's place in the frame."""

    view: Viewport
    top: int
    left: int
    height: int
    width: int

    def holds(self, row: int, column: int) -> bool:
        return 0 <= row - self.top < self.height and 0 <= column - self.left < self.width


class Frame(Struct):
    tab: str
    source: str = "session"  # Of the diffs.
    stuck_after_s: float | None = None
    base: str = ""  # Of the branch view.
    data: PageData | None = None
    session_list: SessionList | None = None  # Set once the Sessions tab has been shown.
    followed: SessionRef | None = None  # The row of the Sessions tab that the other tabs show.
    banner: list[Line] = []  # Drawn above the header.
    lacking: dict[str, str] = {}  # Tabs that cannot be shown, and why.
    why_no_session: str = ""  # Shown in place of a page.
    message: Span | None = None  # Shown in the footer until the next key.
    is_typing: bool = False
    # A new tab first builds only so many items, enough to fill the screen. `complete` builds the rest.
    first_frame_items: int | None = None
    areas: list[Area] = []
    lines: list[Line] = []
    _stacks: dict[str, list[Viewport]] = {}
    _preview: Viewport | None = None

    def show(self, data: PageData) -> None:
        self._stacks = {name: stack for name, stack in self._stacks.items() if name == "sessions"}
        self.data, self._preview, self.is_typing = data, None, False
        data.stuck_after_s, data.base = self.stuck_after_s, self.base

    def follow(self, ref: SessionRef | None) -> None:
        is_shown = self.data and ref and self.data.session.id == ref.id
        if not is_shown and (ref or self.followed):
            self.followed, self.data, self.why_no_session = ref, None, ""

    def follow_selected(self, only_if_chosen: bool) -> None:
        """Tab also passes through the Sessions tab, where the first row is selected by itself."""
        view = next(iter(self._stacks.get("sessions", ())), None)
        entry = view and self.session_list and self.session_list.entry(view.selected)
        if view and entry and (view.is_chosen or not only_if_chosen):
            self.follow(entry.origin.ref)

    def show_session_list(self, session_list: SessionList, background: Background) -> None:
        self.session_list = session_list
        self._open("sessions", SessionsTab(session_list, background))

    def _open(self, tab: str, page: Page) -> None:
        page.title, self._stacks[tab] = TAB_TABLE[tab][0], [Viewport(page)]

    @property
    def stack(self) -> list[Viewport]:
        """The current tab, and the details that were opened from it. Empty if there is no session."""
        if not issubclass(kind := TAB_CLASSES[self.tab], Tab) or self.tab in self.lacking:
            return self._stacks.get(self.tab, [])
        if self.data and self.tab not in self._stacks:
            self._open(self.tab, page := kind(self.data))
            page.max_items = self.first_frame_items
            if isinstance(page, DiffsTab):
                page.source = self.source
        return self._stacks[self.tab] if self.data else []

    def complete(self) -> bool:
        """Lets a tab that built only its first rows build them all. Returns whether any were held back."""
        view = next(iter(self._stacks.get(self.tab, ())), None)
        if view is None or view.page.max_items is None:
            return False
        view.page.max_items = None
        view.invalidate()
        return True

    def render(self, width: int, height: int | None) -> list[Line]:
        """The frame's lines. With no height, the whole page."""
        session_list = self.session_list if self.tab == "sessions" else None
        if session_list:
            head, problems = session.summary_line(session_list, width), list[str]()
        else:
            head = summary_line(self.data, width, self.tab == "team" and not self.lacking)
            problems = [*self.data.session.problems] if self.data else []
        top, source = [head, tabs_line(self.tab, width)], session_list or self.data
        problems += [f"config.toml: {each}" for each in source.settings.problems[:1]] if source else []
        notes = [line for each in problems for line in _notice(f"▲ {shown(each)}", width, "amber")]
        stack = self.stack
        if stack:
            page = stack[-1].page
            stack[-1].prepare(self._list_width(stack[-1], width))
            self.message, page.message = page.message or self.message, None
        top += [*notes[: height and max(1, height // 6)], self._rule(width)]
        top = top[1:2] if height is not None and height < 7 else [*self.banner, *top]
        footer = [filled(line, width, "footer") for line in self._footer_lines(width, height)]
        room = None if height is None else max(0, height - len(top) - len(footer))
        if stack:
            body = self._body(stack[-1], len(top), width, room)
        else:
            body = [[], *_notice(shown(self.lacking.get(self.tab, self.why_no_session)), width, "soft")]
            body = body if room is None else [*body, *[[]] * room][:room]
        keys = self._footer_lines(width, height)  # Again, since a key can depend on what was drawn.
        if len(keys) == len(footer):
            footer = [filled(line, width, "footer") for line in keys]
        lines = [*top, *body, *footer]
        self.lines = [padded(line, width) for line in lines[:height]]
        return self.lines

    def press_at(self, row: int, column: int) -> str:
        """What a click on that cell does."""
        for span in self.lines[row] if 0 <= row < len(self.lines) else ():
            if (column := column - cells_of(span.text)) < 0:
                return span.press
        return ""

    def _rule(self, width: int) -> Line:
        crumbs = " › ".join(view.page.title for view in self.stack[1:])
        start = [Span("─", "faint"), Span(f" ← {crumbs} ", "soft", "KEY_ESCAPE")] if crumbs else []
        return [*start, Span("─" * max(0, width - sum(len(span.text) for span in start)), "faint")]

    def _previewed(self, view: Viewport) -> Viewport | None:
        try:
            page = view.page.preview(view.selected)
        except Exception as error:
            log("pane", error)
            page = None
        if page is None or self._preview is None or self._preview.page is not page:
            self._preview = page and Viewport(page)
        return self._preview

    def _list_width(self, view: Viewport, width: int) -> int:
        is_beside = width >= _SIDE_BY_SIDE_FROM and not view.page.is_table and self._previewed(view)
        return max(36, min(52, width // 3)) if is_beside else width

    def _body(self, view: Viewport, top: int, width: int, height: int | None) -> list[Line]:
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
            beside = Area(preview, top, left + 1, height, width - left - 1)
            self.areas = [Area(view, top, 0, height, left), beside]
            sides = (area.view.lines(area.width, height) for area in self.areas)
            return [[*first, Span("│", "faint"), *second] for first, second in zip(*sides, strict=True)]
        if preview and (height is None or height >= 10):
            lower = len(preview.rows) if height is None else height - upper - 1
            self.areas = [Area(view, top, 0, upper, width), Area(preview, top + upper + 1, 0, lower, width)]
            return [*view.lines(width, upper), [Span("─" * width, "faint")], *preview.lines(width, lower)]
        self.areas = [Area(view, top, 0, len(view.rows) if height is None else height, width)]
        return view.lines(width, self.areas[0].height)

    def _footer_lines(self, width: int, height: int | None) -> list[Line]:
        """A failure is wrapped, since its end often says what to do. Typed text stays in view."""
        message = self.message
        if not (height and message and message.text):
            return [self._footer(width)] if height else []
        most = max(1, min(4, height // 5)) if message.style == "red" else 1
        lines = wrapped(message.text, width - 2)
        lines[most - 1 :] = [" ".join(lines[most - 1 :])] if lines[most - 1 :] else []
        is_asking = self.stack and self.stack[-1].page.question
        return [[Span(" "), message._replace(text=line)] for line in lines] + [self._footer(width)] * bool(
            is_asking
        )

    def _footer(self, width: int) -> Line:
        page = self.stack[-1].page if self.stack else None
        if not page:
            return [Span(" q", "bold", "q"), soft(" close")]
        cursor = [Span("█", "blue"), soft("  Enter keeps it")]
        if page.question:
            question = page.question
            label = f" {clip(question.label, width // 2)}: "
            text = printable_line(question.text[-width:].replace("\n", "↵"))
            text = clip_start(text, width - cells_of(label) - 2)
            return [Span(label, "bold blue"), Span(text), cursor[0], soft(f"  {question.hint}")]
        if self.is_typing or page.filter:
            end = cursor if self.is_typing else [soft("  Esc clears it")]
            return [Span(" / ", "bold blue"), Span(page.filter[-(width - 6) :]), *end]
        return hints(page, len(self.stack) > 1, self.stack[-1].has_choices, width)


def _notice(text: str, width: int, style: str) -> list[Line]:
    return [[Span(f" {line}", style)] for line in wrapped(text, width - 2)]
