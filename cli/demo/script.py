"""The session that the demo plays."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...config import paths
from . import shop
from .actor import Actor
from .stage import Stage


@dataclass(frozen=True)
class Beat:
    """One step of the conversation, after its events have been sent."""

    said: str
    seconds: float = 1.5
    caption: str = ""  # What to look at. Without a terminal, only these beats are printed.
    shows: str = ""  # Text that the keeper is about to put on the line.
    tab: str = ""  # What the side pane turns to.


def play(stage: Stage) -> Iterator[Beat]:
    shop.furnish(stage.project, Path(paths.profile()))
    stage.git("init", "--initial-branch=coupons")
    stage.git("add", ".")
    stage.git("commit", "--message=Start")
    stage.hook("SessionStart", source="startup")
    stage.status("idle")
    yield Beat("", 2, "A new session: only what is known is drawn.", "coupons", "tree")
    claude = Actor(stage, stage.scribe, 22_000)
    yield from _add_coupons(claude, stage)
    yield from _delegate(claude, stage)
    yield from _fill_the_context(claude, stage)


def _add_coupons(claude: Actor, stage: Stage) -> Iterator[Beat]:
    stage.prompt("Add coupons to the cart")
    shop.list_setup(stage.scribe, stage.project)
    yield Beat("> Add coupons to the cart", 1)
    claude.read("src/shop/cart.py")
    claude.run("grep -n price src/shop/prices.py", '2:    return CATALOGUE[item]["price"]')
    yield Beat("  Read cart.py, prices.py")
    claude.write("src/shop/coupons.py", shop.COUPONS)
    yield Beat(
        "  Write coupons.py", 2.5, "A file lights up while it is read or written.", "1 changed|±1|*1", "tree"
    )
    old = shop.CART[shop.CART.index("from .prices") : shop.CART.index("\n\n\ndef is_empty")]
    new = old.replace("(items):", "(items, code=None):").replace(
        "(amount, 2)", "(amount - discount(code, amount), 2)"
    )
    claude.write("src/shop/cart.py", f"from .coupons import discount\n{new}", old)
    claude.finish("The cart takes a coupon's code now.")
    yield Beat("  Edit cart.py", 4, "Each edit, with the words that changed.", "2 changed|±2|*2", "diffs")


def _delegate(claude: Actor, stage: Stage) -> Iterator[Beat]:
    stage.prompt("Test it, review it, and deploy")
    yield Beat("> Test it, review it, and deploy", 1, tab="agents")
    tester = claude.start(
        "Write the tests", "general-purpose", "sonnet-5-6", "Test the coupons, and mend what fails."
    )
    yield Beat("  Agent: Write the tests", 1)
    reviewer = claude.start(
        "Review the coupon rules", "reviewer", "opus-5-6", "Review the change to the cart."
    )
    claude.reply("Both are at work.")
    reviewer.read("src/shop/coupons.py")
    yield Beat("  Agent: Review the coupon rules", 1)
    scout = reviewer.start("Find the rounding", "Explore", "haiku-5-5", "Where are prices rounded?")
    tester.write("tests/test_coupons.py", shop.TESTS)
    testing, searching = tester.begin("Bash", command="pytest -q"), scout.begin("Grep", pattern="round\\(")
    reviewer.tell(tester, "The rates are floats, and prices are Decimal.")
    yield Beat("", 4, "Three agents run at once, one of them started by another.", tab="agents")
    tester.end(testing, f"Exit code 1\n{shop.FAILURE}", failed=True)
    scout.end(searching, "src/shop/cart.py")
    scout.finish("Only in cart.total.")
    yield Beat("  Done: Find the rounding", 1)
    tester.write(
        "src/shop/coupons.py", 'Decimal("0.10"), "SPRING": Decimal("0.25")}', '0.10, "SPRING": 0.25}'
    )
    tester.write("src/shop/coupons.py", "from decimal import Decimal\n\nRATES =", "RATES =")
    reviewer.finish("The rates must be Decimal. The rest is sound.")
    claude.reply("The review is in.")
    yield Beat("  Done: Review the coupon rules", 1)
    tester.run("pytest -q", "13 passed in 0.39s")
    tester.finish("One test failed on a float. I mended that, and all 13 pass.")
    yield Beat("  Done: Write the tests", 1)

    deploying = claude.begin("Bash", command="npm run deploy")
    stage.hook("PermissionRequest", tool_name="Bash", tool_input=deploying["input"])
    stage.status("waiting", "permission prompt")
    yield Beat("  May I run `npm run deploy`?", 3.5, "It waits for you.", "waiting", "turns")
    stage.status("busy")
    claude.end(deploying, "Deployed to staging.")
    claude.finish("Coupons work, and are deployed.")
    yield Beat("  Coupons work, and are deployed.", 2)


def _fill_the_context(claude: Actor, stage: Stage) -> Iterator[Beat]:
    stage.prompt("Now read all the order logs")
    claude.read("logs/orders.log", adds=315_000 - claude.tokens)
    yield Beat("> Now read all the order logs", 3, "Amber: compaction is near.", tab="context")
    stage.five_hour_percent = 78
    claude.read("logs/orders.log", adds=38_000)
    caption = "Red: it is about to compact. And at this pace the 5-hour limit runs out."
    yield Beat("  Read orders.log", 4, caption)
    sizes = {"trigger": "auto", "preTokens": claude.tokens, "postTokens": 38_600}
    stage.scribe.row("system", subtype="compact_boundary", compactMetadata=sizes)
    stage.hook("SessionStart", source="compact")
    claude.tokens = 38_600
    claude.finish("No order was charged twice.")
    yield Beat("  Compacted. No order was charged twice.", 3, "After the compaction. The cost stays.")
    yield Beat("", 3, "What is installed, and what shadows what.", tab="inventory")
