"""Follows one session with its team, and makes reports of it."""

import math
from collections.abc import Iterator
from functools import lru_cache

from ..budget import actions
from ..budget.memory import recall
from ..budget.orders import PAUSED_BY_YOU
from ..config import paths
from ..config.model_names import public_id
from ..config.prices import GUESSED_AS, Prices
from ..model.calls import input_of
from ..model.census import Census
from ..model.crew import Crew
from ..model.known import Known
from ..model.prompts import full_prompt
from ..model.roster import Member, Roster, status_at
from ..model.session import Session
from ..sources.team_files import Task
from ..state import files, holds
from ..state.codec import Json, string
from ..text.clean import paragraphs, summary
from ..text.folders import relative
from ..text.numbers import duration
from .report import AgentLine, Alert, BudgetLine, MessageLine, Report, TaskLine
from .snapshots import snapshot_of

_clean = lru_cache(8192)(summary)
_MESSAGES = 200
_ASKED_CHARACTERS = 20_000
_ALERTING = ("warn", "hold", "interrupt", "check", "terminate", "release", "raise")


class Team:
    def __init__(
        self,
        known: Known,
        prices: Prices,
        now: float,
        session: Session | None = None,
        patience_s: float = math.inf,
    ) -> None:
        self._census, self._id = Census(prices, detailed=True), known.id
        self._census.include(known, session)
        self._log = actions.Reader()
        self._stuck: dict[tuple[str, float], Alert] = {}  # By agent and the start of its silence.
        self.refresh(now, patience_s)
        self.saved = snapshot_of(self.crew.id)

    @property
    def crew(self) -> Crew:
        return self._census.crew_of(self._id)

    @property
    def is_read(self) -> bool:
        return not any(meter.session and meter.session.transcripts.unread for meter in self.crew.meters)

    @property
    def has_folder(self) -> bool:
        return any(meter.id in self._census.configs for meter in self.crew.meters)

    def refresh(self, now: float, patience_s: float = math.inf) -> None:
        self._census.refresh(now, patience_s)
        self._roster = Roster(self._census, self.crew, holds.waiters(now))

    def member(self, key: str) -> Member | None:
        return next((member for member in self._roster.members if member.key == key), None)

    def report(self, now: float, stuck_after_s: float) -> Report:
        crew, members = self.crew, self._roster.members
        lead = crew.lead
        agents = [_line(member, status_at(member, now, stuck_after_s)) for member in members]
        messages = self._roster.messages()
        report = Report(
            _clean(crew.id),
            _clean(lead.id),
            _clean(crew.teams[0], 100),
            is_team=crew.is_team or any(member.kind == "teammate" for member in members),
            is_live=bool(crew.live),
            session_ids=[_clean(meter.id) for meter in crew.meters],
            project=_clean(lead.account.project, 1000),
            title=_clean(lead.session.title) if lead.session else "",
            taken_at=now,
            started_at=crew.chains[0][0].account.started_at,
            last_at=max(member.last_at for member in members),
            cost_usd=crew.cost_usd,
            burn_usd_per_hour=crew.burn_usd_per_hour(now),
            agents=agents,
            tasks=_task_lines(self._roster.tasks()) or (self.saved.tasks if self.saved else []),
            messages=[
                MessageLine(
                    each.at, _clean(each.sender, 60), _clean(each.recipient, 60), _clean(each.text, 400)
                )
                for each in messages[-_MESSAGES:]
            ],
            earlier_messages=max(0, len(messages) - _MESSAGES),
            alerts=self._alerts(agents, stuck_after_s),
        )
        gauge = (
            recall().gauge_of(crew.live[0].id) if crew.live and files.stamp(paths.budgets_file()) else None
        )
        if gauge:
            report.held_for, report.release, report.passes = gauge.reason, gauge.release, gauge.passes
            report.budget = (
                BudgetLine(gauge.title, gauge.used, gauge.amount, gauge.is_share) if gauge.title else None
            )
        return report

    def whole_report(self, now: float, stuck_after_s: float) -> Report:
        """With what each agent was asked. The snapshot instead, if the transcripts have less than it."""
        report, saved = self.report(now, stuck_after_s), self.saved
        if saved and not report.is_live and saved.tokens > report.tokens:
            saved.end()
            return saved
        launches = {
            string(given.get("name")): given
            for meter in reversed(self.crew.meters)
            for call in reversed(meter.session.transcripts.book.teammates if meter.session else [])
            for given in [input_of(call)]
        }
        for agent, member in zip(report.agents, self._roster.members, strict=True):
            _add_brief(agent, member, launches.get(member.name) or {})
        return report

    def _alerts(self, agents: list[AgentLine], stuck_after_s: float) -> list[Alert]:
        crew = self.crew
        for agent in agents:
            if agent.status == "stuck":
                text = f"{agent.name} made no progress for {duration(stuck_after_s)}"
                self._stuck[agent.key, agent.last_at] = Alert(agent.last_at + stuck_after_s, "stuck", text)
        own = {meter.id for meter in crew.meters}
        found = {
            *self._stuck.values(),
            *(each for each in (self.saved.alerts if self.saved else ()) if each.kind == "stuck"),
            *(
                Alert(each.last_at, "failed", f"{each.name} failed")
                for each in agents
                if each.status == "failed"
            ),
            *_logged([each for each in self._log.entries() if own.intersection(each.sessions)]),
        }
        if models := _clean(", ".join(crew.unknown_models)):
            text = f"{models} has no price. It is not in the cost; a budget counts it as {GUESSED_AS}"
            found.add(Alert(crew.chains[0][0].account.started_at, "unpriced", text))
        return sorted(found, key=lambda alert: (alert.at, alert.text))


