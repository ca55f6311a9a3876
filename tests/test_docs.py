import re
import subprocess
import sys
from pathlib import Path

import pytest

from agent_cockpit.config.features import PRIORITY, TABS
from agent_cockpit.config.themes import TONES
from agent_cockpit.install.client_version import EVENTS
from agent_cockpit.state.journal import Event
from support import homes
from support.city import City
from support.desk import data

ROOT = Path(__file__).parent.parent
FREE_KEYS = ("estimate_tokens",)


def lacking(page, wanted):
    text = (ROOT / "docs" / page).read_text()
    return [each for each in wanted if each not in text]


def test_every_setting_is_documented_as_the_code_has_it():
    subprocess.run([sys.executable, ROOT / "scripts/settings_page.py", "--check"], check=True)
    assert lacking("settings.md", [f"`{tone}`" for tone in TONES]) == []


def test_every_pill_event_and_journal_field_is_documented():
    assert lacking("pills.md", [f"`{name}`" for name in PRIORITY]) == []
    assert lacking("installing.md", EVENTS) == []
    assert lacking("compatibility.md", [f"`{name}`" for name in Event.__annotations__]) == []


def test_every_link_leads_to_a_file_and_a_heading():
    def anchors(path):
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
        return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]

    links = [
        (page.parent / (name or page.name), anchor)
        for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md"))
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text())
    ]
    assert links
    assert [(path, at) for path, at in links if not path.exists() or (at and at not in anchors(path))] == []


@pytest.mark.slow
def test_every_json_key_is_documented(client, cockpit, told):
    def keys(value):
        if isinstance(value, dict):
            return {
                *value,
                *(key for name, each in value.items() if name not in FREE_KEYS for key in keys(each)),
            }
        return set().union(*map(keys, value)) if isinstance(value, list) else set()

    for name in ("agents", "inventory", "lifecycle", "team-tmux"):
        homes.unpack(name)
    found = keys([data(tab, session) for tab in TABS for session in ("e113", "2c9b", "22bf", "0030")])
    client("s1").begin_turn().spend(2)
    cockpit("budget", "set", 1, "--pause")
    commands = (
        "budget show",
        "budget log",
        "ls",
        "report s1",
        "report 0030",
        "reuse 0030",
        "usage session",
        "usage blocks",
        "day",
        "search go",
        "achievements",
    )
    found |= keys([told(*command.split()) for command in commands])
    with City() as city:
        found |= keys(city.wait_for(lambda state: bool(state["achievements"] and state["events"]), True))
        found |= keys([city.get(f"/api/{route}") for route in ("report", "week", "events", "profile?id=s1")])
    text = " ".join(
        (ROOT / "docs" / page).read_text()
        for page in ("tabs.md", "teams.md", "budgets.md", "alerts.md", "history.md", "city.md")
    )
    assert sorted(found - set(re.findall(r"\w+", text))) == []
