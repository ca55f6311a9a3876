"""The session that the demo plays."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...actions.answer import answer, open_requests
from ...actions.comments import keep_comment, send_comments
from ...actions.send import send
from ...actions.undo import carry_out
from ...actions.undo_plan import plan_files
from ...changes.review import Comment, load_review
from ...changes.work import Work
from ...clients.dialogs import Answer
from ...config import paths
from ...config.errors import CockpitError
from ...config.prices import Prices
from ...reports.session_list import read_session_list
from ...reports.target import find_session
from ...sessions.detail.session import SessionDetail
from ...text.clean import summary
from . import sample_project
from .actor import Actor
from .link import DemoLink
from .sandbox import SESSION_ID, Sandbox

_PROMPT = "Yes, read all the order logs"
_COMMENT = "Refuse a code that we do not know"


class Step(NamedTuple):
    """One step of the conversation, after its events have been sent."""

    said: str
    seconds: float = 1.5
    caption: str = ""  # What to look at. Without a terminal, only steps with one are printed.
    shows: str = ""  # Text that the keeper is about to put on the line.
    tab: str = ""  # The tab that the side pane switches to.
    keys: tuple[str, ...] = ()  # What is pressed there, in tmux's words.


def play(sandbox: Sandbox) -> Iterator[Step]:
    link = DemoLink(os.getpid())
    sample_project.write_files(sandbox.project, Path(paths.profile()))
    sandbox.git("init", "--initial-branch=coupons")
    sandbox.git("add", ".")
    sandbox.git("commit", "--message=Start")
    sandbox.hook("SessionStart", source="startup")
    sandbox.status("idle")
    yield Step("", 2, "A new session: only what is known is drawn.", "coupons", "tree")
    claude = Actor(sandbox, sandbox.writer, 22_000)
    yield from _add_coupons(claude, sandbox)
    yield from _review(claude, sandbox, link)
    yield from _delegate(claude, sandbox)
    yield from _steer(claude, sandbox, link)
    yield from _fill_the_context(claude, sandbox, link.prompts.get())


def _add_coupons(claude: Actor, sandbox: Sandbox) -> Iterator[Step]:
    sandbox.prompt("Add coupons to the cart")
    sample_project.list_setup(sandbox.writer, sandbox.project)
    yield Step("> Add coupons to the cart", 1)
    claude.read("src/shop/cart.py")
    claude.run("grep -n price src/shop/prices.py", '2:    return CATALOGUE[item]["price"]')
    claude.run("git log --stat", "A line of the log.\n" * 5000)
    claude.tokens += 28_000
    yield Step("  Read cart.py, prices.py")
    claude.write("src/shop/coupons.py", sample_project.COUPONS)
    yield Step(
        "  Write coupons.py", 2.5, "A file lights up while it is read or written.", "1 changed|±1|*1", "tree"
    )
    cart = sample_project.CART
    old = cart[cart.index("from .prices") : cart.index("\n\n\ndef is_empty")]
    new = old.replace("(items):", "(items, code=None):")
    new = new.replace("(amount, 2)", "(amount - discount(code, amount), 2)")
    claude.write("src/shop/cart.py", f"from .coupons import discount\n{new}", old)
    yield Step("  Edit cart.py", 4, "Each edit, with the words that changed.", "2 changed|±2|*2", "diffs")
    claude.sed("src/shop/prices.py", "CATALOGUE", "PRICES")
    claude.finish("The cart takes a coupon's code now.")
    yield Step(
        "  Bash: sed -i s/CATALOGUE/PRICES/",
        3,
        "What a command changes shows too.",
        "3 changed|±3|*3",
        "diffs",
    )


def _review(claude: Actor, sandbox: Sandbox, link: DemoLink) -> Iterator[Step]:
    """As in `_steer`, an action is called where no key has done it."""
    prices, coupons = (str(sandbox.project / f"src/shop/{name}.py") for name in ("prices", "coupons"))
    yield Step("", 3, "Nobody asked for that. u shows what an undo would change, and y does it.", keys=("u",))
    yield Step("", 1, keys=("y",))
    session = SessionDetail(find_session(SESSION_ID), Prices(), time.time())
    (work := Work(session, str(sandbox.project))).catch_up()
    with suppress(CockpitError):
        if (plan := plan_files(work, load_review(SESSION_ID), [prices])).changed:
            carry_out(plan)
    yield Step("", 2, "It is undone, and the agent is told with its next prompt.", tab="diffs")
    yield Step("", 1, keys=("p", "Enter", "End"))
    yield Step("", 3, "c writes a comment on a line.", keys=("c", _COMMENT))
    yield Step("", 1, keys=("Enter",))
    if not load_review(SESSION_ID).comments:
        lines = sample_project.COUPONS.splitlines()
        keep_comment(SESSION_ID, Comment(coupons, len(lines), [f"+{lines[-1]}"]), _COMMENT)
    yield Step("", 2, "S sends all comments as one prompt, each with its code.", tab="diffs")
    link.takes_a_prompt = True
    yield Step("", 1, keys=("S", "Left"))
    if link.prompts.empty():
        with suppress(CockpitError):
            send_comments(session.watcher.ref, str(sandbox.project))
    sandbox.prompt(prompt := _COMMENT if link.prompts.empty() else link.prompts.get())
    claude.write("src/shop/coupons.py", "(RATES[code] if code else 0)", "RATES.get(code, 0)")
    claude.finish("An unknown code is an error now.")
    yield Step(f"> {summary(prompt)}", 2)


def _delegate(claude: Actor, sandbox: Sandbox) -> Iterator[Step]:
    sandbox.prompt("Test it, review it, and deploy")
    yield Step("> Test it, review it, and deploy", 1, tab="agents")
    tester = claude.start(
        "Write the tests", "general-purpose", "sonnet-5-6", "Test the coupons, and mend what fails."
    )
    yield Step("  Agent: Write the tests", 1)
    reviewer = claude.start(
        "Review the coupon rules", "reviewer", "opus-5-6", "Review the change to the cart."
    )
    claude.reply("Both are at work.")
    reviewer.read("src/shop/coupons.py")
    yield Step("  Agent: Review the coupon rules", 1)
    scout = reviewer.start("Find the rounding", "Explore", "haiku-5-5", "Where are prices rounded?")
    tester.write("tests/test_coupons.py", sample_project.TESTS)
    testing, searching = tester.begin("Bash", command="pytest -q"), scout.begin("Grep", pattern="round\\(")
    reviewer.tell(tester, "The rates are floats, and prices are Decimal.")
    yield Step("", 4, "Three agents run at once, one of them started by another.", tab="agents")
    tester.end(testing, f"Exit code 1\n{sample_project.FAILURE}", failed=True)
    scout.end(searching, "src/shop/cart.py")
    scout.finish("Only in cart.total.")
    yield Step("  Done: Find the rounding", 1)
    tester.write(
        "src/shop/coupons.py", 'Decimal("0.10"), "SPRING": Decimal("0.25")}', '0.10, "SPRING": 0.25}'
    )
    tester.write("src/shop/coupons.py", "from decimal import Decimal\n\nRATES =", "RATES =")
    reviewer.finish("The rates must be Decimal. The rest is sound.")
    claude.reply("The review is in.")
    yield Step("  Done: Review the coupon rules", 1)
    tester.run("pytest -q", "13 passed in 0.39s")
    tester.finish("One test failed on a float. I mended that, and all 13 pass.")
    yield Step("  Done: Write the tests", 1)


def _steer(claude: Actor, sandbox: Sandbox, link: DemoLink) -> Iterator[Step]:
    """Where no key has done it, as without tmux, the action behind that key is called."""
    deploying = claude.begin("Bash", command="npm run deploy")
    sandbox.hook("PermissionRequest", tool_name="Bash", tool_input=deploying["input"])
    sandbox.status("waiting", "permission prompt")
    link.ask(deploying)
    yield Step("  May I run `npm run deploy`?", 3.5, "It waits for you.", "waiting", "sessions")
    yield Step("", 3, "In the Sessions tab, a shows the whole request, and y allows it.", keys=("a",))
    yield Step("", 0.5, keys=("y",))
    [entry] = read_session_list().entries
    for request in open_requests(entry.origin, (), None):
        answer(request, Answer(allows=True))
    is_allowed = link.verdict["behavior"] == "allow"
    sandbox.status("busy")
    claude.end(deploying, "Deployed to staging." if is_allowed else "Refused.", failed=not is_allowed)
    claude.finish(said := f"Coupons work{', and are deployed' * is_allowed}. Shall I check the orders?")
    link.takes_a_prompt = True
    yield Step(f"  {said}", 3, "Its row has the end of its reply, and says that it asks.", tab="sessions")
    yield Step("", 3, "s sends it a prompt, with no jump to its window.", keys=("s", _PROMPT))
    yield Step("", 0.5, keys=("Enter",))
    if link.prompts.empty():
        send([entry.origin.ref], _PROMPT)


def _fill_the_context(claude: Actor, sandbox: Sandbox, prompt: str) -> Iterator[Step]:
    sandbox.prompt(prompt)
    claude.read("logs/orders.log", adds=315_000 - claude.tokens)
    yield Step(f"> {summary(prompt)}", 3, "Amber: compaction is near.", tab="context")
    sandbox.five_hour_percent = 78
    claude.read("logs/orders.log", adds=38_000)
    caption = "Red: it is about to compact. And at this pace the 5-hour limit runs out."
    yield Step("  Read orders.log", 4, caption)
    sizes = {"trigger": "auto", "preTokens": claude.tokens, "postTokens": 38_600}
    sandbox.writer.row("system", subtype="compact_boundary", compactMetadata=sizes)
    sandbox.hook("SessionStart", source="compact")
    claude.tokens = 38_600
    claude.finish("No order was charged twice.")
    yield Step("  Compacted. No order was charged twice.", 3, "After the compaction. The cost stays.")
    yield Step("", 4, "w says why it cost that much, and what to do.", tab="context", keys=("w",))
    yield Step("", 3, "What is installed, and what shadows what.", tab="inventory")
