from agent_cockpit.config.features import TAB_TABLE
from agent_cockpit.panes.catalog import TAB_CLASSES
from agent_cockpit.tmux.keys import ACTIONS


def test_the_catalog_has_the_tabs_of_the_table_in_its_order():
    assert list(TAB_CLASSES) == list(TAB_TABLE)


def test_each_tab_is_opened_by_its_letter_and_no_key_has_two_uses():
    bound = [(key, title) for keys, (title, _) in ACTIONS.items() for key in keys]
    assert {(letter, title) for title, _, letter, _ in TAB_TABLE.values() if letter} <= set(bound)
    assert len(dict(bound)) == len(bound)
