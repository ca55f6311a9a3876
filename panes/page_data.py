"""What a page is drawn from: the session, the time, and slow facts that are fetched in the background."""

import gc
import math
import time
from functools import cached_property, lru_cache

from ..changes.log import log_path
from ..changes.review import Review, load_review, review_path
from ..changes.work import Findings, Work
from ..config.errors import CockpitError
from ..config.prices import Prices
from ..config.reader import fresh_settings
from ..config.settings import Settings
from ..reports.report import Report
from ..reports.team import Team
from ..sessions.detail.changed_files import ChangedFile, git_files
from ..sessions.detail.file_access import Files, merged, touched_by
from ..sessions.detail.records import ToolCall
from ..sessions.detail.session import SessionDetail
from ..sessions.detail.tool_calls import ToolCalls
from ..sessions.projects import place_of
from ..sessions.ref import SessionRef, client_settings_in
from ..state import files
from ..system.git.changes import Changes
from ..system.git.checkout import Checkout
from ..system.stamps import Stamps
from ..text.folders import relative
from .background import Background, Outcome
from .head_start import changes_of
from .ui.palette import Palette, palette_of

_LOOK_AGAIN_S = 4
_WATCHED = 50  # So many of the changed files are watched for further changes.
_RARELY = 8
_LATEST_CALLS = 100
_TEAM_STEP_S = 0.05


def _located(_period: float, cwd: str, project: str) -> tuple[Checkout | None, str]:
    return place_of(cwd, project)


