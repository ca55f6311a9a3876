"""Measures the hooks, the status line and the keeper against their targets. Exits 1 if one is missed."""

import os
import platform
import sys
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import peers
import psutil
from processes import Case, cpu_s, medians_s, peak_mb
from report import against, heading, missed, row

from agent_cockpit.cli.demo.sandbox import scratch_home
from agent_cockpit.config import editor, paths, toml_text
from agent_cockpit.config.options import OPTIONS
from agent_cockpit.install import gate, launchers
from agent_cockpit.install.entries import REFRESH_S
from agent_cockpit.keeper.control import keeper_pid
from agent_cockpit.state import files, log
from sessions import Session, make_repository

ROUNDS = 200
IDLE_S = 60


def process_cases(
    idle: Session, small: Session, huge: Session, replied: Session, fresh: Session
) -> dict[str, Case]:
    def shell(command: str, session: Session, stdin: Callable[[int], bytes], **more: object) -> Case:
        return Case(["/bin/sh", "-c", command], session.env, stdin, **more)  # As Claude Code runs it.

    def first_event(_: int) -> bytes:
        fresh.id = str(uuid.uuid4())
        return fresh.event("SessionStart", source="startup")

    line, hook = launchers.command("statusline"), launchers.command("hook")
    full = launchers.guarded(launchers.interpreter(), launchers.launcher_path("statusline"))
    secret = "curl -H 'Authorization: Bearer " + "k" * 40 + "' https://example.com"
    output = {"stdout": "a line of output\n" * 60_000}
    cases = {
        "floor": Case([launchers.interpreter(), "-I", "-S", "-c", "pass"], small.env, lambda _: b""),
        "sh -c :": shell(":", idle, lambda _: idle.status()),
        "sh, only reading the payload": shell("read -r payload", idle, lambda _: idle.status()),
        "render, nothing new": shell(line, idle, lambda _: idle.status(), prints="main"),
        "render, a timer": shell(line, small, lambda _: small.status(), prints="main"),
        "render, new figures": shell(line, replied, replied.status, prints="main"),
        "render, huge session": shell(line, huge, lambda _: huge.status(), prints="main"),
        "render, with no drawer": shell(full, small, lambda _: small.status(), prints="main"),
        "hook, first event": shell(hook, fresh, first_event),
        "hook, 100,000th event": shell(hook, huge, lambda _: huge.call()),
        "gate, nothing held": shell(gate.command(), small, lambda _: small.call()),
        "hook, a secret": shell(hook, small, lambda _: small.call(command=secret)),
        "hook, 1 MB": shell(hook, small, lambda _: small.call("PostToolUse", tool_response=output)),
    }
    for name, command in peers.commands().items():
        # ccusage reads every transcript of its profile, so the small session has a profile of its own.
        for suffix, session, every in (
            ("", small, 10 if name == "ccstatusline" else 1),
            (", huge session", huge, 50),
        ):
            env = session.env | {"CLAUDE_CONFIG_DIR": str(session.transcript.parents[2])}
            cases[name + suffix] = Case(["/bin/sh", "-c", command], env, session.status, "Sonnet", every)
    return cases


