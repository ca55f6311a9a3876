"""Every tab, in the order of their keys."""

from .tab import Tab
from .tabs.agents import AgentsTab
from .tabs.context import ContextTab
from .tabs.diffs import DiffsTab
from .tabs.inventory import InventoryTab
from .tabs.sessions import SessionsTab
from .tabs.team import TeamTab
from .tabs.tree import TreeTab
from .tabs.turns import TurnsTab

TAB_CLASSES: dict[str, type[Tab | SessionsTab]] = {
    "agents": AgentsTab,
    "diffs": DiffsTab,
    "context": ContextTab,
    "turns": TurnsTab,
    "tree": TreeTab,
    "inventory": InventoryTab,
    "team": TeamTab,
    "sessions": SessionsTab,
}
