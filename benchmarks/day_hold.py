"""Holds runaways while libfaketime moves the real client's clocks on by a day. Exits 1 on a miss."""

import json
import multiprocessing
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable

from report import against, heading, missed
from runaways import cockpit, errors, rigged

from support import ceilings, runaways
from support.rig import Rig
from support.waiting import until

HELD_S = 25 * 3600
# Each jump is long enough for the link to give a sign of life, and the pause after it for that to arrive.
JUMP_S, PAUSE_S = 150, 0.3
RUNAWAYS = (runaways.main_loop, runaways.background_subagent, runaways.workflow)


def calls_in_a_hold(runaway: Callable[[Rig], None]) -> tuple[int, list[str]]:
    library = subprocess.check_output(["faketime", "-m", "-f", "+0", "printenv", "LD_PRELOAD"], text=True)
    with rigged() as rig:
        (clock := rig.project.with_name("clock")).write_text("+0")
        faking = f"FAKETIME_TIMESTAMP_FILE={clock} FAKETIME_NO_CACHE=1 NO_FAKE_STAT=1"
        rig.run(f"export LD_PRELOAD={shlex.quote(library.strip())} {faking}")
        rig.spin_usage = ceilings.STEADY
        cockpit("install", "--yes")
        settings = json.loads(rig.settings.read_text())
        del settings["statusLine"]  # The client kills a slow one, which can leave libfaketime's lock taken.
        rig.settings.write_text(json.dumps(settings))
        cockpit("budget", ceilings.BUDGET_USD)
        runaway(rig)
        ceilings.wait_held(rig)
        before = len(runaways.calls(rig))
        for passed_s in range(JUMP_S, HELD_S + 1, JUMP_S):
            (draft := clock.with_suffix(".tmp")).write_text(f"+{passed_s}")
            draft.replace(clock)
            time.sleep(PAUSE_S)
        until(lambda: re.search(r"\b1d ?0?1h", rig.terminal.screen()))  # The client's own timer.
        meanwhile = len(runaways.calls(rig)) - before
        cockpit("budget", "raise", 0.5)
        runaways.wait_for_calls(rig, before + meanwhile + 2)
        return meanwhile, errors()


def main() -> None:
    heading("Calls in a hold of 25 hours", "Measured", "At most")
    with multiprocessing.get_context("fork").Pool(len(RUNAWAYS)) as pool:
        for runaway, (calls, faults) in zip(RUNAWAYS, pool.map(calls_in_a_hold, RUNAWAYS), strict=True):
            against(runaway.__name__.replace("_", " "), calls, 0, "")
            missed.extend(faults)
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
