"""Agents on a dearer model than their siblings, which are those of one type with one parent."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from ...config.model_names import plain_name
from ...config.prices import Prices
from ...text.clean import summary
from ..detail.agents import Agent
from .bills import Conversation
from .cause import Cause
from .misses import name_of


def dearer_models(
    conversations: list[Conversation], agents: Mapping[str, Agent], prices: Prices
) -> Iterator[Cause]:
    """Each is compared with the model that most siblings have, if at least two have it."""
    families = defaultdict[tuple[str | None, str], list[tuple[Agent, Conversation]]](list)
    for conversation in conversations:
        if (agent := agents.get(conversation.agent_id)) and prices.of(agent.model_id):
            families[agent.parent_id, agent.type].append((agent, conversation))

    def rate(model: str) -> float:
        return (prices.of(model) or prices.guess).output

    for family in families.values():
        counts = Counter(plain_name(agent.model_id) for agent, _ in family)
        models = (agent.model_id for agent, _ in family)
        usual = min(models, key=lambda each: (-counts[plain_name(each)], rate(each)))
        for agent, conversation in family:
            if rate(agent.model_id) > rate(usual) and counts[plain_name(usual)] > 1:
                usd = sum(bill.left_usd() - bill.left_usd(usual) for bill in conversation.bills)
                what = f"The agent “{summary(agent.description, 50)}” ran on {name_of(agent.model_id)}"
                yield Cause(
                    "dearer_model",
                    "Agents on a dearer model than their siblings",
                    usd,
                    conversation.bills[0].run,
                    f"{what}, and its siblings on {name_of(usual)}",
                    f"Ask for {name_of(usual)} when such an agent is started, unless its task needs more.",
                    is_estimated=True,
                )
