"""The Inventory tab: what is installed in Claude Code, and which of it is active in the session."""

import os
from functools import partial

from ...clients.facts import SECTIONS, Inventory, Piece
from ...config import paths
from ...config.errors import CockpitError
from ...state.codec import Json
from ...text.numbers import tokens
from ..background import Outcome
from ..page_data import PageData
from ..tab import SessionPage, Tab
from ..ui.line import GAP, Line, Span, shown, soft, spread
from ..ui.page import BLANK, Key, Page, Row
from ..ui.widgets import facts, note, passage, placeholder, section

_TITLES = {"mcp": "MCP servers", "available": "Available to install"}
_MARKS = {True: Span("● ", "green"), False: soft("○ "), None: soft("? ")}
_REREAD_S = 30
_NOTHING = Inventory({name: [] for name in SECTIONS})


def _name(piece: Piece, data: PageData) -> str:
    return shown(paths.with_tilde(data.relative(piece.name)))


def _remark(piece: Piece) -> Span:
    if piece.shadowed_by:
        return Span(f"shadowed by the {shown(piece.shadowed_by)}", "amber")
    return Span(shown(piece.note), "red" if piece.note == "failed" else "cyan" if piece.active else "amber")


class InventoryTab(Tab):
    color = "pink"

    def __init__(self, data: PageData) -> None:
        super().__init__(data)
        self._folded = {"section:available", *(f"built-in:{name}" for name in SECTIONS)}
        self._pieces: dict[str, Piece] = {}

    def _inventory(self) -> Outcome[Inventory]:
        data, session = self.data, self.session
        notes = list(session.transcripts.main.setup_notes)

        def take(before: Inventory | None) -> Inventory:
            if not (found := session.setup.inventory(notes)):
                raise CockpitError(f"The set-up of {session.watcher.ref.client.title} cannot be listed here.")
            return before if before and before == found else found

        signature = (tuple(notes), len(session.turns), session.project, data.refreshes, data.now // _REREAD_S)
        return data.background.get("inventory", signature, take)

    def stamp(self) -> object:
        return self._inventory().serial

    def own_keys(self) -> list[Key]:
        def jump(step: int, selected: str) -> str:
            at = SECTIONS.index(selected.split(":")[1]) if selected else -(step > 0)
            return f"section:{SECTIONS[(at + step) % len(SECTIONS)]}"

        return [
            Key("]", "next section", partial(jump, 1)),
            Key("[", "previous section", partial(jump, -1), False),
            Key("u", "read again", self.read_again),
        ]

    def rows(self, width: int) -> list[Row]:
        outcome, self._pieces = self._inventory(), {}
        if not outcome.value:
            return placeholder(shown(outcome.error) or "Reading…", width)
        rows: list[Row] = []
        for path in outcome.value.unreadable:
            rows += note(f"▲ Not valid JSON: {shown(path)}", width, "amber")
        for name, everything in outcome.value.sections.items():
            pieces = list(filter(self._is_wanted, everything))
            if pieces or not self.filter:
                rows += self._section(name, pieces, width)
        return rows or placeholder("Nothing matches.", width)

    def _is_wanted(self, piece: Piece) -> bool:
        return self.matches(piece.name, piece.origin, piece.description, piece.kind)

    def _is_open(self, key: str) -> bool:
        return bool(self.filter) or key not in self._folded

    def _section(self, name: str, pieces: list[Piece], width: int) -> list[Row]:
        key, title = f"section:{name}", _TITLES.get(name, name.title())
        active = sum(bool(piece.active) for piece in pieces)
        has_active = pieces and name != "available"
        count = f"{active} of {len(pieces)} active" if has_active else str(len(pieces) or "none")
        head = f"{'▾' if self._is_open(key) else '▸'} {title} "
        rule = Span("─" * max(0, width - len(head) - len(count) - 1), "faint")
        rows = [Row([Span(head, "bold pink"), rule, soft(f" {count}")], key)]
        if not self._is_open(key):
            return rows
        built_in = [piece for piece in pieces if piece.origin == "built-in" and piece.kind != "output style"]
        more = f"built-in:{name}"
        for piece in pieces:
            if piece not in built_in:
                rows += self._piece(name, piece, width)
        if built_in and self._is_open(more):
            rows.append(Row([soft(f"▾ {len(built_in)} built-in")], more))
            rows += [row for piece in built_in for row in self._piece(name, piece, width)]
        elif built_in:
            names = shown(", ".join(piece.name for piece in built_in))
            rows.append(Row([soft(f"▸ {len(built_in)} built-in: {names}")], more))
        return [*rows, BLANK] if pieces else rows

    def _piece(self, name: str, piece: Piece, width: int) -> list[Row]:
        key = f"piece:{name}:{piece.origin} {piece.kind} {piece.name}"
        while key in self._pieces:  # Several hooks can have the same name.
            key += "+"
        self._pieces[key] = piece

        def title() -> Line:
            kind = [Span(f"{piece.kind} ", "purple")] if name == "other" else []
            size = f"~{tokens(piece.tokens)} " if piece.tokens else ""
            label = Span(_name(piece, self.data), "" if piece.active else "soft")
            left = [_MARKS[piece.active], *kind, label]
            return spread(left, [soft(size), Span(shown(piece.origin), "blue")], width)

        rows = [Row(title, key)]
        if piece.description:
            rows.append(Row(lambda: [soft(f"  {shown(piece.description)}")], key))
        if piece.shadowed_by or piece.note:
            rows.append(Row(lambda: [GAP, _remark(piece)], key))
        return rows

    def open(self, key: str) -> Page | None:
        if key in self._pieces:
            return PieceDetail(self.data, self._pieces[key])
        self._folded ^= {key}
        return None

    def file(self, key: str) -> tuple[str, int] | None:
        return PieceDetail(self.data, self._pieces[key]).file("") if key in self._pieces else None

    def text(self, key: str) -> str:
        return self._pieces[key].name if key in self._pieces else ""

    def to_json(self) -> Json:
        outcome = self._inventory()
        inventory = outcome.value or _NOTHING

        def described(piece: Piece) -> Json:
            texts = {"description": piece.description, "note": piece.note, "shadowed_by": piece.shadowed_by}
            texts |= {"kind": piece.kind, "path": piece.path}
            more = {name: shown(text, 1000) or None for name, text in texts.items()}
            size = None if piece.tokens is None else round(piece.tokens)
            named = {"name": shown(piece.name), "origin": shown(piece.origin), "active": piece.active}
            return {**named, **more, "tokens": size}

        sections = {name: list(map(described, pieces)) for name, pieces in inventory.sections.items()}
        return {
            "sections": sections,
            "unreadable": inventory.unreadable,
            "error": shown(outcome.error) or None,
        }


class PieceDetail(SessionPage):
    def __init__(self, data: PageData, piece: Piece) -> None:
        super().__init__(data)
        self._piece, self.title = piece, _name(piece, data)

    def rows(self, width: int) -> list[Row]:
        piece = self._piece
        state = {True: "active", False: "not active", None: "not known before the first prompt"}[piece.active]
        size = soft(f"~{tokens(piece.tokens)} tokens" if piece.tokens else "")
        about = [[_MARKS[piece.active], Span(state)], Span(piece.kind, "purple")]
        return [
            *note(self.title, width, "bold"),
            *facts([*about, Span(shown(piece.origin), "blue"), size], width),
            *(note(remark.text, width, remark.style) if (remark := _remark(piece)).text else []),
            *section("Description", passage(piece.description, width), width),
            *section("Path", passage(piece.path, width), width),
        ]

    def file(self, key: str) -> tuple[str, int] | None:
        return (self._piece.path, 1) if os.path.isfile(self._piece.path) else None

    def text(self, key: str) -> str:
        return self._piece.path or self._piece.name
