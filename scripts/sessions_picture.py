"""Makes docs/sessions.png: the real tab in a real tmux pane, over the tests' stand-ins for clients."""

import sys
import time
from contextlib import ExitStack
from pathlib import Path

from demo_pictures import save
from screenshot import picture

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from agent_cockpit.cli.demo.sandbox import scratch_home
from agent_cockpit.config import editor, paths
from agent_cockpit.config.options import OPTIONS
from agent_cockpit.sessions.notes import set_nickname
from support.alerts import Asker
from support.payloads import five_hour, status
from support.player import Player
from support.repos import git, repository
from support.terminal import Terminal

COLUMNS, ROWS = 120, 23
DIALOG = r"Bash command\n  npm run deploy\nDo you want to proceed?\n❯ 1. Yes\n  2. No\n"


def main() -> None:
    with scratch_home() as home, Terminal(home / "tmux") as terminal, ExitStack() as stack:
        editor.store(paths.config_file(), OPTIONS["alerts.kinds"], [])
        terminal.open()
        terminal.tmux("rename-session", "work")

        def players(*arguments: object) -> Player:
            stack.callback((player := Player(*arguments)).die)
            return player

        def start(name: str, project: str, branch: str, usd: float, percent: int, prompt: str) -> Asker:
            git(folder := repository(home / project), "switch", "-qC", branch)
            session = Asker(
                players, name, terminal, terminal.new_window(f"printf '{DIALOG}'; cat"), cwd=folder
            )
            session.work(prompt).render(
                status(usd, percent * 4000, percent, **five_hour(38, time.time() + 7700))
            )
            return session

        start("7f3a91c2", "shop", "fix/rounding", 4.18, 35, "Deploy it").ask(command="npm run deploy")
        set_nickname("7f3a91c2", "checkout")
        building = start("b", "docs", "redesign", 12.4, 81, "Rebuild the site").call(command="npm run build")
        building.hook("SubagentStart", agent_id="a", agent_type="Explore")
        finished = start("c", "infra", "main", 1.02, 20, "Tidy the Terraform modules")
        finished.reply("The modules are tidy.")
        finished.finish()
        asking = start("e", "api", "cache", 0.62, 12, "Add a cache")
        asking.reply("Shall I use Redis or SQLite?")
        asking.finish()
        looping = start("d", "mobile", "login", 0.72, 9, "Write the tests")
        for number in range(5):
            looping.call("PostToolUseFailure", call_id=f"c{number}", command="npm test")
            looping.spend(0.105)
        start("f", "search", "speed", 2.35, 28, "Make it faster").call(tool="Edit", file_path="index.py")
        time.sleep(32)  # Until the build shows its timer.
        command = [Path(sys.executable).with_name("cockpit-pane"), "sessions"]
        pane = terminal.tmux("new-session", "-dPF", "#{pane_id}", "-x", COLUMNS, "-y", ROWS, *command).strip()
        terminal.wait_for("2. No", pane=pane)
        captured = terminal.screen("-eN", pane=pane)
    save(picture(captured, COLUMNS, "dark"), "sessions.png")


if __name__ == "__main__":
    main()
