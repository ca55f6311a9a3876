"""The other status lines, from npm. Run this file to fetch them."""

import shlex
import shutil
import subprocess
from pathlib import Path

VERSIONS = {"@cometix/ccline": "1.1.2", "ccusage": "20.0.24", "ccstatusline": "2.2.30"}
FOLDER = Path.home() / ".cache" / "cockpit-bench" / "-".join(VERSIONS.values())


def _binary(pattern: str) -> str:
    path = next((FOLDER / "node_modules").glob(pattern))
    path.chmod(0o755)
    return shlex.quote(str(path))


def commands() -> dict[str, str]:
    """The native binaries, without the Node wrappers that npm puts before them."""
    node = shlex.quote(str(Path(shutil.which("node") or "node").resolve()))
    return {
        "ccline": _binary("@cometix/ccline-*/ccline"),
        # Its cache lasts one second, which is how often a status line is run.
        "ccusage": _binary("@ccusage/ccusage-*/bin/ccusage") + " statusline --offline --no-cache",
        "ccstatusline": f"{node} {_binary('ccstatusline/dist/ccstatusline.js')}",
    }


if __name__ == "__main__" and not (FOLDER / "package-lock.json").exists():
    FOLDER.mkdir(parents=True, exist_ok=True)
    packages = [f"{name}@{version}" for name, version in VERSIONS.items()]
    # ccline's install script writes to ~/.claude.
    subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", FOLDER, *packages], check=True)
