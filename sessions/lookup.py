"""Which session a name means. Every command asks here, so each takes whatever any view shows."""

from collections.abc import Callable, Collection, Iterable, Iterator

from ..clients.catalog import client_at, own_clients, own_profiles
from ..clients.facts import usual_team
from ..clients.records import Title
from ..config import paths
from ..config.errors import CockpitError
from ..system.listing import names_in
from ..text.clean import summary
from ..text.ids import short_id
from ..text.numbers import listed
from .groups.links import locate
from .notes import called, note_of
from .ref import SessionRef, journalled_ids, live_sessions, ref_from_hooks, statusline_of
from .spend.store import all_accounts, load_account

Name = tuple[str, str]  # A name, and the id of the session that it means.
_LISTED = 4


def _live_names(ref: SessionRef) -> list[str]:
    entry = ref.entry()
    return [note_of(ref.id).nickname, ref.teammate(), statusline_of(ref.id).name, entry.name if entry else ""]


def _recorded_title(ref: SessionRef) -> str:
    titles = [each.text for each in ref.client.records_in(ref.transcript, ref.id, Title)]
    return summary(titles[-1]) if titles else ""


def _of_one_run(ids: Iterable[str]) -> bool:
    """Whether one process ran them all, as through a `/clear`. Their accounts may not say so yet."""
    places = {
        (ref.pid, ref.project, ref.tmux) if ref and ref.pid else None for ref in map(ref_from_hooks, ids)
    }
    return len(places) == 1 and None not in places


class Names:
    def __init__(
        self,
        ids: Iterable[Name] = (),
        teams: Iterable[Name] = (),
        titles: Iterable[Name] = (),
        among: Collection[str] | None = None,
        takes_starts: bool = True,
    ) -> None:
        """Takes the names that only the history or a saved report has.

        A name must mean a session `among` these. `takes_starts` is about the names of teams.
        """
        self._takes_starts = takes_starts
        self._teams, self._titles, self._among = teams, titles, among
        self._live = {ref.id: ref for ref in live_sessions()}
        found = ((profile, file) for profile in own_profiles() for file in client_at(profile).sessions())
        self._files = {file.session: (profile, file.path) for profile, file in found}
        self.ids = dict(ids) | {name: name for name in (*journalled_ids(), *self._files, *self._live)}

    def teams(self) -> dict[str, str]:
        """For each team's name, a session of its lead. Even a session without teammates has a team."""
        leads = dict(self._teams) | {usual_team(name): session for name, session in self.ids.items()}
        leads |= {name: account.id for account in all_accounts() for name in account.leads}
        for profile in {*own_profiles(), *(each.profile for each in self._live.values())}:
            teams = client_at(profile).teams()
            leads |= {each.name: each.lead_session for each in teams if each.lead_session}
        return leads

    def team_of(self, text: str, lead: SessionRef) -> str:
        """The whole name of the team that `text` found."""
        own = sorted(name for name, session in self.teams().items() if session == lead.id)
        wanted = text.strip().casefold()
        return next((name for name in own if name.casefold().startswith(wanted)), usual_team(lead.id))

    def _ended_names(self) -> Iterator[Name]:
        yield from ((statusline_of(name).name, name) for name in names_in(paths.sessions_cache()))
        yield from ((account.name, account.id) for account in all_accounts())
        yield from self._titles

    def _candidates(self, text: str) -> Iterator[tuple[Iterable[Name], Callable[[str], bool]]]:
        """Each kind of name with its test, the surest first. A kind is looked up only when it is needed."""
        wanted = " ".join(text.split()).casefold()
        ids = self.ids.items()

        def begins(name: str) -> bool:
            return name.casefold().startswith(wanted)

        def equals(name: str) -> bool:
            return name.casefold() == wanted

        yield ids, text.__eq__
        yield ((name, ref.id) for ref in self._live.values() for name in _live_names(ref)), equals
        yield ((wanted, name) for name in called(wanted)), equals
        yield ids, lambda name: begins(name) or equals(short_id(name))
        yield (teams := self.teams().items()), equals
        yield self._ended_names(), equals
        yield ((_recorded_title(ref), ref.id) for ref in self._live.values()), equals
        if self._takes_starts and not usual_team("").startswith(wanted):  # Every session has such a team.
            yield teams, begins

    def find(
        self, text: str, kind: str = "session", lister: str = "cockpit ls", or_its_group: bool = False
    ) -> SessionRef:
        """Takes an id or a team's name (or the start of either), a nickname, or the client's name.

        With `or_its_group`, any of several sessions of one group will do.
        """
        if not text.strip():  # An unset variable must not choose a session.
            raise CockpitError("the session's name is empty")
        for names, fits in self._candidates(text):
            if found := {session: name for name, session in names if fits(name)}:
                if self._among is not None and not (
                    found := {each: found[each] for each in found if each in self._among}
                ):
                    raise CockpitError(f"{text!r} is not a {kind}. `{lister}` lists those")
                return self._only_one(text, found, or_its_group or not found.keys() & found.values())
        for client in (each for each in own_clients() if "live" not in each.capabilities):
            if any(text.strip() in (file.session, short_id(file.session)) for file in client.sessions()):
                raise CockpitError(
                    f"{text!r} is a session of {client.title}, which we do not follow. "
                    "Use `cockpit usage`, `day`, `search` or `replay`"
                )
        raise CockpitError(
            f"no {kind} is called {text!r}, or has an id that begins so. `{lister}` lists them"
        )

    def _only_one(self, text: str, found: dict[str, str], may_be_a_group: bool) -> SessionRef:
        account = load_account(min(found))
        group = {account.id, *account.chain, *account.related} if account and may_be_a_group else set[str]()
        if len(found) > 1 and not found.keys() <= group and not (may_be_a_group and _of_one_run(found)):
            raise CockpitError(f"{text!r} could be {len(found)} sessions: {listed(sorted(found), _LISTED)}")
        nowhere = (paths.profile(), "")
        refs = (self._live.get(name) or locate(name, *self._files.get(name, nowhere)) for name in found)
        return max(refs, key=lambda ref: (ref.id in self._live, ref.since, ref.id))
