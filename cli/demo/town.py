"""What `cockpit demo --city` plays: a past week, and four sessions that go on working."""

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
from ...sources import programs
from ...text.times import midnight
from .actor import Actor
from .scribe import Json, Scribe, use
from .stage import Stage

Script = Iterator[float]  # After each step, the seconds until the next.
# project: what is asked for, its files, and its tests
_PROJECTS = {
    "shop": ("Add coupons to the checkout", ("checkout.ts", "cart.ts", "coupons.ts"), "npm test"),
    "api": ("Make the search endpoint faster", ("search.py", "models.py", "cache.py"), "pytest -q"),
    "handbook": ("Bring the guides up to date", ("install.md", "faq.md", "index.md"), "mkdocs build"),
    "game": ("Let the fox jump twice", ("fox.rs", "physics.rs", "level.rs"), "cargo test"),
    "blog": ("Fix the dates in the feed", ("feed.js", "posts.js"), "npm run build"),
}
_HELPERS = (
    ("Explore", "Find where it is used"),
    ("general-purpose", "Carry the change through"),
    ("reviewer", "Review the change"),
    ("tester", "Write the tests"),
    ("Plan", "Plan the next step"),
)
_FAILURE = "Exit code 1\nError: expected 3 items, found 2"


def _some_call(dice: random.Random, project: Path) -> tuple[str, Json]:
    _, names, tests = _PROJECTS[project.name]
    path = str(project / "src" / dice.choice(names))
    calls: list[tuple[str, Json]] = [
        ("Read", {"file_path": path}),
        ("Grep", {"pattern": Path(path).stem}),
        ("Edit", {"file_path": path}),
        ("Bash", {"command": dice.choice((tests, tests, "git diff --stat"))}),
        ("WebFetch", {"url": "https://example.com/reference"}),
        ("Skill", {"skill": "changelog"}),
    ]
    return dice.choices(calls, (9, 3, 8, 6, 2, 2))[0]


def write_past(home: Path) -> None:
    dice, began, now = random.Random(1), time.time(), 0.0
    for ago, hour in itertools.product(range(7, -1, -1), (9, 10, 11, 14, 15, 16, 19)):
        name, now = dice.choice(list(_PROJECTS)), midnight(began, -ago) + (hour + dice.random() / 2) * 3600
        if now > began - 3600:
            return
        path = Path(paths.profile(), "projects", name, f"past-{ago}-{hour}.jsonl")
        scribe = Scribe(path, home / name, "claude-sonnet-5-6", lambda: now)  # noqa: B023
        scribe.row("ai-title", aiTitle=_PROJECTS[name][0])
        scribe.prompt(_PROJECTS[name][0])
        for step in range(dice.randrange(40, 110)):
            tool, given = _some_call(dice, home / name)
            now += dice.uniform(3, 25)
            scribe.reply(call := use(tool, **given), context=20_000 + 900 * step, output=400)
            now += dice.uniform(2, 20) if tool == "Bash" else 0.3
            scribe.result(
                call, *((_FAILURE, True) if tool == "Bash" and dice.random() < 0.1 else ("Done.", False))
            )
        scribe.reply("Done.")


def _work(actor: Actor, dice: random.Random, calls: int) -> Script:
    for _ in range(calls):
        tool, given = _some_call(dice, actor.stage.project)
        call = actor.begin(tool, 900, **given)
        yield 40 if tool == "Bash" and dice.random() < 0.2 else dice.uniform(5, 9)
        actor.end(call, *((_FAILURE, True) if tool == "Bash" and dice.random() < 0.06 else ("Done.", False)))
        actor.stage.line(80, color=False)


def _help(lead: Actor, dice: random.Random, kind: str, task: str) -> Script:
    agent = lead.start(task, kind, "haiku-5-5", task)
    yield 2
    yield from _work(agent, dice, dice.randrange(3, 6))
    agent.finish("Done.")


def _together(scripts: list[Script]) -> Script:
    due, now = [(0.0, index) for index in range(len(scripts))], 0.0
    while due:
        at, index = heapq.heappop(due)
        yield at - now
        now = at
        if (seconds := next(scripts[index], None)) is not None:
            heapq.heappush(due, (at + seconds, index))


def _session(stage: Stage, number: int) -> Script:
    dice = random.Random(number)
    stage.hook("SessionStart", source="startup")
    stage.status("idle")
    yield (0, 1, 2, 14)[number]
    for turn in itertools.count(number):
        stage.prompt(_PROJECTS[stage.project.name][0])
        lead = Actor(stage, stage.scribe, 22_000)
        yield 2
        helpers = dice.sample(_HELPERS, (3, 0, 2, 0)[turn % 4])
        yield from _together([_work(lead, dice, 3), *(_help(lead, dice, *each) for each in helpers)])
        if turn % 4 == 1:
            call = lead.begin("Bash", command="make deploy")
            stage.hook("PermissionRequest", tool_name="Bash", tool_input=call["input"])
            stage.status("waiting", "permission prompt")
            yield 16
            stage.status("busy")
            yield 3
            lead.end(call, "Deployed to staging.")
        lead.finish("Done.")
        yield dice.uniform(12, 25)


@contextmanager
def playing(home: Path, speed: float) -> Generator[None]:
    def play(stages: list[Stage]) -> None:
        for seconds in _together([_session(stage, number) for number, stage in enumerate(stages)]):
            if is_over.wait(seconds / speed):
                return

    is_over = threading.Event()
    write_past(home)
    with ExitStack() as stack:
        stack.callback(programs.kill_all)  # The city's own could write into the home while it is removed.
        # Each stands for a client's process, and ends with its stdin.
        clients = [
            stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True))
            for _ in range(4)
        ]
        stages = [
            Stage(home, name, f"demo-{name}", each.pid)
            for name, each in zip(_PROJECTS, clients, strict=False)
        ]
        (player := threading.Thread(target=play, args=[stages])).start()
        stack.callback(player.join)
        stack.callback(is_over.set)
        yield
