"""What the fuzzer feeds, and what must hold whatever it is given. Each target takes bytes."""

import gc
import json
import os
import random
import re
import shutil
from contextlib import suppress
from copy import deepcopy
from datetime import date
from functools import cache
from pathlib import Path

from agent_cockpit.config import editor, paths, reader
from agent_cockpit.config.errors import CockpitError
from agent_cockpit.config.features import PRIORITY
from agent_cockpit.config.options import OPTIONS
from agent_cockpit.config.prices import Prices
from agent_cockpit.config.settings import Settings
from agent_cockpit.history.access import with_history
from agent_cockpit.history.queries import day, usage
from agent_cockpit.history.queries.filters import Scope
from agent_cockpit.hooks.events import event_of
from agent_cockpit.install import entries
from agent_cockpit.install.settings_file import SettingsFile
from agent_cockpit.panes.rows.hunk import hunk_rows
from agent_cockpit.panes.ui.line import plain, width_of
from agent_cockpit.sessions.detail.bash_files import files_of
from agent_cockpit.state import codec
from agent_cockpit.state.hook_state import HookState
from agent_cockpit.state.journal import Event
from agent_cockpit.state.keeper_state import KeeperState
from agent_cockpit.statusline.draw import draw
from agent_cockpit.statusline.payload import duration_s, reported_state
from agent_cockpit.statusline.session import Session
from agent_cockpit.system.git.hunks import compared, lines_of, parse_unified
from agent_cockpit.text.cells import cells
from agent_cockpit.text.clean import paragraphs, summary

from . import homes, recordings
from .desk import Viewer, data
from .player import logged

_ODD = (
    *(
        None,
        True,
        0,
        -1,
        0.5,
        1e308,
        2**70,
        10**400,
        "",
        "7",
        " ",
        "\0",
        "\ud83d",
        "\x1b[2J",
        "漢" * 300,
        "../..",
    ),
    *([], {}, [None], [[]], [{}], {"type": "text"}, "0001-01-01T00:00:00", "9999-12-31T23:59:59Z"),
    *("user", "assistant", "system", "attachment", "tool_use", "tool_result", "Agent", "Bash", "Write"),
)
_KEY = "ghp_" + "Zq9" * 12
_CONTROL = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f]")


def _places(value):
    members = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, member in members:
        yield value, key
        yield from _places(member)


def _spoiled(rows, given):
    """Most changes to JSON's bytes make no JSON. So each four bytes put an odd value somewhere in a row."""
    rows = list(rows)
    for high, low, place, odd in zip(*[iter(given[:200])] * 4, strict=False):
        index = (high * 256 + low) % len(rows)
        rows[index] = deepcopy(rows[index])
        if places := list(_places(rows[index])):
            holder, key = places[place % len(places)]
            if odd < 224:
                holder[key] = deepcopy(_ODD[odd % len(_ODD)])
            elif odd < 240:
                del holder[key]
            else:
                rows.insert(place % len(rows), rows[index])
    return rows


def _text(given):
    return given.decode(errors="replace")


@cache
def _recording(number):
    return recordings.load(recordings.NAMES[number % len(recordings.NAMES)])[1]


def payloads(given):
    with suppress(ValueError):
        codec.dumps(event_of(codec.loads(given), 1))
    hooks, last, whole = HookState(), {}, set(map(id, rows := _recording(sum(given[:1]))))
    for row in _spoiled(rows, given[1:]):
        if hook := codec.table(row.get("hook")):
            event = event_of(hook, 1)
            event.t = codec.number(row.get("t")) or 1.0
            hooks.add(Event(**codec.loads(codec.dumps(event))))
        if payload := codec.table(row.get("statusline")):
            last, client = payload, reported_state(payload, 1)
            hooks.add(
                Event(t=hooks.pid_at, event="Reading", usd=client.cost_usd, tokens=client.context_tokens)
            )
            if id(row) not in whole:
                break  # So that this one is drawn.
    hooks = HookState(**codec.loads(codec.dumps(hooks)))
    session = Session(
        Settings({"statusline_pills": PRIORITY}),
        reported_state(last, 1),
        hooks,
        KeeperState(),
        hooks.pid_at,
    )
    session.duration_s = duration_s(last)
    line = draw(session, 120, color=False)
    assert max(map(cells, line.split("\n"))) <= 120
    assert not _CONTROL.search(line)


