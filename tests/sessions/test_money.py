import json
import time

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_cockpit.clients.claude.transcript.rows import Usage
from agent_cockpit.clients.claude.transcript.usage import Stream, request_of
from agent_cockpit.config.prices import Prices
from agent_cockpit.cost.tally import Tally, total
from agent_cockpit.state import journal
from support import homes
from support.desk import ADVISED_USAGE, SONNET, Viewer, Writer, data, session_of
from support.player import configure

ARN = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/ab12cd"


def usd(value):
    return pytest.approx(value, abs=1e-9)


def cost_of(entry):
    return tally_of(entry["model"], msgspec.convert(entry["usage"], Usage)).usd


def tally_of(model, usage):
    request, tally = request_of(usage, model, 0, usage.inference_geo), Tally()
    tally.charge(model, request.flags, request.figures, Prices())
    return tally


def key_of(entry):
    return Stream().request(entry["id"], msgspec.convert(entry["usage"], Usage), "", 0, True).key


@pytest.mark.slow
@pytest.mark.parametrize("name", homes.NAMES)
def test_each_call_of_a_recording_costs_what_the_client_charged(name):
    truth = homes.unpack(name)
    served = {entry["id"]: entry for entry in truth["ledger"] if not entry.get("interrupted")}
    for session_id, whole in truth["cost_by_session"].items():
        session, shown = session_of(session_id), data("agents", session_id)
        found = session.transcripts.requests
        requests = {
            name: found.by_key[key]
            for name, entry in served.items()
            if (key := key_of(entry)) in found.by_key
        }
        assert {name: found.tally_of([each]).usd for name, each in requests.items()} == {
            name: usd(cost_of(served[name])) for name in requests
        }
        scripted = {
            name
            for name, entry in served.items()
            if entry["session"] == session_id and entry.get("script") not in (None, "compaction")
        }
        assert len(scripted - set(requests)) <= (
            name == "team-tmux"
        )  # A teammate exits before its last is written.
        parts = [
            shown["main_usd"],
            shown["unattributed_usd"],
            *(agent["cost_usd"] for agent in shown["agents"]),
        ]
        assert (shown["cost_usd"], sum(parts), shown["problems"]) == (usd(whole), usd(whole), [])
        assert sum(turn["cost_usd"] for turn in data("turns", session_id)["turns"]) == usd(
            whole - shown["unattributed_usd"]
        )


@pytest.mark.parametrize("name", sorted(set(homes.NAMES) - {"attention", "lifecycle"}))
def test_our_prices_for_all_that_was_served_add_up_to_the_clients_totals(name):
    truth = homes.unpack(name)
    assert sum(map(cost_of, truth["ledger"])) == usd(sum(truth["cost_by_session"].values()))


def test_each_agent_is_charged_for_its_own_calls():
    truth = homes.unpack("agents")
    for agent in data("agents")["agents"]:
        assert agent["cost_usd"] == usd(
            sum(cost_of(each) for each in truth["ledger"] if each.get("agent") == agent["id"])
        )


def test_compactions_are_calls_of_the_conversation():
    truth = homes.unpack("lifecycle")
    own = [each for each in truth["ledger"] if each["session"].startswith("22bf") and each.get("script")]
    assert data("agents", "22bf")["main_usd"] == usd(sum(map(cost_of, own)))


@pytest.mark.slow
def test_without_hooks_the_total_is_the_one_that_the_client_saved_and_what_came_after():
    writer = Writer()
    writer.prompt("Go")
    writer.charge("m1", input_tokens=100_000)
    assert (data("context")["cost_usd"], data("context")["unattributed_usd"]) == (usd(0.3), None)
    writer.row("cost-state", totalCostUSD=0.5)
    writer.prompt("Again")
    writer.charge("m2", input_tokens=100_000)
    assert (data("context")["cost_usd"], data("context")["unattributed_usd"]) == (usd(0.8), usd(0.2))


def test_transcripts_that_are_ahead_of_the_client_leave_nothing_negative():
    Writer().charge("m1", input_tokens=100_000)
    journal.append("s1", journal.Event(event=journal.READING, usd=0.1))
    assert (data("agents")["cost_usd"], data("agents")["unattributed_usd"]) == (usd(0.3), 0)


