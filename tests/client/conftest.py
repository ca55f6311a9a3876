import pytest

from support.player import logged
from support.rig import PINNED, Rig


@pytest.fixture
def version():
    return PINNED


@pytest.fixture
def rig(home, terminal, cockpit, version):
    rig = Rig(home, terminal, version)
    cockpit("install", "--yes")
    yield rig
    rig.close()
    assert logged() == ""
