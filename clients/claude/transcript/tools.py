"""What a tool was given, and how its call ended."""

import re
from collections.abc import Callable

import msgspec
from msgspec import Struct

from ....hooks.events import subject_of
from ....state.codec import Json, items, number, string, table
from ....system.git.hunks import Hunk, compared, whole_file
from ....system.jsonl import LineRef
from ...decoding import decoded, fields_in, shaped, text_in
from ...edits import EditTexts
from ...records import KEPT_CHARACTERS, TaskEnd, ToolEnd, ToolStart
from ..tool_names import KINDS
from .inputs import INTERRUPTED
from .rows import Block, Row, blocks_of, row_at

# Before `toolDenialKind`, only the wording told a refusal from a failure.
_REFUSAL = (
    r"(?:Error: |<tool_use_error>)?(?:The user doesn't want to |The agent proposed a plan that was rejected"
    r"|Permission (?:to .*has been (?:auto-)?denied|for this tool use was denied|denied by \w*\s?hook)"
    r"|Claude requested permissions to |Tool call rejected|Denied by Bash prompt rule|Blocked by hook"
    r"|\w+ operation blocked by hook|MCP tool \S+ has been denied|Agent type '.*' has been denied"
    r"|File is in a directory that is denied)"
)


class _Given(Struct, gc=False):
    command: object = None
    file_path: object = None
    notebook_path: object = None
    pattern: object = None
    url: object = None
    query: object = None
    skill: object = None
    description: object = None
    summary: object = None
    subject: object = None
    message: object = None
    path: object = None
    to: object = None
    task_id: object = None


class _Lines(Struct, gc=False):
    lines: list[str] = []


class _Patch(Struct, gc=False, rename="camel"):
    structured_patch: list[_Lines] = []


class _Result(Struct, gc=False, rename="camel"):
    status: str | None = None
    agent_id: str | None = None
    run_id: str | None = None
    task_id: str | None = None
    background_task_id: str | None = None
    interrupted: bool | None = None
    return_code_interpretation: str | None = None


_given = msgspec.json.Decoder(_Given)
_patch = msgspec.json.Decoder(_Patch)
_result = msgspec.json.Decoder(_Result)


def tool_start(block: Block, at: float, ref: LineRef | None) -> ToolStart:
    given, tool = shaped(block.input, _given), block.name or "?"
    kind = KINDS.get(tool, "other")
    subject = given.command or given.file_path or given.notebook_path or given.pattern or given.url
    subject = subject or given.query or given.skill or given.description or given.summary or given.subject
    text = string(subject or given.message or given.path)
    if not text and kind in ("message", "question", "plan"):
        text = string(table(given.message).get("type")) or subject_of(fields_in(block.input))
    target = given.to or given.task_id or (tool == "Grep" and given.path)
    target = string(target) if target else ""
    return ToolStart(at, block.id or "", tool, kind, text[:KEPT_CHARACTERS], target, ref, len(block.input))


def is_farewell(block: Block) -> bool:
    """Whether this message of a teammate's says that it leaves for good."""
    message = table(shaped(block.input, _given).message)
    return message.get("type") == "shutdown_response" and message.get("approve") is True


def note_failure(end: ToolEnd, block: Block, row: Row) -> None:
    end.error = text = text_in(decoded(block.content))
    if row.tool_call_ended or row.tool_denial_kind == "interrupted":
        end.status = "stopped"
    elif row.tool_denial_kind or re.match(_REFUSAL, text, re.DOTALL):
        end.status = "denied"
    elif text.rpartition("\n")[2].startswith(INTERRUPTED):
        end.status = "stopped"
    else:
        code = re.match(r"(?:Error: )?Exit code (-?\d{1,4})", text)
        end.status, end.exit_code = "failed", code and int(code[1])


def note_result(end: ToolEnd, start: ToolStart, block: Block, row: Row) -> TaskEnd | None:
    """Fills in what came of a call that did not fail. Returns the end of a task, if the call shows one."""
    if start.kind == "command":
        result = shaped(row.tool_use_result, _result)
        if result.background_task_id:
            end.status, end.task_id = "running", result.background_task_id
        elif result.interrupted:
            end.status = "stopped"
        elif not result.return_code_interpretation:  # Set for a harmless exit code, such as grep's 1.
            end.exit_code = 0
    elif start.kind == "edit":
        _note_edit(end, start, block, row)
    elif start.kind == "agent":
        result = shaped(row.tool_use_result, _result)
        end.launched = result.run_id or result.agent_id or ""
        end.task_id = result.task_id or end.launched
        end.is_teammate = result.status == "teammate_spawned" and "@" in end.launched
        return TaskEnd(end.at, end.launched, "done") if result.status == "completed" else None
    elif start.kind == "message":
        end.is_delivered = fields_in(row.tool_use_result).get("success") is not False
    elif start.tool == "TaskStop":
        return TaskEnd(end.at, start.target, "stopped")
    return None


def _note_edit(end: ToolEnd, start: ToolStart, block: Block, row: Row) -> None:
    end.change, pieces = "update", shaped(row.tool_use_result, _patch).structured_patch
    if not pieces:  # The whole result is decoded only without a patch, since it holds the whole file.
        result = fields_in(row.tool_use_result)
        if result.get("type") == "create" or (not result and b"File created" in bytes(block.content)[:80]):
            end.change = "create"
        pieces = edit_hunks(result, lambda: input_at(start.ref, start.id))
    marks = [line[:1] for piece in pieces for line in piece.lines]
    end.added, end.removed = marks.count("+"), marks.count("-")


def edit_hunks(result: Json, read_input: Callable[[], Json]) -> list[Hunk]:
    """From the client's own patch. A workflow's agents keep no patch, only the tool's input."""
    if result.get("type") == "create":
        return whole_file(string(result.get("content")))
    if "structuredPatch" in result:
        return [_hunk(table(piece)) for piece in items(result["structuredPatch"])]
    given = read_input()
    if "content" in given:
        return whole_file(string(given["content"]))
    if "new_source" in given:
        return [compared("", string(given["new_source"]))]
    edits = map(table, items(given.get("edits")) or [given])
    hunks = (compared(string(edit.get("old_string")), string(edit.get("new_string"))) for edit in edits)
    return [hunk for hunk in hunks if hunk.lines]


def edit_texts(fields: Json) -> EditTexts:
    """From an edit's result, or else its input. The client leaves out an `originalFile` over about 10 kB."""
    before = string(fields["originalFile"]) if isinstance(fields.get("originalFile"), str) else None
    if "content" in fields:
        return EditTexts(before, string(fields["content"]))
    old, new = string(fields.get("oldString")), string(fields.get("newString"))
    after = before.replace(old, new, -1 if fields.get("replaceAll") else 1) if before and old else None
    return EditTexts(before, after, old, new)


def _hunk(piece: Json) -> Hunk:
    lines = [line for line in map(string, items(piece.get("lines"))) if not line.startswith("\\")]
    return Hunk(int(number(piece.get("oldStart")) or 0), int(number(piece.get("newStart")) or 0), lines)


def input_at(ref: LineRef | None, call_id: str) -> Json:
    inputs = (decoded(block.input) for block in blocks_of(row_at(ref)) if block.id == call_id)
    return table(next(inputs, None))


def result_at(ref: LineRef | None, call_id: str) -> tuple[str, Json]:
    """What the model was told, and the fields that the client kept beside it."""
    row = row_at(ref)
    texts = (text_in(decoded(block.content)) for block in blocks_of(row) if block.tool_use_id == call_id)
    return next(texts, ""), fields_in(row.tool_use_result)
