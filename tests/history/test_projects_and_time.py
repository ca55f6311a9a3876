"""Which project a session is of, what that is called, and how long it was active."""

import shutil
import time
from datetime import date, datetime, timedelta

import pytest

from agent_cockpit.cli.demo.transcript_writer import use
from agent_cockpit.config.errors import CockpitError
from agent_cockpit.history import dates
from support.repos import git, repository

TODAY = date.today()


def at(days_ago, time):
    return f"{TODAY - timedelta(days_ago)}T{time}"


def test_active_time_goes_on_over_midnight(past, told):
    session = past()
    for moment in (at(3, "23:56"), at(3, "23:58"), at(2, "00:02"), at(2, "00:04")):
        session.go(moment).call("Bash", command="make")
    assert [told("day", day)["active_s"] for day in ("3d", "2d")] == [240, 240]


@pytest.mark.parametrize(("start", "seconds"), [("12:00", [600, 0]), ("23:57", [180, 420])])
def test_a_long_command_is_active_time(past, told, start, seconds):
    session = past(at=at(3, start))
    session.reply(call := use("Bash", command="make"))
    session.go(session.now + 600).result(call)
    assert [told("day", day)["active_s"] for day in ("3d", "2d")] == seconds


def test_a_long_wait_for_an_answer_is_no_active_time(past, told):
    session = past(at=at(3, "12:00"))
    session.reply(call := use("AskUserQuestion"))
    session.go(session.now + 3600).result(call)
    assert told("day", "3d")["active_s"] == 0


@pytest.mark.parametrize(("bare", "project"), [("shop.git", "shop.git"), ("shop/.bare", "shop")])
def test_the_worktrees_of_a_bare_repository_are_one_project(past, costs, home, bare, project):
    git(home, "clone", "-q", "--bare", repository(home / "origin"), home / bare)
    for name in ("one", "two"):
        git(home / bare, "worktree", "add", "-q", home / name)
        past(name, cwd=home / name).spend(0.3)
    assert costs("project") == {str(home / project): 0.6}


def test_a_worktree_that_is_gone_is_still_of_its_repository(client, costs, home, no_keeper):
    git(repository(home / "shop"), "worktree", "add", "-q", home / "fix")
    client("s1", cwd=home / "fix").spend(0.3)
    shutil.rmtree(home / "fix")
    assert costs("project") == {str(home / "shop"): 0.3}


def test_projects_of_one_name_have_labels_that_differ(past, cockpit, costs, home):
    for owner, usd in (("clientA", 1), ("clientB", 2)):
        session = past(f"s{usd}", time.time(), cwd=home / owner / "app").spend(usd)
        session.prompt("Deploy it")
        session.edit("README.md", "", "new")
    for command in ("day", "day --md", "usage session", "search deploy", "ls"):
        said = cockpit(*command.split(), COLUMNS="120")
        assert ("clientA/app" in said, "clientB/app" in said) == (True, True), said
    assert list(costs("session", "--project", "clientB/app")) == ["s2"]


@pytest.mark.parametrize(
    "text", ["Mar 11 2026", "11 March 2026", "march 11th, 2026", "2026/03/11", "2026.3.11", "11.03.2026"]
)
def test_a_date_is_read_as_people_write_it(text):
    assert dates.day_named(text) == date(2026, 3, 11)


def test_a_date_with_no_year_is_the_last_such_day():
    days = [TODAY - timedelta(ago) for ago in (0, 1, 200, 360)]
    assert [dates.day_named(f"{day:%b} {day.day}") for day in days] == days
    assert [dates.day_named(f"{day:%A}") for day in days[:2]] == days[:2]


def test_a_date_that_could_be_two_is_refused_with_both():
    with pytest.raises(CockpitError, match="could be 2026-03-04 or 2026-04-03"):
        dates.day_named("03/04/2026")


@pytest.mark.parametrize("text", ["90m", "1.5h", "1,5h", "1h30", "90 minutes ago"])
def test_a_time_ago_is_an_exact_bound(past, costs, text):
    now = datetime.now().timestamp()
    past("before", now - 91 * 60).spend(1)
    past("within", now - 88 * 60).spend(2)
    assert (costs("session", "--since", text), costs("session", "--until", text)) == (
        {"within": 2},
        {"before": 1},
    )
