"""The base of the detail pages, which read their full texts from the transcript when shown."""

import json
from collections.abc import Callable

from ...sessions.detail.agents import Agent
from ...sessions.detail.records import Run
from ...sessions.detail.turns import Turn
from ..page_data import PageData
from ..rows.agent_tree import origins
from ..tab import SessionPage
from ..ui.page import Page, Row
from ..ui.widgets import placeholder


class Detail(SessionPage):
    def __init__(self, data: PageData, name: str, opened: Callable[[str, PageData], Page | None]) -> None:
        super().__init__(data)
        self.name, self._opened = name, opened

    def stamp(self) -> object:
        return self.session.version, origins(self.data).serial

    def open(self, key: str) -> Page | None:
        return self._opened(key, self.data)

    def text(self, key: str) -> str:
        return text_of(key, self.data) if key else self.own_text()

    def own_text(self) -> str:
        """What `y` copies while nothing is selected."""
        return ""


def turn_of(name: str, data: PageData) -> Turn | None:
    turns = data.session.turns
    return turns[int(name) - 1] if 0 < int(name) <= len(turns) else None


def kind_and_name(key: str) -> tuple[str, str]:
    """Of a row's key. What stands between the two only tells apart the rows of one thing."""
    kind, _, name = [*key.split(":", 2), "", ""][:3]
    return kind, name


def text_of(key: str, data: PageData) -> str:
    """The whole command, prompt or task, for copying."""
    kind, name = kind_and_name(key)
    session = data.session
    if kind == "call" and (call := session.call(name)):
        return call.input().command or call.subject
    if kind == "turn" and (turn := turn_of(name, data)):
        return turn.first.full_prompt()
    if kind == "agent" and (agent := session.agents.get(name)) and agent.runs:
        return agent.runs[0].full_prompt()
    return ""


def gone(width: int) -> list[Row]:
    return placeholder("This is no longer in the transcript.", width)


def final_text(run: Run) -> str:
    """What the agent wrote after the run's last tool call."""
    called_at = max((call.ref.offset for call in run.calls if call.ref), default=-1)
    return "\n\n".join(run.client.text_at(ref) for ref in run.said if ref.offset > called_at)


def answer_of(agent: Agent) -> str:
    if structured := [call for call in agent.calls if call.kind == "result"]:
        return json.dumps(structured[-1].input().fields, indent=2, ensure_ascii=False)
    ended = (final_text(run) for run in reversed(agent.runs) if run.outcome or run.ends_in_text)
    return next(filter(None, ended), "")
