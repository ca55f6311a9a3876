"""What the server says, from real hook events."""

import json
import time
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families

from agent_cockpit.city.buildings import BUILDINGS, BuildingMap
from agent_cockpit.city.events import SessionEvents
from agent_cockpit.cli.demo.transcript_writer import use
from agent_cockpit.config import paths
from agent_cockpit.config.reader import read_settings
from agent_cockpit.config.settings import Settings
from agent_cockpit.state import files, journal
from agent_cockpit.state.journal import Event
from support.city import City, places
from support.desk import Writer
from support.payloads import five_hour, status
from support.player import configure

WHERE = {
    "Agent": "town_hall",
    "Grep": "library",
    "MultiEdit": "workshop",
    "Bash": "laboratory",
    "WebSearch": "post_office",
    "mcp__docs__find": "post_office",
    "Skill": "warehouse",
}


def test_one_table_maps_tools_and_the_users_entries_come_first(cockpit):
    assert {tool: BuildingMap(Settings()).of_tool(tool) for tool in WHERE} == WHERE
    cockpit("config", "set", "buildings.library", "mcp__docs__*", "skill")
    building_map = BuildingMap(read_settings())
    assert {tool: building_map.of_tool(tool) for tool in WHERE} == WHERE | {
        "mcp__docs__find": "library",
        "Skill": "library",
    }


@pytest.mark.parametrize(
    ("uses", "level", "following"),
    [(49, 0, 50), (50, 1, 200), (200, 2, 500), (1499, 3, 1500), (1500, 4, None)],
)
def test_a_building_grows_through_four_levels(uses, level, following):
    found = BUILDINGS[2].data(uses)
    assert (found["level"], found["next_level_at"], found["name"] == "Factory") == (
        level,
        following,
        level == 4,
    )


_CALLS = [
    Event(t=1, event="PreToolUse", tool="Bash", call_id="a", text="make"),
    Event(t=4, event="PostToolUseFailure", tool="Bash", call_id="a", cause="Exit code 2"),
    Event(t=5, event="PreToolUse", tool="Read", call_id="b", text="/w/a.py"),
    Event(t=6, event="PostToolUse", tool="Read", call_id="b", duration_ms=250),
    Event(t=0.5, event="UserPromptSubmit", text="Go"),
]


@given(st.permutations(_CALLS * 2))
def test_a_profile_is_the_same_in_any_order_and_with_each_hook_twice(events):
    files.remove(paths.journal("s"))
    for event in events:
        journal.append("s", event)
    session_events = SessionEvents("s", "/w")
    assert len(session_events.catch_up()) == 4
    found = session_events.profiles[0].data(BuildingMap(Settings()))
    assert {each["tool"]: (each["count"], each["duration_s"]) for each in found["tools"]} == {
        "Bash": (1, 3),
        "Read": (1, 0.25),
    }
    assert (found["prompts"], found["failures"], found["files"]) == (1, 1, [{"path": "a.py", "kind": "read"}])


@pytest.mark.slow
def test_a_session_and_its_agent_go_where_their_tools_are(city, asker):
    shop = asker("s1")
    city.wait_for(places, {"s1": ("idle", "square")})
    shop.work()
    city.wait_for(places, {"s1": ("working", "town_hall")})
    shop.call(tool="Edit", file_path=str(shop.cwd / "cart.py")).call("PostToolUse", "Edit")
    shop.hook("SubagentStart", agent_id="a1", agent_type="Explore")
    shop.call(tool="Grep", call_id="c2", agent="a1", pattern="total")
    state = city.wait_for(places, {"s1": ("working", "workshop"), "Explore": ("working", "library")})
    lead, agent = state["inhabitants"]
    assert (lead["action"]["text"], lead["action"]["running"], agent["action"]["running"]) == (
        "cart.py",
        False,
        True,
    )
    assert (agent["parent_id"], city.get(f"/api/profile?id={agent['id']}")["title"]) == ("s1", "Bookworm")
    shop.hook("SubagentStop", agent_id="a1", agent_type="Explore")
    shop.finish()
    city.wait_for(places, {"s1": ("idle", "square")})
    shop.hook("SessionEnd", reason="prompt_input_exit")
    city.wait_for(places, {"s1": ("ended", None)})


