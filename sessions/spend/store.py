"""What one session has spent, kept so that it outlives the client's own files."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

import msgspec
from msgspec import Struct

from ...config import paths
from ...config.errors import CockpitError
from ...state.log import log
from ...system.listing import names_in
from ...system.versioned_json import read_document, write_document

VERSION = 1


class Sums(Struct, omit_defaults=True):
    client_usd: float = 0.0  # As the client reported; by the transcripts if it reported nothing.
    recorded_usd: float = 0.0  # By the transcripts.
    guessed_usd: float = 0.0  # The unpriced requests, at the dearest usual rates.


class Account(Struct):
    id: str
    v: int = VERSION
    profile: str = ""
    transcript: str = ""
    project: str = ""
    started_at: float = 0.0
    team: str = ""  # Of a teammate in a pane: its team,
    name: str = ""  # and its name there.
    leads: list[str] = []  # The teams that are this session's.
    has_teammates: bool = False
    chain: list[str] = []  # The sessions before and after it, through `/clear`.
    related: list[str] = msgspec.field(default_factory=list[str], name="kin")  # Its teammates, or its lead.
    parent: str = ""  # The session that it is a fork of, or that started it.
    children: list[str] = []
    total: Sums = msgspec.field(default_factory=Sums)  # With what a fork inherited.
    days: dict[str, Sums] = {}  # By local day, without what a fork inherited.
    requests: int = 0
    last_at: float = 0.0  # Of the latest request that was ever counted.
    lost_usd: float = 0.0  # Of requests that a transcript once had. It is part of `recorded_usd`.
    unknown_models: list[str] = []
    lost_guessed_usd: float = 0.0  # The same for `guessed_usd`.
    lost_until: float = 0.0  # The lost requests were made by then,
    before_loss: Sums = msgspec.field(default_factory=Sums)  # and this was the total.
    prices: str = ""  # The fingerprint of the user's prices that it was counted with.
    closed: str = ""  # The files' stamps when all work was over. The account is final while they stay so.


def accounts_dir() -> str:
    return f"{paths.state_dir()}/accounts"


def account_path(session_id: str) -> str:
    return f"{accounts_dir()}/{paths.file_name(session_id)}.json"


def load_account(session_id: str) -> Account | None:
    return read_document(account_path(session_id), Account, VERSION, "account", "will be rebuilt")


def all_accounts() -> list[Account]:
    names = (name.removesuffix(".json") for name in names_in(accounts_dir()))
    return [account for name in names if (account := load_account(name))]


def save_account(account: Account) -> None:
    with suppress(UnicodeError):  # A path that is not text.
        try:
            write_document(account_path(account.id), account, VERSION)
        except CockpitError as error:
            log("account", str(error))
        except OSError as error:
            log("account", error)


def connected(links: Mapping[str, Iterable[str]]) -> list[list[str]]:
    """The sets of sessions that are linked, directly or not. A link to an id that is no key is ignored."""
    groups = {name: [name] for name in links}
    for name, linked in links.items():
        for other in filter(None, map(groups.get, linked)):
            if other is not (own := groups[name]):
                own += other
                groups |= dict.fromkeys(other, own)
    return list({id(group): group for group in groups.values()}.values())


def larger_usd(chain: Iterable[Sums], guessing: bool = False) -> float:
    """The spend of one process's sessions, by the client or by the transcripts, whichever says more.

    The comparison is not by session: an agent that runs on through a `/clear` is in the first's transcripts
    and in the client's total of the second.
    """
    client = recorded = 0.0
    for sums in chain:
        client += sums.client_usd
        recorded += sums.recorded_usd + sums.guessed_usd * guessing
    return max(client, recorded)
