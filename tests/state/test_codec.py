import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.state import codec
from support.strategies import JSON


@pytest.mark.slow
@given(st.dictionaries(st.text(), JSON))
def test_it_agrees_with_the_json_module(value):
    assert codec.loads(json.dumps(value, ensure_ascii=False).encode()) == value
    assert json.loads(codec.dumps(value)) == value
    assert b"\n" not in codec.dumps(value)


@pytest.mark.slow
@given(st.dictionaries(st.text(), JSON), st.data())
def test_a_cut_off_object_is_a_value_error(value, data):
    whole = codec.dumps(value)
    with pytest.raises(ValueError, match="JSON"):
        codec.loads(whole[: data.draw(st.integers(0, len(whole) - 1))])


@pytest.mark.parametrize("value", [True, "1", None, -1, float("nan"), float("inf"), [1]])
def test_what_is_no_count_is_unknown(value):
    assert codec.number(value) is None