@pytest.mark.slow
def test_its_figures_and_alerts_are_the_terminals(city, asker, cockpit, told):
    shop = asker("s1").work()
    shop.says(1.25, **five_hour(42, int(time.time()) + 3600))
    cockpit("budget", "set", 5)
    shop.ask(command="deploy --token ghp_0123456789abcdefghij")
    state = city.wait_for(
        lambda state: ([each["used"] for each in state["budgets"]], len(state["alerts"])), ([1.25], 1)
    )
    listed = told("sessions", command="cockpit-pane")
    assert (state["today_usd"], state["limits"]) == (listed["today_usd"], listed["limits"])
    assert state["alerts"][0].items() >= listed["sessions"][0]["alert"].items()
    assert "ghp_" not in json.dumps(state)
    samples = {
        (each.name, *each.labels.values()): each.value
        for family in text_string_to_metric_families(city.ask("/metrics").text)
        for each in family.samples
    }
    wanted = {
        ("cockpit_sessions", "waiting"): 1,
        ("cockpit_today_cost_usd",): 1.25,
        ("cockpit_budget_amount", "budget for each session (shop)", "usd"): 5,
    }
    assert samples.items() >= wanted.items()


@pytest.mark.slow
def test_a_projects_name_stays_text_in_the_metrics(city, asker, home):
    asker("s1", cwd=(folder := home / 'a"} 1\\n{')).says(2)
    city.wait_for(lambda state: [who["cost_usd"] for who in state["inhabitants"]], [2])
    [family] = (
        each
        for each in text_string_to_metric_families(city.ask("/metrics").text)
        if "session_cost" in each.name
    )
    assert [each.labels["project"] for each in family.samples] == [str(folder)]


@pytest.mark.slow
def test_the_past_is_what_the_commands_say(told, cockpit):
    shop, day = Writer(), date.today() - timedelta(1)
    shop.clock = lambda: time.mktime(day.timetuple()) + 36000
    shop.prompt("Mend the cart")
    shop.call("Bash", "Exit code 1\nError: no cart", failed=True, command="npm test")
    for name in ("a1", "a2"):
        for _ in range(25):
            shop.call("Read", by=shop.start(name), file_path="/w/cart.ts")
    with City() as city:
        report = city.get(f"/api/report?day={day}&project=shop")
        assert report.items() >= told("day", day, "--project", "shop").items()
        assert report["markdown"] == cockpit("day", day, "--md")
        assert city.get("/api/week")["days"] == told("day")["last_7_days"]
        assert city.get("/api/search?q=npm+test") == told("search", "npm test")
        events = city.get("/api/events?day=yesterday")["events"]
        assert len({each["inhabitant"] for each in events}) == 3
        assert {
            each["kind"] for each in city.get(f"/api/events?day={day}&building=laboratory")["events"]
        } == {"command", "failure"}
        assert city.get("/api/profile?id=s1")["failures"] == 1
        city.wait_for(
            lambda state: [each["id"] for each in state["buildings"] if each["level"]],
            ["town_hall", "library"],
        )


@pytest.mark.slow
def test_a_nickname_is_the_terminals_and_one_who_is_forgotten_is_back_when_it_works(city, asker, told):
    shop = asker("s1")
    city.wait_for(places, {"s1": ("idle", "square")})
    city.post("nickname", session_id="s1", nickname="Ada")
    assert told("sessions", command="cockpit-pane")["sessions"][0]["name"] == "Ada"
    city.post("forget", session_id="s1")
    city.wait_for(places, {})
    assert 'cockpit_sessions{status="idle"} 1' in city.ask("/metrics").text
    shop.work()
    city.wait_for(places, {"s1": ("working", "town_hall")})


