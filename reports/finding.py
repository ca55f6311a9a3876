"""What a TARGET means: a team's name or a session's id, whole or the start of it."""

from ..config import paths
from ..config.errors import CockpitError
from ..model import finder
from ..model.accounts import load_account
from ..model.kin import locate
from ..model.known import Known
from ..model.teams import leads_by_team, matching
from .snapshots import snapshots


def _are_one_crew(ids: set[str]) -> bool:
    account = load_account(min(ids))
    return bool(account and ids <= {account.id, *account.chain, *account.kin})


def find(target: str) -> Known:
    if not target.strip():  # An unset variable must not choose one.
        raise CockpitError("the team's name or the session's id is empty")
    saved = snapshots()
    sessions = {name: name for name in finder.every_id()}
    sessions |= {name: report.id for report in saved for name in report.session_ids if name not in sessions}
    meant = {report.team: report.id for report in reversed(saved)} | leads_by_team() | sessions
    names = matching(target, list(meant)) or finder.nicknamed(target, sessions)
    if not names:
        raise CockpitError(f"no team or session begins with {target!r}. `cockpit ls` lists them")
    if len(ids := {meant[name] for name in names}) > 1 and not _are_one_crew(ids):
        more = ", …" if len(names) > 4 else ""
        raise CockpitError(
            f"{len(names)} teams and sessions begin with {target}: {', '.join(names[:4])}{more}"
        )
    return finder.live_one(meant[names[0]]) or locate(meant[names[0]], paths.profile())
