"""Every pill, by the name that it has in the settings."""

from .pill import Pill
from .pills.activity import activity_pill
from .pills.agents import agents_pill
from .pills.brand import brand_pill
from .pills.budget import budget_pill
from .pills.cache import cache_pill
from .pills.command import command_pill
from .pills.context import context_pill
from .pills.cost import cost_pill
from .pills.duration import duration_pill
from .pills.git import git_pill
from .pills.limits import five_hour_pill, seven_day_pill
from .pills.lines import lines_pill
from .pills.model import model_pill
from .pills.name import name_pill
from .pills.pr import pr_pill
from .pills.profile import profile_pill
from .pills.spend import spend_pill
from .pills.vim import vim_pill
from .session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

PILLS: "dict[str, Callable[[Session], Pill | None]]" = {
    "brand": brand_pill,
    "activity": activity_pill,
    "budget": budget_pill,
    "agents": agents_pill,
    "git": git_pill,
    "context": context_pill,
    "cost": cost_pill,
    "5h": five_hour_pill,
    "7d": seven_day_pill,
    "spend": spend_pill,
    "model": model_pill,
    "cache": cache_pill,
    "lines": lines_pill,
    "name": name_pill,
    "profile": profile_pill,
    "duration": duration_pill,
    "pr": pr_pill,
    "vim": vim_pill,
    "command": command_pill,
}


def description_of(name: str) -> str:
    """The first line of the pill's docstring, which the setup screen shows."""
    return (PILLS[name].__doc__ or "").partition("\n")[0].removesuffix(".")
