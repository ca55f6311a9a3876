"""The first release took the agents of client 2.0 for sessions. Its history of that recording is here."""

import shutil
from pathlib import Path

import pytest

from agent_cockpit.config import paths
from support import homes
from support.desk import Writer

SAMPLE = Path(__file__).with_name("1-old-agents")


@pytest.mark.slow
@pytest.mark.parametrize("has_transcripts", [False, True])
@pytest.mark.parametrize("source", ["ledger", "export"])
def test_they_go_to_their_sessions(source, has_transcripts, told, cockpit, home):
    truth = homes.unpack("2.0.50", reported=False, folder=homes.OLD)["sessions"]
    if not has_transcripts:
        shutil.rmtree(home / ".claude")
    history = Path(paths.state_dir(), "history")
    if source == "ledger":
        history.mkdir(parents=True)
        shutil.copy(SAMPLE / "ledger.jsonl", history)
    else:
        cockpit("import", SAMPLE / "export.jsonl")
    costs = {name: each["written_usd"] for name, each in truth.items() if each["written_usd"]}
    for _ in ("as it was upgraded", "as it is made again from the ledger"):
        assert {row["key"]: row["cost_usd"] for row in told("usage", "session")["rows"]} == pytest.approx(
            costs
        )
        (history / "index.sqlite").unlink()


def test_a_prompt_takes_the_place_of_the_editors_note_that_was_stored_for_it(told):
    writer = Writer()
    writer.row("user", uuid="u", message={"content": "<ide_selection>zebra"})  # Stored as it is.
    assert told("day")["projects"][0]["prompts"] == ["<ide_selection>zebra"]
    writer.path.write_text(writer.path.read_text().replace("zebra", "zebra</ide_selection>Mend the cart"))
    assert [each["text"] for each in told("search", "cart")["results"]] == ["Mend the cart"]