def test_a_reply_on_three_lines_counts_once_also_when_the_last_comes_later():
    writer = Writer()
    for _ in range(2):
        writer.charge("m1", input_tokens=1000, output_tokens=2)
    session = session_of()
    writer.charge("m1", input_tokens=1000, output_tokens=400)
    session.refresh(time.time())
    assert (session.cost.cost_usd, session_of().cost.cost_usd) == (usd(0.009), usd(0.009))


@pytest.mark.parametrize("rows", [({}, {}), ({"requestId": "r1"}, {"requestId": "r2", "isSidechain": True})])
def test_a_request_id_is_no_part_of_the_key(rows):
    writer = Writer()
    for row in rows:
        writer.charge("m1", row=row, input_tokens=10_000, output_tokens=1000)
    assert data("agents")["main_usd"] == usd(0.045)


def test_a_reply_that_an_agent_copied_is_the_conversations_whichever_is_read_first():
    writer = Writer()
    writer.prompt("Go")
    agent = writer.agent(writer.agents, "a", SONNET, "Task")
    writer.charge("m1", to=agent, input_tokens=100_000, output_tokens=1)
    session = session_of()
    writer.charge("m1", input_tokens=100_000, output_tokens=1000)
    session.refresh(time.time())
    for each in (session, session_of()):
        assert (each.cost.main.usd, each.cost.agents.usd) == (usd(0.315), usd(0))


@pytest.mark.parametrize("order", [("a", "b"), ("b", "a")])
def test_what_a_fork_copied_is_known_as_inherited(order):
    origin, fork = Writer("a"), Writer("b")
    origin.charge("m1", row={"sessionId": "a"}, input_tokens=100_000)
    fork.charge("m1", row={"sessionId": "b", "session_id": "a"}, input_tokens=100_000)
    fork.charge("m2", row={"sessionId": "b"}, input_tokens=50_000)
    own = {name: (shown := data("context", name))["cost_usd"] - shown["inherited_usd"] for name in order}
    assert own == {"a": usd(0.30), "b": usd(0.15)}


def test_a_session_born_of_a_clear_inherits_nothing():
    homes.unpack("lifecycle")
    assert (data("context", "1bf5")["inherited_usd"], data("context", "1e7d")["inherited_usd"]) == (
        0,
        usd(0.0237296),
    )


def test_agents_and_workflows_are_in_the_total_and_never_on_top_of_it():
    writer = Writer()
    writer.charge("m1", input_tokens=100_000)
    writer.charge("m2", to=writer.agent(writer.agents, "a", SONNET, "Task"), input_tokens=200_000)
    writer.charge(
        "m3", to=writer.agent(writer.agents / "workflows/wf_1", "b", SONNET, "Task"), input_tokens=300_000
    )
    assert data("agents")["cost_usd"] == usd(1.8)
    journal.append("s1", journal.Event(event=journal.READING, usd=1.8))
    assert (data("agents")["cost_usd"], data("agents")["unattributed_usd"]) == (usd(1.8), usd(0))


def test_an_advisors_step_is_priced_on_its_own_model_and_is_no_context():
    Writer().charge("m1", **ADVISED_USAGE)
    assert (data("context")["cost_usd"], data("context")["context_tokens"]) == (usd(0.5853), 101_000)


