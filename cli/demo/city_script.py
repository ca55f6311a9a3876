"""What `cockpit demo --city` plays: a past week, four sessions that go on working, and one that ends."""

import heapq
import itertools
import random
import subprocess
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ...config import paths
from ...state.codec import Json
from ...system import subprocesses
from ...text.times import midnight
from .actor import Actor
from .sandbox import Sandbox
from .transcript_writer import TranscriptWriter, use

Script = Iterator[float]  # After each step, the seconds until the next.
# project: what is asked for, its files, and its tests
_PROJECTS = {
    "shop": ("Add coupons to the checkout", ("checkout.ts", "cart.ts", "coupons.ts"), "npm test"),
    "api": ("Make the search endpoint faster", ("search.py", "models.py", "cache.py"), "pytest -q"),
    "handbook": ("Bring the guides up to date", ("install.md", "faq.md", "index.md"), "mkdocs build"),
    "game": ("Let the fox jump twice", ("fox.rs", "physics.rs", "level.rs"), "cargo test"),
    "blog": ("Fix the dates in the feed", ("feed.js", "posts.js"), "npm run build"),
}
_AGENTS = (
    ("Explore", "Find where it is used"),
    ("general-purpose", "Carry the change through"),
    ("reviewer", "Review the change"),
    ("tester", "Write the tests"),
    ("Plan", "Plan the next step"),
)
_LEAVES = len(_PROJECTS) - 1  # The session that ends.
_FAILURE = "Exit code 1\nError: expected 3 items, found 2"


def _some_call(rng: random.Random, project: Path) -> tuple[str, Json]:
    _, names, tests = _PROJECTS[project.name]
    path = str(project / "src" / rng.choice(names))
    calls: list[tuple[str, Json]] = [
        ("Read", {"file_path": path}),
        ("Grep", {"pattern": Path(path).stem}),
        ("Edit", {"file_path": path}),
        ("Bash", {"command": rng.choice((tests, tests, "git diff --stat"))}),
        ("WebFetch", {"url": "https://example.com/reference"}),
        ("Skill", {"skill": "changelog"}),
    ]
    return rng.choices(calls, (9, 3, 8, 6, 2, 2))[0]


def write_past(home: Path) -> None:
    rng, began, now = random.Random(1), time.time(), 0.0
    for ago, hour in itertools.product(range(7, -1, -1), (9, 10, 11, 14, 15, 16, 19)):
        name, now = rng.choice(list(_PROJECTS)), midnight(began, -ago) + (hour + rng.random() / 2) * 3600
        if now > began - 3600:
            return
        path = Path(paths.profile(), "projects", name, f"past-{ago}-{hour}.jsonl")
        writer = TranscriptWriter(path, home / name, "claude-sonnet-5-6", lambda: now)  # noqa: B023
        writer.row("ai-title", aiTitle=_PROJECTS[name][0])
        writer.prompt(_PROJECTS[name][0])
        for step in range(rng.randrange(40, 110)):
            tool, given = _some_call(rng, home / name)
            now += rng.uniform(3, 25)
            writer.reply(call := use(tool, **given), context=20_000 + 900 * step, output=400)
            now += rng.uniform(2, 20) if tool == "Bash" else 0.3
            writer.result(call, *_outcome(rng, tool, 0.1))
        writer.reply("Done.")


def _outcome(rng: random.Random, tool: str, failure_rate: float) -> tuple[str, bool]:
    return (_FAILURE, True) if tool == "Bash" and rng.random() < failure_rate else ("Done.", False)


def _work(actor: Actor, rng: random.Random, calls: int) -> Script:
    for _ in range(calls):
        tool, given = _some_call(rng, actor.sandbox.project)
        call = actor.begin(tool, 900, **given)
        yield 40 if tool == "Bash" and rng.random() < 0.2 else rng.uniform(5, 9)
        actor.end(call, *_outcome(rng, tool, 0.06))
        actor.sandbox.line(80, color=False)


def _run_agent(lead: Actor, rng: random.Random, kind: str, task: str) -> Script:
    agent = lead.start(task, kind, "haiku-5-5", task)
    yield 2
    yield from _work(agent, rng, rng.randrange(3, 6))
    agent.finish("Done.")


def _together(scripts: list[Script]) -> Script:
    due, now = [(0.0, index) for index in range(len(scripts))], 0.0
    while due:
        at, index = heapq.heappop(due)
        yield at - now
        now = at
        if (seconds := next(scripts[index], None)) is not None:
            heapq.heappush(due, (at + seconds, index))


def _last_turn(sandbox: Sandbox, lead: Actor) -> Script:
    call = lead.begin("Edit", file_path=str(sandbox.project / "src" / "feed.js"))
    yield 8
    lead.end(call, "Done.")
    lead.finish("The dates are right now.")
    yield 5
    sandbox.hook("SessionEnd", reason="prompt_input_exit")


def _session(sandbox: Sandbox, number: int) -> Script:
    rng = random.Random(number)
    sandbox.hook("SessionStart", source="startup")
    sandbox.status("idle")
    yield (0, 1, 2, 14, 0)[number]
    for turn in itertools.count(number):
        sandbox.prompt(_PROJECTS[sandbox.project.name][0])
        lead = Actor(sandbox, sandbox.writer, 22_000)
        yield 2
        if number == _LEAVES:
            yield from _last_turn(sandbox, lead)
            return
        agents = rng.sample(_AGENTS, (3, 0, 2, 0)[turn % 4])
        yield from _together([_work(lead, rng, 3), *(_run_agent(lead, rng, *each) for each in agents)])
        if turn % 4 == 1:
            call = lead.begin("Bash", command="make deploy")
            sandbox.hook("PermissionRequest", tool_name="Bash", tool_input=call["input"])
            sandbox.status("waiting", "permission prompt")
            yield 16
            sandbox.status("busy")
            yield 3
            lead.end(call, "Deployed to staging.")
        lead.finish("Done.")
        yield rng.uniform(12, 25)


@contextmanager
def playing(home: Path, speed: float) -> Generator[None]:
    def play(sandboxes: list[Sandbox]) -> None:
        for seconds in _together([_session(sandbox, number) for number, sandbox in enumerate(sandboxes)]):
            if is_over.wait(seconds / speed):
                return

    is_over = threading.Event()
    write_past(home)
    with ExitStack() as stack:
        stack.callback(subprocesses.kill_all)  # The city's programs could write to the home as it is removed.
        # Each `cat` stands for a client's process, and ends when its stdin is closed.
        clients = [
            stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True))
            for _ in _PROJECTS
        ]
        sandboxes = [
            Sandbox(home, name, f"demo-{name}", each.pid)
            for name, each in zip(_PROJECTS, clients, strict=True)
        ]
        (player := threading.Thread(target=play, args=[sandboxes])).start()
        stack.callback(player.join)
        stack.callback(is_over.set)
        yield
