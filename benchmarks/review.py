"""Measures the branch view and collisions in a repository of 50,000 files. Exits 1 on a miss."""

import os
import subprocess
import sys
import time
import uuid
from pathlib import Path

from report import against, heading, missed, row
from side_pane import READY, Pane

from agent_cockpit.cli.demo.sandbox import scratch_home
from agent_cockpit.config import paths
from agent_cockpit.install import launchers
from agent_cockpit.state import files, log
from agent_cockpit.tmux.controller import pane_command
from sessions import Session

FILES, CHANGED = 50_000, 500
SHOWN_IN = {
    "both pills": 1,
    "the Sessions tab": 0,
    "the alert": 0,
}  # The line is drawn again once a second.


def git(project: Path, *arguments: str) -> None:
    identity = ("-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0")
    subprocess.run(["git", "-C", project, *identity, *arguments], check=True, capture_output=True)


def path_of(project: Path, number: int) -> Path:
    return project / f"package{number % 50}/part{number % 1000}/module{number}.py"


def make_project(project: Path) -> Path:
    """A quarter of the changed files are committed on the branch, staged, unstaged and new."""
    for number in range(FILES):
        (path := path_of(project, number)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"value_{line} = {number}\n" for line in range(60)))
    git(project, "init", "-q", "--initial-branch=main")
    time.sleep(1)  # Git reads again a file that is as young as the index.
    git(project, "add", ".")
    git(project, "commit", "-qm", "Start")
    git(project, "switch", "-qc", "work")
    for part, then in enumerate((("commit", "-qam", "Work"), ("add", "."), (), ())):
        for number in range(part, CHANGED, 4):
            path = path_of(project, number * 97 + FILES * (part == 3))
            path.write_text(f"# Changed\n{path.read_text().replace('value_30', 'other') if part < 3 else ''}")
        if then:
            git(project, *then)
    os.sync()
    return project


def first_frame_s(pane: Pane) -> float:
    def split() -> None:
        command = [*pane_command(), "diffs", "--source", "branch", "--pane", "%0", "--role", "side"]
        pane.id = pane.tmux(
            "split-window", "-dh", "-l", "100", "-t", "%0", "-PF", "#{pane_id}", *command
        ).strip()

    seconds = pane.seconds(split, lambda screen: f"{CHANGED} files" in screen and "■" in screen, 0.02)
    pane.tmux("kill-pane", "-t", pane.id)
    time.sleep(1)
    return seconds


def edit(session: Session, path: Path) -> float:
    """Returns when the file was written."""
    call = {"tool_name": "Edit", "tool_input": {"file_path": str(path)}, "tool_use_id": uuid.uuid4().hex}
    session.run("hook", session.event("PreToolUse", **call))
    path.write_text(f"{path.read_text()}# {session.id}\n")
    written_at = time.time()
    session.run("hook", session.event("PostToolUse", **call))
    return written_at


def collision_s(one: Session, other: Session, pane: Pane, path: Path, count: int) -> list[float]:
    """Until each of `SHOWN_IN` has it. A commit then clears it."""

    def has_pill(session: Session) -> bool:
        return "collision" in session.run("statusline", session.status())

    rung = Path(paths.home(), "rung")
    looks = (lambda: has_pill(one) and has_pill(other), lambda: "collision" in pane.screen(), rung.exists)
    edit(one, path)
    time.sleep(count % 3 + count / 10)
    written_at, seen = edit(other, path), dict[object, float]()
    while len(seen) < len(looks) and time.time() < written_at + 30:
        seen |= {each: time.time() - written_at for each in looks if each not in seen and each()}
        time.sleep(0.03)
    git(one.project, "commit", "-qam", "Both")
    pane.seconds(int, lambda screen: "collision" not in screen, 0.1)
    rung.unlink(missing_ok=True)
    return [seen.get(each, 30.0) + wait_s for each, wait_s in zip(looks, SHOWN_IN.values(), strict=True)]


def main() -> None:
    heading("Target", "Measured", "At most")
    with scratch_home() as home:
        project = make_project(home / "shop")
        launchers.write()
        files.replace(paths.config_file(), f"[alerts]\ncommand = 'touch {paths.home()}/rung'".encode())
        with Session(project) as session, Session(project) as other:
            session.write_transcript(1_000_000)
            pane = Pane(home, session)
            try:
                other.run("hook", other.event("SessionStart", source="startup"))
                time.sleep(3)  # For the keeper's first scan.
                frames = sorted(first_frame_s(pane) for _ in range(9))
                row("the branch view's first frame, the median", f"{frames[4]:.2f} s", "")
                against("the branch view's first frame, the worst of 9", frames[-1], 1, " s")
                for each in (session, other):
                    each.register("busy")
                    each.run("hook", each.event("UserPromptSubmit", prompt="Go on"))
                READY["sessions"] = "working"
                pane.open("sessions")
                waits = [
                    collision_s(session, other, pane, path_of(project, FILES - n), n) for n in range(1, 11)
                ]
                for name, each in zip(SHOWN_IN, zip(*waits, strict=True), strict=True):
                    against(f"from a colliding write to {name}, the worst of 10", max(each), 2, " s")
            finally:
                pane.close()
        missed.extend(message for _, message in log.entries(paths.error_log(), 10))
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
