"""All that the rest of the product may ask of a coding agent's program. No other code opens its files.

A client must have the abstract methods. Each of the others has the answer of a client that lacks the feature.
"""

from __future__ import annotations

import math
import os
import shlex
from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar, Protocol, TypeVar

from ..config.errors import CockpitError
from .edits import EditTexts
from .records import MONEY, Cursor, File, Place, is_there

if TYPE_CHECKING:  # A report on the history imports none of these.
    from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
    from pathlib import Path

    from ..cost.request import Request
    from ..state.codec import Json
    from ..state.keeper_state import ClientSettings
    from ..system.git.hunks import Hunk
    from ..system.jsonl import LineRef
    from ..system.process import ClientProcess
    from . import facts
    from .dialogs import Answer, Dialog
    from .records import Record, SetupNote, ToolKind

T = TypeVar("T")
Listing = int | str  # What the registry has a session under: its process, or for a `shared` client its id.
_HEAD_BYTES = 1 << 20
_places: dict[str, Place | None] = {}  # By transcript. A first row does not change.


class Reader(Protocol):
    cursor: Cursor
    first_at: float  # Of the rows that this reader has seen; 0 before any.
    last_at: float
    problem: str  # Why the file, or the rest of it, cannot be read.
    written_at: float  # 0 while there is no such file.

    def has_changed(self) -> bool: ...

    def is_cut(self) -> bool:
        """Whether the file ends in half a line that nobody is writing."""
        ...

    def records(self, most_bytes: float = ...) -> Iterator[list[Record]]:
        """What is new, in parts. Raises Rewritten if the file was not just added to."""
        ...


class SideFiles(Protocol):
    """Finds the files that belong to one session besides its main transcript."""

    workflows: dict[str, facts.Workflow]

    def catch_up(self, thorough: bool) -> list[File] | None:
        """The files in the folders that have changed, known ones too. None if nothing is new."""
        ...


class Replay(Protocol):
    """Shows a session's files at another path, as they were at one moment."""

    def play(self, until: float) -> None: ...

    def close(self) -> None: ...


class Setup:
    """A client's settings and extensions in one project. A session's `process` adds its flags to them."""

    def __init__(self, client: Client, project: str, process: ClientProcess | None) -> None:
        self.client, self.project, self.process = client, project, process

    def option(self, flag: str) -> str:
        return self.process.option(flag) if self.process else ""

    def files(self) -> list[str]:
        """The settings files, from the weakest, the user's own, to the strongest."""
        return []

    def settings(self) -> ClientSettings | None:
        return None

    def hold_obstacle(self) -> str:
        """Why the gate would not run for the session; empty if it would."""
        return "" if "hold" in self.client.capabilities else f"{self.client.title} cannot be held"

    def permission_hooks(self, tool: str) -> list[bool]:
        """For each hook of the user's that can answer a dialog about `tool`, whether it is a process."""
        return []

    def has_hooks_after(self, tool: str) -> bool:
        """Whether the client waits for a hook of the user's, such as a formatter, after a call of `tool`."""
        return False

    def weights(self, notes: Sequence[SetupNote]) -> list[facts.SetupWeight]:
        return []

    def inventory(self, notes: Sequence[SetupNote]) -> facts.Inventory | None:
        return None

    def agent_origins(self) -> dict[str, str]:
        """Where the definition of each type of agent comes from."""
        return {}

    def context_window(self, model_id: str, tokens: float, variable: Callable[[str], str]) -> int | None:
        return None

    def compaction_point(self, window: float) -> float | None:
        """Only a client that tells its window in its records is asked."""
        return None

    def count_context(self, session_id: str) -> facts.ContextCount | None:
        return None


class Worktrees:
    """How a client works in git worktrees."""

    include_file = ""  # It names the ignored files that a new one gets.

    def __init__(self, client: Client) -> None:
        self.client, self.folder = client, client.worktrees_folder

    def isolating_arguments(self, main: str, name: str) -> list[str]:
        """With these, a client that starts in `main` keeps to that worktree. Empty if it cannot."""
        return []

    def locking_pid(self, reason: str) -> int:
        """The process that a lock names, if the lock is the client's; otherwise 0."""
        return 0

    def resume_folder(self, session_id: str, project: str) -> str:
        """Where the client must start, to resume the session in its project."""
        return project


