"""Makes the pictures in docs/ from the real renderer, as a real tmux pane shows it.

With a folder as its argument, it fills that with every style and theme at several widths instead.
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from screenshot import picture

from agent_cockpit.cli.samples import STATES, sample
from agent_cockpit.config.options import STYLES
from agent_cockpit.config.settings import Settings
from agent_cockpit.config.themes import THEMES
from agent_cockpit.state.keeper_state import ClientSettings
from agent_cockpit.statusline.draw import draw

DOCS = Path(__file__).parent.parent / "docs"


def through_tmux(text: str, columns: int) -> str:
    with tempfile.TemporaryDirectory() as home:
        Path(home, "text").write_text(text + "\n", encoding="utf-8")
        tmux = ["tmux", "-u", "-S", f"{home}/socket", "-f", "/dev/null"]
        env = {"HOME": home, "PATH": "/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin", "LANG": "C.UTF-8"}
        show = f"cat text; {shlex.join(tmux)} wait-for -S shown; sleep 60"
        size = ["-x", str(columns), "-y", str(text.count("\n") + 3)]
        try:
            subprocess.run([*tmux, "new", "-d", *size, show, ";", "wait-for", "shown"], cwd=home, env=env)
            return subprocess.check_output([*tmux, "capture-pane", "-peN"], env=env, encoding="utf-8")
        finally:
            subprocess.run([*tmux, "kill-server"], env=env)


def panel(lines: list[tuple[str, str, int]], theme: str, columns: int) -> Image.Image:
    """Each line is a state, a style and a width."""
    blocks = []
    for state, style, width in lines:
        settings = Settings({"statusline_style": style, "statusline_theme": theme})
        rows = draw(sample(state, settings, ClientSettings()), width).split("\n")
        blocks.append("\n".join(f"  {row}" for row in rows))
    captured = through_tmux("\n\n".join(blocks), columns).split("\n")[: "\n\n".join(blocks).count("\n") + 1]
    return picture("\n".join(captured), columns, theme.partition("-")[0])


def save(panels: list[Image.Image], path: Path) -> None:
    sheet = Image.new("RGB", (max(each.width for each in panels), sum(each.height for each in panels)))
    for index, each in enumerate(panels):
        sheet.paste(each, (0, sum(above.height for above in panels[:index])))
    sheet.save(path, optimize=True)
    print(path)


def main() -> None:
    if len(sys.argv) > 1:
        for width in (40, 60, 80, 120, 160):
            lines = [(state, style, width) for style in STYLES for state in ("working", "compacting")]
            save(
                [panel(lines, theme, width) for theme in ("dark", "light")], Path(sys.argv[1], f"{width}.png")
            )
        lines = [(state, "filled", 120) for state in STATES]
        save([panel(lines, theme, 120) for theme in THEMES], Path(sys.argv[1], "themes.png"))
        return
    lines = [(state, "filled", 100) for state in ("working", "compacting")]
    save([panel(lines, theme, 100) for theme in ("dark", "light")], DOCS / "pills.png")
    lines = [("waiting", style, 100) for style in STYLES]
    save([panel(lines, theme, 100) for theme in ("dark", "light")], DOCS / "styles.png")


if __name__ == "__main__":
    main()
