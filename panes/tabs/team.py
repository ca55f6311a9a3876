"""The session with its whole team: who works, on what task, what they say, and what it all costs."""

from ...model.prompts import full_prompt
from ...model.records import MAIN
from ...reports.report import data
from ...state.codec import Json
from ..details.opening import opened
from ..page import Key, Page, Row, Tab
from ..team_rows import agent_rows, alert_rows, by_urgency, message_rows, summary_rows, task_rows
from ..widgets import note

# So many are shown, until the person asks for all.
_AGENTS = 16
_TASKS = 10
_MESSAGES = 5
_ALERTS = 4


class TeamTab(Tab):
    title, color = "Team", "pink"
    _is_whole = False

    def stamp(self) -> object:
        return self.scene.report().taken_at

    def own_keys(self) -> list[Key]:
        def expand(_selected: str) -> None:
            self._is_whole = not self._is_whole

        return [Key("x", "fewer" if self._is_whole else "show all", expand)]

    def rows(self, width: int) -> list[Row]:
        report, now = self.scene.report(), self.scene.now
        is_whole = self._is_whole or bool(self.filter)
        agents = [
            each for each in by_urgency(report.agents) if self.matches(each.name, each.model, each.word)
        ]
        tasks = [each for each in report.tasks if self.matches(each.subject, each.owner)]
        messages = [each for each in report.messages if self.matches(each.sender, each.recipient, each.text)]
        alerts = [each for each in report.alerts if self.matches(each.text)]
        # With nothing below it, the table may as well go on.
        listed = agents if is_whole or not (tasks or messages or alerts) else agents[:_AGENTS]
        more = f"x {len(agents) - len(listed)} more" if len(listed) < len(agents) else ""
        rows = [*summary_rows(report, width), *agent_rows(report, listed, width, more)]
        if tasks:
            rows += task_rows(tasks, width, None if is_whole else _TASKS)
        if messages:
            count = len(messages) + (0 if self.filter else report.earlier_messages)
            rows += message_rows(messages if is_whole else messages[-_MESSAGES:], count, now, width)
        if alerts:
            rows += alert_rows(alerts if is_whole else alerts[-_ALERTS:], len(alerts), now, width)
        if len(report.agents) == 1 and report.is_live:
            rows += [Row([]), *note("No teammates yet. When Claude starts one, it shows here.", width)]
        return rows

    def open(self, key: str) -> Page | None:
        member = self.scene.team.member(key.removeprefix("member:"))
        if member and member.agent_id != MAIN and member.agent_id in self.scene.session.agents:
            return opened(f"agent:team:{member.agent_id}", self.scene)
        return None

    def text(self, key: str) -> str:
        member = self.scene.team.member(key.removeprefix("member:"))
        return full_prompt(member.first) if member and member.first else ""

    def data(self) -> Json:
        return data(self.scene.report())
