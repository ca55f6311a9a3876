"""On each recording, and on generated transcripts, every view gives the same figures."""

import itertools
import json
import re
import shutil
import time
import uuid
from collections import Counter

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_cockpit.cli.demo.transcript_writer import TranscriptWriter
from agent_cockpit.cli.group import cockpit as command
from agent_cockpit.guard.rules import Budget, Rules
from agent_cockpit.guard.status import GuardStatus
from agent_cockpit.text.numbers import money, tokens
from support import homes, recordings
from support.city import City
from support.desk import Writer, data, session_of
from support.payloads import status

pytestmark = pytest.mark.slow

KINDS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")


def bring_back(name, players, home):
    """Each session runs again, and its status line gets what the client last gave it. Returns those lines."""
    truth, lines = homes.unpack(name, reported=False), {}
    rows = recordings.load(name)[1] if name in recordings.NAMES else []
    last = {row["statusline"]["session_id"]: row["statusline"] for row in rows if "statusline" in row}
    for session, usd in truth["cost_by_session"].items():
        [transcript] = home.glob(f".claude/projects/*/{session}.jsonl")
        cwd = next(row["cwd"] for row in map(json.loads, transcript.read_text().splitlines()) if "cwd" in row)
        player = players(session, cwd)
        player.transcript = transcript
        player.hook("SessionStart", source="resume")
        lines[session] = player.render({**last.get(session, status()), "cost": {"total_cost_usd": usd}})
    return truth["cost_by_session"], lines


def assert_same(figures):
    assert figures == dict.fromkeys(figures, pytest.approx(next(iter(figures.values())), abs=1e-9))


def by(key, rows):
    return {row[key]: row for row in rows}


@pytest.mark.parametrize("name", homes.NAMES)
def test_every_instrument_agrees(name, players, home, told, cockpit):
    charged, lines = bring_back(name, players, home)
    board, listed = (by("id", each["sessions"]) for each in (data("sessions"), told("ls")))
    usage = told("usage", "session")
    used, tabs = by("key", usage["rows"]), {session: data("context", session) for session in charged}
    with City() as city:
        state = city.wait_for(lambda state: {who["id"] for who in state["inhabitants"]} >= set(charged), True)
        inhabitants, metrics = by("id", state["inhabitants"]), city.ask("/metrics").text
        in_city = {session: city.get(f"/api/agents?id={session}")["agents"] for session in charged}
        [date] = [row["key"] for row in told("usage", "daily")["rows"]]
        days = {"day": told("day", date), "city": city.get(f"/api/report?day={date}")}

    for session, context in tabs.items():
        agents, row = data("agents", session), used[session]
        parts = [
            agents["main_usd"],
            agents["unattributed_usd"],
            *(each["cost_usd"] for each in agents["agents"]),
        ]
        assert_same(
            {
                "the client": charged[session],
                "Context": context["cost_usd"],
                "Agents": agents["cost_usd"],
                "the parts in Agents": sum(parts),
                "Sessions": board[session]["cost_usd"],
                "ls": listed[session]["cost_usd"],
                "the city": inhabitants[session]["cost_usd"],
                "metrics": float(re.search(f"session_cost_usd.*{session}.*}} (.*)", metrics)[1]),
            }
        )
        assert f"cost {money(charged[session])}" in lines[session]
        assert_same(
            {
                "usage": row["cost_usd"],
                "Context": context["main_usd"] + context["agents_usd"] - context["inherited_usd"],
            }
        )
        assert_same(
            {
                "Context": context["context_tokens"],
                "Sessions": board[session]["context_tokens"],
                "the city": inhabitants[session]["context_tokens"],
            }
        )
        assert f" {tokens(context['context_tokens'])}" in lines[session]
        assert [each["cost_usd"] for each in in_city[session]] == [
            each["cost_usd"] for each in agents["agents"]
        ]

        team = told("report", session)
        own = [used[each] for each in team["session_ids"]]
        assert_same(
            {
                "report": team["cost_usd"],
                "its rows": sum(each["cost_usd"] for each in team["agents"]),
                "Team": data("team", session)["cost_usd"],
                "the sessions": sum(charged[each] for each in team["session_ids"]),
            }
        )
        assert money(team["cost_usd"]) in cockpit("watch", session, "--once")
        if not context["inherited_usd"]:
            assert_same(
                {
                    "report": team["cost_usd"],
                    "usage": sum(each["cost_usd"] + each["unattributed_usd"] for each in own),
                }
            )
            assert team["tokens"] == sum(each[kind] for each in own for kind in KINDS)

    by_type = Counter()
    for session in charged:
        for agent in data("agents", session)["agents"]:
            by_type[agent["type"]] += agent["cost_usd"]
    of_usage = {row["key"]: row["cost_usd"] for row in told("usage", "agent")["rows"]}
    assert by_type == pytest.approx({kind: of_usage[kind] for kind in by_type})
    assert_same({"usage": usage["totals"]["cost_usd"], **{key: day["cost_usd"] for key, day in days.items()}})


