"""A real client that repeats a call which fails."""

import pytest

from agent_cockpit.config.prices import Prices
from agent_cockpit.cost.tally import Tally
from support.alerts import Inbox, statuses
from support.rig import OLDEST, PINNED
from support.scripted_api import Reply, text, tool
from support.waiting import until

pytestmark = pytest.mark.client

TEST = tool("Bash", command="sh check.sh", description="Run the tests")
STAY = Reply([text("Thinking.")], delay=600)  # Keeps the run open.


def start(rig):
    (rig.project / "check.sh").write_text('echo "$(date +%T) 1 failed in 0.$$s"; exit 1\n')
    rig.start("--allowedTools", "Bash")
    rig.say("Fix it [[main]]")


@pytest.mark.parametrize("version", [PINNED, OLDEST])
def test_fixing_and_polling_stay_quiet_and_the_same_failure_is_flagged(rig, told):
    inbox, note = Inbox(), str(rig.project / "note")
    fixing = [call for n in range(5) for call in (TEST, tool("Write", file_path=f"{note}{n}", content="x"))]
    polling = [tool("Bash", command="sleep 0.1; cat ready")] * 6
    looping = [TEST, tool("Read", file_path=str(rig.project / "cart.py"))] * 5
    rig.script(main=[*(Reply([call], delay=0.2) for call in (*fixing, *polling, *looping)), STAY])
    start(rig)
    [alert] = inbox.wait_for(1)
    assert alert["what"].startswith("is looping: `sh check.sh` failed 5 times, costing $")
    assert len([each for each in rig.api.ledger if each["script"]]) >= 25
    rig.wait_for(r"↺ looping sh check.sh ×5 \$\d")
    [row] = told("ls")["sessions"]
    assert (row["status"], row["flags"]) == ("working", ["looping"])
    rig.terminal.keys("Escape")
    rig.wait_for("looping", present=False)
    assert len(inbox.alerts) == 1


def test_an_agent_whose_edit_finds_no_text_is_flagged_with_its_own_cost(rig):
    inbox, cart = Inbox(), str(rig.project / "cart.py")
    edit = tool("Edit", file_path=cart, old_string="not there", new_string="x")
    usage = {"input": 0, "output": 1000, "cache_read": 0, "cache_write_5m": 0, "delay": 0.5}
    rig.script(
        main=[
            Reply([tool("Agent", description="Mend", prompt="[[agent]]", subagent_type="general-purpose")])
        ],
        agent=[Reply([tool("Read", file_path=cart)]), *[Reply([edit], **usage)] * 5, STAY],
    )
    start(rig)
    [alert] = inbox.wait_for(1)
    assert (alert["kind"], alert["agent"]) == ("loop", "general-purpose")
    rig.wait_for(r"↺ looping Edit cart.py ×5 \$\d")
    model = next(each["model"] for each in rig.api.ledger if each["script"] == "agent")
    four_replies = Tally()
    four_replies.charge(model, 0, (4, 0, 4000, 0, 0, 0, 0, 0, 0), Prices())

    def costs():
        return [each.cost_usd for status in statuses().values() for each in status.loops]

    until(
        lambda: costs() == [pytest.approx(four_replies.usd)], lambda: f"{costs()} is not {four_replies.usd}"
    )