SPLIT = {"ephemeral_5m_input_tokens": 40_000, "ephemeral_1h_input_tokens": 60_000}
HAIKU = {"cache_read_input_tokens": 99_000, "output_tokens": 1000}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "usage", "expected"),
    [
        (SONNET, {"cache_creation_input_tokens": 100_000, "cache_creation": SPLIT}, 0.51),
        (SONNET, {"cache_creation_input_tokens": 100_000}, 0.375),
        ("claude-opus-5-5", {"speed": "fast", "input_tokens": 100_000, "output_tokens": 10_000}, 1.20),
        (SONNET, {"input_tokens": 300_000, "output_tokens": 1000}, 0.915),
        ("claude-haiku-5-5", {"input_tokens": 1000, **HAIKU}, 0.00159),
        ("claude-haiku-5-5", {"input_tokens": 1001, **HAIKU}, 0.0079505),
        (SONNET, {"input_tokens": 100_000, "inference_geo": "us"}, 0.33),
        (SONNET, {"input_tokens": 100_000, "server_tool_use": {"web_search_requests": 2}}, 0.32),
        (SONNET, {"input_tokens": 100_000, "output_tokens": None, "cache_creation": None}, 0.30),
        ("global.anthropic.claude-sonnet-4-6", {"input_tokens": 100_000}, 0.30),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", {"input_tokens": 100_000}, 0.30),
        ("claude-sonnet-4-5@20250929", {"input_tokens": 100_000}, 0.30),
        ("claude-sonnet-4-5-20250929", {"input_tokens": 100_000}, 0.30),
        ("claude-sonnet-4-6[1m]", {"input_tokens": 100_000}, 0.30),
        ("Claude-Sonnet-4-6", {"input_tokens": 100_000}, 0.30),
    ],
)
def test_a_request_is_priced_from_its_own_usage(model, usage, expected):
    Writer().charge("m1", model, **usage)
    assert data("context")["cost_usd"] == usd(expected)


@pytest.mark.slow
@pytest.mark.parametrize("unknown", ["claude-newthing-9", "claude-opus-5-7", ARN])
def test_an_unknown_model_is_unpriced_and_never_nothing(unknown):
    writer = Writer()
    for number in range(10):
        writer.charge(
            f"m{number}",
            "claude-opus-5-5",
            input_tokens=100_000,
            cache_read_input_tokens=100_000,
            output_tokens=10_000,
        )
    writer.charge("new", unknown, to=writer.agent(writer.agents, "a", unknown, "Task"), input_tokens=5000)
    shown = data("agents")
    assert (shown["cost_usd"], shown["agents"][0]["cost_usd"], len(shown["unpriced_models"])) == (
        usd(6.2),
        None,
        1,
    )
    screens = [Viewer("agents").text, Viewer("context").text]
    assert all("unpriced" in screen and "$0.00" not in screen for screen in screens)
    assert "123456789012" not in json.dumps([shown, screens])


@pytest.mark.parametrize(
    ("model", "entry", "expected"),
    [
        (ARN, f'"{SONNET}"', 0.315),
        ("claude-newthing-9", "{ input = 1, output = 2 }", 0.102),
        (SONNET, "{ Output = 100 }", 0.4),
    ],
)
def test_the_user_can_price_a_model(model, entry, expected):
    Writer().charge("m1", model, input_tokens=100_000, output_tokens=1000)
    configure(f'[prices]\n"{model}" = {entry}')
    assert data("context")["cost_usd"] == usd(expected)


@pytest.mark.slow
def test_a_price_is_set_and_checked_by_the_config_command(cockpit):
    cockpit("config", "set", "prices.my.Model-1", "{ input = 1, output = 2 }")
    assert json.loads(cockpit("config", "show", "--json"))["prices.my.Model-1"] == {"input": 1, "output": 2}
    assert '"my.Model-1" = {input = 1, output = 2}' in cockpit("config", "show")
    assert "both input and output" in cockpit("config", "set", "prices.other", "{ input = 1 }", status=1)
    cockpit("config", "unset", "prices.my.Model-1")
    assert "my.Model" not in cockpit("config", "show")


def test_a_gateway_that_gives_every_reply_one_id():
    writer = Writer()
    for tokens in (100_000, 120_000):
        writer.prompt("Go")
        writer.charge("x", input_tokens=tokens)
        writer.charge("x", input_tokens=tokens)
    assert [turn["cost_usd"] for turn in data("turns")["turns"]] == [usd(0.30), usd(0.36)]


def test_a_prompt_that_grows_while_its_reply_streams_counts_once():
    writer = Writer()
    writer.row(
        "assistant",
        message={"id": "m1", "model": SONNET, "usage": {"input_tokens": 1000, "output_tokens": 1}},
    )
    writer.charge("m1", input_tokens=100_000, output_tokens=1000)
    assert data("context")["cost_usd"] == usd(0.315)


