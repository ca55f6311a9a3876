"""The Sessions tab: every session of this user, and the keys that act on a session."""

import os
from collections.abc import Callable
from functools import partial

from ...actions.answer import chosen_request, open_requests, refuse_agents
from ...actions.finish_review import review
from ...actions.start import start
from ...clients.catalog import client_named, usual_client
from ...config import paths
from ...config.errors import CockpitError
from ...reports.jump_target import jump_to
from ...reports.session_entry import Entry
from ...reports.session_list import SessionList
from ...sessions import notes
from ...system import subprocesses
from ...system.git.checkout import find_checkout
from ...tmux.reopen import reopen
from ..background import Background
from ..details.answer import AnswerPage
from ..details.finish import FinishPage
from ..details.pane import PanePreview
from ..prompting import Prompting
from ..rows.session import activity_line, entry_rows, limit_rows
from ..ui.line import Span, plain, shown, soft
from ..ui.page import BLANK, Key, Page, Question, Row
from ..ui.widgets import note

_LOCATE_S = 5
_COMMAND_TIMEOUT_S = 60


def _run_command(arguments: list[str], _before: object) -> str:
    """Runs a command that changes the rules, which also keeps the gate in Claude Code's settings."""
    words = paths.module_command("cli.main", *arguments)
    done = subprocesses.run(words, "/", _COMMAND_TIMEOUT_S)
    if done.code:
        raise CockpitError(done.problem.removeprefix("Error: "))
    lines = os.fsdecode(done.out).splitlines()
    return next((line for line in lines if line.startswith(("Warning", "Still"))), lines[0] if lines else "")


