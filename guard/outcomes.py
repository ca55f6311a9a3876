"""The outcome of a hold or a C-c, for each agent of one client."""

from ..sessions.detail.records import MAIN
from ..sessions.groups.members import AT_WORK, Member
from ..state.prompts import JITTER_S
from ..text.clean import summary
from .saved_state import HeldClient, Outcome

SPENDING = "still spending"
NOT_HOOKED = "it does not run the hook that holds agents"
_IN_FLIGHT = 2  # Requests that a held agent may still have finished.


def goes_on(member: Member, held: HeldClient) -> bool:
    """Whether the agent keeps making requests although it should be held."""
    made = member.tally.requests - held.requests.get(member.key, 0)
    return member.status == "working" and made > _IN_FLIGHT


def _absent(member: Member) -> tuple[str, str]:
    if member.pane == "in-process":
        return "already idle", "it runs inside its lead, and has done nothing"
    return "no pane", f"no client of the team runs in {member.pane}" if member.pane else "the team names none"


def _took_the_key(member: Member, held: HeldClient) -> bool:
    """Whether the C-c ended the turn. The client's transcript view and history search swallow a C-c."""
    if not (session := member.counter and member.counter.session):
        return False
    recorded = session.transcripts.main.runs[-3:]
    # Hooks report a tool call before the transcript does. A call under a recorded prompt is no new run.
    prompts = {each.prompt_id for each in recorded}
    from_hooks = [
        each for each in session.unrecorded if each.agent_id == MAIN and each.prompt_id not in prompts
    ]
    return any(
        each.at > held.keyed_at or (each.outcome == "interrupted" and each.last_at > held.keyed_at - JITTER_S)
        for each in (*recorded, *from_hooks)
    )


def _at_work(member: Member, held: HeldClient, obstacle: str) -> tuple[str, str]:
    no_key = f"; {held.no_key}" if held.no_key and member.agent_id == MAIN else ""
    if member.status == "held" and held.keyed_at and member.agent_id == MAIN:
        if _took_the_key(member, held):
            return "held", "its turn was interrupted; what came next is held"
        return "held", "C-c did not end its turn, which goes on after the release"
    if member.status == "held":
        return "held", no_key[2:]
    if obstacle or goes_on(member, held):
        return SPENDING, (obstacle or NOT_HOOKED) + no_key
    if member.status == "waiting":
        return "held", "it waits for your answer, and is held after that"
    if member.current_call:
        tool = member.current_call.tool
        return "held", f"its call of {tool} runs on, and it is held after that{no_key}"
    return SPENDING, f"a reply is in flight; it is held when that ends{no_key}"


def outcome_of(member: Member, held: HeldClient, obstacle: str) -> Outcome | None:
    """None for an agent that had finished before the hold began."""
    is_own, was_at_work = member.agent_id == MAIN, member.key in held.at_work
    if member.status == "absent":
        result, why = _absent(member)
    elif held.is_suspended:
        result, why = "held", "it runs no hooks, so its process is suspended"
    elif member.status in AT_WORK:
        result, why = _at_work(member, held, obstacle)
    elif held.resume_command:
        how = "its job was stopped" if held.is_job else "terminated"
        result, why = "stopped", f"{how}; to go on: {held.resume_command}" if is_own else how
    elif held.keyed_at and (is_own or was_at_work):
        result = "stopped"
        why = "its turn was interrupted, and needs a new prompt" if is_own else "interrupted"
    elif was_at_work:
        result, why = "stopped", "its work came to an end"
    else:
        result, why = "already idle", ""
    if not (is_own or was_at_work or member.kind == "teammate" or member.status in AT_WORK):
        return None
    return Outcome(summary(member.name, 60), result, summary(why, 600))
