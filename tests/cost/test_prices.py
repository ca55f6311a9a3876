"""Each model in each spelling, the steps of a reply, and an administrator's prices, in every instrument."""

import json

import pytest

from agent_cockpit.config import managed
from agent_cockpit.config.prices import Prices
from agent_cockpit.config.reader import read_settings
from agent_cockpit.history.access import with_history
from agent_cockpit.history.queries.filters import Scope
from agent_cockpit.history.queries.usage import usage_of
from support.desk import SONNET, Viewer, Writer, data
from support.player import configure

pytestmark = pytest.mark.slow

USAGE = {"input_tokens": 100_000, "output_tokens": 10_000}


def costs():
    """By the tabs, and by the history."""
    settings = read_settings()
    prices = Prices(settings.prices)
    usage = with_history(lambda store: usage_of(store.db, "daily", Scope(), prices, 1), settings)
    return [round(each, 9) for each in (data("context")["cost_usd"], usage.lines[0].tally.usd)]


@pytest.mark.parametrize(
    ("model", "usd"),
    [
        ("claude-sonnet-4-20250514", 0.45),
        ("claude-sonnet-4-0", 0.45),
        ("anthropic/claude-sonnet-4.5", 0.45),
        ("openrouter/anthropic/claude-3.7-sonnet:thinking", 0.45),
        ("claude-4-sonnet-20250514", 0.45),
        ("claude-3-5-sonnet-v2@20241022", 0.45),
        ("claude-3-5-sonnet-latest", 0.45),
        ("claude-3-5-haiku-20241022", 0.12),
        ("us.anthropic.claude-3-5-haiku-20241022-v1:0", 0.12),
        ("claude-3-haiku-20240307", 0.0375),
        ("claude-3-opus-20240229", 2.25),
        ("claude-opus-4-1-20250805", 2.25),
        ("vertex_ai/claude-opus-4@20250514", 2.25),
        ("arn:aws:bedrock:us-east-1::foundation-model/anthropic.claude-opus-4-1-20250805-v1:0", 2.25),
        ("claude-mythos-5-1", 1.5),
        ("anthropic.claude-3-5-sonnet-20241022-v2:0:200k", 0.45),
        ("claude-sonnet-4-5@default", 0.45),
        ("anthropic/claude-sonnet-4.5:nitro", 0.45),
        ("anthropic/sonnet-4.5", 0.45),
        ("claude-opus-4-5-20251101-thinking-32k", 0.75),
    ],
)
def test_a_model_has_its_price_in_every_spelling(model, usd):
    Writer().charge("m1", model, **USAGE)
    assert costs() == [usd, usd]


@pytest.mark.parametrize("spelling", ["claude-sonnet-4-5", "anthropic/claude-sonnet-4.5", "Sonnet 4.5"])
@pytest.mark.parametrize("model", ["claude-sonnet-4-5-20250929", "anthropic/claude-sonnet-4.5"])
def test_the_users_price_applies_in_every_spelling(model, spelling):
    Writer().charge("m1", model, **USAGE)
    configure(f'[prices]\n"{spelling}" = {{ input = 1, output = 10 }}')
    assert costs() == [0.2, 0.2]


def test_what_is_unknown_is_never_drawn_as_nothing(client, cockpit):
    client("s1").begin_turn().spend(5, model="claude-newthing-9")
    commands = ("usage", "usage session", "usage model", "usage blocks", "day", "day --md", "ls", "report s1")
    views = {each: cockpit(*each.split()) for each in (*commands, "watch --once", "tmux status")}
    views |= {tab: Viewer(tab).text for tab in ("agents", "context", "turns", "team", "sessions")}
    assert {name: text for name, text in views.items() if "$0.00" in text} == {}


@pytest.mark.parametrize(
    ("kind", "usd"),
    [("message", 0.075), ("fallback_message", 0.075), ("compaction", 0.075), ("advisor_message", 0.15)],
)
def test_of_a_replys_steps_only_an_advisors_is_charged_apart(kind, usd):
    usage = {"input_tokens": 10_000, "output_tokens": 1000}
    steps = [
        {"type": "message", "model": "claude-fable-5", "input_tokens": 10_000},
        {"type": kind, "model": "claude-opus-4-8", **usage},
    ]
    Writer().charge("m1", "claude-opus-4-8", iterations=steps, **usage)
    assert costs() == [usd, usd]


@pytest.fixture
def manage(home, monkeypatch):
    monkeypatch.setattr(managed, "FOLDER", str(home / "etc"))
    (home / "etc/managed-settings.d").mkdir(parents=True)
    return lambda name="managed-settings.json", **pricing: (home / "etc" / name).write_text(
        json.dumps({"modelPricing": pricing})
    )


def test_an_administrators_prices_apply_also_to_the_past(manage):
    Writer().charge("m1", SONNET, **USAGE)
    assert costs() == [0.45, 0.45]
    manage(multiplier=0.5)
    assert costs() == [0.225, 0.225]
    rates = {"input": 1, "output": 10, "cacheRead": 0, "cacheWrite": 0}
    manage("managed-settings.d/10-prices.json", overrides={SONNET: rates})
    assert costs() == [0.1, 0.1]
    long = rates | {"longPrompt": rates | {"abovePromptTokens": 50_000, "input": 5}}
    manage("managed-settings.d/20-prices.json", overrides={SONNET: long})
    assert costs() == [0.3, 0.3]


@pytest.mark.parametrize("pricing", [{"multiplier": 0}, {"multiplier": "0.5"}, {"overrides": {SONNET: {}}}])
def test_managed_prices_that_the_client_would_skip_are_skipped(manage, pricing):
    manage(**pricing)
    assert Prices().of(SONNET).usd(100_000, 10_000, 0, 0, 0) * Prices().of(SONNET).multiplier == 0.45
