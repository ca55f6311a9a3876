import os
import shutil
import subprocess
from contextlib import nullcontext

import pytest

from agent_cockpit.system.git import command as source
from support.repos import git, repository


@pytest.fixture
def repo(home):
    return repository(home / "shop")


def described(folder):
    checkout = source.find_checkout(str(folder))
    return source.described(checkout, source.read_status(checkout.root))


def test_changed_files_have_their_names_as_typed(repo):
    git(repo, "mv", "a.txt", "b c.txt")
    (repo / "new").mkdir()
    for name in ("café.txt", "new/1", "new/2\n3"):
        (repo / name).touch()
    assert sorted(source.read_status(str(repo)).changed) == ["b c.txt", "café.txt", "new/1", "new/2\n3"]


def test_ahead_and_behind_are_unknown_without_an_upstream(repo, home):
    assert (described(repo).ahead, described(repo).behind) == (None, None)
    git(home, "clone", "-q", repo, "clone")
    for folder, commits in ((repo, 1), (home / "clone", 2)):
        for _ in range(commits):
            git(folder, "commit", "--allow-empty", "-qm", folder.name)
    git(home / "clone", "fetch", "-q")
    assert (described(home / "clone").ahead, described(home / "clone").behind) == (2, 1)


def test_a_worktree_has_its_own_branch_and_its_repositorys_name(repo, home):
    git(repo, "worktree", "add", "-qb", "設計-ui", home / "try")
    found = described(home / "try")
    assert (found.repository, found.worktree, found.branch) == ("shop", "try", "設計-ui")


def test_a_detached_head_and_a_repository_with_no_commit(repo, home):
    git(repo, "checkout", "-q", "--detach")
    assert (described(repo).detached, described(repo).branch) == (True, git(repo, "rev-parse", "HEAD")[:7])
    git(home, "init", "-qb", "trunk", "empty")
    assert (described(home / "empty").branch, described(home / "empty").changed) == ("trunk", 0)


def test_the_index_is_never_written(repo):
    os.utime(repo / "a.txt", (1, 1))
    before = (repo / ".git" / "index").stat()
    assert described(repo).changed == 0
    after = (repo / ".git" / "index").stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("key", ["core.fsmonitor", "filter.a=b.clean", "filter.a=b.process"])
def test_no_program_that_the_repository_configures_is_run(repo, home, program, key):
    git(repo, "config", key, str(program("trap-it", f"touch {home}/ran; exit 1")))
    (repo / ".gitattributes").write_text("* filter=a=b\n")
    os.utime(repo / "a.txt", (1, 1))
    assert described(repo).changed == 1
    assert not (home / "ran").exists()
    subprocess.run(["git", "-C", repo, "status"], capture_output=True)
    assert (home / "ran").exists(), "the trap must work on a git that takes no care"


@pytest.mark.parametrize("key", ["core.fsmonitor", "filter.a.clean", "filter.a=b.clean"])
def test_nor_by_a_git_from_before_2_26(repo, home, program, key):
    """It ignores settings in variables, and lacks two options."""
    git(repo, "config", key, str(program("trap-it", f"touch {home}/ran; exit 1")))
    (repo / ".gitattributes").write_text(f"* filter={key.split('.')[1]}\n")
    os.utime(repo / "a.txt", (1, 1))
    lacks = 'case "$*" in *--show-scope*|*--config-env*) exit 129;; esac'
    program("git", f'unset GIT_CONFIG_COUNT; {lacks}; exec {shutil.which("git")} "$@"')
    with pytest.raises(source.GitError) if "=" in key else nullcontext():
        assert described(repo).changed == 1
    assert not (home / "ran").exists()
