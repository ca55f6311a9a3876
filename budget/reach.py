"""Whether a budget can see a client, and the gate hold it."""

import os
import time
from typing import TYPE_CHECKING

from ..config import paths
from ..model.meter import Meter
from ..sources.client_settings import hook_silencers, option_that_silences, settings_layers
from ..state import codec, holds, presence
from ..text.clean import summary

if TYPE_CHECKING:
    from .standings import Standing

GATE_MARK = "/agent-cockpit/launchers/gate.py"
_AGAIN_S, _LOOKS_PER_S = 3.0, 5


def obstacle(profile: str, project: str, given: str = "") -> str:
    """Why a session there cannot be held; empty if it can. `given` is its `--settings`."""
    layers = settings_layers(profile, project, given)
    if silencers := hook_silencers(layers):
        key, path = silencers[0]
        return summary(f"{key} in {path} silences the gate", 400)
    hooks = (each for layer in layers.values() for each in codec.table(layer.get("hooks")).items())
    gated = {event for event, groups in hooks if GATE_MARK.encode() in codec.dumps(groups)}
    # An old client has no PostToolBatch, and is held at its next call instead.
    if lacking := [event for event in holds.GATED_EVENTS if event not in (*gated, "PostToolBatch")]:
        return summary(f"the gate is not {f'on {lacking[0]} ' if gated else ''}in {next(iter(layers))}", 400)
    if not os.path.exists(f"{paths.launchers_dir()}/gate.py"):
        return "the gate's launcher is gone"
    return holds.why_unwritable()


def obstacle_here() -> str:
    """For a session that is started in this folder, with this environment."""
    option = option_that_silences([], os.environ)
    if option:
        return f"{option} leaves out your hooks"
    return obstacle(paths.profile(), os.getcwd()) or presence.why_unguarded(
        presence.keeper_runs(), time.time()
    )


def obstacle_of(meter: Meter) -> str:
    known, process = meter.known, meter.session and meter.session.cached.process
    if not process:
        return "its process is not known"
    if option := process.option_that_silences():
        return f"it was started with {option}, which leaves out your hooks"
    return obstacle(known.profile, meter.account.project, process.option("--settings"))


def blind_spot_of(meter: Meter) -> str:
    """Why no budget sees what it spends; empty if one does."""
    process = meter.session and meter.session.cached.process
    if process and process.has("--no-session-persistence"):
        return (
            f"session {summary(meter.id[:8])} was started with --no-session-persistence and reports no "
            "spend, so no budget counts it. `cockpit pause` still holds it"
        )
    return ""


def is_flagged(meter: Meter, now: float) -> bool:
    return holds.is_held(meter.known.pid, meter.known.profile, now)


def hold_obstacle_of(meter: Meter, now: float) -> str:
    """For a client whose flag should be set by now."""
    unflagged = "" if is_flagged(meter, now) else f"no flag could be written in {paths.holds_dir()}"
    return obstacle_of(meter) or unflagged


class Obstacles:
    """Of the live sessions under a budget. Each is looked for again every few seconds."""

    def __init__(self) -> None:
        self.by_session: dict[str, str] = {}
        self._revision, self._looked_at = "", 0.0

    def refresh(self, revision: str, standings: "list[Standing]", now: float) -> None:
        known = self.by_session
        if revision != self._revision or abs(now - self._looked_at) > max(
            _AGAIN_S, len(known) / _LOOKS_PER_S
        ):
            known, self._revision, self._looked_at = {}, revision, now
        meters = {meter.id: meter for each in standings if each.budget.acts for meter in each.live}
        self.by_session = {
            name: known[name] if name in known else obstacle_of(meter) for name, meter in meters.items()
        }
