import json
from pathlib import Path

import pytest
import tomli_w

from agent_cockpit.config import paths
from agent_cockpit.config.reader import parse
from support.player import configure

MINE = '# Mine.\n[Statusline]\nStyle = "ascii"  # no fonts here\n\n# Later.\n[git]\ninterval_s = 3\n'


def stored():
    return Path(paths.config_file()).read_bytes().decode()


@pytest.mark.parametrize("saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_set_changes_the_value_and_nothing_else(cockpit, saved):
    configure(saved(MINE))
    cockpit("config", "set", "statusline.style", "Rounded")
    assert stored() == saved(MINE.replace("ascii", "rounded"))


@pytest.mark.slow
@pytest.mark.parametrize("words", [["git", "cost"], ["git,cost"], ['["git", "cost"]'], ["[git,", "cost]"]])
def test_a_list_may_be_typed_in_several_ways(cockpit, words):
    cockpit("config", "set", "statusline.pills", *words)
    assert cockpit("config", "get", "statusline.pills") == '["git", "cost"]\n'


def test_a_change_reaches_the_line_and_unset_takes_it_back(cockpit, player):
    before = player.render()
    cockpit("config", "set", "statusline.pills", "cost")
    assert player.render() == "[cost $1.23]"
    cockpit("config", "unset", "statusline.pills")
    assert player.render() == before


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("statusline.max_rows", "-1", "from 1 to 10"),
        ("statusline.stile", "ascii", "did you mean statusline.style?"),
        ("statusline.pills", "contxt", "did you mean context?"),
    ],
)
def test_a_wrong_value_is_refused(cockpit, key, value, said):
    configure(MINE)
    assert said in cockpit("config", "set", key, value, status=1)
    assert stored() == MINE


def test_a_broken_file_is_not_overwritten(cockpit):
    configure("[git\n")
    assert "line 1" in cockpit("config", "set", "git.interval_s", "2", status=1)
    assert "line 1" in cockpit("config", "show", status=1)
    assert stored() == "[git\n"


def test_show_prints_a_valid_file_with_no_secret(cockpit):
    configure(MINE + "[command]\nrun = 'curl -u me:hunter2 x'")
    values, problems = parse(cockpit("config", "show"))
    assert (values, problems) == (json.loads(cockpit("config", "show", "--json")), [])
    assert (values["git.interval_s"], values["command.run"]) == (3, "curl -u me:[redacted] x")


@pytest.mark.parametrize(
    "odd", ['a "b" \\ c', "\t\n\r\x01\x1b[31m\x7f\x85\u2028", "𝒎 é # [x] = 'y'", '"' * 3]
)
def test_show_reads_back_whatever_the_text_and_keeps_each_setting_on_one_line(cockpit, odd):
    given = {
        "command": {"run": odd},
        "buildings": {"library": [f"a{odd}z", "Skill"]},
        "prices": {f"m{odd}m": {"input": 0.000001, "output": 15}, "my.model": "claude-opus-5"},
    }
    configure(tomli_w.dumps(given))
    shown = cockpit("config", "show")
    values, problems = parse(shown)
    wanted = {f"{section}.{name}": value for section in given for name, value in given[section].items()}
    assert ({key: values[key] for key in wanted}, problems) == (wanted, [])
    assert len([line for line in shown.split("\n") if line and line[0] not in "#["]) == len(values)
    assert "\nmax_rows = 2  # default\n" in shown


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "typed", "printed"),
    [
        ("prices.mine", "{ input = 3, output = 1.5 }", "{input = 3, output = 1.5}"),
        ("buildings.library", "[]", "[]"),
        ("buildings.library", '["a\\tb"]', '["a\\tb"]'),
        ("alerts.bell", "off", "false"),
        ("command.timeout_s", "500ms", "0.5"),
    ],
)
def test_set_and_get_print_the_value_as_toml(cockpit, key, typed, printed):
    assert cockpit("config", "set", key, typed) == f"{key} = {printed}\n"
    assert cockpit("config", "get", key) == f"{printed}\n"


def test_edit_starts_from_a_template_and_keeps_what_was_typed_even_if_wrong(cockpit, program):
    program("editor", 'echo "cost = 300" >> "$1"')
    assert "colors.cost" in cockpit("config", "edit", status=1, EDITOR="editor")
    assert ("# max_rows = 2\n" in stored(), stored().endswith("cost = 300\n")) == (True, True)
