import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.config.prices import Prices
from agent_cockpit.cost.estimate import Planned, likely_usd, usd_of
from agent_cockpit.cost.request import FAST, Request

MODEL = "claude-opus-5-6"


def request(at, read=100_000, write=1000, output=200, hour=0, model=MODEL):
    figures = (1, 10, output, read, write, hour, 0, 0, 0)
    return Request(0, at, 0, 0, figures, model, context_tokens=10 + read + write + hour)


def usd(each):
    return usd_of(each.model, 0, each.figures, Prices())


def likely(earlier, at=10, alike=(), model=MODEL, tokens=0, **planned):
    return likely_usd(Planned(model, at, tokens, **planned), earlier, alike, Prices())


WARM = [request(0), request(5)]
COLD_USD = usd(request(0, read=0, write=101_000))


def test_a_warm_request_is_priced_a_little_above_the_last():
    assert usd(WARM[-1]) < likely(WARM) < 1.5 * usd(WARM[-1])


@pytest.mark.parametrize("cause", [{"at": 300}, {"model": "claude-opus-5-5"}, {"is_resumed": True}])
def test_a_cache_that_may_be_cold_is_priced_as_written_again(cause):
    assert COLD_USD < likely(WARM, **cause) < 1.2 * COLD_USD


def test_a_cache_of_an_hour_is_warm_after_ten_minutes_and_dearer_to_write_again():
    earlier = [request(0, write=0, hour=1000), request(5, write=0)]
    assert likely(earlier, 600) < 0.05
    assert likely(earlier, 3600) > 1.6 * COLD_USD


def test_one_cold_start_does_not_make_the_next_request_dear_once_the_cache_was_seen_to_work():
    first, after_a_pause = request(0, read=0, write=100_000), request(1000, read=0, write=102_000)
    assert likely([first]) > usd(first)
    assert likely([first, request(5), after_a_pause], 1005) < 0.05


def test_what_was_added_a_summary_and_fast_mode_each_raise_the_price():
    usual = likely(WARM)
    assert likely(WARM, new_tokens=50_000) - usual > 0.25
    assert likely(WARM, is_compaction=True) - usual > 0.1
    assert likely(WARM, flags=FAST) == pytest.approx(2 * usual)


def test_after_a_compaction_the_old_size_does_not_count():
    assert 0.1 < likely(WARM, tokens=25_000, was_compacted=True) < COLD_USD / 2


def test_a_first_request_is_cold_and_no_cheaper_than_those_of_other_agents():
    assert likely([], tokens=40_000) > 0.2
    assert likely([], tokens=100, is_whole=False) > 0.1
    assert usd(WARM[0]) < likely([], alike=WARM, tokens=100, is_whole=False) < 0.05


@given(
    st.integers(0, 500_000),
    st.integers(0, 50_000),
    st.integers(1, 20_000),
    st.floats(1, 1.2),
    st.integers(1, 5),
)
def test_calls_that_grow_by_up_to_a_fifth_are_never_underpriced(read, write, output, growth, count):
    calls = [request(n, *(int(each * growth**n) for each in (read, write, output))) for n in range(count + 1)]
    assert likely(calls[:-1], count) >= usd(calls[-1])
