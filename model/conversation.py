"""The main transcript: a thread, and the facts about the session that only it has."""

from msgspec import Raw

from ..sources.transcripts.lines import Ref
from ..sources.transcripts.rows import Row, blocks_of, text_of
from ..state.codec import number
from .book import Book, Key, request_key
from .records import MAIN, Call
from .thread import Thread
from .weights import Weights

# What the client tells the model of its set-up. Read again when the Context or Inventory tab asks.
_LISTINGS = (
    *("prompt_snapshot", "skill_listing", "agent_listing_delta", "deferred_tools_delta"),
    *("mcp_instructions_delta", "instructions", "nested_memory", "output_style"),
)
_ONLY_THE_LAST = ("output_style", "prompt_snapshot")


class Conversation(Thread):
    def __init__(self, path: str, session_id: str, book: Book) -> None:
        super().__init__(path, MAIN, book)
        self._session_id = session_id
        self.first_cwd = self.title = self._own_title = ""
        self.saved_usd: float | None = None  # The client's total when it last left the session,
        self.saved_at = 0.0  # and the time of the row before that.
        self.listings: dict[str, list[Ref]] = {}
        self.weights = Weights()
        self.foreign: dict[Key, str] = {}  # Replies that name another session, and its id.
        self.origins: dict[str, set[Key]] = {}  # The requests of those sessions, once they were asked for.
        self.team = self.name = ""  # Of a teammate in a pane.

    def add(self, row: Row, at: float, ref: Ref) -> None:
        super().add(row, at, ref)
        self.first_cwd = self.first_cwd or self.cwd
        if row.is_sidechain:
            return
        if row.team_name and not self.team and row.agent_name != "team-lead":
            self.team, self.name = row.team_name, row.agent_name or ""
        if row.type == "assistant":
            self._note_reply(row)
        elif row.type == "user" and not any(block.type == "tool_result" for block in blocks_of(row)):
            self.weights.add_text(row, text_of(row))
        elif row.attachment and (kind := row.attachment.type) in _LISTINGS:
            refs = self.listings.setdefault(kind, [])
            refs.append(ref)
            if kind in _ONLY_THE_LAST:
                del refs[:-2]  # Every other snapshot lacks the tools.
        elif row.subtype == "compact_boundary":
            self.weights = Weights()
        elif row.type == "cost-state":
            self.saved_usd, self.saved_at = number(row.total_cost_usd), self.last_at
        elif row.custom_title or row.ai_title:
            self._own_title = row.custom_title or self._own_title
            self.title = self._own_title or row.ai_title or ""

    def _note_reply(self, row: Row) -> None:
        self.weights.add_reply(row, self.book)
        origin, message = row.first_session_id or row.session_id, row.message
        if origin and origin != self._session_id and message and message.id and message.usage:
            self.foreign[request_key(message.id, message.usage)] = origin

    def took_result(self, call: Call, content: Raw) -> None:
        self.weights.add_result(call, len(content), bytes(memoryview(content)[:120]))
