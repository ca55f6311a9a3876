"""The one reader of Codex's rollouts. It turns rows into records."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import repeat

import msgspec
from msgspec import Raw, Struct

from ...cost.request import AGENTS, SPEEDS
from ...state.codec import Json, number, string, table
from ...state.limits import SPANS_S
from ...system.jsonl import LineRef
from ..decoding import Count, fields_in, parse_as, shaped, time_of
from ..line_reader import UNKNOWN_SHAPE, LineReader
from ..records import BULK, DETAIL, EVENTS, Compaction, Cursor, File, Gauges, Origin, Place, Record, Title
from . import rollouts
from .requests import Context, RequestMaker, Spent, SpentRow, Usage

_TIERS = {name: flag for flag, name in SPEEDS.items()}
_TIERS["priority"] = _TIERS["fast"]
_START = rb'\{"timestamp":"[^"]*+",(?:"ordinal":\d++,)?"type":"(?:%s)'
# These are nearly all of a rollout's bytes. A line in any other spelling is parsed.
_NO_TALK = rb'world_state"|response_item","payload":\{"type":"(?:message|reasoning|additional_tools)"'
_NO_MONEY = rb'response_item"|world_state"|event_msg","payload":\{"type":"item_'
_FOR_TOTALS_AND_COPIES = rb'event_msg","payload":\{"type":"(?:token_count|task_started|task_complete)'
_CHOICES = rb'turn_context"|event_msg","payload":\{"type":"thread_settings_applied"'
_IS_NO_TALK = re.compile(_START % _NO_TALK).match
# When a line is needed for the money. Each but the last is the number of a group in the pattern.
_NEVER, _SOMETIMES, _A_REQUEST, _A_CHOICE, _ALWAYS = 1, 2, 3, 4, 5
_KINDS = b'(%s)|(%s)|(token_usage_record")|(%s)' % (_NO_MONEY, _FOR_TOTALS_AND_COPIES, _CHOICES)
_NEED = re.compile(_START % _KINDS).match
_SIGN = slice(57, 103)  # Past a line's time and ordinal. Lines that are alike here are of one kind.
_needs, _MOST_SIGNS = dict[bytes, int](), 1000  # By sign.
# After a crash, a request's row can be written onto a torn line's end. Such a line ends in
# `"total_tokens":…}}}`. Single bytes of that are far quicker to find, and rule out most other lines.
_TOTAL, _TAIL = b'"total_t', slice(-40, None)
_BRACE, _K = ord("}"), ord("k")
_COPIED_WITHIN_S = 1.0
_NOTHING_SPENT = Spent(Usage(0, 0))  # With it, a row only moves the time on.


class Row(Struct, gc=False):
    type: str = ""
    timestamp: datetime | None = None
    ordinal: object = None  # A row with an odd one still counts its request.
    payload: Raw = Raw(b"{}")


class _Counts(Struct, gc=False):
    total_token_usage: Usage
    last_token_usage: Usage | None = None
    model_context_window: Count = None


class _Event(Struct, gc=False):
    type: str = ""
    info: _Counts | None = None
    rate_limits: Raw = Raw(b"{}")
    thread_settings: object = None


class _Turn(Struct, gc=False):
    cwd: str | None = None
    model: str | None = None
    turn_id: str | None = None


class _Settings(Struct, gc=False):
    model: str | None = None
    service_tier: str | None = None


class _Choice(_Settings, gc=False):
    """All that the money takes from the two rows that begin a turn."""

    cwd: str | None = None
    thread_settings: _Settings | None = None


class _ChoiceRow(Struct, gc=False):
    timestamp: datetime
    payload: _Choice


ROW = msgspec.json.Decoder(Row, strict=False)
_HEADING = msgspec.json.Decoder(rollouts.Heading, strict=False)
_SPENT_ROW = msgspec.json.Decoder(SpentRow)
_CHOICE_ROW = msgspec.json.Decoder(_ChoiceRow)
_SPENT = msgspec.json.Decoder(Spent, strict=False)
_EVENT = msgspec.json.Decoder(_Event, strict=False)
_TURN = msgspec.json.Decoder(_Turn, strict=False)


class _State(Context):
    """What a row needs to know of the rows before. It is stored with the cursor."""

    is_known: bool = False  # The file has begun with a heading.
    has_records: bool = False  # The client writes a row for each request. Earlier ones write only totals.
    total: tuple[int, ...] = ()
    inherits_total: bool = False
    # A fork and an agent can begin with a copy of their parent's rows, under new times.
    in_copy: bool = False
    own_from: int | None = None  # The first ordinal after the copy.
    has_turn_ids: bool = False


def _limits_in(reported: Json, at: float) -> dict[str, list[float] | None]:
    """Only those of the whole plan: a model can have limits of its own."""
    found: dict[str, list[float] | None] = {}
    for limit in map(table, reported.values()) if reported.get("limit_id") in (None, "codex") else ():
        span_s, percent = (
            (number(limit.get("window_minutes")) or 0) * 60,
            number(limit.get("used_percent"), 1000),
        )
        left_s = number(limit.get("resets_in_seconds"), 1e8)
        resets_at = number(limit.get("resets_at"), 1e11) or (at + left_s if left_s else 0)
        for name in (name for name, usual_s in SPANS_S.items() if abs(usual_s - span_s) <= 120):
            found[name] = None if percent is None else [percent, resets_at]
    return found


class RolloutReader(LineReader):
    def __init__(self, folder: str, file: File, cursor: Cursor, depth: int) -> None:
        super().__init__(file, cursor, depth)
        self._folder, self._thread = folder, rollouts.thread_of(file.path)
        self._state = msgspec.json.decode(cursor.state, type=_State)
        self._state.is_known |= cursor.marks is None and cursor.offset > 0  # It begins in the middle.
        self._requests = RequestMaker(self._state, self._thread, AGENTS * (file.kind == "agent"))
        self.last_at, self._cwd, self._talk = self._state.last_at, "", None
        if depth >= EVENTS:
            from .talk import Talk

            self._talk = Talk(self._thread, depth >= DETAIL)

    def records(self, most_bytes: float = math.inf) -> Iterator[list[Record]]:
        if self._file.path.endswith(".zst"):
            self.problem = "it is compressed, and this version of agent-cockpit reads only plain files"
            return
        for batch in self._batches(most_bytes):
            found: list[Record] = []
            if self._talk:
                refs = self._refs(batch := list(batch)) if self._depth >= DETAIL else repeat(None)
                for line, ref in zip(batch, refs, strict=False):
                    if not _IS_NO_TALK(line) or line[_TAIL].partition(_TOTAL)[1]:
                        self._add_line(line, ref, found)
            else:
                self._add_money(batch, found)
            self.last_at = self._state.last_at
            yield found
        if self.cursor.offset and not self._state.is_known:
            self.problem, self.cursor.skipped = self.problem or UNKNOWN_SHAPE, 0
        elif self._file.kind == "main" and (name := rollouts.name_of(self._folder, self._thread)):
            yield [Title(name)]
        self.cursor.state = msgspec.json.encode(self._state)

    def _add_money(self, lines: Iterable[bytes], found: list[Record]) -> None:
        """Every line of the whole history passes through here, so the usual ones take the fewest steps."""
        decode, needs, sign, rows = _SPENT_ROW.decode, _needs, _SIGN, list[SpentRow]()
        least, is_bulk = self._least_need(), self._depth == BULK
        if len(needs) > _MOST_SIGNS:
            needs.clear()
        for line in lines:
            try:
                need = needs[line[sign]]
            except KeyError:
                known = _NEED(line) if line[sign] else None  # All short lines have one sign.
                need = needs[line[sign]] = (known and known.lastindex) or _ALWAYS
            if need < least:
                if line[-4] != _BRACE or _K not in line[_TAIL] or _TOTAL not in line[_TAIL]:
                    continue
            elif is_bulk and least == _A_REQUEST:
                try:
                    if need == _A_REQUEST:
                        rows.append(decode(line))
                        continue
                    if need == _A_CHOICE:
                        row = _CHOICE_ROW.decode(line)
                        if self._is_in_force(row.payload):
                            rows.append(SpentRow(row.timestamp, _NOTHING_SPENT))
                            continue
                except (ValueError, RecursionError):
                    pass
            self._add_requests(rows, found)
            self._add_line(line, None, found)
            least = self._least_need()
        self._add_requests(rows, found)

    def _is_in_force(self, choice: _Choice) -> bool:
        """If so, its row changes nothing but the time."""
        state = self._state
        if settings := choice.thread_settings:
            return settings.model == state.model and _TIERS.get(settings.service_tier or "", 0) == state.speed
        return choice.model == state.model and choice.cwd == self._cwd

    def _add_requests(self, rows: list[SpentRow], found: list[Record]) -> None:
        """Empties `rows`."""
        if rows:
            self.first_at = self.first_at or time_of(rows[0].timestamp, self._state.last_at)
            found += self._requests.of_rows(rows)
            rows.clear()

    def _least_need(self) -> int:
        return _A_REQUEST if self._state.has_records and not self._state.in_copy else _SOMETIMES

    def _add_line(self, line: bytes, ref: LineRef | None, found: list[Record]) -> None:
        if not (row := parse_as(ROW, line)):
            self.cursor.skipped += 1
            return
        state, kind, before = self._state, row.type, self._state.last_at
        at = time_of(row.timestamp, before or self._file.written_at)
        state.is_known = state.is_known or kind == "turn_context"  # The heading may be damaged.
        if not (state.is_known or kind == "session_meta") or not kind:
            return
        self.first_at, state.last_at = self.first_at or at, at
        if state.in_copy:
            state.in_copy = self._is_copied(row, at - before)
        if kind == "event_msg":
            self._add_event(row, at, ref, found)
        elif kind == "session_meta":
            self._add_heading(shaped(row.payload, _HEADING), at, found)
        elif kind == "turn_context":
            turn = shaped(row.payload, _TURN)
            state.model = turn.model or state.model
            self._note_place(turn.cwd, at, found)
        elif state.in_copy:
            pass
        elif kind == "token_usage_record":
            if spent := parse_as(_SPENT, bytes(row.payload)):
                state.has_records = True
                found += self._requests.of_one(spent, row.timestamp)
            else:
                self.cursor.skipped += 1
        elif kind == "compacted":
            found.append(Compaction(at))
        elif kind == "response_item" and self._talk:
            self._talk.add_item(
                fields_in(row.payload), at, ref, row.ordinal is not None, state.has_records, found
            )

    def _is_copied(self, row: Row, pause_s: float) -> bool:
        state = self._state
        if state.own_from is not None:
            with suppress(msgspec.ValidationError):
                return msgspec.convert(row.ordinal, int, strict=False) < state.own_from
        is_a_start = row.type == "turn_context" or b'"task_started"' in bytes(memoryview(row.payload)[:40])
        if is_a_start and (turn_at := rollouts.began_at(shaped(row.payload, _TURN).turn_id or "")):
            state.has_turn_ids = True
            return turn_at < rollouts.began_at(self._thread)
        return state.has_turn_ids or pause_s < _COPIED_WITHIN_S

    def _add_heading(self, heading: rollouts.Heading, at: float, found: list[Record]) -> None:
        state = self._state
        if state.is_known:  # The parent's, at the start of a copy; or its own again, with a new branch.
            state.in_copy |= heading.id != self._thread and at - self.first_at < _COPIED_WITHIN_S
            state.branch = heading.git.branch if heading.git and heading.id == self._thread else state.branch
            return
        state.is_known, state.branch = True, heading.git and heading.git.branch
        state.inherits_total = bool(fields_in(heading.history_base))
        state.own_from = heading.subagent_history_start_ordinal
        state.in_copy = bool(heading.forked_from_id or state.own_from) and not state.inherits_total
        self._note_place(heading.cwd, at, found, is_sure=True)
        if heading.forked_from_id and self._file.kind == "main":
            found.append(Origin(heading.forked_from_id, is_parent=True))

    def _note_place(self, cwd: str | None, at: float, found: list[Record], is_sure: bool = False) -> None:
        if cwd and cwd != self._cwd and (is_sure or not self._state.in_copy):
            self._cwd = cwd
            found.append(Place(cwd, self._file.session or self._thread, "", "", at))
            if self._talk:
                self._talk.cwd = cwd

    def _add_event(self, row: Row, at: float, ref: LineRef | None, found: list[Record]) -> None:
        state = self._state
        if not (event := parse_as(_EVENT, bytes(row.payload))):
            self.cursor.skipped += 1
        elif event.type == "token_count":
            if event.info and not state.has_records:
                self._add_counts(event.info, row.timestamp, found)
            if self._talk and not state.in_copy:
                gauges = Gauges(
                    at,
                    event.info and event.info.model_context_window,
                    _limits_in(fields_in(event.rate_limits), at),
                )
                found.append(gauges)
                self._talk.note_limits(gauges)
        elif event.type == "thread_settings_applied":
            settings = table(event.thread_settings)
            state.model = string(settings.get("model")) or state.model
            state.speed = _TIERS.get(string(settings.get("service_tier")), 0)
        elif self._talk and not state.in_copy:
            self._talk.add_event(fields_in(row.payload), at, ref, found)

    def _add_counts(self, counts: _Counts, stamp: datetime | None, found: list[Record]) -> None:
        """The same totals come again with each new reading of the limits."""
        state, usage = self._state, counts.last_token_usage
        now = counts.total_token_usage
        before, state.total = state.total, tuple(each or 0 for each in msgspec.structs.astuple(now))
        if state.in_copy or state.total == before or (state.inherits_total and not before and usage != now):
            return
        rises = (max(0, new - old) for new, old in zip(state.total, before or (0,) * 4, strict=True))
        found += self._requests.of_one(Spent(usage or Usage(*rises), response_id=str(state.total[0])), stamp)
