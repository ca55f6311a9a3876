"""What a hold or a key has come to, for each agent of one client."""

from ..model.records import MAIN
from ..model.roster import AT_WORK, Member
from ..state.prompts import JITTER_S
from ..text.clean import summary
from .memory import Outcome, Stop

SPENDING = "still spending"
_IN_FLIGHT = 2  # Requests that a held agent may still have finished.


def goes_on(member: Member, stop: Stop) -> bool:
    """Whether it passes the gate."""
    made = member.tally.requests - stop.requests.get(member.key, 0)
    return member.status == "working" and made > _IN_FLIGHT


def _absent(member: Member) -> tuple[str, str]:
    if member.pane == "in-process":
        return "already idle", "it runs inside its lead, and has done nothing"
    return "no pane", f"no client of the team runs in {member.pane}" if member.pane else "the team names none"


def _took_the_key(member: Member, stop: Stop) -> bool:
    """The transcript view and the history search take a C-c for themselves."""
    if not (session := member.meter and member.meter.session):
        return False
    recorded = session.transcripts.main.stretches[-3:]
    # Hooks tell of a call before the transcript does. Under a recorded prompt, it begins nothing.
    prompts = {each.prompt_id for each in recorded}
    heard = [each for each in session.unrecorded if each.agent_id == MAIN and each.prompt_id not in prompts]
    return any(
        each.at > stop.keyed_at or (each.outcome == "interrupted" and each.last_at > stop.keyed_at - JITTER_S)
        for each in (*recorded, *heard)
    )


def _at_work(member: Member, stop: Stop, obstacle: str) -> tuple[str, str]:
    no_key = f"; {stop.no_key}" if stop.no_key and member.agent_id == MAIN else ""
    if member.status == "held" and stop.keyed_at and member.agent_id == MAIN:
        if _took_the_key(member, stop):
            return "held", "its turn was interrupted; what came next is held"
        return "held", "C-c did not end its turn, which goes on after the release"
    if member.status == "held":
        return "held", no_key[2:]
    if obstacle or goes_on(member, stop):
        return SPENDING, (obstacle or "it does not run the gate") + no_key
    if member.status == "waiting":
        return "held", "it waits for your answer, and then at the gate"
    if member.doing:
        return "held", f"its call of {member.doing.tool} runs on, and then it waits at the gate{no_key}"
    return SPENDING, f"a reply is in flight; it is held when that ends{no_key}"


def outcome_of(member: Member, stop: Stop, obstacle: str) -> Outcome | None:
    """None for an agent whose work was over before."""
    is_own, was_at_work = member.agent_id == MAIN, member.key in stop.at_work
    if member.status == "absent":
        result, why = _absent(member)
    elif member.status in AT_WORK:
        result, why = _at_work(member, stop, obstacle)
    elif stop.resume_command:
        result, why = "stopped", f"terminated; to go on: {stop.resume_command}" if is_own else "terminated"
    elif stop.keyed_at and (is_own or was_at_work):
        result = "stopped"
        why = "its turn was interrupted, and needs a new prompt" if is_own else "interrupted"
    elif was_at_work:
        result, why = "stopped", "its work came to an end"
    else:
        result, why = "already idle", ""
    if not (is_own or was_at_work or member.kind == "teammate" or member.status in AT_WORK):
        return None
    return Outcome(summary(member.name, 60), result, summary(why, 600))