@pytest.mark.slow
@given(
    st.lists(
        st.tuples(st.integers(1, 4), st.integers(0, 500), st.booleans(), st.booleans()),
        min_size=1,
        max_size=12,
    )
)
@settings(max_examples=60)
def test_no_order_of_lines_files_and_reads_changes_the_sum(tmp_path_factory, lines):
    writer = Writer(tmp_path_factory.mktemp("s").name)
    writer.prompt("Go")
    agent, session = writer.agent(writer.agents, "a", SONNET, "Task"), session_of(writer.id)
    for number, output, in_agent, is_read in lines:
        writer.charge(
            f"m{number}", to=agent if in_agent else None, input_tokens=number * 1000, output_tokens=output
        )
        if is_read:
            session.refresh(time.time())
    session.refresh(time.time())
    largest = {number: max(output for each, output, *_ in lines if each == number) for number, *_ in lines}
    assert session.cost.cost_usd == usd(
        sum(number * 3000 + output * 15 for number, output in largest.items()) / 1e6
    )


def test_a_reply_that_grows_counts_once_in_its_minute_and_in_its_tokens():
    writer = Writer()
    for output in (100_000, 200_000):
        writer.charge("m", output_tokens=output)
    session = session_of()
    by_minute = total(session.transcripts.requests.by_minute.values())
    assert (by_minute.usd, session.cost.main.requests, session.cost.main.output) == (usd(3), 1, 200_000)


@pytest.mark.parametrize("model", [SONNET, "novel"])
def test_a_tally_takes_back_every_figure_that_it_was_given(model):
    tally, figures = Tally(), (1, 2, 3, 4, 5, 6, 7, 5, 6)
    tally.charge(model, 0, figures, Prices())
    assert tally.tokens == 20
    tally.charge(model, 0, figures, Prices(), sign=-1)
    assert tally == Tally(unpriced_models=tally.unpriced_models)


def test_the_total_of_a_cache_write_decides_over_its_split():
    usage = {"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300}
    usage = msgspec.convert(usage | {"cache_creation": SPLIT}, Usage)
    request = request_of(usage, SONNET, 0, None)
    assert (request.figures[4:6], request.context_tokens) == ((0, 300), 321)


@pytest.mark.parametrize(("advisor", "unpriced"), [("claude-opus-4-7", []), ("novel", ["Novel"])])
def test_a_request_with_an_advisor_is_one_request_and_names_only_the_model_without_a_price(advisor, unpriced):
    Writer().charge("m", input_tokens=1, iterations=[{"type": "advisor_message", "model": advisor}] * 2)
    cost = session_of().cost
    assert (cost.main.requests, cost.unpriced_models) == (1, unpriced)


def test_a_guess_for_a_reply_that_grows_counts_once_and_an_agents_guess_is_added():
    writer = Writer()
    agent = writer.agent(writer.agents, "a", SONNET, "Task")
    for output in (100_000, 200_000):
        writer.charge("m1", "novel", output_tokens=output)
    writer.charge("m2", "novel", to=agent, output_tokens=25_000)
    session = session_of()
    by_minute = sum(each.guessed_usd for each in session.transcripts.requests.by_minute.values())
    assert (session.cost.guessed_usd, by_minute) == (usd(9), usd(9))


def test_a_saved_total_after_a_clear_leaves_out_what_was_carried_over():
    journal.append("s1", journal.Event(event="SessionStart", cause="clear"))
    journal.append("s1", journal.Event(event=journal.READING, usd=5.25, earlier_usd=5))
    Writer().row("cost-state", totalCostUSD=6)
    assert data("context")["cost_usd"] == usd(1)


def test_a_model_that_is_priced_as_an_unknown_one_stays_unpriced():
    assert Prices({"novel": "other-novel"}).of("novel") is None


def test_a_guess_has_the_surcharge_for_the_us_too():
    assert tally_of("novel", Usage(input_tokens=1_000_000, inference_geo="us")).guessed_usd == usd(8.8)


def test_a_reply_moves_to_the_conversation_also_when_the_agents_copy_is_as_large():
    writer = Writer()
    writer.charge("m", to=writer.agent(writer.agents, "a", SONNET, "Task"), output_tokens=100_000)
    writer.prompt("Go")
    session = session_of()
    writer.charge("m", output_tokens=100_000)
    session.refresh(time.time())
    assert (session.cost.agents.usd, session.cost.main.usd) == (usd(0), usd(1.5))
