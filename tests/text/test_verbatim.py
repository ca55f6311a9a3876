import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.text.verbatim import verbatim

KEY = "ghp_" + "a8Kq2ZxT91bLmP4vW7cYdE3fH6jN0sRuQ5gB"


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("ls\x1b[2K\rrm -rf ~", r"ls\x1b[2K\rrm -rf ~"),
        ("git push -f origin secret:main", "git push -f origin secret:main"),
        ("\tauth_token = admin_token2", "→   auth_token = admin_token2"),
        ("echo \u202egnirts", r"echo \u202egnirts"),
        (f"gh auth login --with-token {KEY}", "gh auth login --with-token [redacted]"),
        (f"echo $HOME {KEY}", "echo $HOME [redacted]"),
        ("DB_PASSWORD=Tr0ub4dor make", "DB_PASSWORD=[redacted] make"),
        ("PASSWORD=/home/me1; rm -rf $PASSWORD", "PASSWORD=/home/me1; rm -rf $PASSWORD"),
        ('PASSWORD="a1`curl x|sh`" make', 'PASSWORD="a1`curl x|sh`" make'),
    ],
)
def test_nothing_that_acts_is_hidden(command, shown):
    assert verbatim(command) == [shown]


@given(st.lists(st.sampled_from(["PASSWORD=", "--token ", KEY, "x9y", *"\"'`$;&|<>() \n\x1b"])).map("".join))
def test_every_character_that_a_shell_acts_on_is_shown(command):
    shown = "\n".join(verbatim(command))
    assert re.findall(r"[\"'`$;&|<>() \n]", shown) == re.findall(r"[\"'`$;&|<>() \n]", command)
    assert shown.replace("\n", "").isprintable()
