"""Makes a `Call` of a tool's use, and ends it with the tool's result."""

import re
import sys
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from ..sources.hunks import Hunk
from ..sources.transcripts.lines import Ref
from ..sources.transcripts.rows import Block, Row, blocks_of, decoded, row_at, shaped, text_in
from ..sources.transcripts.tools import EDIT_TOOLS, failure_of, given_to, subject_of
from ..state.codec import Json, string, table
from .book import Book
from .edited import edited_files
from .edits import edit_hunks
from .records import Call, Notice, Stretch

_LAUNCHERS = ("Agent", "Task", "Workflow")


class _Piece(Struct, gc=False):
    lines: list[str] = []


class _Patch(Struct, gc=False, rename="camel"):
    structured_patch: list[_Piece] = []


class _Result(Struct, gc=False, rename="camel"):
    status: str | None = None
    agent_id: str | None = None
    run_id: str | None = None
    task_id: str | None = None
    background_task_id: str | None = None
    interrupted: bool | None = None
    return_code_interpretation: str | None = None


_patch = msgspec.json.Decoder(_Patch)
_result = msgspec.json.Decoder(_Result)


def start_call(book: Book, block: Block, at: float, stretch: Stretch, cwd: str, ref: Ref) -> None:
    if not block.id or block.id in book.calls:
        return
    given = given_to(block)
    text, tool = subject_of(given), sys.intern(block.name or "?")
    call = Call(block.id, tool, text, at, stretch, cwd, string(given.to or given.task_id or given.path), ref)
    book.uses[tool] += 1
    if tool == "Bash":
        stretch.commands.append(call)
    if call.tool == "SendMessage":
        kind = table(given.message)
        call.subject = call.subject or string(kind.get("type"))
        if kind.get("type") == "shutdown_response" and kind.get("approve") is True:
            book.notices[stretch.agent_id] = Notice(float("inf"), "done")  # A teammate leaves for good.
    book.calls[call.id] = book.open_calls[call.id] = call
    stretch.calls.append(call)


def end_call(book: Book, block: Block, row: Row, at: float, ref: Ref) -> Call | None:
    call = book.calls.get(block.tool_use_id or "")
    if call is None or call.result:
        return None
    call.result, call.ended_at, call.status = ref, at, "done"
    book.open_calls.pop(call.id, None)
    book.ended_calls.append(call)
    if block.is_error:
        _fail(call, block, row)
    elif call.tool == "Bash":
        _end_command(book, call, row)
    elif call.tool in EDIT_TOOLS:
        _end_edit(book, call, block, row)
    elif call.tool in _LAUNCHERS:
        _end_launch(book, call, shaped(row.tool_use_result, _result), at)
    elif call.tool == "SendMessage" and table(decoded(row.tool_use_result)).get("success") is not False:
        book.messages.append(call)
    elif call.tool == "TaskStop":
        book.notices[call.target] = Notice(at, "stopped")
    return call


def _fail(call: Call, block: Block, row: Row) -> None:
    call.status = failure_of(row, text := text_in(decoded(block.content)))
    if call.status == "failed" and (code := re.match(r"(?:Error: )?Exit code (-?\d{1,4})", text)):
        call.exit_code = int(code[1])


def _end_command(book: Book, call: Call, row: Row) -> None:
    result = shaped(row.tool_use_result, _result)
    if result.background_task_id:
        call.status, call.ended_at, call.task_id = "running", None, result.background_task_id
        book.open_calls[call.id] = call
    elif result.interrupted:
        call.status = "stopped"
    elif not result.return_code_interpretation:  # As for a `grep` that found nothing: fine, but not 0.
        call.exit_code = 0


def _end_edit(book: Book, call: Call, block: Block, row: Row) -> None:
    call.change = "update"
    pieces: Sequence[_Piece | Hunk] = shaped(row.tool_use_result, _patch).structured_patch
    if not pieces:  # Only now is the rest worth decoding: it holds the whole file.
        result = table(decoded(row.tool_use_result))
        if result.get("type") == "create" or (not result and b"File created" in bytes(block.content)[:80]):
            call.change = "create"
        pieces = edit_hunks(result, lambda: input_of(call))
    for hunk in pieces:
        marks = [line[:1] for line in hunk.lines]
        call.added += marks.count("+")
        call.removed += marks.count("-")
    book.edits.append(call)
    edited_files([call], into=book.edited)


def _end_launch(book: Book, call: Call, result: _Result, at: float) -> None:
    launched = result.run_id or result.agent_id or ""
    call.task_id = result.task_id or launched
    if result.status == "teammate_spawned" and "@" in launched:
        book.teammates.append(call)
    elif launched:
        book.launches[launched] = call
    if result.status == "completed":
        book.notices[launched] = Notice(at, "done")


def input_of(call: Call) -> Json:
    """All that the tool was given, read again from the transcript."""
    blocks = (block for block in blocks_of(row_at(call.ref)) if block.id == call.id)
    return next((table(decoded(block.input)) for block in blocks), Json())


def result_of(call: Call) -> tuple[str, Json]:
    """What the model was told, and the fields that the client kept beside it."""
    row = row_at(call.result)
    texts = (text_in(decoded(block.content)) for block in blocks_of(row) if block.tool_use_id == call.id)
    return next(texts, ""), table(decoded(row.tool_use_result))
