"""Seeded properties of comparing, undoing and putting back."""

import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.changes.conflicts import would_conflict
from agent_cockpit.changes.fragments import Fragments
from agent_cockpit.changes.patch import Later, Patch
from agent_cockpit.system import line_diff
from agent_cockpit.system.contents import Content
from agent_cockpit.system.git.hunks import changed
from agent_cockpit.system.line_diff import differing, places_in

LINES = st.lists(st.sampled_from([b"a\n", b"b\r\n", b"\n", b"}\n", b"\tc\n", b"\xff\n", b"d\n"]), max_size=25)
TEXTS = st.builds(lambda lines, last: b"".join(lines) + last, LINES, st.sampled_from([b"", b"a", b"z"]))
CONTENTS = st.one_of(
    st.builds(Content, TEXTS, st.sampled_from([0o100644, 0o100755, 0o100600])),
    TEXTS.map(Content),
    st.sampled_from([None, Content(b"\0\1"), Content(b"elsewhere", stat.S_IFLNK)]),
)
NOTHING_LATER = Later(set(), set())
NUMBERED = [f"line {number}\n".encode() for number in range(60)]


def with_changes(*changes):
    lines = list(NUMBERED)
    for at, removed, added in sorted(changes, reverse=True):
        lines[at : at + removed] = [f"new {at} {each}\n".encode() for each in range(added)]
    return Content(b"".join(lines))


@st.composite
def two_hands(draw):
    """Changes of the agent's and of the user's, with at least one line between any two."""
    places = draw(st.lists(st.sampled_from(range(0, 60, 3)), min_size=2, max_size=8, unique=True))
    sizes = st.tuples(st.integers(0, 2), st.integers(0, 3)).filter(any)
    changes = [(at, *draw(sizes)) for at in places]
    cut = draw(st.integers(1, len(changes) - 1))
    return changes[:cut], changes[cut:]


@pytest.mark.parametrize("at_once", [0, 100_000])
@given(old=st.lists(st.integers(0, 30), max_size=40), new=st.lists(st.integers(0, 30), max_size=40))
def test_the_blocks_turn_one_list_into_the_other(monkeypatch, at_once, old, new):
    monkeypatch.setattr(line_diff, "_COMPARED_AT_ONCE", at_once)
    made, blocks = list(old), differing(old, new)
    for block in blocks[::-1]:
        made[block.old_start : block.old_end] = new[block.new_start : block.new_end]
    assert made == new
    assert all(
        place is None or new[place] == line for line, place in zip(old, places_in(old, new), strict=True)
    )


@given(CONTENTS, CONTENTS)
def test_a_patch_goes_both_ways_to_the_byte(before, after):
    patch = Patch(before, after)
    assert (patch.apply(after, back=True).content, patch.apply(before).content) == (before, after)


@given(CONTENTS, CONTENTS, CONTENTS)
def test_whatever_an_undo_does_to_a_file_a_redo_restores(before, after, now):
    undone = Patch(before, after).apply(now, back=True).content
    assert Patch(undone, now).apply(undone)[::2] == (now, [])


@given(TEXTS, TEXTS)
def test_undoing_each_hunk_by_itself_from_the_whole_file_is_no_clash(before, after):
    patch = Patch(Content(before), Content(after))
    assert not any(patch.apply(Content(after), {hunk}, back=True).clashes for hunk in range(len(patch.hunks)))
    assert patch.apply(Content(after), range(len(patch.hunks)), back=True).content.data == before


@given(two_hands())
def test_later_edits_elsewhere_stay_even_next_door(hands):
    agents, users = hands
    patch, now = Patch(with_changes(), with_changes(*agents)), with_changes(*agents, *users)
    assert patch.apply(now, back=True)[::2] == (with_changes(*users), [])
    assert patch.put_back(now, range(9), NOTHING_LATER)[:2] == (now, set())


@given(two_hands())
def test_the_clients_hunks_alone_undo_rightly_or_not_at_all(hands):
    agents, users = hands
    fragments = Fragments(changed(with_changes().data.decode(), with_changes(*agents).data.decode()))
    assert fragments.apply(with_changes(*agents), back=True)[::2] == (with_changes(), [])
    found = fragments.apply(with_changes(*agents, *users), back=True)
    assert found.clashes or found.content == with_changes(*users)


@given(two_hands())
def test_what_another_has_overwritten_comes_back_beside_their_work(hands):
    agents, others = hands
    found = Patch(with_changes(), with_changes(*agents)).put_back(
        with_changes(*others), range(9), NOTHING_LATER
    )
    assert (found.content, bool(found.hunks)) == (with_changes(*agents, *others), True)


def test_an_overlap_names_its_line():
    patch = Patch(with_changes(), with_changes((9, 1, 3), (40, 1, 1)))
    now = Content(b"first\n" + patch.after.data.replace(b"new 9 1", b"mine"))
    assert patch.apply(now, back=True).clashes == [12]


def test_a_line_that_had_no_end_gets_one_before_the_users_lines():
    patch = Patch(Content(b"a"), Content(b"a\nb\n"))
    assert patch.apply(Content(b"a\nb\nmine\n"), back=True).content.data == b"a\nmine\n"


@pytest.mark.parametrize(
    ("one", "other", "conflicts"),
    [
        ((9, 1, 1), (9, 1, 2), True),
        ((9, 1, 1), (10, 1, 1), True),
        ((9, 1, 1), (11, 1, 1), False),
        ((9, 1, 1), (9, 1, 1), False),
    ],
)
def test_what_would_conflict(one, other, conflicts):
    assert would_conflict(with_changes(), with_changes(one, (30, 1, 1)), with_changes(other)) == conflicts