def test_buttons_reach_only_known_panes_and_folders(city, asker, window, program, home):
    (folder := home / "$(touch hacked); a b").mkdir()
    for name in ("xdg-open", "open", "edit"):
        program(name, f'printf "%s\\n" "$@" >> {home}/opened')
    configure('[city]\neditor = "edit --new"')
    asker("s1", window, pane := window.new_window(), cwd=folder)
    city.wait_for(lambda state: (list(places(state)), state["has_editor"]), (["s1"], True))
    city.post("jump", session_id="s1")
    assert window.format("#{window_active}", pane) == "1"
    for action in ("folder", "editor"):
        city.post(action, project=str(folder))
        assert "knows no such project" in city.post(action, 400, project=str(home))["error"]
    assert "knows no such session" in city.post("jump", 400, session_id="%0")["error"]
    assert (home / "opened").read_text().splitlines() == [str(folder), "--new", str(folder)]


@pytest.mark.slow
def test_every_budget_is_in_view_and_a_hold_is_an_alert(city, asker, cockpit):
    shop = asker("s1").work()
    shop.spend(3)
    shop.says(3, **five_hour(42, int(time.time()) + 3600))
    for rule in ("50 --daily", "--limit 5h:90", "2 --pause"):
        cockpit("budget", "set", *rule.split())
    state = city.wait_for(lambda state: [each["what"][:8] for each in state["alerts"]], ["is held:"])
    assert {each["title"]: (round(each["used"], 2), bool(each["release"])) for each in state["budgets"]} == {
        "day budget": (3, False),
        "5h budget": (42, False),
        "budget for each session (shop)": (3, True),
    }


@pytest.mark.slow
def test_a_resumed_session_does_not_fail_again(city, asker):
    shop = asker("s1").work().call("PostToolUseFailure", command="false")
    city.wait_for(lambda state: len(state["failures"]), 1)
    shop.hook("SessionEnd", reason="prompt_input_exit")
    city.wait_for(places, {"s1": ("ended", None)})
    asker("s1", source="resume").work("Again")
    state = city.wait_for(lambda state: state["events"][-1]["text"], "Again")
    assert (len(state["failures"]), len(state["events"])) == (1, 3)


@pytest.mark.slow
def test_two_budgets_of_one_amount_each_show_their_own_spend(city, asker, cockpit):
    for name, usd in (("s1", 3), ("s2", 6)):
        session = asker(name).work()
        session.spend(usd)
        cockpit("budget", "set", 10, "--session", name)
        session.player.wait_for(f"${usd}.00/$10.00", status(0))
    city.wait_for(lambda state: [round(each["used"] or 0, 2) for each in state["budgets"]], [3, 6])


@pytest.mark.slow
def test_what_is_forgotten_leaves_a_running_city(city, asker, cockpit):
    asker("s1").work("The plan for zanzibar").call(command="make zanzibar").end_turn()
    city.wait_for(lambda state: len(state["events"]), 3)
    cockpit("forget", "--session", "s1", "--yes")
    city.wait_for(lambda state: "zanzibar" in json.dumps(state["events"]), False)


@pytest.mark.slow
def test_a_projects_budget_has_its_own_title_and_each_the_tone_of_its_pill(city, asker, cockpit):
    (shop := asker("s1").work()).spend(6.5)
    shop.says(6.5)
    Path(shop.cwd).mkdir()
    cockpit("budget", "set", 10, "--daily", "--warn")
    cockpit("budget", "set", 100, "--daily", "--warn", "--project", shop.cwd)
    state = city.wait_for(lambda state: [each["tone"] for each in state["budgets"]], ["warning", "plain"])
    assert len({each["title"] for each in state["budgets"]}) == 2


@pytest.mark.slow
def test_the_buildings_grow_for_a_program_that_only_polls(city, asker):
    asker("s1").work().reply(use("Bash", command="make"))
    city.wait_for(
        lambda state: [each["uses"] for each in state["buildings"] if each["id"] == "laboratory"], [1]
    )
