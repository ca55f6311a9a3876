"""Where an administrator keeps Claude Code's managed settings, and the prices that those set."""

import os
import sys
from contextlib import suppress
from typing import Any

FOLDER = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"


def managed_files() -> list[str]:
    """The paths of the managed settings, from the weakest to the strongest."""
    more, names = f"{FOLDER}/managed-settings.d", list[str]()
    with suppress(OSError):
        names = sorted(name for name in os.listdir(more) if name.endswith(".json") and name[0] != ".")
    return [f"{FOLDER}/managed-settings.json", *(f"{more}/{name}" for name in names)]


def is_managed(path: str) -> bool:
    return path.startswith(f"{FOLDER}/")


def managed_pricing() -> tuple[object, dict[str, Any]]:
    """The `multiplier` and the `overrides` of `modelPricing`, merged as the client merges them."""
    multiplier, overrides = None, dict[str, Any]()
    for path in filter(os.path.isfile, managed_files()):
        import json  # Slow to import, and few machines have such a file.

        # The client skips a file that it cannot use, and `doctor` reports that file.
        with (
            suppress(OSError, ValueError, TypeError, AttributeError, RecursionError),
            open(path, "rb") as file,
        ):
            pricing = json.load(file).get("modelPricing", {})
            multiplier = pricing.get("multiplier", multiplier)
            overrides |= pricing.get("overrides", {})
    return multiplier, overrides
