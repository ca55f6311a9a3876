"""`cockpit done` never discards work."""

import os
import shutil
import subprocess

import pytest

from agent_cockpit.actions import finish as finishing
from agent_cockpit.actions.finish_review import review
from agent_cockpit.config.errors import CockpitError
from agent_cockpit.reports.target import find_session
from support.repos import git, repository

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_keeper")]


def commit(folder, name, content="new\n"):
    (folder / name).write_text(content)
    git(folder, "add", "-f", name)
    git(folder, "commit", "-qm", f"Write {name}")


def stopped_git(folder, *arguments):
    with pytest.raises(subprocess.CalledProcessError):
        git(folder, *arguments)


@pytest.fixture
def shop(home):
    config = '[user]\nname = Dev\nemail = dev@example.com\n[protocol "file"]\nallow = always\n'
    (home / ".gitconfig").write_text(config)
    return repository(
        home / "shop", {"a.txt": "a\n", "b.txt": "b\n", ".gitignore": ".env*\nnode_modules\nout\n"}
    )


@pytest.fixture
def tree(shop, home):
    git(shop, "worktree", "add", "-b", "coupons", home / "it's a tree")
    return home / "it's a tree"


@pytest.fixture
def session(asker, tree):
    return asker("s1", cwd=tree).work().finish()


@pytest.fixture
def refused(cockpit, shop, tree, session):
    """Runs `done`, which must stop and change nothing. Returns what it says."""

    def everything():
        files = {
            path: path.read_bytes() for top in (shop, tree) for path in top.glob("[!.]*") if path.is_file()
        }
        return files, [git(top, *words) for top in (shop, tree) for words in (["show-ref"], ["status", "-s"])]

    def run(*flags, **more):
        before, said = everything(), cockpit("done", "s1", *flags, status=1, **more)
        assert (everything(), session.player.process.poll()) == (before, None)
        assert "nothing was changed" in said
        return said

    return run


def test_it_shows_the_work_and_its_cost_merges_and_leaves_nothing(cockpit, shop, tree, session, refused):
    session.says(4.18)
    commit(tree, "c.txt")
    short = git(tree, "rev-parse", "--short", "HEAD").strip()
    assert "main lacks 1 commit. Add --merge" in refused("--yes")
    assert "add --yes" in refused("--merge", stdin="n\n")
    assert cockpit("done", "s1", "--merge", "--yes").splitlines() == [
        "Session      s1, idle",
        "Cost         $4.18",
        "Worktree     ~/it's a tree",
        "Branch       coupons",
        "Uncommitted  nothing",
        "Unmerged     1 commit, not in main",
        f"  {short} Write c.txt",
        "",
        "Merged 1 commit into main.",
        "Ended the session.",
        "Removed the worktree.",
        f"Deleted the branch coupons (was {short}).",
    ]
    assert ((shop / "c.txt").exists(), tree.exists(), git(shop, "branch")) == (True, False, "* main\n")
    assert "No session was ended" in cockpit("reopen")
    assert "Nothing is left" in cockpit("done", "s1")


@pytest.mark.parametrize("flag", ["", "--assume-unchanged", "--skip-worktree"])
def test_a_changed_file_stops_it_even_if_git_was_told_to_look_away(tree, refused, flag):
    if flag:
        git(tree, "update-index", flag, "a.txt")
    (tree / "a.txt").write_text("changed\n")
    assert "Uncommitted  1 file\n  a.txt\n" in refused("--merge", "--yes")


def test_an_untracked_file_stops_it_before_any_merge(tree, refused):
    git(tree, "config", "status.showUntrackedFiles", "no")
    commit(tree, "c.txt")
    (tree / "note\x1b[2J").touch()
    assert "\n  note\n" in refused("--merge", "--yes")


def test_a_conflict_or_a_rebase_in_progress_stops_it(shop, tree, refused):
    commit(tree, "a.txt", "ours\n")
    commit(shop, "a.txt", "theirs\n")
    assert "a.txt" in refused("--merge", "--yes")
    stopped_git(tree, "rebase", "main")
    git(tree, "reset", "--hard")
    assert "git rebase --abort" in refused("--merge", "--yes")


