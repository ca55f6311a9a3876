"""The reports that run without click do as they would with it."""

import inspect
import os
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.cli import day_view, search_view, shortcut, usage_view
from agent_cockpit.cli.group import cockpit as root
from support.desk import Writer

VIEWS = {"usage": usage_view, "day": day_view, "search": search_view}
OPTIONS = ["--since", "--until", "--project", "--limit", "--json", "--csv", "--md", "--js", "-h", "--", "-"]
VALUES = ["7d", "Yesterday", "2026-02-30", "weekly", "shop", "a=b", "", "0", "3", "1000001", "-1", "--json"]
option, value = st.sampled_from(OPTIONS), st.sampled_from(VALUES)
part = (
    st.tuples(option | value) | st.tuples(option, value) | st.tuples(st.builds("{}={}".format, option, value))
)


def asked(run, words):
    """What the view was called with, if it was."""
    view, calls = VIEWS[words[0]], []
    signature = inspect.signature(view.show)

    def show(*arguments, **options):
        calls.append(signature.bind(*arguments, **options))
        calls[0].apply_defaults()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(view, "show", show)
        run(words)
    return [call.arguments for call in calls]


def by_click(words):
    return CliRunner().invoke(root, words)


@given(st.sampled_from(list(VIEWS)), st.lists(part, max_size=3))
def test_what_it_takes_it_reads_as_click_does(name, parts):
    words = [name, *(word for each in parts for word in each)]
    assert asked(shortcut.take, words) in ([], asked(by_click, words))


@pytest.mark.parametrize("name", VIEWS)
def test_it_takes_every_option_of_the_command(name):
    words = [name, "weekly" if name == "usage" else "7d"]
    for each in root.get_command(None, name).params[1:]:
        words += each.opts if each.is_flag else [*each.opts, "3" if each.name == "limit" else "7d"]
    assert asked(shortcut.take, words) == asked(by_click, words) != []


@pytest.mark.parametrize("words", [["usage", "--json"], ["day", "today"], ["search", "cart", "--since=7d"]])
def test_a_report_imports_neither_click_nor_inspect(words):
    Writer("s1").prompt("Mend the cart")
    command = [sys.executable, "-X", "importtime", "-m", "agent_cockpit.cli.main", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert ("sqlite3" in imported, imported & {"click", "inspect"}) == (True, set())
    assert done.stdout == by_click(words).output


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (["day", "--md", "--json"], 2, "Error: give either --md or --json"),
        (["usage", "hourly"], 2, "Error: there is no grouping 'hourly'"),
        (["day", "tomorrow"], 2, "'tomorrow' is no date"),
        (["search", "cart", "--limit"], 2, "requires an argument"),
        (["usage", "--project", "nowhere"], 1, "Error: there is no project 'nowhere'"),
    ],
)
def test_a_mistake_is_told_once_and_as_by_any_command(cockpit, words, status, said):
    printed = cockpit(*words, status=status)
    assert (printed.count(said), f"Usage: cockpit {words[0]}" in printed or "--limit" in words) == (
        1,
        status == 2,
    )


@pytest.mark.parametrize("words", [["day"], ["usage", "--csv"], ["export"]])
def test_a_reader_that_has_left_ends_it_quietly(words):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(["cockpit", *words], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="Linux has it")
@pytest.mark.parametrize("name", ["day", "export"])
def test_a_full_stdout_is_named_with_no_traceback(name):
    with open("/dev/full", "w") as full:
        said = subprocess.run(["cockpit", name], stdout=full, stderr=subprocess.PIPE, text=True).stderr
    assert re.match("Error: .*No space left on device", said)
    assert "Traceback" not in said and "history" not in said