def transcripts(given):
    for folder in (paths.profile(), paths.state_dir()):
        shutil.rmtree(folder, ignore_errors=True)
    homes.unpack(homes.NAMES[sum(given[:1]) % len(homes.NAMES)], reported=False)
    found = sorted(Path(paths.profile()).glob("projects/**/*.jsonl"), key=lambda path: -path.stat().st_size)
    path = found[max(0, sum(given[1:2]) - 128) % len(found)]
    rows = _spoiled(list(map(json.loads, path.read_text().splitlines())), given[2:])
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    session = path.relative_to(paths.profile()).parts[2].removesuffix(".jsonl")
    viewer = Viewer("agents", session, 70)
    for number in "123457":
        for keys in ([number], ["down", "enter"]):
            assert not _CONTROL.search(viewer.press(*keys).text)
    for tab in ("agents", "context", "turns"):
        json.dumps(data(tab, session), allow_nan=False)

    def report(store):
        spent = [usage.data(usage.usage_of(store.db, each, Scope(), Prices())) for each in usage.GROUPINGS]
        return json.dumps(
            [spent, day.data(day.day_of(store.db, date(2026, 12, 25), Scope(), Prices()))], allow_nan=False
        )

    with_history(report, Settings({"history_keep_days": 0}), with_events=True)
    gc.unfreeze()
    assert not logged(), logged()  # A page that fails says so there.


def bash(given):
    for path, _ in files_of.__wrapped__(_text(given), "/work"):
        assert os.path.isabs(path)
        assert "\0" not in path


def redaction(given):
    before, _, after = _text(given).partition("\xb7")
    for text in (summary(f"{before} {_KEY} {after}", 5000), *paragraphs(f"{before} {_KEY} {after}")):
        assert "Zq9Zq9Zq9" not in text or "Zq9" in before + after
        assert not _CONTROL.search(text)


def diffs(given):
    old, _, new = (text := _text(given)).partition("\0")
    lines = compared(old, new).lines
    for sign, side in (("+", old), ("-", new)) if lines else ():
        assert [line[1:] for line in lines if line[0] != sign] == lines_of(side)
    width = 20 + len(given) % 60
    for row in hunk_rows([*parse_unified(text), compared(old, new)], "cart.py", None, width, 0):
        line = row.line()
        assert not _CONTROL.search(plain(line))
        assert not callable(row.content) or width_of(line) <= width


def config(given):
    values, problems = reader.parse(text := _text(given))
    option = OPTIONS["statusline.max_rows"]
    with suppress(CockpitError):
        changed = editor.changed(text, option, 7)
        assert problems or reader.parse(changed) == (values | {option.key: 7}, [])


def settings(given):
    (path := Path.home() / "settings.json").write_bytes(given)
    with suppress(CockpitError):
        file = SettingsFile.read(str(path))
        document = entries.with_ours(file.document, ["Stop"], "line", "hook")
        assert json.loads(file.spelling(document)) == document


TARGETS = {each.__name__: each for each in (payloads, transcripts, bash, redaction, diffs, config, settings)}
# What a search begins from.
SEEDS = {
    "payloads": [bytes([number]) + random.Random(number).randbytes(40) for number in range(7)]
    + [b'{"tool_name":"Bash","tool_input":{}}'],
    "transcripts": [bytes([number]) + random.Random(number).randbytes(200) for number in range(9)],
    "bash": [b"cd a && sed -i '' -e x b >> c; cat <<'E' | tee \"$(d)\"\nE\n(cp -t e f)"],
    "redaction": [
        b'curl -u a:b https://c:d@e -H "Authorization: Bearer f" --token g\xc2\xb7 PASSWORD="h" \x1b[1m'
    ],
    "diffs": [b"diff a\n@@ -1,2 +1,2 @@\n-a b\n+a\t\xe6\xbc\xa2\n c\n\0a\nc\n"],
    "config": [
        b'# a\n[statusline]\npills = ["git"] # b\n[prices]\nm = { input = 1, output = 2 }\n[colors]\ngit = 1'
    ],
    "settings": [b'{\n "env": {"a": 1.0},\n "hooks": {\n  "Stop": [\n   {"hooks": []}\n  ]\n }\n}\n'],
}
