"""Where the `cockpit` command starts."""

import gc
import sys


def _import_msgspec_alone() -> None:
    """msgspec imports typing_extensions if it is installed. It needs none of it, and that takes 4 ms."""
    if "typing_extensions" not in sys.modules:
        sys.modules["typing_extensions"] = None  # pyright: ignore[reportArgumentType]
        try:
            __import__("msgspec")
        finally:
            del sys.modules["typing_extensions"]


def main() -> None:
    """Defers garbage collection: during the imports and at the exit, it takes a tenth of a report's time."""
    gc.set_threshold(200_000)
    from . import upkeep

    upkeep.prepare()
    if sys.argv[1:2] in (["usage"], ["day"], ["search"]):  # Start-up is most of their time.
        _import_msgspec_alone()
    try:
        from .group import cockpit

        cockpit(prog_name="cockpit")
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
