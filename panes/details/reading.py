"""What the details share: they read their text from the transcript, where it was left."""

import json
from collections.abc import Callable
from functools import lru_cache

from ...model.agents import Agent
from ...model.calls import input_of
from ...model.prompts import text_at
from ...model.records import Stretch
from ..page import BLANK, Page, Row
from ..scene import Scene
from ..widgets import heading, note, prose


class Detail(Page):
    def __init__(
        self,
        scene: Scene,
        name: str,
        opened: Callable[[str, Scene], Page | None],
        text_of: Callable[[str, Scene], str],
    ) -> None:
        super().__init__(scene)
        self.name, self._opened, self._text_of = name, opened, text_of

    def open(self, key: str) -> Page | None:
        return self._opened(key, self.scene)

    def text(self, key: str) -> str:
        return self._text_of(key, self.scene) if key else self.own_text()

    def own_text(self) -> str:
        """What `y` copies while nothing is selected."""
        return ""


def gone(width: int) -> list[Row]:
    return [BLANK, *note("This is no longer in the transcript.", width)]


@lru_cache(256)
def _laid_out(text: str, width: int, style: str) -> list[Row]:
    return prose(text, width, style)


def passage(text: str, width: int, style: str = "") -> list[Row]:
    """A detail is made again on each event, and its texts seldom change."""
    return list(_laid_out(text, width, style)) if text.strip() else []


def section(title: str, body: list[Row], width: int, right: str = "") -> list[Row]:
    return [*heading(title, width, right), *body] if body else []


def last_words(stretch: Stretch) -> str:
    """What it said after its last call."""
    called_at = max((call.ref.offset for call in stretch.calls if call.ref), default=-1)
    return "\n\n".join(text_at(ref) for ref in stretch.said if ref.offset > called_at)


def answer_of(agent: Agent) -> str:
    if structured := [call for call in agent.calls if call.tool == "StructuredOutput"]:
        return json.dumps(input_of(structured[-1]), indent=2, ensure_ascii=False)
    return next(filter(None, (last_words(each) for each in reversed(agent.stretches) if each.outcome)), "")