def test_a_merge_that_a_hook_refuses_is_taken_back(shop, tree, refused):
    commit(tree, "c.txt")
    commit(shop, "d.txt")
    (shop / "b.txt").write_text("mine\n")
    (hook := shop / ".git/hooks/commit-msg").write_text("#!/bin/sh\necho no ticket; exit 1\n")
    hook.chmod(0o755)
    assert "no ticket" in refused("--merge", "--yes")
    assert not (shop / ".git/MERGE_HEAD").exists()


def test_changes_in_the_main_checkout_stop_a_merge_only_if_they_are_in_its_way(cockpit, shop, tree, refused):
    commit(tree, "a.txt")
    commit(tree, ".env")
    for name in ("a.txt", "b.txt", ".env"):
        (shop / name).write_text("mine\n")
    assert "in the way of the merge: .env, a.txt." in refused("--merge", "--yes")
    git(shop, "checkout", "a.txt")
    (shop / ".env").unlink()
    cockpit("done", "s1", "--merge", "--yes")
    assert [(shop / name).read_text() for name in ("a.txt", "b.txt")] == ["new\n", "mine\n"]


def test_it_merges_into_a_base_that_is_not_checked_out(cockpit, shop, tree, session):
    git(shop, "config", "branch.coupons.cockpitBase", "main")
    commit(tree, "c.txt")
    commit(shop, "d.txt")
    git(shop, "checkout", "-b", "other")
    cockpit("done", "s1", "--merge", "--yes")
    assert git(shop, "log", "-1", "--format=%s", "main") == "Merge branch 'coupons' into main\n"
    assert (git(shop, "branch"), (shop / "c.txt").exists()) == ("  main\n* other\n", False)
    assert (git(shop, "worktree", "list").count("\n"), "coupons" in git(shop, "config", "-l")) == (1, False)


def test_commits_on_a_detached_head_are_work_too(cockpit, shop, tree, refused):
    commit(tree, "on-the-branch")
    git(tree, "checkout", "--detach", "main")
    commit(tree, "c.txt")
    assert "none (detached at" in refused("--yes")
    cockpit("done", "s1", "--merge", "--yes")
    assert ((shop / "c.txt").exists(), git(shop, "branch")) == (True, "  coupons\n* main\n")


def test_a_squashed_branch_counts_as_merged_unless_it_has_gone_on(cockpit, shop, tree, refused):
    commit(tree, "a.txt", "one\n")
    commit(tree, "c.txt")
    git(shop, "merge", "--squash", "coupons")
    git(shop, "commit", "-m", "Coupons")
    commit(shop, "a.txt", "later\n")
    commit(tree, "c.txt", " new\n")
    assert "3 commits, not in main" in refused("--yes")
    git(tree, "reset", "--hard", "HEAD~")
    assert "squashed or rebased into main" in cockpit("done", "s1", "--yes")


def test_work_that_the_bases_upstream_has_counts_as_merged(cockpit, shop, tree, session):
    commit(tree, "c.txt")
    git(shop, "remote", "add", "origin", "nowhere")
    git(shop, "update-ref", "refs/remotes/origin/main", "coupons")
    git(shop, "branch", "--set-upstream-to=origin/main")
    assert "all is in origin/main" in cockpit("done", "s1", "--yes")


