"""What the link runs before a request, while there are rules. It returns when the request may be sent.

It prints a `.` now and then while it waits, and then `go`, `free` (no rule concerns it) or `held`.
"""

import posix
import time

from ..config import paths
from ..state import codec, files, holds, presence, steps
from ..state.codec import Json, items, number, string, table
from ..state.log import log
from ..state.stdin import read_payload
from ..state.steps import Link, Step
from ..state.stored import VERSION
from .gate import polling_while_held

_PATIENCE_S = 2.0  # How long a session that no rule is known to cover waits for the keeper.
_SILENT_S = 5.0
# The client ends an agent that shows no progress for ten minutes, so the link passes each `.` on.
# Each also uses up some of the time that the client allows the link, so they come ever more rarely.
_FIRST_BEAT_S, _LAST_BEAT_S = 1.0, 120.0


def _say(word: str) -> None:
    posix.write(1, word.encode())


def _rules() -> Json:
    for path in (paths.budgets_file(), paths.last_good_budgets_file()):
        try:
            return codec.loads(files.read(path).removeprefix(b"\xef\xbb\xbf"))
        except (OSError, ValueError):
            continue
    return {}


def _acting(rules: Json) -> list[Json]:
    every = map(table, (*items(rules.get("budgets")), *items(rules.get("pauses"))))
    return [rule for rule in every if rule.get("action", "warn") != "warn"]


def _is_surely_ruled(step: Step, now: float) -> bool:
    """Whether a rule covers the session, as far as that can be told without the keeper."""
    rules, link = _rules(), Link.load(steps.link_path(step.pid))
    if link and link.ruled_by and link.ruled_by == rules.get("revision"):
        return True
    return holds.is_held(step.pid, step.profile, now, step.agent_id) or any(
        rule.get("session", "") in ("", step.session_id)
        and not (rule.get("project") or rule.get("window") or rule.get("spared"))
        for rule in _acting(rules)
    )


def _step_of(payload: Json, pid: int) -> Step:
    return Step(
        pid=pid,
        session_id=string(payload.get("session"))[:120],
        agent_id=string(payload.get("agent"))[:120],
        profile=paths.profile(),
        project=string(payload.get("project"))[:4096],
        launched_by=string(payload.get("launchedBy")).rpartition(",")[2].strip()[:120],
        model=string(payload.get("model"))[:400],
        is_compaction=payload.get("kind") == "compaction",
        has_replies=payload.get("hasReplies") is True,
        tokens=int(number(payload.get("tokens")) or 0),
        new_tokens=int(number(payload.get("newTokens")) or 0),
        total_usd=number(payload.get("usd")),
        since=time.time(),
    )


def _file(path: str, step: Step) -> bool:
    """Leaves the note, which is locked for as long as this process lives."""
    try:
        lock = files.try_lock(draft := f"{path}.{step.pid}.tmp") or 0
        posix.write(lock, codec.dumps({"v": VERSION, "data": step}))
        posix.rename(draft, path)
        presence.wake_keeper()
    except OSError as error:
        log("link", error)
    return bool(files.stamp(path))


def _note_silence(pid: int, why: str) -> None:
    link, notice = Link.load(steps.link_path(pid)) or Link(), f"held, since {why} · cockpit doctor"
    if not link.notice:
        link.notice = notice
        link.save(steps.link_path(pid))


def ask(path: str, step: Step, waits: bool) -> str:
    if not (_acting(rules := _rules()) or rules.get("loop")):
        return "free"
    if not steps.has_link(step.pid):
        Link().save(steps.link_path(step.pid))
    is_filed, began, beat_at, note = _file(path, step), time.monotonic(), 0.0, ""
    try:
        for _ in polling_while_held():
            now, waited_s = time.time(), time.monotonic() - began
            if files.stamp(path + steps.GRANTED):
                return "go"
            is_held = holds.is_held(step.pid, step.profile, now, step.agent_id)
            if not files.stamp(paths.budgets_file()) or not (is_held or (is_filed and files.stamp(path))):
                return "free"  # With no note, as on a full disk, only the gate's flag holds.
            why = presence.why_unguarded(presence.keeper_runs(), now) if waited_s > 0.05 else ""
            if (why or waited_s > _PATIENCE_S) and not _is_surely_ruled(step, now):
                return "free"
            if not waits and waited_s > (_PATIENCE_S / 4 if is_held else _SILENT_S):
                return "held"
            if is_held and not note:
                note = holds.begin_waiting(holds.Waiter(pid=step.pid, agent_id=step.agent_id, since=now))
                _say(".")  # From now on the link asks again if this process is killed.
            if why and waited_s > _SILENT_S:
                _note_silence(step.pid, why)
            if waited_s - beat_at >= min(_LAST_BEAT_S, max(_FIRST_BEAT_S, waited_s / 10)):
                beat_at = waited_s
                _say(".")
    finally:
        if note:
            holds.end_waiting(note)
    return "free"


def main() -> None:
    pid = posix.getppid()
    try:
        payload = read_payload(1 << 20, 3.0)
        if payload.get("kind") == "start":
            steps.linked_pids()
            Link().save(steps.link_path(pid))
            _say(steps.link_path(pid))
        else:
            path = steps.step_path(string(payload.get("id")))
            _say(ask(path, _step_of(payload, pid), payload.get("waits") is not False))
    except BrokenPipeError:
        pass  # The client has ended.
    except Exception as error:
        log("link", error)
