"""Takes docs/city.png from the demo. With a folder, also every light, level and room, and each view."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from PIL import Image
from playwright.sync_api import Browser, Page

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))
from agent_cockpit.city.buildings import BUILDINGS  # noqa: E402
from agent_cockpit.cli.demo.sandbox import scratch_home  # noqa: E402
from support.browser import SET_HOUR, chromium  # noqa: E402

# Holds the page's state still, but for what is given.
_HOLD = """async (parts) => {
  const { store, changed } = await import("/web/store.js");
  const held = { ...store.state, ...JSON.parse(parts) };
  Object.defineProperty(store, "state", { get: () => held, set() {}, configurable: true });
  changed();
}"""


def open_at(
    browser: Browser, url: str, hour: int, width: int = 1440, height: int = 860, **options: Any
) -> Page:
    """With a clock that shows that hour now."""
    size = {"width": width, "height": height}
    page = browser.new_page(viewport=size, **{"color_scheme": "dark", **options})
    page.on("console", lambda message: print(message.text))
    page.on("pageerror", lambda error: print(error.stack))
    page.goto(url)
    page.wait_for_selector(".plate:text('blog')")
    page.evaluate(SET_HOUR, hour)
    return page


def take(page: Page, path: Path, whole: bool = True, settle_ms: int = 500) -> None:
    page.wait_for_timeout(settle_ms)
    (page if whole else page.locator("#stage")).screenshot(path=path)


def take_all(browser: Browser, url: str, folder: Path) -> None:
    for name, hour in (("night", 22), ("dusk", 18), ("dawn", 6)):
        take(page := open_at(browser, url, hour), folder / f"{name}.png")
        page.close()
    page = open_at(browser, url, 11, color_scheme="light")
    for tab in ("Events", "Today", "Report", "Medals"):
        page.get_by_role("button", name=tab, exact=True).click()
        take(page, folder / f"{tab.lower()}.png", settle_ms=2000)
    page.locator(".house").first.click()
    take(page, folder / "house.png", settle_ms=2000)
    page.keyboard.press("1")
    page.locator(".card").first.click()
    take(page, folder / "profile.png")
    for each in BUILDINGS:
        page.locator(f".place[data-key={each.id}]").press("Enter")
        take(page, folder / f"room-{each.id}.png", settle_ms=900)
        page.keyboard.press("Escape")
    for level in range(5):
        page.evaluate(
            _HOLD, json.dumps({"buildings": [each.data((0, *each.steps)[level]) for each in BUILDINGS]})
        )
        take(page, folder / f"level-{level}.png", whole=False, settle_ms=1500)
    failure = {"time": datetime.now(UTC).isoformat(), "building": "laboratory"}
    page.evaluate(_HOLD, json.dumps({"failures": [failure] * 3}))
    take(page, folder / "rain.png")
    page.close()
    page = open_at(browser, url, 14, 390, 664, device_scale_factor=3)
    take(page, folder / "phone.png")
    page.get_by_role("button", name="Replay", exact=True).click()
    take(page, folder / "phone-replay.png", settle_ms=2000)


with scratch_home(), chromium(dict(os.environ)) as browser:
    command = [Path(sys.executable).with_name("cockpit"), "demo", "--city", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            url = demo.stdout.readline().strip()
            page = open_at(browser, url, 10)
            page.wait_for_selector(".tag.waiting:not(.walking)", timeout=120_000)
            page.locator(".toast.waiting .close").click()
            take(page, picture := ROOT / "docs/city.png")
            Image.open(picture).convert("RGB").save(picture, optimize=True)
            page.close()
            for folder in map(Path, sys.argv[1:]):
                folder.mkdir(parents=True, exist_ok=True)
                take_all(browser, url, folder)
        finally:
            demo.terminate()
