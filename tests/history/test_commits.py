"""`cockpit usage commit` and `--branch`, with real git."""

import subprocess
import time
from pathlib import Path

import pytest

from agent_cockpit.cli.demo.transcript_writer import use
from agent_cockpit.history.index.database import database_path
from agent_cockpit.history.queries.usage import GROUPINGS
from support.repos import git, repository

pytestmark = pytest.mark.slow


@pytest.fixture
def shop(home):
    repository(home / "shop", {"a": "a"})
    for name, value in (("user.name", "Dev"), ("user.email", "dev@example.com")):
        git(home / "shop", "config", name, value)
    return home / "shop"


def run(session, command, meanwhile=int):
    """All within one second, as a quick agent can be. Returns HEAD."""
    session.go(session.now + 0.01)
    session.reply(call := use("Bash", command=command), context=0, output=0)
    meanwhile()
    line = f"export GIT_COMMITTER_DATE='@{int(session.now)} +0000'; {command}"
    done = subprocess.run(["sh", "-c", line], cwd=session.cwd, capture_output=True, text=True)
    session.go(session.now + 0.01).result(call, done.stdout + done.stderr, bool(done.returncode))
    session.go(session.now + 0.01)
    return git(session.cwd, "rev-parse", "HEAD").strip()


def begun(past, name="s1"):
    return past(name, int(time.time()) - 600)


def test_a_commit_gets_what_its_session_spent_since_the_one_before(shop, past, costs, told, cockpit):
    one, other = begun(past), begun(past, "s2")
    first = run(one.spend(1), "git commit --allow-empty -m 'Add coupons'")
    second = run(other.spend(8), "git commit --allow-empty -m Theirs", lambda: told("search", "x"))
    run(one.spend(2), "git commit -m Nothing; git log --oneline; echo '[main abcdef1] git commit' >/dev/null")
    third = run(one.spend(0.5), "git -C . commit --allow-empty -qm 'Say nothing'")
    one.spend(0.25)
    begun(past, "s3").spend(16)
    assert costs("commit") == {first: 1, second: 8, third: 2.5, None: 16.25}
    [row] = [each for each in told("usage", "commit")["rows"] if each["key"] == first]
    assert (row["subject"], row["branch"], row["session_id"]) == ("Add coupons", "main", "s1")
    assert all(told("usage", each)["totals"] == pytest.approx(told("usage")["totals"]) for each in GROUPINGS)
    assert f"{first[:8]}   Add coupons" in cockpit("usage", "commit") and "no commit" in cockpit(
        "usage", "commit"
    )


@pytest.mark.parametrize("quiet", ["", "-q"])
def test_an_amended_commit_is_one(shop, past, costs, quiet):
    one = begun(past)
    run(one.spend(1), f"git commit {quiet} --allow-empty -m Typo")
    run(one.go(one.now + 5).spend(2), f"git commit {quiet} --allow-empty --amend -m Better")
    best = run(
        begun(past, "s2").go(one.now + 5).spend(4), f"git commit {quiet} --allow-empty --amend -m Best"
    )
    assert costs("commit") == {best: 7}


def test_an_amend_of_the_users_commit_leaves_the_sessions_earlier_one(shop, past, costs):
    first = run(one := begun(past).spend(1), "git commit --allow-empty -m First")
    git(shop, "commit", "--allow-empty", "-m", "Mine")
    second = run(one.spend(2), "git commit --allow-empty --amend -m Mended")
    assert costs("commit") == {first: 1, second: 2}


def test_commits_outlast_the_transcript_the_index_and_the_repository_but_not_forget(
    shop, past, costs, cockpit
):
    made = run(one := begun(past).spend(1), "git commit --allow-empty -m First")
    costs("commit")
    one.path.unlink()
    (shop / ".git").rename(shop / "gone")
    Path(database_path()).unlink()
    assert costs("commit") == {made: 1}
    cockpit("export", "all")
    assert made in Path("all").read_text()
    cockpit("forget", "--session", "s1", "--yes")
    cockpit("import", "all")
    assert costs("commit") == {} and made not in Path(database_path()).with_name("ledger.jsonl").read_text()


def test_a_branch_filters_every_grouping_and_a_session_shows_its_own(past, told, cockpit):
    one = begun(past).spend(1, row={"gitBranch": "main"})
    one.go(one.now + 5).spend(2, row={"gitBranch": "Coupons"})
    one.row("ai-title", aiTitle="Add coupons")
    assert {told("usage", each, "--branch", " coupons")["totals"]["cost_usd"] for each in GROUPINGS} == {2}
    assert "usage branch` lists them" in cockpit("usage", "--branch", "nope", status=1)
    assert f"shop · Add coupons Coupons {time.strftime('%b %d', time.localtime(one.now))}" in " ".join(
        cockpit("usage", "session").split()
    )


def test_the_users_commit_during_a_merge_that_made_none_is_not_the_sessions(shop, past, costs):
    run(begun(past).spend(5), "git merge main && sh -c 'git comm''it -q --allow-empty -m By-hand'")
    assert costs("commit") == {None: 5}


def test_a_stash_with_a_message_is_no_commit(shop, past, costs):
    (shop / "a").write_text("changed")
    (shop / "message").write_text("Add coupons")
    made = run(begun(past).spend(1), "git stash push -q -m later && git commit -q --allow-empty -F message")
    assert costs("commit") == {made: 1}