class Client(Protocol):
    """One folder of one client's files. Its `profile` is what sessions and the history know it by."""

    name: ClassVar[str]  # Its command.
    title: ClassVar[str]
    # live: its sessions are followed by the tabs and the budgets. Otherwise only the history has them.
    # hold: our hooks can hold it. link: it takes answers and prompts. count: its set-up has `count_context`.
    # statusline: it runs ours. cache: its records tell when the cache goes cold, and what that cost.
    # teams: a session can have teammates.
    # shared: one process runs many sessions, and their hooks. Only the registry says where each is shown.
    capabilities: ClassVar[frozenset[str]] = frozenset()
    tool_kinds: ClassVar[Mapping[str, ToolKind]] = {}
    tool_patterns: ClassVar[Mapping[str, ToolKind]] = {}  # Tools that only resemble a kind. `*` is any text.
    prompt_file: ClassVar[str] = ""  # A regular expression for the file in which it has a prompt edited.
    worktrees_folder: ClassVar[str] = ".worktrees"  # From the main checkout.
    screenless_flags: ClassVar[tuple[str, ...]] = ("-v", "--version", "-h", "--help")  # It prints, and exits.
    variables: ClassVar[tuple[str, ...]] = ()  # Those that move its folder.
    interrupting_choice: ClassVar[str] = ""  # If C-c opens a menu: the start of its line that ends the turn.
    profile: str
    folder: str

    def __init__(self, profile: str = "") -> None:
        """A profile names its client, as `diary:/home/dev/.diary` does: it may be of another machine."""
        self.folder = profile.partition(":")[2] or os.path.abspath(self.own_folder())
        self.profile = f"{self.name}:{self.folder}"

    @property
    def speaker(self) -> str:
        """What its model is called in a conversation."""
        return self.title.partition(" ")[0]

    @abstractmethod
    def own_folder(self) -> str:
        """The folder that the client would use in this environment."""

    @abstractmethod
    def sessions(self) -> list[File]:
        """The main transcript of each session, the last written first."""

    @abstractmethod
    def read(self, file: File, cursor: Cursor, depth: int) -> Reader: ...

    @abstractmethod
    def resume_arguments(self, session_id: str) -> list[str]: ...

    def attach_arguments(self, job_id: str) -> list[str]:
        """Shows a session that runs in the background."""
        return self.resume_arguments(job_id)

    def resume_command(self, session_id: str, project: str) -> str:
        """For a shell."""
        folder = self.worktrees().resume_folder(session_id, project)
        return f"cd {shlex.quote(folder)} && {self.shell_command(*self.resume_arguments(session_id))}"

    def shell_command(self, *arguments: str) -> str:
        """Runs the client in this profile."""
        settings = (f"{name}={shlex.quote(value)} " for name, value in self.environment().items() if value)
        return "".join(settings) + shlex.join([self.name, *arguments])

    def environment(self) -> dict[str, str | None]:
        """The variables that choose this profile. One that is None must not be set."""
        return {}

    def start_arguments(self, session_id: str, given: Sequence[str]) -> list[str]:
        """For a new session with this id. Raises CockpitError if the user's arguments do not fit that."""
        return list(given)

    def worktrees(self) -> Worktrees:
        return Worktrees(self)

    # Transcripts.

    def files(self, only: Collection[str] = ()) -> list[File]:
        """Every file that has requests, of every session or of `only` some."""
        return [file for file in self.sessions() if not only or file.session in only]

    def identified(self, file: File) -> File:
        """A listed file with what only its own rows say: its session, and whether it is an agent's."""
        return file

    def transcript_of(self, session_id: str, named: str = "") -> str:
        """Empty until the session's first prompt. `named` is the path that a hook gave."""
        return named or next((file.path for file in self.files([session_id])), "")

    def records_in(self, path: str, session: str, kind: type[T], most_bytes: float = math.inf) -> Iterator[T]:
        """A main transcript's records of one kind, at the depth MONEY."""
        parts = self.read(File("main", path, session), Cursor(), MONEY).records(most_bytes)
        return (each for part in parts for each in part if isinstance(each, kind))

    def place_of(self, path: str) -> Place | None:
        """Where the transcript's conversation began."""
        _places[path] = _places.get(path) or next(self.records_in(path, "", Place, _HEAD_BYTES), None)
        return _places[path]

    def first_folder(self, path: str) -> str:
        """The folder of `place_of`, which may be a worktree. Empty if the transcript is gone."""
        place = is_there(path) and self.place_of(path)
        return place.cwd if place else ""

    def may_be_of(self, transcript: str, folder: str) -> bool:
        """Whether the transcript can be of that project, by its path alone."""
        return True

    def side_files(self, main: File) -> SideFiles | None:
        return None

    def agent_file(self, transcript: str, agent_id: str) -> str:
        return ""

    def agent_info(self, agent_file: str) -> facts.AgentInfo | None:
        """The same object for as long as nothing is written."""
        return None

    def replay(self, transcript: str, copy: Path, stand_in: Sequence[Record]) -> Replay | None:
        """`stand_in` is what the history has of a session whose transcript is gone."""
        return None

    # Content, by the places that the records gave.

    def text_at(self, ref: LineRef, as_typed: bool = False) -> str:
        return ""

    def input_at(self, ref: LineRef | None, call_id: str) -> facts.ToolInput | None:
        return None

    def output_at(self, ref: LineRef | None, call_id: str) -> tuple[str, str]:
        """What the model was told, and the file to which a background command writes."""
        return "", ""

    def hunks_at(self, start: LineRef | None, end: LineRef | None, call_id: str) -> list[Hunk]:
        return []

    def texts_at(self, start: LineRef | None, end: LineRef | None, call_id: str) -> EditTexts:
        return EditTexts()

    # Live sessions, teams and the set-up.

    def registered(self) -> list[Listing]:
        """Those that a killed client left behind too."""
        return []

    def registry_stamp(self, listing: Listing | None = None) -> object:
        """Changes with that entry, and is None if there is none. With no `listing`, it is about the list."""
        return None

    def registry_entry(self, listing: Listing) -> facts.RegistryEntry | None:
        """None if there is none, or it was caught in the middle of a write."""
        return None

    def request_from_link(self, usage: Json, at: float) -> Request | None:
        """A request that has just ended, by what the link reported of it."""
        return None

    def dialog_of(self, reported: Json) -> Dialog:
        """A dialog that the link has reported. Only a client that has a link is asked, here and below."""
        raise CockpitError(f"{self.title} has no link")

    def verdict_of(self, dialog: Dialog, answer: Answer) -> Json:
        """What the link hands to the client."""
        raise CockpitError(f"{self.title} has no link")

    def has_taken(self, dialog: Dialog, answer: Answer, outcome: Json) -> bool:
        """Whether the call went as we answered, by the `outcome` that the link has reported."""
        raise CockpitError(f"{self.title} has no link")

    def session_of_tool(self, environment: Mapping[str, str]) -> str | None:
        """The session whose tool has these variables, or empty if they do not say. None if it is no tool."""
        return None

    def shows_an_agent(self, screen: list[str]) -> bool:
        """Whether it shows an agent's conversation. C-c would stop that agent, or remove a teammate."""
        return False

    def is_one_shot(self, process: ClientProcess) -> bool:
        """Whether it was started to run one prompt with no screen, and then to exit."""
        return False

    def keeps_no_transcript(self, process: ClientProcess) -> bool:
        return False

    def teammate_of(self, process: ClientProcess) -> tuple[str, str]:
        """The teammate that the process runs, and its team. Both are empty for any other."""
        return "", ""

    def teammate_under(self, pid: int, name: str, team: str) -> int:
        """The process under `pid` that runs this teammate; 0 if there is none."""
        return 0

    def forked_from(self, process: ClientProcess) -> str:
        """The session that the process was told to fork."""
        return ""

    def started_by(self, process: ClientProcess) -> str:
        """The session whose tool started this client, even if the tool has ended since."""
        return ""

    def stop_job(self, job_id: str, process: ClientProcess) -> None:
        """Stops a background session, which keeps its conversation. Raises CockpitError."""

    def teams(self) -> list[facts.TeamConfig]:
        return []

    def tasks(self, team: str) -> list[facts.Task]:
        return []

    def setup(self, project: str, process: ClientProcess | None = None) -> Setup:
        return Setup(self, project, process)


def sessions_among_files(client: Client) -> list[File]:
    """`sessions`, for a client that lists all its files anyway."""
    own = (file for file in map(client.identified, client.files()) if file.kind == "main" and file.session)
    return sorted(own, key=lambda file: -file.written_at)


def refuse_flags(given: Sequence[str], unfit: Collection[str]) -> None:
    """For `start_arguments`."""
    for word in given:
        if (flag := word.partition("=")[0]) in unfit:
            raise CockpitError(f"`{flag}` does not go with a new session in a window of its own")
