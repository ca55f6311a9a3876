"""An alert: what a session needs from the user, where the session is, and how to answer."""

from collections.abc import Mapping
from typing import NamedTuple

from ..state.codec import Json
from ..text.cells import cells, clip
from ..text.clean import summary
from ..text.numbers import clock, duration
from ..text.times import iso
from ..tmux.overview import Overview, Spot
from .origin import Origin
from .reasons import WAITS, AlertReason

_ANSWERS = {
    "permission": "allow or refuse it",
    "question": "choose an answer",
    "plan": "approve the plan, or say what to change",
    "form": "fill in the form, or decline",
    "link": "open the link, or decline",
    "input": "answer it",
    "finished": "give it your next prompt",
    "error": "send the prompt again, or wait for the limit's reset",
    "loop": "interrupt it, or say what to try instead",
    "collision": "look at its Diffs, or give one of the two a worktree with `cockpit new`",
    "context": "use /compact at a good moment, or /clear",
    "cache": "answer it before then, or use /compact",
    "limit": "`cockpit budget set --limit` can hold the agents until the reset",
    "budget": "`cockpit budget show` says how it stands",
}


class Alert(NamedTuple):
    reason: AlertReason
    origin: Origin
    now: float
    spot: Spot | None = None
    keys: str = ""  # The keys that open our key table on the session's tmux server.
    is_reminder: bool = False

    def located(self, overviews: Mapping[str, Overview]) -> "Alert":
        """With the session's place in tmux, if its server is among `overviews`."""
        overview = overviews.get(self.origin.socket)
        return self._replace(spot=self.origin.spot_in(overview), keys=overview.keys) if overview else self

    @property
    def who(self) -> str:
        project, _, name = self.origin.names
        return f"{project} ({name})" if name else project

    @property
    def where(self) -> str:
        origin = self.origin
        started = f"started {clock(origin.ref.since, self.now)}" if origin.ref.since else ""
        return " · ".join(
            filter(None, (origin.project, origin.names.branch, origin.place(self.spot), started))
        )

    @property
    def way(self) -> str:
        """The keys or the command that take the user to the session."""
        if not (self.spot or self.origin.job_id) or self.reason.kind not in (*WAITS, "finished", "error"):
            return ""
        if self.keys:
            return f"{self.keys} j"
        return "cockpit jump" if self.reason.needs_answer else "cockpit jump --any"

    @property
    def how(self) -> str:
        answer = _ANSWERS.get("input" if self.reason.asks else self.reason.kind, "")
        if self.way:
            return f"{'Press' if self.keys else 'Run'} `{self.way}`, then {answer}"
        origin = self.origin
        place = "its terminal" if origin.tmux or origin.tty or origin.program else "where it runs"
        return answer if answer.startswith("`") else f"Go to {place}, and {answer}"

    @property
    def age(self) -> str:
        return f"for {duration(self.now - self.reason.since)}" if self.is_reminder else ""

    def data(self) -> Json:
        reason, origin = self.reason, self.origin
        return {
            "kind": reason.kind,
            "what": reason.what,
            "said": reason.said or None,
            "asks": reason.asks,
            "where": self.where,
            "how": self.how,
            "agent": reason.agent or None,
            "since": iso(reason.since),
            "reminder": self.is_reminder,
            "session_id": origin.ref.id or None,
            "project": summary(origin.ref.project, 1000) or None,
            "branch": origin.branch or None,
            "name": origin.name or None,
            "started_at": iso(origin.ref.since),
            "tmux_socket": summary(origin.socket, 1000) or None,
            "pane": summary(origin.pane) or None,
        }


def title_of(alerts: list[Alert]) -> str:
    first, sessions = alerts[0], {alert.origin.ref.id for alert in alerts}
    waiting = {alert.origin.ref.id for alert in alerts if alert.reason.needs_answer}
    if len(waiting) > 1:
        return f"{len(waiting)} sessions need you"
    if len(sessions) > 1 and not waiting:
        return f"{len(sessions)} sessions have news"
    if first.reason.kind == "limit":
        return "Your plan's limit"
    if first.reason.needs_answer:
        return f"{first.who} has waited {first.age}" if first.age else f"{first.who} needs you"
    return first.who


def _brief(reason: AlertReason) -> str:
    return reason.text_within(80) if reason.said else clip(reason.what, 80)


def body_of(alerts: list[Alert]) -> str:
    first, most = alerts[0], 5
    if len(alerts) == 1:
        return "\n".join(filter(None, (first.reason.what, first.where, first.how.replace("`", ""))))
    lines = [f"{each.who} {_brief(each.reason)} · {each.origin.place(each.spot)}" for each in alerts[:most]]
    more = [f"and {len(alerts) - most} more"] if len(alerts) > most else []
    return "\n".join([*lines, *more, first.how.replace("`", "")])


def line_of(alerts: list[Alert], width: int) -> str:
    """One line for tmux. The alert's text is cut first, so that the place and the keys to it still show."""
    first, reason = alerts[0], alerts[0].reason
    if reason.kind == "budget":
        return f"cockpit: {reason.text}"
    count = f" ({len(alerts)} alerts)" if len(alerts) > 1 else ""
    age = f"still, {first.age}, " if first.age else ""
    start = f"cockpit{count}: {first.who} {age}"
    ends = [first.origin.place(first.spot).removeprefix("tmux "), first.way]
    asker = f" ({reason.agent})" if reason.agent else ""
    end = asker + "".join(f" · {each}" for each in ends if each)
    return start + reason.text_within(max(24 if reason.said else 12, width - cells(start + end))) + end