class PageData:
    def __init__(
        self, session: SessionDetail, settings: Settings, background: Background, now: float
    ) -> None:
        self.session, self.settings, self.background, self.now = session, settings, background, now
        self.is_replay = False
        self.refreshes = 0  # How often the user has asked to read everything again.
        self.base = ""  # Of the branch view, for this pane alone.
        self._git: dict[str, Outcome[Changes]] = {}  # By source.
        self._git_files: dict[str, tuple[object, dict[str, ChangedFile]]] = {}
        self._work: Work | None = None
        self._review, self.review_problem, self._stamps = Review(), "", Stamps()
        self._tool_calls: ToolCalls | None = None
        self._touched: Files = {}
        self._older_calls: list[ToolCall] = []
        self._counted, self._has_older = 0, True
        self._locate = lru_cache(1)(_located)
        self.stuck_after_s: float | None = None  # Overrides the setting.
        self._report: Report | None = None

    @cached_property
    def team(self) -> Team:
        prices, patience_s = Prices(self.settings.prices), self._patience_s
        return Team(self.session.watcher.ref, prices, self.now, self.session, patience_s)

    @property
    def _patience_s(self) -> float:
        return _TEAM_STEP_S if self.session.transcripts.unread else math.inf

    def refuse_in_a_replay(self) -> None:
        """Its project is the real one, and its session only a copy."""
        if self.is_replay:
            raise CockpitError("a replay changes nothing")

    def report(self) -> Report:
        """The team's report, rebuilt once a second: with many agents, more often would cost too much."""
        if self._report is None or int(self._report.taken_at) != int(self.now):
            if self._report:
                self.team.refresh(self.now, self._patience_s)
            stuck_after_s = self.stuck_after_s or self.settings.team_stuck_timeout_s
            self._report = self.team.report(self.now, stuck_after_s)
        return self._report

    @property
    def checkout(self) -> Checkout | None:
        return self._locate(self.now // _LOOK_AGAIN_S, self.session.cwd, self.session.project)[0]

    @property
    def root(self) -> str:
        """The project, or the worktree of it that the session has moved to."""
        return self._locate(self.now // _LOOK_AGAIN_S, self.session.cwd, self.session.project)[1]

    def relative(self, path: str) -> str:
        return relative(path, self.root)

    def git(self, source: str = "git") -> Outcome[Changes]:
        """Against HEAD, or for the `branch`. Read again after each tool call or commit, and on a timer."""
        checkout, session = self.checkout, self.session
        if checkout is None:
            return Outcome(error="This is not a git repository.")
        # The keeper asks git every `git.interval_s` anyway, so a change in the keeper's answer is our cue.
        kept, changes = session.watcher.keeper.git, self._git.get(source, Outcome()).value
        is_kept = kept and kept.root == checkout.root and session.alive and not session.watcher.keeper.ended
        watched = [f"{checkout.git_dir}/HEAD", f"{checkout.git_dir}/index"]
        if changes:
            watched += [f"{checkout.root}/{path}" for path in changes.status.changed[:_WATCHED]]
        base = self.base or self.review.base if source == "branch" else None
        signature = (
            (checkout, len(session.transcripts.tool_calls.ended_calls), session.watcher.hooks.wrote_at),
            (max(map(files.modified_at, watched)), kept and vars(kept), self.refreshes, base),
            self.now // (self.settings.git_interval_s * (_RARELY if is_kept else 1)),
        )

        self._git[source] = self.background.get(
            source, signature, lambda old: changes_of(checkout, old, base)
        )
        return self._git[source]

    def git_files(self, source: str = "git") -> dict[str, ChangedFile]:
        git = self.git(source)
        if (signature := (git.serial, self.root)) != self._git_files.get(source, (None,))[0]:
            self._git_files[source] = (signature, git_files(git.value, self.root) if git.value else {})
        return self._git_files[source][1] if git.value else {}

    @property
    def work(self) -> Work:
        tool_calls, work = self.session.transcripts.tool_calls, self._work
        if not (work and work.tool_calls is tool_calls and work.root == self.root.rstrip("/")):
            work = self._work = Work(self.session, self.root)
        return work

    def findings(self) -> Outcome[Findings]:
        """What the session's commands have changed. `work` has it, once it has been read."""
        work, tool_calls = self.work, self.work.tool_calls
        read = work.catch_up if self.background.is_at_once else work.refresh
        signature = (
            work,
            work.surprises,
            files.size(log_path(self.session.id)),
            len(tool_calls.calls),
            len(tool_calls.ended_calls),
        )
        return self.background.get("findings", signature, lambda _: read())

    @property
    def review(self) -> Review:
        """Empty if its file cannot be read, which `review_problem` then says."""
        if self._stamps.is_new(review_path(self.session.id)):
            try:
                self._review, self.review_problem = load_review(self.session.id), ""
            except (CockpitError, OSError) as error:
                self._review, self.review_problem = Review(), str(error)
        return self._review

    def older_touches(self) -> Outcome[Files]:
        """The files that older tool calls used. This can take a second, so the latest calls show first."""
        tool_calls = self.session.transcripts.tool_calls
        if tool_calls is not self._tool_calls:
            self._tool_calls, self._touched = tool_calls, {}
            self._older_calls = tool_calls.ended_calls[:-_LATEST_CALLS]
            self._counted, self._has_older = len(self._older_calls), not self._older_calls
        if self._has_older:
            return Outcome()
        calls = self.background.pausable(self._older_calls)
        return self.background.get(f"touches {id(tool_calls)}", None, lambda _: touched_by(calls))

    def touched(self) -> Files:
        older, ended = self.older_touches().value, self.session.transcripts.tool_calls.ended_calls
        if older is not None:
            self._touched, self._has_older = merged(older, self._touched), True
        self._touched, self._counted = merged(self._touched, touched_by(ended[self._counted :])), len(ended)
        return merged(self._touched, touched_by(self.session.open_calls()))


def load_page_data(
    ref: SessionRef, background: Background, patience_s: float = math.inf, now: float = 0.0
) -> PageData:
    settings, now = fresh_settings(), now or time.time()
    if gc.get_freeze_count():  # An earlier session's objects are still frozen.
        gc.unfreeze()
        gc.collect()
    gc.disable()  # The collector would scan all that is read again and again, and later stall a key.
    try:
        session = SessionDetail(ref, Prices(settings.prices), now, patience_s)
        return PageData(session, settings, background, now)
    finally:
        gc.freeze()
        gc.enable()


def palette_for(data: PageData | None) -> Palette:
    if data:
        return palette_of(data.settings, data.session.watcher.keeper.settings.theme)
    return _plain_palette(fresh_settings())


@lru_cache(1)
def _plain_palette(settings: Settings) -> Palette:
    return palette_of(settings, client_settings_in("").theme)