def measure_processes(project: Path) -> None:
    with ExitStack() as stack:
        idle, small, huge, replied, fresh = (stack.enter_context(Session(project)) for _ in range(5))
        huge.transcript = Path(paths.home(), "huge", "projects", "shop", huge.transcript.name)
        small.write_transcript(160_000)
        huge.write_transcript(500_000_000)
        huge.write_journal(100_000)
        os.sync()
        for session in (small, huge, replied):
            session.run("hook", session.event("UserPromptSubmit", prompt="Go on"))
            session.register("busy")
            session.seconds_until("│ main")
        idle.run("hook", idle.event("SessionStart", source="startup"))
        idle.seconds_until("│ main")
        cases = process_cases(idle, small, huge, replied, fresh)
        took = medians_s(cases, ROUNDS)
        memory = peak_mb(cases["render, with no drawer"])

    heading("Process", "Median", "× sh -c :", "× ccline", "× floor")
    for name, seconds in took.items():
        ratios = (f"{seconds / took[other]:.2f}" for other in ("sh -c :", "ccline", "floor"))
        row(name, f"{seconds * 1000:,.2f} ms", *ratios)
    heading("Target", "Measured", "At most")
    for name, most in {"nothing new": 2, "a timer": 3.5, "new figures": 3.5}.items():
        against(f"render, {name} ÷ sh -c :", took[f"render, {name}"] / took["sh -c :"], most, "×")
    against(
        "render, huge session ÷ a timer", took["render, huge session"] / took["render, a timer"], 1.1, "×"
    )
    against("render, with no drawer ÷ floor", took["render, with no drawer"] / took["floor"], 1.5, "×")
    against("render, with no drawer: peak memory", memory, 12, " MB")
    for name in (name for name in took if name.startswith("hook")):
        against(f"{name} ÷ floor", took[name] / took["floor"], 1.7 if "event" in name else 3, "×")
    against("gate, nothing held ÷ floor", took["gate, nothing held"] / took["floor"], 0.25, "×")


def measure_keeper(project: Path) -> None:
    with ExitStack() as stack:
        sessions = [stack.enter_context(Session(project)) for _ in range(5)]
        for session in sessions:
            session.write_transcript(160_000)
            session.run("hook", session.event("SessionStart", source="startup"))
            session.seconds_until("│ main")
        keeper = psutil.Process(keeper_pid())
        before, began = cpu_s(keeper), time.monotonic()
        while time.monotonic() - began < IDLE_S:
            for session in sessions:  # An idle client still runs its line.
                session.run("statusline", session.status())
            time.sleep(REFRESH_S)
        share = (cpu_s(keeper) - before) / (time.monotonic() - began)
        against("keeper, drawer and git, five idle sessions", share * 100, 0.5, "% of a core")
        against(
            "keeper and drawer, memory",
            sum(each.memory_info().rss for each in (keeper, *keeper.children())) / 1e6,
            50,
            " MB",
        )
        measure_freshness(sessions[0])


def measure_freshness(session: Session) -> None:
    """The worst of several tries, plus the longest that the client can take to run the line again."""
    worst = dict.fromkeys(("working", "waiting", "answered", "agent's write", "outside change"), 0.0)

    def note(name: str, text: str, hook: bytes = b"") -> None:
        began = time.monotonic()
        if hook:
            session.run("hook", hook)
        session.seconds_until(text)
        worst[name] = max(worst[name], time.monotonic() - began + REFRESH_S)

    for number in range(1, 6):
        session.prompt_id = str(uuid.uuid4())
        session.register("busy")
        note("working", "working", session.event("UserPromptSubmit", prompt="Go on"))
        session.register("waiting")
        note("waiting", "waiting", session.call("PermissionRequest"))
        session.register("busy")
        note("answered", "working")
        (session.project / f"agent{number}").touch()
        note("agent's write", f"{2 * number - 1} changed", session.call("PostToolUse"))
        (session.project / f"outside{number}").touch()  # Just after git was asked, which is the worst time.
        note("outside change", f"{2 * number} changed")
        session.run("hook", session.event("Stop"))
        session.register("idle")
    for name, target_s in zip(worst, (1.5, 1.5, 1.5, 2, 10), strict=True):
        against(f"freshness: {name}", worst[name], target_s, " s")


def main() -> None:
    versions = ", ".join(f"{name} {version}" for name, version in peers.VERSIONS.items())
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores")
    print(f"Python {platform.python_version()}, {versions}")
    # A home for each: the keeper would take the huge session into the history while it is to be idle.
    for measure in (measure_processes, measure_keeper):
        with scratch_home() as home:
            os.chdir(project := make_repository(home / "shop"))
            launchers.write()
            files.replace(paths.config_file(), toml_text.template().encode())  # Having one costs a little.
            editor.store(paths.config_file(), OPTIONS["alerts.desktop"], "off")
            measure(project)
            missed.extend(message for _, message in log.entries(paths.error_log(), 10))
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
