"""Claude Code's dialogs as the link reports them, and the decisions that the link hands to the client."""

import json
import os

from ...config import paths
from ...hooks.events import subject_of
from ...state import files
from ...state.codec import Json, items, string, table
from ...system.git.hunks import Hunk, changed, whole_file
from ..dialogs import Answer, Dialog, Question
from .tool_names import KINDS
from .transcript.tools import edit_hunks

_MAX_FILE_BYTES = 1 << 20
_IN_THE_DIFF = ("file_path", "content", "old_string", "new_string", "new_source", "edits")
REFUSAL = "The user refused this from agent-cockpit, and nothing was done."


def _present_text(path: str) -> str | None:
    is_small = os.path.isfile(path) and files.size(path) <= _MAX_FILE_BYTES
    return files.read(path).decode(errors="replace") if is_small and os.access(path, os.R_OK) else None


def _note_edit(dialog: Dialog, rest: Json) -> None:
    given = dialog.given
    dialog.path = string(given.get("file_path") or rest.pop("notebook_path", ""))
    present, old = _present_text(dialog.path), string(given.get("old_string"))
    hunks: list[Hunk]
    if "content" in given:
        content = string(given["content"])
        hunks = whole_file(content) if present is None else changed(present, content)
        if present and present.endswith("\n") != content.endswith("\n"):
            dialog.details["last newline"] = "removed" if present.endswith("\n") else "added"
        if present is None and os.path.lexists(dialog.path):
            dialog.details["replaces"] = "all that the file holds now"
    elif present and old and old in present:
        times = -1 if given.get("replace_all") else 1
        hunks = changed(present, present.replace(old, string(given.get("new_string")), times))
    else:
        hunks = [] if given.get("edit_mode") == "delete" else edit_hunks({}, lambda: given)
    dialog.hunks = hunks
    for name in _IN_THE_DIFF:
        rest.pop(name, None)


def _question(asked: Json) -> Question:
    options = map(table, items(asked.get("options")))
    labelled = [(string(each.get("label")), string(each.get("description"))) for each in options]
    return Question(string(asked.get("question")), labelled, asked.get("multiSelect") is True)


def dialog_of(reported: Json) -> Dialog:
    tool, given = string(reported.get("tool")), table(reported.get("input"))
    kind, rest = KINDS.get(tool), dict(given)
    dialog = Dialog(
        string(reported.get("id")),
        kind if kind in ("question", "plan") else "permission",
        tool,
        subject_of(given),
        given,
        string(reported.get("agentType")),
        reported.get("isShown") is True,
        reported.get("canAnswer") is True,
    )
    dialog.reason = string(reported.get("reason")) * (dialog.kind == "permission")
    if kind == "question":
        dialog.questions, rest = [_question(table(each)) for each in items(given.get("questions"))], {}
    elif kind == "plan":
        dialog.text = string(rest.pop("plan", ""))
        rest.pop("planFilePath", None)
    elif kind == "command":
        dialog.text = string(rest.pop("command", ""))
    elif kind == "edit":
        _note_edit(dialog, rest)
    for name, value in rest.items():
        if not (name == "replace_all" and value is False):
            dialog.details[name] = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if kind == "command" and (folder := string(reported.get("cwd"))):
        dialog.details["runs in"] = paths.with_tilde(folder)
    return dialog


def _answers(dialog: Dialog, answer: Answer) -> dict[str, str]:
    return dict(zip((each.text for each in dialog.questions), answer.chosen, strict=True))


def verdict_of(dialog: Dialog, answer: Answer) -> Json:
    if not answer.allows:
        then = "Stop, and wait for the user to say how to go on."
        return {
            "behavior": "deny",
            "message": f"{REFUSAL} {f'They said: {answer.words}' if answer.words else then}",
        }
    if dialog.kind == "permission":
        return {"behavior": "allow"}
    # A dialog that is itself the tool's work closes only on an answer that carries an input.
    more = {"answers": _answers(dialog, answer)} if dialog.questions else {}
    return {"behavior": "allow", "updatedInput": dialog.given | more}


def has_taken(dialog: Dialog, answer: Answer, outcome: Json) -> bool:
    """Whether the call went as we answered. If not, the person has answered otherwise in the same moment."""
    result = table(outcome.get("result"))
    if outcome.get("isLate"):
        return True
    if not answer.allows:
        return REFUSAL in string(result.get("deny")) + string(result.get("text"))
    if dialog.questions:
        return table(result.get("result")).get("answers") == _answers(dialog, answer)
    is_accepted = dialog.kind == "plan" and result and not (result.get("isError") or result.get("deny"))
    return bool(outcome.get("hasRun") or is_accepted or not outcome.get("seesRuns"))