def test_ignored_files_are_kept_but_not_caches_or_copies(cockpit, shop, tree, session):
    for path in (
        tree / ".env",
        tree / ".env.same",
        shop / ".env.same",
        tree / "node_modules/x",
        tree / "out/a/b",
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("kept")
    assert "these will be kept\n  .env\n  out\n" in cockpit("done", "s1", "--yes")
    (kept,) = shop.glob(".git/cockpit-kept/*")
    assert sorted(str(each.relative_to(kept)) for each in kept.rglob("*") if each.is_file()) == [
        ".env",
        "out/a/b",
    ]


def test_a_submodule_is_removed_only_with_nothing_of_its_own(cockpit, home, tree, refused):
    git(tree, "submodule", "add", library := repository(home / "lib"), "lib")
    git(tree, "config", "submodule.lib.ignore", "all")
    git(tree, "commit", "-m", "Add lib")
    (tree / "lib/draft").touch()
    assert "  lib/draft\n" in refused("--merge", "--yes")
    commit(tree / "lib", "draft")
    commit(tree, "a.txt")
    git(tree, "update-index", "lib")
    git(tree, "commit", "--allow-empty", "-m", "Move lib")
    assert "The submodule lib has commits" in refused("--merge", "--yes")
    git(library, "pull", tree / "lib")
    git(tree / "lib", "fetch")
    cockpit("done", "s1", "--merge", "--yes")
    assert not tree.exists()


def test_a_working_session_another_session_a_lock_and_an_inner_worktree_stop_it(
    asker, tree, session, refused
):
    session.work()
    (tree / "sub").mkdir()
    asker("s2", cwd=tree / "sub")
    git(tree, "worktree", "lock", "--reason", "on a stick", tree)
    git(tree, "worktree", "add", "-b", "inner", tree / "out")
    said = refused("--yes")
    causes = (
        "still working",
        "s2 runs in the same worktree",
        "locked (on a stick)",
        "Another worktree is inside",
    )
    assert [each for each in causes if each not in said] == []


def test_it_does_not_end_the_session_that_runs_it(cockpit, asker, tree):
    asker("s1", cwd=tree, CLAUDE_PID=str(os.getpid()))
    assert "inside the session" in cockpit("done", "s1", status=1)


def test_an_ended_session_is_finished_from_inside_its_worktree(cockpit, tree, session, monkeypatch):
    git(tree, "worktree", "lock", "--reason", f"claude session x (pid {session.pid} start 1)", tree)
    session.player.die()
    monkeypatch.chdir(tree)
    said = cockpit("done", "s1", "--yes", PWD=str(tree))
    assert ("s1, ended" in said, "`cd` to ~/shop" in said, tree.exists()) == (True, True, False)


def test_the_main_checkout_and_a_worktree_on_the_trunk_stay(cockpit, asker, shop, tree):
    git(shop, "checkout", "-b", "other")
    git(tree, "checkout", "main")
    for name, folder in {"s1": shop, "s2": tree}.items():
        (folder / "draft").touch()
        session = asker(name, cwd=folder)
        assert "no worktree of its own to merge" in cockpit("done", name, "--merge", "--yes", status=1)
        assert "stays as it is" in cockpit("done", name, "--yes")
        assert (session.player.process.wait(5), (folder / "draft").exists()) == (-15, True)


def test_a_worktree_that_is_gone_leaves_its_branch(cockpit, shop, tree, session):
    commit(tree, "c.txt")
    shutil.rmtree(tree)
    assert "is gone" in cockpit("done", "s1", "--yes")
    assert "coupons" in git(shop, "branch")


def test_a_commit_since_the_review_is_not_merged_unseen(tree, session):
    shown = review(find_session("s1"), merges=True)
    commit(tree, "c.txt")
    with pytest.raises(CockpitError, match="moved on since it was shown"):
        finishing.finish(shown, print)


@pytest.mark.parametrize("write", [lambda tree: (tree / "c.txt").touch(), lambda tree: commit(tree, "c.txt")])
def test_what_the_session_writes_as_it_ends_keeps_the_worktree(tree, session, write):
    with pytest.raises(CockpitError, match="the worktree stays"):
        finishing.finish(review(find_session("s1"), merges=False), lambda _: write(tree))
    assert (tree / "c.txt").exists()


def test_commits_that_the_worktree_has_moved_away_from_stop_it(tree, refused):
    git(tree, "checkout", "-q", "--detach")
    commit(tree, "c.txt")
    git(tree, "checkout", "-q", "coupons")
    assert "is on no branch" in refused("--merge", "--yes")


def test_a_task_that_has_changed_its_branch_still_goes_back_to_its_base(asker, cockpit, shop, home):
    git(shop, "branch", "release")
    git(shop, "worktree", "add", "-b", "fix", tree := home / "fix")
    git(shop, "config", "branch.fix.cockpitBase", "release")
    asker("s2", cwd=tree).work().finish()
    commit(tree, "c.txt")
    git(tree, "checkout", "-qb", "other", "release")
    assert "Its first branch, fix, still has 1 commit" in cockpit("done", "s2", "--merge", "--yes", status=1)
    git(tree, "merge", "-q", "fix")
    assert "into release" in cockpit("done", "s2", "--merge", "--yes")
    assert not (shop / "c.txt").exists()
