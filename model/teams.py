"""Finds a team by its name, also after the client has deleted its folder."""

from ..config import paths
from ..config.errors import CockpitError
from ..sources.team_files import TeamFiles, usual_name
from ..sources.transcripts import places
from .accounts import all_accounts
from .kin import locate
from .known import Known, journalled_ids, live_sessions


def leads_by_team() -> dict[str, str]:
    """For each team's name, a session of its lead. Every session has a team, if only of one."""
    live = live_sessions()
    recorded = map(places.session_id_of, places.transcripts(paths.profile()))
    leads = {usual_name(name): name for name in (*journalled_ids(), *recorded, *(each.id for each in live))}
    leads |= {name: account.id for account in all_accounts() for name in account.leads}
    for profile in {paths.profile(), *(each.profile for each in live)}:
        leads |= {each.name: each.lead_session for each in TeamFiles().configs(profile) if each.lead_session}
    return leads


def matching(text: str, names: list[str]) -> list[str]:
    """The one that is spelled so, else all that begin so, in any letter case."""
    wanted = text.strip().casefold()
    exact = [name for name in names if name == text] or [name for name in names if name.casefold() == wanted]
    return exact or sorted(name for name in names if wanted and name.casefold().startswith(wanted))


def team_named(text: str) -> tuple[str, Known]:
    """Its whole name, and its lead."""
    leads = leads_by_team()
    names = matching(text, list(leads))
    if not names:
        raise CockpitError(f"no team's name begins with {text!r}. `cockpit ls` lists them")
    if len({leads[name] for name in names}) > 1:
        raise CockpitError(f"{len(names)} teams begin with {text}: {', '.join(names[:4])}")
    return names[0], locate(leads[names[0]], paths.profile())
