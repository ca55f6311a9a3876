"""Where the `cockpit` command starts."""

import gc
import sys


def main() -> None:
    """Looking for garbage among what is imported, and again at the exit, would take a tenth of a report."""
    gc.set_threshold(200_000)
    from . import shortcut, upkeep

    upkeep.prepare()
    try:
        if not shortcut.take(sys.argv[1:]):
            from .group import cockpit

            cockpit(prog_name="cockpit")
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
