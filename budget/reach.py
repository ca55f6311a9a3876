"""Whether a budget can see a client, and the gate hold it."""

import os

from ..config import paths
from ..model.meter import Meter
from ..sources.client_settings import hook_silencers, settings_layers
from ..state import codec
from ..text.clean import summary

GATE_MARK = "/agent-cockpit/launchers/gate.py"


def obstacle(profile: str, project: str, given: str = "") -> str:
    """Why a session there cannot be held; empty if it can. `given` is its `--settings`."""
    layers = settings_layers(profile, project, given)
    if silencers := hook_silencers(layers):
        key, path = silencers[0]
        return summary(f"{key} in {path} silences the gate", 400)
    if not any(GATE_MARK.encode() in codec.dumps(layer.get("hooks")) for layer in layers.values()):
        return summary(f"the gate is not in {next(iter(layers))}", 400)
    if not os.path.exists(f"{paths.launchers_dir()}/gate.py"):
        return "the gate's launcher is gone"
    return ""


def obstacle_of(meter: Meter) -> str:
    known, process = meter.known, meter.session and meter.session.cached.process
    if not process:
        return "its process is not known"
    sources = process.option("--setting-sources")
    if process.has("--bare") or (sources and "user" not in sources.split(",")):
        return "it was started with an option that leaves out your hooks"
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
