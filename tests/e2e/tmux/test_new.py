"""`cockpit new`, with a stand-in for the client."""

import os
import shutil
from functools import partial
from pathlib import Path

import pytest

from agent_cockpit.config import paths
from agent_cockpit.hooks.events import as_relayed
from support.repos import git, repository

# It writes down its folder and arguments, and registers as the real one does.
CLIENT = r"""
[ "$1" = --version ] && echo 2.1.358 && exit
case "$*" in *--wrong*) echo "error: unknown option '--wrong'"; exit 1;; esac
printf '%s\0' "$PWD" "$MINE$CLAUDECODE" "$@" > ~/given
while [ "$1" != --session-id ]; do shift; done
echo "{\"pid\":$$,\"sessionId\":\"$2\",\"cwd\":\"$PWD\",\"status\":\"idle\",\"startedAt\":9e12}" \
    > ~/.claude/sessions/$$.json
exec cat
"""


@pytest.fixture
def shop(home, program, monkeypatch):
    program("claude", CLIENT)
    (home / ".claude/sessions").mkdir(parents=True)
    files = {"src/a.txt": "a\n", ".gitignore": ".env\n*.log\n", ".worktreeinclude": ".env\ndraft\n"}
    monkeypatch.chdir(shop := repository(home / "#S shop;", files))
    return shop


@pytest.fixture
def run(cockpit, window, shop):
    return partial(cockpit, **window.env())


def given():
    return Path.home().joinpath("given").read_text().split("\0")[:-1]


def test_from_a_subfolder_it_makes_all_and_done_removes_all(run, window, shop, monkeypatch):
    for name in (".env", "x.log", "draft"):
        (shop / name).write_text("x")
    monkeypatch.chdir(shop / "src")
    said = run("new", "coupons", "Add coupons", "--", "--model", "x;", MINE="mine", CLAUDECODE="1")
    tree = shop / ".claude/worktrees/coupons"
    assert said.startswith("Started coupons from main, in ~/#S shop;/.claude/worktrees/coupons\n")
    relayed = as_relayed("Add coupons")  # The variable says that an agent runs the command.
    assert (given()[:2], given()[-4:]) == ([str(tree), "mine"], ["--model", "x;", "--", relayed])
    assert sorted(os.listdir(tree)) == [".env", ".git", ".gitignore", ".worktreeinclude", "src"]
    assert git(shop, "status", "-s") == "?? draft\n"
    assert window.panes("#W #{window_active} #{@cockpit-role}")[1:] == ["coupons 0 ", "coupons 0 side"]
    assert "is called Coupons already" in run("new", "Coupons", status=1)
    assert "Closed its window." in run("done", "coupons", "--yes")
    assert (window.panes(), tree.exists(), git(shop, "branch")) == (["%0"], False, "* main\n")
    run("new", "coupons")
    window.keys("C-d", pane=window.panes()[1])
    assert "Removed the worktree" in run("done", "coupons", "--yes")


@pytest.mark.parametrize(
    "prompt", ['- fix this\n- it\'s "#{pid}" $(touch x) `y` \\;', "--help me", "x" * 90_000], ids=len
)
def test_a_prompt_arrives_as_it_was_typed(run, prompt):
    run("new", "a", prompt + ";")
    assert given()[-2:] == ["--", prompt + ";"]


def test_a_prompt_from_stdin_may_look_like_an_option(run):
    run("new", "a", "-", stdin="-p\n")
    assert given()[-1].strip() == "-p"


def test_the_base_is_what_is_checked_out_here_or_what_is_given(run, shop, home, monkeypatch):
    git(shop, "worktree", "add", "-b", "release", linked := home / "linked")
    git(linked, "commit", "--allow-empty", "-m", "Release")
    monkeypatch.chdir(linked)
    run("new", "a")
    run("new", "--base", "main", "b")
    for name, base in {"a": "release", "b": "main"}.items():
        assert git(shop / ".claude/worktrees" / name, "rev-parse", "HEAD") == git(shop, "rev-parse", base)
        assert f"all is in {base}" in run("done", name, status=1)


@pytest.mark.parametrize("kind", ["bare", "submodule"])
def test_a_bare_repository_and_a_submodule_serve_too(run, shop, home, monkeypatch, kind):
    if kind == "bare":
        git(home, "clone", "--bare", shop, "shop.git")
        git(home / "shop.git", "worktree", "add", checkout := home / "main", "main")
    else:
        git(repository(home / "app"), "-c", "protocol.file.allow=always", "submodule", "add", shop, "shop")
        checkout = home / "app/shop"
    monkeypatch.chdir(checkout)
    run("new", "a")
    (tree := Path(given()[0])).joinpath("c.txt").touch()
    git(tree, "add", ".")
    git(tree, "commit", "-m", "Add")
    run("done", "a", "--merge", "--yes")
    assert ((checkout / "c.txt").exists(), tree.exists()) == (True, False)


def test_a_worktree_that_was_deleted_by_hand_loses_our_lock(run, shop):
    run("new", "a")
    shutil.rmtree(shop / ".claude/worktrees/a")
    assert "is gone" in run("done", "a", "--yes")
    git(shop, "worktree", "prune")
    git(shop, "branch", "-d", "a")


def test_done_spares_the_other_panes_of_the_window_and_runs_in_one(run, window, shop):
    run("new", "a")
    own = window.tmux(
        "split-window", "-PF#D", "-t", "%1", "-c", shop / ".claude/worktrees/a", "bash --norc"
    ).strip()
    window.keys("cockpit done a --yes", "Enter", pane=own)
    window.wait_for("The window stays", pane=own)
    assert window.panes() == ["%0", own]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a b"], "cannot name a branch"),
        (["../a"], "cannot name a branch"),
        (["a.lock"], "cannot name a branch"),
        (["main"], "there is a branch main already"),
        (["a", "--base", "nowhere"], "the base 'nowhere' is no branch"),
        (["a", "--base", "--all"], "the base '--all' is no branch"),
        (["a", "--", "--worktree=b"], "`--worktree` does not go with"),
        (["a", "--", "--wrong"], "`claude` did not start: error: unknown option '--wrong'\n"),
    ],
)
def test_a_failure_names_its_cause_leaves_nothing_and_gives_the_prompt_back(
    run, window, shop, arguments, cause
):
    config = (shop / ".git/config").read_text()
    said = run("new", arguments[0], "Two\n  lines", *arguments[1:], status=1)
    assert (cause in said, "\nTwo\n  lines\n" in said) == (True, True), said
    assert (window.panes(), git(shop, "branch"), (shop / ".claude").exists()) == (["%0"], "* main\n", False)
    assert (git(shop, "worktree", "list").count("\n"), (shop / ".git/config").read_text()) == (1, config)
    assert [*Path(paths.state_dir()).glob("notes/*"), *Path(paths.state_dir()).glob("up/prompt*")] == []


def test_it_needs_tmux_a_repository_and_a_commit(cockpit, run, home, monkeypatch):
    assert "not a tmux pane" in cockpit("new", "a", status=1)
    monkeypatch.chdir(home)
    assert "not in a git repository" in run("new", "a", status=1)
    git(home, "init")
    assert "no commit to start from" in run("new", "a", status=1)
