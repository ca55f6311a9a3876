"""The machine's Chromium, with no network of its own."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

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
