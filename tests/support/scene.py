"""One session in this process and on a clock of its own, through the real journal and cached state."""

from agent_cockpit.config.features import PRIORITY
from agent_cockpit.config.settings import Settings
from agent_cockpit.hooks.events import event_of
from agent_cockpit.state import fold, journal
from agent_cockpit.state.keeper_state import KeeperState, keeper_state_path
from agent_cockpit.state.statusline_state import statusline_state_path
from agent_cockpit.statusline.catalog import PILLS
from agent_cockpit.statusline.draw import draw
from agent_cockpit.statusline.known import Known
from agent_cockpit.statusline.payload import duration_s, reported_state
from agent_cockpit.statusline.update import updated_session

from .payloads import status

START = 1_800_000_000.0


class Scene:
    def __init__(self, session_id="s1", pid=100, **settings):
        self.id, self.pid, self.now = session_id, pid, START
        self.settings = Settings(settings)
        self.keeper = KeeperState()  # Stands for what the keeper found.
        self.payload = status(usd=0, tokens=0, percent=None)
        self.prompt_id = None

    def later(self, seconds):
        self.now += seconds
        return self

    def hook(self, kind, **fields):
        event = event_of({"hook_event_name": kind, "prompt_id": self.prompt_id, **fields}, self.pid)
        event.t = self.later(0.01).now
        journal.append(self.id, event)
        fold.advance(self.id)
        return self

    def prompt(self, prompt_id, text="Go on"):
        self.prompt_id = prompt_id
        return self.later(2).hook("UserPromptSubmit", prompt=text)

    def report(self, payload=None, **figures):
        """A run of the status line."""
        self.payload = payload or status(**figures)
        self.later(1).session()
        return self

    def session(self):
        self.keeper.save(keeper_state_path(self.id))
        payload = {"prompt_id": self.prompt_id, **self.payload}
        reported = reported_state(payload, self.pid)
        session, unsaved = updated_session(Known(self.id), reported, self.settings, self.now)
        if unsaved:
            unsaved.save(statusline_state_path(self.id))
        session.duration_s = duration_s(payload)
        return session

    def pill(self, name):
        """Its full text; None if it is absent."""
        assert name in PRIORITY
        self.settings.statusline_pills = [name]
        return draw(self.session(), 400, color=False)[1:-1] or None

    def tone(self, name):
        return PILLS[name](self.session()).tone
