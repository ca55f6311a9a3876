"""The city, and the history, of a real client."""

import pytest

from support.city import City, places
from support.scripted_api import Reply, text, tool

pytestmark = pytest.mark.client


def test_a_real_client_and_its_agent_move_in_and_are_the_same_in_the_history(rig, told):
    search = tool("Agent", description="Find it", prompt="[[find]] look", subagent_type="general-purpose")
    rig.script(
        lead=[Reply([search]), Reply([text("It is on it.")])],
        find=[Reply([tool("Bash", command="touch found", description="Mark")]), Reply([text("Found.")])],
    )
    with City() as city:
        rig.start()
        rig.say("[[lead]] delegate")
        state = city.wait_for(lambda state: places(state).get("general-purpose"), ("waiting", "laboratory"))
        lead, agent = state["inhabitants"]
        assert (agent["parent_id"], agent["task"], lead["pane"]) == (lead["id"], "Find it", "%0")
        assert [each["what"] for each in state["alerts"]] == [
            "wants to run Bash: touch found (general-purpose)"
        ]
        [kept] = (each for each in city.get("/api/events")["events"] if each["kind"] == "command")
        assert (kept["id"], agent["id"]) in [(each["id"], each["inhabitant"]) for each in state["events"]]
        assert kept["inhabitant"] == agent["id"]
        [counted] = city.get(f"/api/agents?id={lead['id']}")["agents"]
        assert (counted["inhabitant"], counted["cost_usd"] > 0) == (agent["id"], True)
        assert told("usage")["totals"]["cost_usd"] > counted["cost_usd"]
