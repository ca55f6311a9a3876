from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.system import jsonl
from agent_cockpit.system.jsonl import Lines

PIECES = [b"\n", b"\r\n", b'{"type":"user"}', b'{"type":"api-request"}', b'{"half":', b"x" * 70]


@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map(b"".join), max_size=3),
    st.integers(1, 100),
    st.integers(1, 200),
)
def test_batches_have_the_same_lines_wherever_a_block_or_a_writer_stops(home, writes, block, step):
    path = home / "lines.jsonl"
    path.write_bytes(b"")
    plain, quick = Lines(str(path)), Lines(str(path))
    with patch.object(jsonl, "MAX_LINE_BYTES", 128):
        for written in writes:
            with path.open("ab") as file:
                file.write(written)
            found, before = [], None
            while quick.offset != before:
                before = quick.offset
                found += [line for batch in quick.batches(step, block) for line in batch]
            assert found == [line for _, line in plain.new()]
            assert (quick.offset, quick.skipped, quick.marks) == (plain.offset, plain.skipped, plain.marks)