class SessionsTab(Page):
    color = "orange"
    filters_itself = is_table = True

    def __init__(self, session_list: SessionList, background: Background) -> None:
        self._session_list, self._background = session_list, background
        self._listed: list[Entry] = []
        self._preview: PanePreview | None = None
        self._prompting = Prompting(session_list, self)
        self._task = Question("", "", str)  # What has been typed for a new session.
        self._commands_run = 0
        self._command: Callable[[object], str] | None = None  # A change of the rules that is under way.

    def stamp(self) -> object:
        session_list = self._session_list
        places = frozenset((entry.origin.tmux, entry.origin.pane) for entry in session_list.entries)
        signature = (session_list.now // _LOCATE_S, places)
        self._background.get("places", signature, lambda _: session_list.locate())
        if self._command:
            outcome = self._background.get(f"command {self._commands_run}", None, self._command)
            if not outcome.pending:
                self._command = None
                text = shown(outcome.error or outcome.value or "")
                self.message = Span(text, "red" if outcome.error else "green")
        return session_list.version, int(session_list.now)

    def _is_wanted(self, entry: Entry) -> bool:
        origin, activity = entry.origin, plain(activity_line(entry, self._session_list.now))
        return self.matches(origin.project, origin.branch, entry.name, entry.shown_state, entry.id, activity)

    def rows(self, width: int) -> list[Row]:
        session_list = self._session_list
        self._listed = [each for each in session_list.entries if not self.filter or self._is_wanted(each)]
        if rows := limit_rows(session_list, width):
            rows.append(BLANK)
        if self._listed and self._prompting.marked:
            return rows + self._prompting.with_marks(entry_rows(session_list, self._listed, width - 2))
        if self._listed:
            return rows + entry_rows(session_list, self._listed, width)
        none = f"No session is running. Start {usual_client().title}, and it shows here."
        return rows + note("Nothing matches." if session_list.entries else none, width)

    def default_key(self) -> str:
        return self._listed[0].key if self._listed else ""

    def preview(self, key: str) -> Page | None:
        if not self._preview or self._preview.key != key:
            self._preview = PanePreview(self._session_list, self._background, key) if key else None
        return self._preview

    def own_keys(self) -> list[Key]:
        entry = self._session_list.entry(self._preview.key) if self._preview else None
        state = entry.state if entry else ""
        needs_a_raise = bool(entry and entry.needs_a_raise)
        is_live = state not in ("", "ended")
        is_linked = bool(entry and "link" in entry.origin.ref.client.capabilities)
        marked, asks = len(self._prompting.marked), bool(entry and entry.shown_state == "asks")
        sends = f"send to {marked}" if marked else "reply" if asks else "send"
        return [
            Key("a", "answer", self._on(self._answer), state == "waiting" and is_linked),
            Key(
                "s",
                sends,
                self._on(self._prompting.ask),
                bool(marked) or (is_linked and is_live and state != "waiting"),
            ),
            Key("KEY_ENTER", "resume" if state == "ended" else "jump", self._on(self._enter), bool(entry)),
            Key("p", "pause", self._on(partial(self._pause_or_resume, "pause")), is_live and state != "held"),
            Key(
                "r",
                "resume",
                self._on(partial(self._pause_or_resume, "resume")),
                state == "held" and not needs_a_raise,
            ),
            Key("+", "raise", self._on(self._raise), needs_a_raise),
            Key("x", "dismiss", self._on(self._dismiss), state == "ended"),
            Key("m", "mark", self._on(self._prompting.toggle), is_live),
            Key("M", "unmark all" if marked else "mark all", self._mark_all, bool(marked)),
            Key("c", "new task", self._create),
            Key("d", "done", self._on(self._finish), state in ("idle", "ended")),
            Key("n", "name", self._on(self._name), bool(entry)),
        ]

    def _on(self, act: Callable[[Entry], None]) -> Callable[[str], str]:
        def on_key(key: str) -> str:
            if entry := self._session_list.entry(key):
                act(entry)
            return key

        return on_key

    def _mark_all(self, _selected: str) -> None:
        self._prompting.toggle_all(self._listed)

    def _answer(self, entry: Entry) -> None:
        if entry.shown_state == "asks":
            self._prompting.ask_for([entry])
            return
        refuse_agents()
        requests = open_requests(entry.origin, entry.teammates, entry.lead)
        request = chosen_request(requests, None, entry.request_id, entry.state == "waiting")
        self.opened = AnswerPage(self._session_list, entry.key, entry.who, request)

    def _create(self, key: str) -> None:
        """With the selected session's client, in its repository, from what the main checkout has."""
        entry = self._session_list.entry(key)
        folder = entry.origin.ref.project if entry else os.getcwd()
        folder = checkout.main if (checkout := find_checkout(folder)) else folder

        def begin(text: str) -> None:
            name, prompt = [*text.strip().split(None, 1), "", ""][:2]
            self.question = self._task  # Until it has started, so that a failure keeps the text.
            started = start(
                name, prompt, folder, client=client_named(entry.origin.ref.client.name) if entry else None
            )
            self.question, self._task.text = None, ""
            then = "" if started.is_ready else ". Its client may have a question for you"
            self.message = Span(shown(f"✓ Started {name} from {started.base}{then}"), "green")

        def on_enter(text: str) -> None:
            self.message, self.pending = soft("Starting…"), partial(begin, text)

        label = f"New in {shown(os.path.basename(folder))}"
        self.question = self._task = Question(label, self._task.text, on_enter, "a name, then its prompt")

    def _finish(self, entry: Entry) -> None:
        def look() -> None:
            self.opened = FinishPage(review(entry.origin.ref, merges=True))

        self.message, self.pending = soft(f"Looking at {entry.who}…"), look

    def _enter(self, entry: Entry) -> None:
        if entry.state == "ended":
            self._reopen(entry, selected=True)
            self.is_done = True
        else:
            self._session_list.locate()
            left = jump_to(self._session_list, entry)
            self.message, self.is_done = Span(left, "amber"), not left

    def _reopen(self, entry: Entry, selected: bool) -> None:
        reopen(entry.origin.ref, selected, "cut_off" in entry.flags)
        self._session_list.refresh(self._session_list.now)
        self.message = Span(f"✓ Resuming {entry.origin.project} in a new window", "green")

    def _name(self, entry: Entry) -> None:
        nickname = notes.note_of(entry.id).nickname
        self.question = Question("Nickname", nickname, partial(notes.set_nickname, entry.id))

    def _pause_or_resume(self, command: str, entry: Entry) -> None:
        if entry.state == "ended" and command == "resume":
            self._reopen(entry, selected=False)
            return
        self._run(
            {"pause": "Pausing", "resume": "Resuming"}[command], entry, command, f"--session={entry.id}"
        )

    def _raise(self, entry: Entry) -> None:
        def raise_by(usd: str) -> None:
            if usd.strip():
                self._run("Raising", entry, "budget", "raise", f"--holding={entry.id}", "--", usd)

        self.question = Question("Raise its budget by", "", raise_by)

    def _run(self, doing: str, entry: Entry, *arguments: str) -> None:
        self._commands_run, self._command = self._commands_run + 1, partial(_run_command, list(arguments))
        self.message = soft(f"{doing} {entry.origin.project}…")

    def _dismiss(self, entry: Entry) -> None:
        if entry.state != "ended":
            raise CockpitError("only a session that has crashed can be dismissed")
        notes.dismiss(entry.id, self._session_list.now)

    def text(self, key: str) -> str:
        entry = self._session_list.entry(key)
        return (entry.remedy or entry.id) if entry else ""
