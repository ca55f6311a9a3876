"""What a tool was given, and what came of it."""

import re
import shlex

from ...state.codec import Json, items, string, table
from ...system.git.hunks import Hunk, lines_of, parse_unified, whole_file
from ...system.jsonl import LineRef
from ..decoding import fields_in, parse_as, text_in
from ..edits import EditTexts
from ..facts import ToolInput
from .patches import call_id_for, changes_in
from .reader import ROW
from .rollouts import heading_of

SHELLS = ("exec_command", "shell_command", "shell", "container.exec", "local_shell")


def typed_part(prompt: str) -> str:
    """An editor puts its notes first."""
    return prompt.rpartition("## My request for Codex:")[2].strip()


def fields_at(ref: LineRef | None) -> Json:
    """A row's payload, or the item in it."""
    row = ref and parse_as(ROW, ref.read())
    payload = fields_in(row.payload) if row else {}
    return table(payload.get("item")) or payload


def command_of(given: Json) -> str:
    command = given.get("cmd") or given.get("command")
    words = list(map(string, items(command)))
    return words[2] if len(words) == 3 and words[1] in ("-lc", "-c") else shlex.join(words) or string(command)


def arguments_of(call: Json) -> Json:
    given = call.get("arguments") or call.get("action")
    return fields_in(given.encode(errors="replace")) if isinstance(given, str) else table(given)


def patch_of(call: Json) -> str:
    return string(call.get("input")) or string(arguments_of(call).get("input"))


def output_of(fields: Json) -> tuple[str, int | None]:
    """The text, and a command's exit code."""
    code = fields.get("exit_code")
    if "output" not in fields:
        names = ("aggregated_output", "stdout", "stderr")
        told = "".join(string(fields.get(name)) for name in (names[:1] if names[0] in fields else names[1:]))
        told = (
            told
            or text_in(table(fields.get("result")).get("content"))
            or string(table(fields.get("error")).get("message"))
        )
        return told, code if isinstance(code, int) else None
    text = text_in(fields["output"])
    if text.startswith('{"output"'):
        whole = fields_in(text.encode(errors="replace"))
        return output_of({"stdout": whole.get("output"), **table(whole.get("metadata"))})
    head, has_head, rest = text.partition("\nOutput:\n")
    found = has_head and re.search(r"(?m)^(?:Exit code:|Process exited with code) (-?\d{1,4})$", head)
    return rest if has_head else text, int(found[1]) if found else None


def text_at(ref: LineRef) -> str:
    fields = fields_at(ref)
    return text_in(fields.get("content")) or string(fields.get("message"))


def input_at(ref: LineRef | None) -> ToolInput:
    fields = fields_at(ref)
    given = arguments_of(fields) or {
        key: fields[key] for key in ("command", "query", "path", "input") if key in fields
    }
    return ToolInput(
        given,
        command_of(given),
        "",
        string(given.get("message")),
        string(given.get("task_name")),
        string(given.get("agent_type")),
    )


def hunks_of(change: Json) -> list[Hunk]:
    kind, content = change.get("type"), string(change.get("content"))
    if "patch" in change:  # As the model wrote it, which says nothing of where it is in the file.
        pieces = (lines_of(each) for each in re.split(r"(?m)^@@.*\n?", string(change["patch"])))
        return [Hunk(None, None, [line or " " for line in lines]) for lines in pieces if lines]
    if kind == "delete":
        return [Hunk(1, 0, [f"-{line}" for line in lines_of(content)])] if content else []
    return whole_file(content) if kind == "add" else parse_unified(string(change.get("unified_diff")))


def change_at(ref: LineRef | None, call_id: str) -> Json:
    fields = fields_at(ref)
    heading = ref and heading_of(ref.path)
    changes = table(fields.get("changes")) or changes_in(patch_of(fields), (heading and heading.cwd) or "/")
    own = (
        each
        for path, each in changes.items()
        if call_id_for(call_id.partition("#")[0], path, len(changes)) == call_id
    )
    return table(next(own, None))


def texts_of(change: Json) -> EditTexts:
    content = string(change["content"]) if "content" in change else None
    kind = change.get("type")
    return (
        EditTexts(None, content)
        if kind == "add"
        else EditTexts(content)
        if kind == "delete"
        else EditTexts(old="")
    )
