"""The reply with which a conversation ended its latest turn."""

from ...clients.records import Input, Record, Reply, RunEnd, ToolEnd, ToolStart
from ...cost.request import Request
from ...state.hook_state import HookState
from ...state.prompts import JITTER_S
from ...text.replies import Said, said_in


class LastReply:
    """Is given a transcript's records, from any point on."""

    def __init__(self) -> None:
        self.at = 0.0
        self.is_known = False  # The records have shown a request, or that the conversation went on after any.
        self._parts: list[str] = []
        self._said: Said | None = None
        self._is_whole = False
        self._prompt_id = ""

    def add(self, record: Record) -> None:
        match record:
            case Reply() if record.text:
                self._parts = [*([] if self._is_whole else self._parts), record.text]
                self.at, self.is_known, self._said, self._is_whole = record.at, True, None, False
            case Input(kind="person" | "return" | "message"):
                self._prompt_id = record.prompt_id
                self._forget()
            case ToolStart() | ToolEnd() | RunEnd(outcome="interrupted" | "failed"):
                self._forget()
            case Input() | RunEnd():
                self._is_whole = True
            case Request():
                self.is_known = True
            case _:
                pass

    def _forget(self) -> None:
        self.is_known, self._parts, self._said = True, [], None

    def said(self, hooks: HookState) -> Said | None:
        """None unless the latest turn has ended in a reply, and the transcript has that by now."""
        if not self._parts or not self._is_of_the_latest_turn(hooks):
            return None
        self._said = self._said or said_in("\n".join(self._parts))
        return self._said if self._said.text else None

    def _is_of_the_latest_turn(self, hooks: HookState) -> bool:
        """A hook can tell of a turn before the transcript does, and an early Esc leaves no row at all."""
        if not (turns := hooks.turns()):
            return True
        latest, own = turns[-1][0], hooks.prompts.get(self._prompt_id)
        began_at = max(latest.first_at, latest.active_at) - (0 if own else JITTER_S)
        return bool(hooks.stopped_at()) and (own is latest or self.at > began_at)
