"""What old clients really wrote, each with an agent, refusals, interrupts, a compaction and a resume."""

import os

import pytest

from support import homes
from support.desk import data, session_of

pytestmark = pytest.mark.slow

VERSIONS = sorted(path.stem for path in homes.OLD.glob("*.jsonl"))


def sessions_of(version):
    return homes.unpack(version, reported=False, folder=homes.OLD)["sessions"]


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("version", VERSIONS)
def test_the_history_has_each_sessions_cost_and_title(version, newest_first, told, home):
    truth = sessions_of(version)
    for order, path in enumerate(sorted(home.glob(".claude/projects/*/*.jsonl"), reverse=newest_first)):
        os.utime(path, (1.8e9 + order,) * 2)
    rows = {row["key"]: row for row in told("usage", "session")["rows"]}
    costs = {name: each["written_usd"] for name, each in truth.items() if each["written_usd"]}
    assert {name: row["cost_usd"] for name, row in rows.items()} == pytest.approx(costs, abs=1e-9)
    titles = {name: each["title"] for name, each in truth.items() if each["title"]}
    assert {name: rows[name]["title"] for name in titles} == titles


@pytest.mark.parametrize("version", VERSIONS)
def test_the_tabs_show_what_happened(version):
    for name, truth in sessions_of(version).items():
        session, context = session_of(name), data("context", name)
        own_usd = context["main_usd"] + context["agents_usd"] - context["inherited_usd"]
        assert own_usd == pytest.approx(truth["written_usd"], abs=1e-9)
        turns = [{"prompt": turn.first.prompt, "status": turn.status} for turn in session.turns]
        assert (turns[-len(truth["turns"]) :] if "copied_from" in truth else turns) == truth["turns"]
        started = [agent for agent in session.agents.values() if agent.launch]
        assert [
            {"description": each.description, "status": each.status, "call": each.launch.id}
            | {"requests": each.tally.requests, "tool_calls": len(each.calls)}
            for each in started
        ] == truth["agents"]
        others = [agent.status for agent in session.agents.values() if not agent.launch]
        assert others == ["done"] * truth["warmups"]
        calls = session.transcripts.tool_calls.calls.values()
        assert [call.id for call in calls if call.status == "denied"] == [
            each["call"] for each in truth["refused"]
        ]
        assert not [call for call in calls if call.status == "failed"]
        assert "copied_from" in truth or len(session.transcripts.main.compactions) == truth["compactions"]
        assert context["context_tokens"] == (truth["context"] or None)
        assert session.title == (truth["title"] or truth.get("copied_title") or "")
        assert session.problems == []


@pytest.mark.parametrize("version", VERSIONS)
def test_a_day_has_the_prompts_and_the_agent_and_no_refusal_as_a_failure(version, told):
    truth = sessions_of(version)
    [date] = [row["key"] for row in told("usage", "daily")["rows"]]
    day = told("day", date)
    assert (day["prompts"], day["failures"]) == (sum(len(each["turns"]) for each in truth.values()), 0)
    started = sum(len(each["agents"]) + each["warmups"] for each in truth.values())
    assert day["agents"] == [{"type": "agent", "count": started}]


@pytest.mark.parametrize("version", ["2.1.31", "2.1.37"])
def test_without_the_agents_file_its_progress_rows_stand_in(version, told, home):
    [name] = [name for name, each in sessions_of(version).items() if each["agents"]]
    whole = session_of(name)
    [agent] = whole.agents.values()
    next(home.glob(f".claude/projects/*/*/subagents/agent-{agent.id}.jsonl")).unlink()
    session = session_of(name)
    [rest] = session.agents.values()
    assert (rest.status, rest.tally.requests, len(rest.calls)) == (
        "done",
        1,
        1,
    )  # Its last reply is not copied.
    assert session.cost.main.usd == pytest.approx(whole.cost.main.usd)
    used = {row["key"]: row["cost_usd"] for row in told("usage", "session")["rows"]}
    assert used[name] == pytest.approx(session.cost.recorded_usd)


def test_at_the_end_of_a_replay_every_agent_is_done(cockpit):
    [name] = [name for name, each in sessions_of("2.0.50").items() if each["agents"]]
    assert "✓ 5 done" in cockpit("replay", "--session", name, "--once", "--tab", "agents")
