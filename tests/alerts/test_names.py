"""No word shows twice among a session's project, branch and name."""

import pytest

from agent_cockpit.alerts.names import is_default_name, without_repeats
from agent_cockpit.reports.session_list import read_session_list
from agent_cockpit.sessions.notes import set_nickname
from support.desk import Viewer
from support.repos import git, repository

pytestmark = pytest.mark.usefixtures("no_keeper")


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (("shop", "main", "cart"), ("shop", "main", "cart")),
        (("shop", "coupons", "coupons"), ("shop", "", "coupons")),
        (("shop", "worktree-add-tax", "Add tax"), ("shop", "", "Add tax")),
        (("shop", "fix/coupons", "coupons"), ("shop", "fix/coupons", "coupons")),
        (("shop", "shop", "Shop"), ("shop", "", "")),
        (("shop", "", "🚀"), ("shop", "", "🚀")),
    ],
)
def test_a_repeated_word_is_left_out(given, shown):
    assert without_repeats(*given) == shown


@pytest.mark.parametrize(
    ("name", "is_default"), [("my-shop-3f", True), ("my-shop-v2", False), ("cart-3f", False)]
)
def test_the_clients_default_name_is_known(name, is_default):
    assert is_default_name(name, "/home/me/My_Shop") == is_default


@pytest.mark.parametrize(
    ("folder", "branch"), [("../coupons", "coupons"), (".claude/worktrees/coupons", "worktree-coupons")]
)
@pytest.mark.parametrize("nickname", ["coupons", ""])
def test_a_worktree_is_named_once_beside_its_repository(asker, home, folder, branch, nickname):
    git(shop := repository(home / "shop"), "worktree", "add", "-b", branch, folder)
    asker("s1", cwd=(shop / folder).resolve()).register("idle", name="coupons-3f")
    set_nickname("s1", nickname)
    for width in (40, 60, 120):
        row = Viewer("sessions", width=width).selected
        assert (row.count("shop"), row.count("coupons")) == (1, 1), row
    session_list = read_session_list()
    alert = session_list.alert_of(session_list.entries[0])
    assert (alert.who, "coupons" in alert.where) == ("shop (coupons)", False)
