"""Numbers and lengths of time as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.config.options import OPTIONS
from agent_cockpit.config.reader import parse
from agent_cockpit.config.typed import Ambiguous, number_in, seconds_in


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("alerts.remind_s", "90m", 5400),
        ("alerts.remind_s", "1.5h", 5400),
        ("alerts.remind_s", "1H30", 5400),
        ("command.timeout_s", "0,5", 0.5),
        ("command.timeout_s", "500ms", 0.5),
        ("history.keep_days", "2 weeks", 14),
        ("history.keep_days", "1,000", 1000),
        ("limits.warn_percent", "80%", 80),
        ("currency.rate", "0,92", 0.92),
        ("currency.rate", "1.085", 1.085),
        ("currency.rate", "1.234,5", 1234.5),
        ("alerts.quiet_hours", "10pm to 7.30", "22:00-07:30"),
    ],
)
def test_a_setting_is_read_as_people_type_it(key, text, value):
    assert OPTIONS[key].parse(text) == value


@pytest.mark.slow
def test_an_ambiguous_number_is_refused_with_both_readings(cockpit, told):
    assert "could be 1 or 1000" in cockpit("config", "set", "history.keep_days", "1.000", status=1)
    assert told("config", "show")["history.keep_days"] == 30
    values, [problem] = parse("[history]\nkeep_days = 1.000")
    assert (values, "could be 1 or 1000" in problem) == ({}, True)
    for text, readings in {"0,500": "0.5 or 500", "1,500": "1.5 or 1500", "1.500": "1.5 or 1500"}.items():
        assert f"could be {readings}" in cockpit("budget", "set", text, status=1)
    assert told("budget", "show")["budgets"] == []


@given(st.integers(0, 10**8), st.sampled_from([".,", ",.", " ,", "'."]))
def test_cents_read_back_in_any_countrys_spelling(cents, signs):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", signs))
    assert number_in(text, 10**6) == pytest.approx(cents / 100)


@given(st.text("0123456789.,' hmsd", max_size=12))
def test_any_text_is_a_number_or_none_or_ambiguous(text):
    for read in (seconds_in, lambda given: number_in(given, 10**6)):
        try:
            assert (read(text) or 0) >= 0
        except Ambiguous as error:
            assert "could be" in str(error)
