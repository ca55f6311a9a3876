"""Our lines in the user's tmux.conf."""

import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.install import tmux_conf
from support.waiting import until

PARTS = st.sets(st.sampled_from(["keys", "segment"]))
LINES = [b"set -g mouse on", b"\n", b"\r\n", b"# \xe9", b"\xef\xbb\xbf", b"run-shell -b x"]
PLUGIN = Path(__file__).parents[2] / "agent-cockpit.tmux"


@given(st.none() | st.lists(st.sampled_from(LINES)).map(b"".join), st.lists(PARTS, max_size=4))
def test_any_changes_and_then_none_give_the_same_bytes(home, before, steps):
    (conf := home / ".tmux.conf").unlink(missing_ok=True)
    if before is not None:
        conf.write_bytes(before)
    for parts in (*steps, set()):
        tmux_conf.apply(tmux_conf.plan(parts))
        assert tmux_conf.saved() == parts
    assert (conf.read_bytes() if conf.exists() else None) == before


@pytest.mark.slow
def test_uninstall_shows_and_takes_out_our_lines_and_keeps_later_ones(home, cockpit):
    (real := home / "dotfiles.conf").write_text("set -g mouse on")
    (home / ".config/tmux").mkdir(parents=True)
    (home / ".config/tmux/tmux.conf").symlink_to(real)
    assert "tmux bind --save" in cockpit("install", "--yes")
    assert "In ~/.config/tmux/tmux.conf:" in cockpit("tmux", "bind", "--save")
    assert "tmux bind" not in cockpit("install", "--yes")
    real.write_text(saved := real.read_text() + "set -g base-index 1\n")
    assert "- run-shell -b" in cockpit("uninstall", "--dry-run")
    assert real.read_text() == saved
    cockpit("uninstall", "--yes")
    assert real.read_text() == "set -g mouse on\nset -g base-index 1\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "mode", "cause"), [("", 0o444, "read-only"), ('#\n# "$@"\n', 0o644, "script")]
)
def test_a_file_that_cannot_take_our_lines_stays_as_it_is(home, cockpit, text, mode, cause):
    (conf := home / ".tmux.conf").write_text(text)
    conf.chmod(mode)
    assert cause in cockpit("tmux", "bind", "--save", status=1)
    assert conf.read_text() == text


@pytest.mark.slow
def test_a_file_that_cannot_be_read_stops_only_a_change_to_it(home, cockpit):
    (home / ".tmux.conf").mkdir()
    assert "Installed" in cockpit("install", "--yes")
    assert "no key of ours is bound" in cockpit("doctor")
    assert ".tmux.conf cannot be read" in cockpit("tmux", "bind", "--save", status=1)
    assert "Uninstalled" in cockpit("uninstall", "--yes")


@pytest.mark.parametrize("way", ["saved", "plugin"])
def test_a_new_server_has_the_keys_and_leaves_the_users_own(home, cockpit, terminal, way):
    (conf := home / ".tmux.conf").write_text("bind a last-window\nset -g status-right mine\n")
    if way == "saved":
        cockpit("tmux", "bind", "--save")
        cockpit("tmux", "status", "--add", "--save")
    else:
        conf.write_text(f"{conf.read_text()}run-shell {PLUGIN}\n")
    subprocess.run(["tmux", "-S", terminal.socket, "new-session", "-d", "cat"], check=True)
    until(lambda: "prefix A switch-client -T cockpit" in " ".join(terminal.tmux("list-keys").split()))
    assert "prefix a last-window" in " ".join(terminal.tmux("list-keys").split())
    until(lambda: terminal.format("#{status-right}") == "#{@cockpit-status} " * (way == "saved") + "mine")


def test_doctor_names_the_command_until_a_key_is_bound(window, cockpit, told):
    def finding():
        checks = told("doctor", **window.env())["checks"]
        return next(
            (each["status"], each["remedy"] or each["detail"]) for each in checks if each["check"] == "keys"
        )

    assert finding() == ("warn", "Run `cockpit tmux bind`; with --save, they stay for good.")
    cockpit("tmux", "bind", "--save", **window.env())
    assert finding() == ("ok", "C-b a opens them")