def _logged(entries: list[actions.Entry]) -> Iterator[Alert]:
    """The guard logs a hold and a release for each client of a team. Its last warning tells of its hold."""
    before = Alert(0, "", "")
    for entry in entries:
        text = {"hold": entry.reason, "release": "released"}.get(entry.action, entry.outcome)
        is_told = entry.action == "hold" and not entry.reason.endswith(PAUSED_BY_YOU)
        if entry.action in _ALERTING and not is_told and (text != before.text or entry.t - before.at > 2):
            yield (before := Alert(entry.t, _clean(entry.action), _clean(text, 2000)))


def _line(member: Member, status: str) -> AgentLine:
    call = member.doing
    project = member.meter.account.project if member.meter else ""
    return AgentLine(
        _clean(member.key),
        _clean(member.name, 80),
        member.kind,
        status,
        model=_clean(public_id(member.model_id)),
        type=_clean(member.type, 80),
        role=_clean(member.role),
        cost_usd=member.cost_usd,
        unpriced=member.tally.unpriced,
        tokens=member.tally.tokens,
        starts=member.starts,
        last_at=member.last_at,
        doing=_clean(f"{call.tool} {relative(call.subject, project)}") if call else "",
        flag=member.flag if status == "idle" else "",
    )


def _add_brief(agent: AgentLine, member: Member, launch: Json) -> None:
    """`launch` is the call that started a teammate in a pane. The team's file has none of this."""
    asked = string(launch.get("prompt")) or (full_prompt(member.first) if member.first else "")
    agent.asked = "\n".join(paragraphs(asked, _ASKED_CHARACTERS))
    agent.role = agent.role or _clean(string(launch.get("description")))
    agent.type = agent.type or _clean(string(launch.get("subagent_type")), 80)


def _task_lines(tasks: list[Task]) -> list[TaskLine]:
    unfinished = {task.id for task in tasks if task.status != "completed"}
    return [
        TaskLine(
            _clean(task.id, 12),
            _clean(task.subject),
            _clean(task.status, 20),
            _clean(task.owner, 60),
            [_clean(name, 12) for name in task.blocked_by if name in unfinished and task.id in unfinished],
        )
        for task in tasks
    ]
