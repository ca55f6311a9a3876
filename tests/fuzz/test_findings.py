"""Each input with which `scripts/fuzz.py` once broke a parser, and those that it begins from."""

from pathlib import Path

import pytest

from support.fuzzing import SEEDS, TARGETS
from support.player import logged

FINDINGS = sorted(Path(__file__).with_name("findings").iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("path", FINDINGS, ids=lambda path: path.name[:30])
def test_a_finding_stays_mended(path):
    TARGETS[path.name.partition("-")[0]](path.read_bytes())
    assert logged() == ""


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
def test_the_seeds_pass(target):
    for seed in SEEDS[target]:
        TARGETS[target](seed)
    assert logged() == ""
