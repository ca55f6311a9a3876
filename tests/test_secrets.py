"""A secret in a prompt, a command or an error reaches no file and no view of ours."""

import json
from pathlib import Path

import pytest

from support.city import City
from support.desk import Viewer, Writer
from support.files import holding

PASSWORD, KEY = "Tr0ub4dor", "Zq8fK2mX9wLp4Rv7Tb1Nc5Hd3Jg6Ys0Ua8Ei"
TEXTS = [
    *(f"use {prefix}{KEY} for it" for prefix in ("gsk_", "xai-", "hvs.", "")),
    f"DB_PW={PASSWORD} make",
    f"set -x API_TOKEN {PASSWORD}",
    f"deploy --pass {PASSWORD}",
    f"curl -su me:{PASSWORD} example.com",
    f"az login -u me -p {PASSWORD}",
    f"echo {PASSWORD} | docker login -u me --password-stdin",
    f"psql -c \"ALTER USER me WITH PASSWORD '{PASSWORD}'\"",
    f"here is my API key {PASSWORD}",
]


@pytest.mark.slow
def test_none_is_stored_or_shown(asker, inbox, cockpit, told):
    session = asker("s1")
    for number, text in enumerate(TEXTS):
        session.work(text).call(call_id=f"c{number}", command=text)
        session.hook("PostToolUseFailure", tool_name="Bash", tool_use_id=f"c{number}", error=text)
        Writer.call(session, "Bash", text, failed=True, command=text)
        session.says(1, session_name=text)
    session.row("ai-title", aiTitle=text)
    session.ask(command=text)
    replying = asker("s2").work()
    replying.reply("\n".join(TEXTS[-4:]) + "\nIs that right?")
    replying.finish()
    commands = (
        "ls",
        "day",
        "day --md",
        "search me",
        "usage session",
        "report s1 --save",
        "reuse s1",
        "export -",
    )
    views = {each: cockpit(*each.split()) for each in (*commands, "replay --session s1 --once")}
    views |= {tab: Viewer(tab).text for tab in ("agents", "turns", "team", "sessions")}
    views |= {"alerts": json.dumps(inbox.wait_for(2)), "saved": next(Path.cwd().glob("*.md")).read_text()}
    with City() as city:
        views["city"] = json.dumps(city.wait_for(lambda state: bool(state["events"]), True))
    for secret in (PASSWORD, KEY[:12]):
        assert ([name for name, text in views.items() if secret in text], holding(secret)) == ([], [])
    assert "--password-stdin" in told("search", "docker login")["results"][0]["text"]
