"""What one session has spent, kept so that it outlives the client's own files."""

from collections.abc import Iterable
from contextlib import suppress

import msgspec
from msgspec import Struct

from ..config import paths
from ..config.errors import CockpitError
from ..state.log import log
from .documents import read_document, write_document
from .known import names_in

VERSION = 1


class Sums(Struct, omit_defaults=True):
    client_usd: float = 0.0  # By the client's word; by the transcripts where it has given none.
    recorded_usd: float = 0.0  # By the transcripts.
    guessed_usd: float = 0.0  # Their unpriced requests, at the dearest usual rates.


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
    kin: list[str] = []  # Its teammates, or its lead.
    total: Sums = msgspec.field(default_factory=Sums)  # With what a fork inherited.
    days: dict[str, Sums] = {}  # By local day, without that.
    requests: int = 0
    lost_usd: float = 0.0  # Of requests that a transcript once had. It is part of `recorded_usd`.
    unknown_models: list[str] = []
    lost_guessed_usd: float = 0.0  # And of `guessed_usd`.
    prices: str = ""  # The user's entries that it was counted with.
    closed: str = ""  # How its files stood when all its work was over. While they stand so, this is final.


def _path(session_id: str) -> str:
    return f"{paths.state_dir()}/accounts/{paths.file_name(session_id)}.json"


def load_account(session_id: str) -> Account | None:
    return read_document(_path(session_id), Account, VERSION, "account", "will be rebuilt")


def all_accounts() -> list[Account]:
    names = (name.removesuffix(".json") for name in names_in(f"{paths.state_dir()}/accounts"))
    return [account for name in names if (account := load_account(name))]


def save_account(account: Account) -> None:
    with suppress(UnicodeError):  # A path that is not text.
        try:
            write_document(_path(account.id), account, VERSION)
        except CockpitError as error:
            log("account", str(error))
        except OSError as error:
            log("account", error)


def larger_usd(chain: Iterable[Sums], guessing: bool = False) -> float:
    """Of the sessions of one process, by the client or by the transcripts, whichever says more.

    Not session by session: an agent that runs on through a `/clear` is in the transcripts of the one
    and in the client's total of the next.
    """
    client = recorded = 0.0
    for sums in chain:
        client += sums.client_usd
        recorded += sums.recorded_usd + sums.guessed_usd * guessing
    return max(client, recorded)
