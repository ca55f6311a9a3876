"""No file's content gets into the history by way of a command or an error."""

import pytest

from agent_cockpit.history.ingest.calls import call_key, gist_of, without_content


def test_a_here_document_loses_its_body():
    assert without_content("cat > a <<'END'\nsecret\nEND\nls") == "cat > a <<'END'\nls"
    assert without_content("cat <<END\nnever closed") == "cat <<END"


@pytest.mark.parametrize(
    ("error", "gist"),
    [
        ("<tool_use_error>No such text\nString: error = 1</tool_use_error>", "No such text"),
        ("Exit code 1\nerror: a\nerror: b\ncontent\nerror: c\ncontent", "Exit code 1 error: b error: c"),
        ("Exit code 1\ncontent\n2 of 3 passed\n\n", "Exit code 1 2 of 3 passed"),
        ("Exit code 1\nNAME=value", "Exit code 1"),
    ],
)
def test_of_an_error_only_what_tells_of_the_failure_is_kept(error, gist):
    assert gist_of(error) == gist


def test_only_a_long_id_names_the_same_call_in_another_session():
    assert [call_key("a", name) == call_key("b", name) for name in ("call_1", "toolu_0123456789ab")] == [
        False,
        True,
    ]
