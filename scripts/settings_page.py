"""Writes the table in docs/settings.md from the code. With --check it only exits 1 if that differs."""

import re
import sys
from pathlib import Path

from agent_cockpit.config.options import OPTIONS
from agent_cockpit.config.toml_text import toml_of

PAGE = Path(__file__).parent.parent / "docs" / "settings.md"
HEADING = "| Key | Default | Meaning |\n|---|---|---|\n"

if __name__ == "__main__":
    rows = "".join(
        f"| `{key}` | `{toml_of(option.default)}` | {option.meaning} |\n"
        for key, option in OPTIONS.items()
        if not key.startswith("colors.")
    )
    before, _, rest = PAGE.read_text().partition(HEADING)
    page = before + HEADING + rows + re.sub(r"\A(\|.*\n)*", "", rest)
    if "--check" in sys.argv:
        sys.exit(page != PAGE.read_text() and f"Run {sys.argv[0]}")
    PAGE.write_text(page)
