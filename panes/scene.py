"""What a page is drawn from: the session, the moment, and the slow facts that are fetched beside them."""

from ..config.settings import Settings
from ..model.listings import Listings
from ..model.session import Session
from ..model.touches import Touched, Touches
from ..sources.git import Checkout, find_checkout
from ..sources.git_changes import Changes, read_changes
from ..sources.inventory.setup import Setup
from ..state import files
from .background import Background, Outcome

_LOOK_AGAIN_S = 4


class Scene:
    def __init__(self, session: Session, settings: Settings, background: Background, now: float) -> None:
        self.session, self.settings, self.background, self.now = session, settings, background, now
        self.refreshes = 0  # The person's own requests to read everything again.
        self._touches = Touches()
        self._touched: tuple[object, dict[str, Touched]] = (None, {})
        self._listings: tuple[object, Listings] = (None, Listings({}))
        self._checkout: tuple[object, Checkout | None, str] = (None, None, "")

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
        return path.removeprefix(self.root.rstrip("/") + "/") if self.root else path

    def git(self) -> Outcome[Changes]:
        """Asked again after each call that ends, after a commit, and every `git.interval_s`."""
        checkout, book = self.checkout, self.session.transcripts.book
        if checkout is None:
            return Outcome(error="This is not a git repository.")
        signature = (
            [files.stamp(f"{checkout.git_dir}/{name}") for name in ("HEAD", "index")],
            (checkout, len(book.calls) - len(book.open_calls), self.session.cached.live.wrote_at),
            (self.refreshes, self.now // self.settings.git_interval_s),
        )
        return self.background.get("git", signature, lambda before: read_changes(checkout, before))

    def touched(self) -> dict[str, Touched]:
        if self._touched[0] != self.session.version:
            self._touched = (self.session.version, self._touches.of(self.session.all_calls()))
        return self._touched[1]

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
