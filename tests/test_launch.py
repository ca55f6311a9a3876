import shutil
from pathlib import Path

import pytest

from agent_cockpit.config import paths
from agent_cockpit.install import launchers


@pytest.fixture
def copy(home, player, monkeypatch):
    """A copy of the package, which the launchers run."""
    folder = home / "lib" / "agent_cockpit"
    ignored = shutil.ignore_patterns(".*", "__pycache__", "tests", "docs", "build")
    shutil.copytree(launchers.PACKAGE_DIR, folder, ignore=ignored)
    monkeypatch.setattr(launchers, "PACKAGE_DIR", folder)
    launchers.write()
    return folder


def bundles():
    return list(Path(paths.cache_dir(), "code").glob("*"))


def test_an_upgrade_shows_in_the_very_next_run(player, copy):
    assert player.render() == player.render()
    assert bundles()
    brand = copy / "statusline" / "pills" / "brand.py"
    brand.write_text(brand.read_text().replace('"cockpit"', '"upgraded"'))
    assert "upgraded" in player.render()


@pytest.mark.slow
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:999], lambda data: b"junk" * 99])
def test_a_damaged_bundle_is_made_again(player, damage):
    player.render()
    [bundle] = bundles()
    whole = bundle.read_bytes()
    bundle.write_bytes(damage(whole))
    assert "$1.23" in player.render()
    assert bundle.stat().st_size == pytest.approx(len(whole), rel=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("gone", [".", "state"])
def test_with_the_package_removed_nothing_is_said(player, copy, gone):
    player.hook("Stop")
    assert player.render()
    shutil.rmtree(copy / gone)
    player.hook("Stop")
    assert player.render() == ""
