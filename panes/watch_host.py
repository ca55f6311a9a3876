"""The host of `cockpit watch`: it stays with one team, through each `/clear`, until that has ended."""

from ..model.known import Known
from ..reports.watching import Watching
from .desk import Desk
from .host import Host


class WatchHost(Host):
    def __init__(self, known: Known, watching: Watching) -> None:
        super().__init__("team", None, None, None)
        self._known, self._watching = known, watching

    def session(self, shown: Known | None, now: float) -> Known:
        team = self._watching.team
        return team.crew.lead.known if team and team.crew.lead.is_alive else shown or self._known

    def keep_up(self, desk: Desk, now: float, resized: bool) -> bool:
        if desk.scene is None:
            return True
        desk.scene.report()  # On any tab.
        return self._watching.goes_on(desk.scene.team, now)
