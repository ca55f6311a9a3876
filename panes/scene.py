"""What a page is drawn from: the session, the moment, and the slow facts that are fetched beside them."""

import gc
import math
import time
from functools import cached_property

from ..config import paths
from ..config.prices import Prices
from ..config.reader import read_settings
from ..config.settings import Settings
from ..model.book import Book
from ..model.changes import git_files
from ..model.edited import ChangedFile
from ..model.known import Known
from ..model.listings import Listings
from ..model.records import Call
from ..model.session import Session
from ..model.touches import Files, merged, touched_by
from ..reports.report import Report
from ..reports.team import Team
from ..sources.checkouts import Checkout, find_checkout
from ..sources.client_settings import read_client_settings
from ..sources.git_changes import Changes, read_changes
from ..sources.inventory.setup import Setup
from ..state import files
from ..text.folders import relative
from .background import Background, Outcome
from .palette import Palette, palette_of

_LOOK_AGAIN_S = 4
_WATCHED = 50  # Of the files that have changed, so many are watched for changing again.
_RARELY = 8
_LATEST_CALLS = 100
_TEAM_STEP_S = 0.05


class Scene:
    def __init__(self, session: Session, settings: Settings, background: Background, now: float) -> None:
        self.session = session
        self.settings = settings
        self.background = background
        self.now = now
        self.refreshes = 0  # The person's own requests to read everything again.
        self._git, self._git_files = Outcome[Changes](), (object(), dict[str, ChangedFile]())
        self._book: Book | None = None
        self._touched: Files = {}
        self._older_calls: list[Call] = []
        self._counted, self._has_older = 0, True
        self._listings: tuple[object, Listings] = (None, Listings({}))
        self._checkout: tuple[object, Checkout | None, str] = (None, None, "")
        self.stuck_after_s: float | None = None  # In place of the setting.
        self._report: Report | None = None

    @cached_property
    def team(self) -> Team:
        prices, patience_s = Prices(self.settings.prices), self._patience_s
        return Team(self.session.cached.known, prices, self.now, self.session, patience_s)

    @property
    def _patience_s(self) -> float:
        return _TEAM_STEP_S if self.session.transcripts.unread else math.inf

    def report(self) -> Report:
        """Made anew each second: with a crowd at work, more often would cost more than it shows."""
        if self._report is None or int(self._report.taken_at) != int(self.now):
            if self._report:
                self.team.refresh(self.now, self._patience_s)
            self._report = self.team.report(
                self.now, self.stuck_after_s or self.settings.team_stuck_timeout_s
            )
        return self._report

    def _locate(self) -> tuple[Checkout | None, str]:
        session = self.session
        signature = (session.cwd, session.project, self.now // _LOOK_AGAIN_S)
        if signature != self._checkout[0]:
            present, usual = (
                find_checkout(each) if each else None for each in (session.cwd, session.project)
            )
            has_moved = present and usual and present != usual and present.repository == usual.repository
            self._checkout = (
                (signature, present, present.root)
                if present and has_moved
                else (signature, usual, session.project)
            )
        return self._checkout[1:]

    @property
    def checkout(self) -> Checkout | None:
        return self._locate()[0]

    @property
    def root(self) -> str:
        """The project, or the worktree of it that the session has moved to."""
        return self._locate()[1]

    def relative(self, path: str) -> str:
        return relative(path, self.root)

    def git(self) -> Outcome[Changes]:
        """Asked again after each call that ends, after a commit, and for changes that no agent made."""
        checkout, session = self.checkout, self.session
        if checkout is None:
            return Outcome(error="This is not a git repository.")
        # The keeper asks git every `git.interval_s` anyway, and a change in its answer is our cue.
        kept, known = session.cached.slow.git, self._git.value
        is_kept = kept and kept.root == checkout.root and session.alive and not session.cached.slow.ended
        watched = [f"{checkout.git_dir}/HEAD", f"{checkout.git_dir}/index"]
        watched += [f"{checkout.root}/{path}" for path in known.status.changed[:_WATCHED]] if known else []
        signature = (
            (checkout, len(session.transcripts.book.ended_calls), session.cached.live.wrote_at),
            (max(map(files.modified_at, watched)), kept and vars(kept), self.refreshes),
            self.now // (self.settings.git_interval_s * (_RARELY if is_kept else 1)),
        )
        self._git = self.background.get("git", signature, lambda before: read_changes(checkout, before))
        return self._git

    def git_files(self) -> dict[str, ChangedFile]:
        git = self.git()
        if (signature := (git.serial, self.root)) != self._git_files[0]:
            self._git_files = (signature, git_files(git.value, self.root) if git.value else {})
        return self._git_files[1] if git.value else {}

    def older_touches(self) -> Outcome[Files]:
        """A long session's past takes a second to go through, so its latest calls show first."""
        book = self.session.transcripts.book
        if book is not self._book:
            self._book, self._touched = book, {}
            self._older_calls = book.ended_calls[:-_LATEST_CALLS]
            self._counted, self._has_older = len(self._older_calls), not self._older_calls
        if self._has_older:
            return Outcome()
        return self.background.get(
            f"touches {id(book)}", None, lambda _: touched_by(self.background.politely(self._older_calls))
        )

    def touched(self) -> Files:
        older, ended = self.older_touches().value, self.session.transcripts.book.ended_calls
        if older is not None:
            self._touched, self._has_older = merged(older, self._touched), True
        self._touched, self._counted = merged(self._touched, touched_by(ended[self._counted :])), len(ended)
        return merged(self._touched, touched_by(self.session.open_calls()))

    def listings(self) -> Listings:
        refs = self.session.transcripts.main.listings
        if (signature := [each[-1] for each in refs.values()]) != self._listings[0]:
            self._listings = (signature, Listings(refs))
        return self._listings[1]

    def setup(self) -> Setup:
        """Slow."""
        known, process = self.session.cached.known, self.session.cached.process
        given = [process.option(flag) if process else "" for flag in ("--settings", "--plugin-dir")]
        return Setup(known.profile, self.session.project, *given)


def scene_of(known: Known, background: Background, patience_s: float = math.inf, now: float = 0.0) -> Scene:
    settings, now = read_settings(), now or time.time()
    if gc.get_freeze_count():  # An earlier session's.
        gc.unfreeze()
        gc.collect()
    gc.disable()  # It would go through all that was read again and again, and later stall a key.
    try:
        return Scene(Session(known, Prices(settings.prices), now, patience_s), settings, background, now)
    finally:
        gc.freeze()
        gc.enable()


def palette_for(scene: Scene | None) -> Palette:
    settings = scene.settings if scene else read_settings()
    clients = scene.session.cached.slow.settings if scene else read_client_settings(paths.profile(), "")
    return palette_of(settings, clients)
