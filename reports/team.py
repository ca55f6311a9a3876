"""Follows one session group, and builds its reports."""

import math
from collections.abc import Iterator
from functools import lru_cache

from ..clients.facts import Task, ToolInput
from ..config import paths
from ..config.model_names import public_id
from ..config.prices import GUESSED_AS, Prices
from ..guard import audit_log
from ..guard.rules import A_BUDGETS_HOLD
from ..guard.saved_state import load_state
from ..sessions.detail.session import SessionDetail
from ..sessions.groups.group import SessionGroup
from ..sessions.groups.members import Member, MemberList, status_at
from ..sessions.groups.tracker import GroupTracker
from ..sessions.ref import SessionRef
from ..state import files, holds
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
        ref: SessionRef,
        prices: Prices,
        now: float,
        session: SessionDetail | None = None,
        patience_s: float = math.inf,
    ) -> None:
        self._tracker, self._id = GroupTracker(prices, detailed=True), ref.id
        self._tracker.include(ref, session)
        self._log = audit_log.Reader()
        self._stuck: dict[tuple[str, float], Alert] = {}  # By agent, and by when the agent fell silent.
        self.refresh(now, patience_s)
        self.saved = snapshot_of(self.group.id)

    @property
    def group(self) -> SessionGroup:
        return self._tracker.group_of(self._id)

    @property
    def is_read(self) -> bool:
        return all(each.is_read for each in self.group.counters)

    @property
    def has_folder(self) -> bool:
        return any(counter.id in self._tracker.configs for counter in self.group.counters)

    def refresh(self, now: float, patience_s: float = math.inf) -> None:
        self._tracker.refresh(now, patience_s)
        self._member_list = MemberList(self._tracker, self.group, holds.waiters(now))

    def member(self, key: str) -> Member | None:
        return next((member for member in self._member_list.members if member.key == key), None)

    def report(self, now: float, stuck_after_s: float) -> Report:
        group, members = self.group, self._member_list.members
        lead = group.lead
        agents = [_line(member, status_at(member, now, stuck_after_s)) for member in members]
        messages = self._member_list.messages()
        report = Report(
            _clean(group.id),
            _clean(lead.id),
            _clean(group.teams[0], 100),
            is_team=group.is_team or any(member.kind == "teammate" for member in members),
            is_live=bool(group.running),
            session_ids=[_clean(counter.id) for counter in group.counters],
            project=_clean(lead.account.project, 1000),
            title=_clean(lead.session.title) if lead.session else "",
            taken_at=now,
            started_at=group.chains[0][0].account.started_at,
            last_at=max(member.last_at for member in members),
            cost_usd=group.cost_usd,
            burn_usd_per_hour=group.burn_usd_per_hour(now),
            agents=agents,
            tasks=_task_lines(self._member_list.tasks()) or (self.saved.tasks if self.saved else []),
            messages=[
                MessageLine(
                    each.at, _clean(each.sender, 60), _clean(each.recipient, 60), _clean(each.text, 400)
                )
                for each in messages[-_MESSAGES:]
            ],
            earlier_messages=max(0, len(messages) - _MESSAGES),
            alerts=self._alerts(agents, stuck_after_s),
        )
        has_rules = group.running and files.stamp(paths.budgets_file())
        if has_rules and (gauge := load_state().gauge_of(group.running[0].id)):
            report.held_for, report.release, report.passes = gauge.reason, gauge.release, gauge.passes
            if gauge.title:
                report.budget = BudgetLine(gauge.title, gauge.used, gauge.amount, gauge.is_share)
        return report

    def whole_report(self, now: float, stuck_after_s: float) -> Report:
        """The report with each agent's prompt, or the snapshot if the transcripts now hold less."""
        report, saved = self.report(now, stuck_after_s), self.saved
        if saved and not report.is_live and saved.tokens > report.tokens:
            saved.end()
            return saved
        launches = {
            given.agent_name: given
            for counter in reversed(self.group.counters)
            for call in reversed(counter.session.transcripts.tool_calls.teammates if counter.session else [])
            for given in [call.input()]
        }
        for agent, member in zip(report.agents, self._member_list.members, strict=True):
            _add_brief(agent, member, launches.get(member.name) or ToolInput())
        return report

    def _alerts(self, agents: list[AgentLine], stuck_after_s: float) -> list[Alert]:
        group = self.group
        for agent in agents:
            if agent.status == "stuck":
                text = f"{agent.name} made no progress for {duration(stuck_after_s)}"
                self._stuck[agent.key, agent.last_at] = Alert(agent.last_at + stuck_after_s, "stuck", text)
        own = {counter.id for counter in group.counters}
        failed = (each for each in agents if each.status == "failed")
        found = {
            *self._stuck.values(),
            *(each for each in (self.saved.alerts if self.saved else ()) if each.kind == "stuck"),
            *(Alert(each.last_at, "failed", f"{each.name} failed") for each in failed),
            *_logged([each for each in self._log.entries() if own.intersection(each.sessions)]),
        }
        if models := _clean(", ".join(group.unknown_models)):
            text = f"{models} has no price. It is not in the cost; a budget counts it as {GUESSED_AS}"
            found.add(Alert(group.chains[0][0].account.started_at, "unpriced", text))
        return sorted(found, key=lambda alert: (alert.at, alert.text))


def _logged(entries: list[audit_log.Entry]) -> Iterator[Alert]:
    """The audit log's entries as alerts.

    The guard logs a hold and a release for each client of a team, so repeats are dropped. A budget's hold is
    left out, because the budget's last warning reports the hold.
    """
    before = Alert(0, "", "")
    for entry in entries:
        text = {"hold": entry.reason, "release": "released"}.get(entry.action, entry.outcome)
        has_warning = entry.action == "hold" and entry.reason.startswith(A_BUDGETS_HOLD)
        if entry.action in _ALERTING and not has_warning and (text != before.text or entry.t - before.at > 2):
            yield (before := Alert(entry.t, _clean(entry.action), _clean(text, 2000)))


def _line(member: Member, status: str) -> AgentLine:
    call = member.current_call
    project = member.counter.account.project if member.counter else ""
    return AgentLine(
        _clean(member.key),
        _clean(member.name, 80),
        member.kind,
        status,
        model=_clean(public_id(member.model_id)),
        type=_clean(member.type, 80),
        role=_clean(member.role),
        cost_usd=member.cost_usd,
        unpriced=member.tally.unpriced or len(member.tally.unpriced_models),
        tokens=member.tally.tokens,
        starts=member.starts,
        last_at=member.last_at,
        doing=_clean(f"{call.tool} {relative(call.subject, project)}") if call else "",
        flag=member.flag if status == "idle" else "",
    )


def _add_brief(agent: AgentLine, member: Member, launch: ToolInput) -> None:
    """`launch` is the input of the tool call that started a teammate. The team's file lacks these facts."""
    asked = launch.prompt or (member.first.full_prompt() if member.first else "")
    agent.asked = "\n".join(paragraphs(asked, _ASKED_CHARACTERS))
    agent.role = agent.role or _clean(launch.description)
    agent.type = agent.type or _clean(launch.agent_type, 80)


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
