"""The Team tab: a session and its teammates, with their tasks, messages and cost."""

from ...reports.report import data
from ...sessions.detail.records import MAIN
from ...state.codec import Json
from ..details.routing import opened
from ..rows.team import agent_rows, alert_rows, by_urgency, message_rows, summary_rows, task_rows
from ..tab import Tab
from ..ui.page import Key, Page, Row
from ..ui.widgets import placeholder

# So many are shown, until the user asks for all.
_AGENTS = 16
_TASKS = 10
_MESSAGES = 5
_ALERTS = 4


class TeamTab(Tab):
    color = "pink"

    def stamp(self) -> object:
        return self.data.report().taken_at

    def own_keys(self) -> list[Key]:
        return [Key("x", "fewer" if self.shows_all else "show all", self.toggle_all)]

    def rows(self, width: int) -> list[Row]:
        report, now = self.data.report(), self.data.now
        is_whole = self.shows_all or bool(self.filter)
        ranked = by_urgency(report.agents)
        agents = [each for each in ranked if self.matches(each.name, each.model, each.word)]
        tasks = [each for each in report.tasks if self.matches(each.subject, each.owner)]
        messages = [each for each in report.messages if self.matches(each.sender, each.recipient, each.text)]
        alerts = [each for each in report.alerts if self.matches(each.text)]
        # With no section below the table, every agent is listed.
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
            client = self.session.watcher.ref.client
            coming = f"No teammates yet. When {client.speaker} starts one, it shows here."
            rows += placeholder(
                coming if "teams" in client.capabilities else f"{client.title} has no teams.", width
            )
        return rows

    def open(self, key: str) -> Page | None:
        member = self.data.team.member(key.removeprefix("member:"))
        if member and member.agent_id != MAIN and member.agent_id in self.session.agents:
            return opened(f"agent:team:{member.agent_id}", self.data)
        return None

    def text(self, key: str) -> str:
        member = self.data.team.member(key.removeprefix("member:"))
        return member.first.full_prompt() if member and member.first else ""

    def to_json(self) -> Json:
        return data(self.data.report())
