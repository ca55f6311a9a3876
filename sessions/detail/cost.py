"""A session's cost, and who spent it."""

from dataclasses import dataclass

from ...config.model_names import model_label
from ...cost.tally import Tally, total
from ..live.watcher import Watcher
from .agents import Agent
from .transcript_set import TranscriptSet


@dataclass(frozen=True)
class SessionCost:
    main: Tally
    agents: Tally
    client_usd: float | None  # None when the client has never said.
    unpriced_models: list[str]

    @property
    def recorded_usd(self) -> float:
        return self.main.usd + self.agents.usd

    @property
    def guessed_usd(self) -> float:
        return self.main.guessed_usd + self.agents.guessed_usd

    @property
    def cost_usd(self) -> float | None:
        """The client's total, unless the transcripts show more: it reports nothing while a dialog is open."""
        if self.client_usd is not None:
            return self.recorded_usd if self.recorded_usd > self.client_usd + 1e-9 else self.client_usd
        everything = total((self.main, self.agents))
        return everything.cost_usd if everything.requests else None

    @property
    def unattributed_usd(self) -> float | None:
        """What the client charged for requests that are in no transcript, or that we have no price for."""
        return None if self.client_usd is None else max(0.0, self.client_usd - self.recorded_usd)


def cost_of(transcripts: TranscriptSet, agents: dict[str, Agent], watcher: Watcher) -> SessionCost:
    main, reported = transcripts.main, watcher.hooks.cost_usd
    own = [*main.runs, *transcripts.compacting]
    if main.saved_usd is not None:  # The saved total has whatever the status line missed.
        everyone = [*own, *(run for agent in agents.values() for run in agent.runs)]
        since = sum(run.tally.usd for run in everyone if run.at > main.saved_at)
        leftover = watcher.hooks.spend.leftover_usd if watcher.hooks.cleared else 0
        reported = max(reported or 0, main.saved_usd - leftover + since)
    of_main, of_agents = total(run.tally for run in own), total(agent.tally for agent in agents.values())
    unpriced = {model_label(model) or model for model in of_main.unpriced_models | of_agents.unpriced_models}
    return SessionCost(of_main, of_agents, reported, sorted(unpriced))
