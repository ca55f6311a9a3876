"""What this Claude Code has, and what of it is active in the session."""

import os
from functools import partial

from ...config import paths
from ...model.inventory import SECTIONS, Inventory, Piece, take_inventory
from ...state.codec import Json
from ...text.numbers import tokens
from ..background import Outcome
from ..details.reading import passage, section
from ..line import Line, Span, shown, soft, spread
from ..page import BLANK, Key, Page, Row, Tab
from ..scene import Scene
from ..widgets import facts, note

_TITLES = {"mcp": "MCP servers", "available": "Available to install"}
_MARKS = {True: Span("● ", "green"), False: Span("○ ", "soft"), None: Span("? ", "soft")}
_REREAD_S = 30


def _name(piece: Piece, scene: Scene) -> str:
    return shown(paths.with_tilde(scene.relative(piece.name)))


def _remark(piece: Piece) -> Span:
    if piece.shadowed_by:
        return Span(f"shadowed by the {shown(piece.shadowed_by)}", "amber")
    return Span(shown(piece.note), "red" if piece.note == "failed" else "cyan" if piece.active else "amber")


class InventoryTab(Tab):
    title, color = "Inventory", "pink"

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self._folded = {"section:available", *(f"built-in:{name}" for name in SECTIONS)}
        self._pieces: dict[str, Piece] = {}

    def _inventory(self) -> Outcome[Inventory]:
        scene, listings = self.scene, self.scene.listings()

        def take(before: Inventory | None) -> Inventory:
            found = take_inventory(scene.setup(), listings)
            return before if before and before == found else found

        signature = (
            listings,
            len(scene.session.turns),
            scene.session.project,
            scene.refreshes,
            scene.now // _REREAD_S,
        )
        return scene.background.get("inventory", signature, take)

    def stamp(self) -> object:
        return self._inventory().serial

    def own_keys(self) -> list[Key]:
        def jump(step: int, selected: str) -> str:
            at = SECTIONS.index(selected.split(":")[1]) if selected else -(step > 0)
            return f"section:{SECTIONS[(at + step) % len(SECTIONS)]}"

        def reread(_selected: str) -> None:
            self.scene.refreshes += 1

        return [
            Key("]", "next section", partial(jump, 1)),
            Key("[", "previous section", partial(jump, -1), False),
            Key("u", "read again", reread),
        ]

    def rows(self, width: int) -> list[Row]:
        outcome, self._pieces = self._inventory(), {}
        if not outcome.value:
            return [BLANK, *note(shown(outcome.error) or "Reading…", width)]
        rows = [
            row
            for path in outcome.value.unreadable
            for row in note(f"▲ Not valid JSON: {shown(path)}", width, "amber")
        ]
        for name, everything in outcome.value.sections.items():
            pieces = [
                each
                for each in everything
                if self.matches(each.name, each.origin, each.description, each.kind)
            ]
            if pieces or not self.filter:
                rows += self._section(name, pieces, width)
        return rows or [BLANK, *note("Nothing matches.", width)]

    def _is_open(self, key: str) -> bool:
        return bool(self.filter) or key not in self._folded

    def _section(self, name: str, pieces: list[Piece], width: int) -> list[Row]:
        key, title = f"section:{name}", _TITLES.get(name, name.title())
        active = sum(bool(piece.active) for piece in pieces)
        count = (
            f"{active} of {len(pieces)} active"
            if pieces and name != "available"
            else str(len(pieces) or "none")
        )
        head = [
            Span(f"{'▾' if self._is_open(key) else '▸'} {title} ", "bold pink"),
            Span("─" * width, "faint"),
        ]
        head[1] = Span("─" * max(0, width - len(head[0].text) - len(count) - 1), "faint")
        rows = [Row([*head, soft(f" {count}")], key)]
        if not self._is_open(key):
            return rows
        built_in = [piece for piece in pieces if piece.origin == "built-in" and piece.kind != "output style"]
        more = f"built-in:{name}"
        for piece in pieces:
            if piece not in built_in:
                rows += self._piece(name, piece, width)
        if built_in:
            names = "" if self._is_open(more) else ": " + shown(", ".join(piece.name for piece in built_in))
            rows.append(
                Row([soft(f"{'▾' if self._is_open(more) else '▸'} {len(built_in)} built-in{names}")], more)
            )
            if self._is_open(more):
                rows += [row for piece in built_in for row in self._piece(name, piece, width)]
        return [*rows, BLANK] if pieces else rows

    def _piece(self, name: str, piece: Piece, width: int) -> list[Row]:
        key = f"piece:{name}:{piece.origin} {piece.kind} {piece.name}"
        while key in self._pieces:  # Hooks share their names.
            key += "+"
        self._pieces[key] = piece

        def title() -> Line:
            kind = [Span(f"{piece.kind} ", "purple")] if name == "other" else []
            size = f"~{tokens(piece.tokens)} " if piece.tokens else ""
            left = [
                _MARKS[piece.active],
                *kind,
                Span(_name(piece, self.scene), "" if piece.active else "soft"),
            ]
            return spread(left, [soft(size), Span(shown(piece.origin), "blue")], width)

        rows = [Row(title, key)]
        if piece.description:
            rows.append(Row(lambda: [soft(f"  {shown(piece.description)}")], key))
        if piece.shadowed_by or piece.note:
            rows.append(Row(lambda: [Span("  "), _remark(piece)], key))
        return rows

    def open(self, key: str) -> Page | None:
        if key in self._pieces:
            return PieceDetail(self.scene, self._pieces[key])
        self._folded ^= {key}
        return None

    def file(self, key: str) -> tuple[str, int] | None:
        return PieceDetail(self.scene, self._pieces[key]).file("") if key in self._pieces else None

    def text(self, key: str) -> str:
        return self._pieces[key].name if key in self._pieces else ""

    def data(self) -> Json:
        outcome = self._inventory()
        inventory = outcome.value or Inventory({name: [] for name in SECTIONS}, [])

        def described(piece: Piece) -> Json:
            texts = {"description": piece.description, "note": piece.note, "shadowed_by": piece.shadowed_by}
            texts |= {"kind": piece.kind, "path": piece.path}
            more = {name: shown(text, 1000) or None for name, text in texts.items()}
            size = None if piece.tokens is None else round(piece.tokens)
            return {
                "name": shown(piece.name),
                "origin": shown(piece.origin),
                "active": piece.active,
                **more,
                "tokens": size,
            }

        sections = {name: list(map(described, pieces)) for name, pieces in inventory.sections.items()}
        return {
            "sections": sections,
            "unreadable": inventory.unreadable,
            "error": shown(outcome.error) or None,
        }


class PieceDetail(Page):
    title = "Piece"

    def __init__(self, scene: Scene, piece: Piece) -> None:
        super().__init__(scene)
        self._piece, self.title = piece, _name(piece, scene)

    def rows(self, width: int) -> list[Row]:
        piece = self._piece
        state = {True: "active", False: "not active", None: "not known before the first prompt"}[piece.active]
        size = soft(f"~{tokens(piece.tokens)} tokens" if piece.tokens else "")
        return [
            *note(self.title, width, "bold"),
            *facts(
                [
                    [_MARKS[piece.active], Span(state)],
                    Span(piece.kind, "purple"),
                    Span(shown(piece.origin), "blue"),
                    size,
                ],
                width,
            ),
            *(note(remark.text, width, remark.style) if (remark := _remark(piece)).text else []),
            *section("Description", passage(piece.description, width), width),
            *section("Path", passage(piece.path, width), width),
        ]

    def file(self, key: str) -> tuple[str, int] | None:
        return (self._piece.path, 1) if os.path.isfile(self._piece.path) else None

    def text(self, key: str) -> str:
        return self._piece.path or self._piece.name
