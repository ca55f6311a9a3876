"""The session that the demo plays."""

from collections.abc import Iterator
from dataclasses import dataclass

from .stage import Stage

_AGENTS = {"a1": "Find where prices are rounded", "a2": "Review the coupon rules", "a3": "Write the tests"}


@dataclass(frozen=True)
class Beat:
    """One step of the conversation, after its events have been sent."""

    said: str
    seconds: float = 1.5
    caption: str = ""  # What to look at. Without a terminal, only these beats are printed.
    shows: str = ""  # Text that the keeper is about to put on the line.


def play(stage: Stage) -> Iterator[Beat]:
    (stage.project / "cart.py").write_text("def total(items): ...\n")
    stage.git("init", "--initial-branch=coupons")
    stage.git("add", ".")
    stage.git("commit", "--message=Start")
    stage.hook("SessionStart", source="startup")
    stage.status("idle")
    yield Beat("", 2, "A new session: only what is known is drawn.", "coupons")

    stage.prompt("Add coupons to the cart")
    yield Beat("> Add coupons to the cart")
    stage.reply(24_000, 0.14)
    stage.tool("Read", file_path="cart.py")
    yield Beat("  Read cart.py")
    stage.reply(52_000, 0.21)
    for name in ("cart.py", "coupons.py"):
        (stage.project / name).write_text("def discount(code): ...\n")
        stage.tool("Write", file_path=name)
    yield Beat(
        "  Write cart.py, coupons.py",
        3,
        "It works, and git counts the files that it changes.",
        "2 changed|±2|*2",
    )

    stage.reply(96_000, 0.38)
    for agent, task in _AGENTS.items():
        stage.hook("SubagentStart", agent_id=agent, agent_type="general-purpose")
        yield Beat(f"  Agent: {task}", 0.7)
    stage.cost_usd += 1.12
    yield Beat("", 2.5, "Three agents run at once. Their cost is in the turn's.")
    for agent, task in _AGENTS.items():
        stage.cost_usd += 0.47
        stage.hook("SubagentStop", agent_id=agent, agent_type="general-purpose")
        yield Beat(f"  Done: {task}", 0.7)

    stage.reply(188_000, 0.66)
    stage.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "npm run deploy"})
    stage.status("waiting", "permission prompt")
    yield Beat("  May I run `npm run deploy`?", 3.5, "It waits for you.", "waiting")
    stage.status("busy")
    stage.tool("Bash", command="npm run deploy")
    stage.hook("Stop", background_tasks=[])
    stage.status("idle")
    yield Beat("  Coupons work, and are deployed.", 2)

    stage.prompt("Now read all the order logs")
    stage.reply(315_000, 1.74)
    yield Beat("> Now read all the order logs", 3, "Amber: compaction is near.")
    stage.reply(353_000, 0.93)
    stage.five_hour_percent = 78
    stage.tool("Read", file_path="orders.log")
    yield Beat(
        "  Read orders.log", 4, "Red: it is about to compact. And at this pace the 5-hour limit runs out."
    )

    stage.hook("SessionStart", source="compact")
    stage.reply(41_000, 0.58)
    stage.hook("Stop", background_tasks=[])
    stage.status("idle")
    yield Beat("  Compacted. No order was charged twice.", 3, "After the compaction. The cost stays.")