@pytest.mark.parametrize("name", homes.NAMES)
def test_they_agree_on_ended_sessions_whose_last_status_line_came_too_early(name, told):
    charged = homes.unpack(name)["cost_by_session"]
    used = by("key", told("usage", "session")["rows"])
    for session, usd in charged.items():
        context, row, team = data("context", session), used[session], told("report", session)
        assert_same({"the client": usd, "Context": context["cost_usd"]})
        assert_same({"the client": sum(map(charged.get, team["session_ids"])), "report": team["cost_usd"]})
        if not context["inherited_usd"]:
            assert_same({"the client": usd, "usage": row["cost_usd"] + row["unattributed_usd"]})


USAGE = st.fixed_dictionaries(
    {
        "input_tokens": st.sampled_from([0, 7, 120_000]),
        "cache_read_input_tokens": st.sampled_from([1, 90_000]),
    },
    optional={
        "cache_creation_input_tokens": st.just(5000),
        "cache_creation": st.just({"ephemeral_1h_input_tokens": 3000}),
        "speed": st.just("fast"),
        "inference_geo": st.just("us"),
        "server_tool_use": st.just({"web_search_requests": 2}),
        "iterations": st.just([{"type": "advisor_message", "model": "claude-opus-4-7", "input_tokens": 900}]),
    },
)
PLACES = ("main", "agent", "workflow", "beside", "inline", "progress", "compaction")
REPLY = st.tuples(
    st.sampled_from(["claude-sonnet-4-6", "claude-opus-5-5", "claude-haiku-5-5", "novel"]),
    USAGE,
    st.lists(st.integers(1, 9000), min_size=1, max_size=3),  # The output that each of its lines shows.
    st.lists(st.sampled_from(PLACES), min_size=1, max_size=3, unique=True),  # Where it is written.
    st.sampled_from([None, "end_turn"]),
)


def write_replies(writer, replies):
    """Returns the tokens of each reply, once."""
    files = {
        "agent": writer.agents / "agent-a.jsonl",
        "workflow": writer.agents / "workflows/w/agent-b.jsonl",
        "beside": writer.path.with_name(f"agent-{writer.id}.jsonl"),
        "compaction": writer.agents / "agent-acompact-1.jsonl",
    }
    tokens = 0
    for number, (model, usage, outputs, places, stop_reason) in enumerate(replies):
        writer.prompt("Go")
        for place, output in itertools.product(places, outputs):
            used = usage | {"output_tokens": output}
            message = {
                "id": f"{writer.id} {number}",
                "model": model,
                "usage": used,
                "stop_reason": stop_reason,
            }
            row = {"message": message, "sessionId": writer.id, "isSidechain": place != "main"}
            if place == "progress":
                writer.row(
                    "progress",
                    data={"type": "agent_progress", "agentId": "a", "message": {"type": "assistant", **row}},
                )
            else:
                TranscriptWriter(files.get(place, writer.path), writer.cwd, model, writer.clock).row(
                    "assistant", **row
                )
        written = usage.get("cache_creation_input_tokens", 3000 * ("cache_creation" in usage))
        tokens += usage["input_tokens"] + usage["cache_read_input_tokens"] + written + max(outputs)
        tokens += 900 * ("iterations" in usage)
    return tokens


@settings(max_examples=40)
@given(st.lists(REPLY, min_size=1, max_size=5))
def test_they_agree_on_generated_transcripts(replies):
    def told(*arguments):
        return json.loads(CliRunner().invoke(command, [*arguments, "--json"], catch_exceptions=False).stdout)

    writer = Writer(session := uuid.uuid4().hex, folder=session)
    writer.clock = lambda: time.time() - 120
    tokens = write_replies(writer, replies)
    row, team = by("key", told("usage", "session")["rows"])[session], told("report", session)
    context, agents, detail = data("context", session), data("agents", session), session_of(session)
    [use] = GuardStatus(Rules(budgets=[Budget("session", 1, session=session)])).budget_uses
    figures = {
        "usage": row["cost_usd"],
        "Context": context["cost_usd"],
        "Agents": agents["cost_usd"],
        "the parts in Agents": (agents["main_usd"] or 0)
        + sum(each["cost_usd"] or 0 for each in agents["agents"]),
        "Turns": sum(each["cost_usd"] or 0 for each in data("turns", session)["turns"]),
        "report": team["cost_usd"],
        "ls": by("id", told("ls")["sessions"])[session]["cost_usd"],
        "a budget": use.used - detail.cost.guessed_usd,
    }
    assert_same({view: usd or 0 for view, usd in figures.items()})
    assert_same({"written": tokens, "usage": sum(row[kind] for kind in KINDS), "report": team["tokens"]})
    assert row["requests"] == detail.cost.main.requests + detail.cost.agents.requests == len(replies)
    shutil.rmtree(writer.path.parent)
