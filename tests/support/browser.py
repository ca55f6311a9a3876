"""The machine's Chromium, with no network of its own."""

import shutil
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)
_FLAGS = ("--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync")
_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


@contextmanager
def chromium(env):
    """`env` has its PATH and its HOME."""
    found = next(filter(None, (shutil.which(name, path=env["PATH"]) for name in _NAMES)), None)
    assert found, "Chromium is needed: run `make setup`"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=_FLAGS, env=env)


# Moves the page's time zone, so that it is about the given hour there, and hides the sign of that.
SET_HOUR = """async (hour) => {
  const { store, changed } = await import("/web/store.js");
  const offset_s = (hour - new Date().getUTCHours()) * 3600;
  store.state.utc_offsets = [{ since: "2000-01-01T00:00:00Z", offset_s }];
  Date.prototype.getTimezoneOffset = () => -offset_s / 60;
  changed();
}"""
# Notes what would reach the user's ears and desktop, and each frame.
SPIES = """
window.noted = { tones: 0, notifications: [], frames: 0 };
const { start } = OscillatorNode.prototype, { clearRect } = CanvasRenderingContext2D.prototype;
OscillatorNode.prototype.start = function (at) { noted.tones++; start.call(this, at); };
CanvasRenderingContext2D.prototype.clearRect = function (...box) {
  noted.frames += this.canvas.isConnected; clearRect.apply(this, box);
};
window.Notification = class {
  static permission = "granted"; static requestPermission = async () => "granted";
  constructor(title, { body }) { noted.notifications.push(`${title}\\n${body}`); }
  close() { noted.notifications.pop(); }
};
window.hide = (value) => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
};
"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def zone_where_it_is(hour, at):
    """A value for `TZ`. The hour may have a fraction."""
    ahead_s = round(hour * 3600 - at + 43200) % 86400 - 43200
    return f"CITY{'-' if ahead_s >= 0 else '+'}{time.strftime('%H:%M:%S', time.gmtime(abs(ahead_s)))}"
