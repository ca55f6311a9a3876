import pytest

from support.other_clients import CodexRig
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
    before = logged()
    rig.close()
    # A background session is killed, maybe just as it starts a hook.
    assert before == "" and set(logged().splitlines()) <= {"hook: stdin is empty"}


@pytest.fixture
def codex(home, terminal):
    with CodexRig(home, terminal) as rig:
        yield rig
        assert logged() == ""
