"""Fuzzes one of our parsers with atheris: `fuzz.py TARGET [SECONDS]`. A finding is saved as a test."""

import hashlib
import re
import sys
import traceback
from functools import partial
from pathlib import Path

import atheris

TESTS = Path(__file__).absolute().parent.parent / "tests"
sys.path.insert(0, str(TESTS))
with atheris.instrument_imports(include=["agent_cockpit"], enable_loader_override=False):
    from agent_cockpit.cli.demo.sandbox import scratch_home
    from support.fuzzing import SEEDS, TARGETS

FINDINGS = TESTS / "fuzz" / "findings"


def feed(target: str, failures: set[str], given: bytes) -> None:
    """The search goes on after a failure. Only the first of each kind is saved."""
    try:
        TARGETS[target](given)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        if (
            kind := f"{Path(place.filename).name}:{place.lineno} {re.sub(r'[0-9]', '', repr(error))[:50]}"
        ) not in failures:
            failures.add(kind)
            (path := FINDINGS / f"{target}-{hashlib.sha1(given).hexdigest()[:12]}").write_bytes(given)
            print(f"Found {path.name}: {kind}", flush=True)


if __name__ == "__main__":
    target, seconds = [*sys.argv[1:], "60"][:2]
    with scratch_home() as home:
        (corpus := home / "corpus").mkdir()
        for number, seed in enumerate(SEEDS[target]):
            (corpus / str(number)).write_bytes(seed)
        limits = [f"-max_total_time={seconds}", "-timeout=10", "-rss_limit_mb=1000", "-print_final_stats=1"]
        findings = f"-artifact_prefix={FINDINGS}/{target}-"
        atheris.Setup([sys.argv[0], str(corpus), findings, *limits], partial(feed, target, set()))
        atheris.Fuzz()
