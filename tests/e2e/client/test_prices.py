"""Our figure for a reply, against the real client's total."""

import json
import os
import subprocess
import sys

import pytest

from agent_cockpit.config.prices import OF_THE_CLIENT
from support.rig import reply

pytestmark = pytest.mark.client

USAGE = {"input": 30_000, "output": 10_000, "cache_write_1h": 7000}
STEP = {"model": "claude-opus-4-7", "input_tokens": 10_000, "output_tokens": 1000}
STEP |= {"cache_read_input_tokens": 0, "cache_creation_input_tokens": 0}
DATED = {
    "opus-4": "opus-4-20250514",
    "sonnet-4": "sonnet-4-20250514",
    "3-7-sonnet": "3-7-sonnet-20250219",
    "3-5-sonnet": "3-5-sonnet-20241022",
    "3-5-haiku": "3-5-haiku-20241022",
}


@pytest.fixture
def totals(rig):
    """The client's and ours, for one session."""

    def run(model, context=50_000, before=(), **extra):
        def output(*command):
            env = os.environ | rig.env | {"CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP": "1"}
            done = subprocess.run([*before, *command], env=env, input="", capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            return json.loads(done.stdout)

        rig.script(go=[reply(context, "Done.", usage_extra=extra, **USAGE)])
        theirs = output("claude", "-p", "[[go]]", "--model", model, "--output-format", "json")
        assert rig.api.ledger[-1]["model"] == model
        [ours] = [
            row
            for row in output("cockpit", "usage", "session", "--json")["rows"]
            if row["key"] == theirs["session_id"]
        ]
        assert (ours["unpriced_requests"], ours["requests"]) == (0, 1)
        return theirs["total_cost_usd"], pytest.approx(ours["cost_usd"], abs=1e-9)

    return run


@pytest.mark.parametrize("name", OF_THE_CLIENT)
def test_each_model_costs_what_the_client_charges(totals, name):
    model = f"claude-{DATED.get(name, name)}"
    theirs, ours = totals(model)
    assert theirs == ours
    theirs, ours = totals(model, 120_000, speed="fast", server_tool_use={"web_search_requests": 2})
    assert theirs == ours


@pytest.mark.parametrize("kind", ["message", "fallback_message", "compaction", "advisor_message"])
def test_each_kind_of_step_costs_what_the_client_charges(totals, kind):
    steps = [STEP | {"type": "message", "output_tokens": 0}, STEP | {"type": kind}]
    theirs, ours = totals("claude-opus-4-8", iterations=steps, inference_geo="us")
    assert theirs == ours


@pytest.mark.skipif(sys.platform != "linux", reason="it lays a folder over /etc, in a namespace of its own")
@pytest.mark.parametrize(
    "pricing",
    [
        {"multiplier": 0.5},
        {
            "multiplier": 3,
            "overrides": {"claude-opus-4-8": {"input": 1, "output": 2, "cacheRead": 3, "cacheWrite": 4}},
        },
    ],
)
def test_managed_prices_are_the_clients(totals, home, pricing):
    (folder := home / "etc/claude-code").mkdir(parents=True)
    (folder / "managed-settings.json").write_text(json.dumps({"modelPricing": pricing}))
    mount = f'mount -t overlay overlay -o lowerdir={home}/etc:/etc /etc && exec "$@"'
    before = ("unshare", "--map-root-user", "--mount", "sh", "-c", mount, "-")
    if subprocess.run([*before, "true"], env={"PATH": "/usr/bin:/bin"}, capture_output=True).returncode:
        pytest.skip("this machine allows no mount namespace")
    listed, _ = totals("claude-opus-4-8")
    theirs, ours = totals("claude-opus-4-8", before=before, server_tool_use={"web_search_requests": 2})
    assert (theirs, abs(theirs - listed) > 0.05) == (ours, True)
