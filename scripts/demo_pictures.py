"""Makes the pictures of the tabs in docs/, by watching `cockpit demo` in a real tmux pane."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image
from screenshot import CELL_W, picture

DOCS = Path(__file__).parent.parent / "docs"
COLUMNS, ROWS, SIDE = 132, 33, 50
# name: what is on the screen at the moment for it
MOMENTS = {
    "tree": ("A file lights up", "wrote 1s"),
    "diffs": ("Each edit", "code=None"),
    "agents": ("Three agents", "3 running"),
    "answer": ("a shows the whole request", "y allow"),
    "context": ("Red: it is", "14k left", "Growth"),
    "inventory": ("what shadows what", "shadowed"),
}


def watch(theme: str) -> dict[str, Image.Image]:
    with tempfile.TemporaryDirectory() as home:
        tmux = ["tmux", "-u", "-S", f"{home}/socket", "-f", "/dev/null"]
        env = {"HOME": home, "PATH": "/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin", "LANG": "C.UTF-8"}
        demo = [str(Path(sys.executable).with_name("cockpit")), "demo", "--theme", theme]
        subprocess.run([*tmux, "new", "-d", "-x", str(COLUMNS), "-y", str(ROWS), *demo], env=env, check=True)
        pictures: dict[str, Image.Image] = {}
        try:
            for name, texts in MOMENTS.items():
                while not all(
                    text in subprocess.check_output([*tmux, "capture-pane", "-p"], env=env).decode()
                    for text in texts
                ):
                    time.sleep(0.05)
                time.sleep(0.5)  # For the colours of the code.
                pictures[name] = picture(
                    subprocess.check_output([*tmux, "capture-pane", "-peN"], env=env).decode(), COLUMNS, theme
                )
        finally:
            subprocess.run([*tmux, "kill-server"], env=env)
    return pictures


def save(image: Image.Image, name: str) -> None:
    image.resize((image.width * 2 // 3, image.height * 2 // 3), Image.LANCZOS).save(
        DOCS / name, optimize=True
    )
    print(DOCS / name)


def main() -> None:
    dark, light = watch("dark"), watch("light")
    save(dark["agents"], "demo.png")
    sides = [
        dark["diffs"],
        light["context"],
        dark["answer"],
        light["agents"],
        dark["tree"],
        light["inventory"],
    ]
    width, height = (SIDE + 1) * CELL_W, sides[0].height
    sheet = Image.new("RGB", (3 * width, 2 * height))
    for index, whole in enumerate(sides):
        sheet.paste(
            whole.crop((whole.width - width, 0, whole.width, height)),
            (index % 3 * width, index // 3 * height),
        )
    save(sheet, "tabs.png")


if __name__ == "__main__":
    main()
