import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_cockpit.sessions.detail.bash_files import files_of
from agent_cockpit.text.shell import commands


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("cat a b", "r:a r:b"),
        ("head -n 5 a | tail -3", "r:a"),
        ("grep -rn -A 3 'x > y' a b", "r:a r:b"),
        ("grep -e x a", "r:a"),
        ("sed -n '1,5p' a", "r:a"),
        ("sed -i 's/a/b/' a b", "w:a w:b"),
        ("sed -i '' -e s/a/b/ a", "w:a"),
        ("sed -Ei.bak s/a/b/ a", "w:a"),
        ("perl -pi -e s/a/b/ a", "w:a"),
        ("echo x | sudo tee -a a b", "w:a w:b"),
        ("echo x>a; echo y >> b 2>c", "w:a w:b w:c"),
        ("make 2>&1 >/dev/null", ""),
        ("sort < a &> b", "r:a w:b"),
        ("cd src && cat a && cd ../lib; rm -f b", "r:src/a w:lib/b"),
        ("(cd src; cat a); cat b", "r:src/a r:b"),
        ("cd $X && cat a", ""),
        ("cp a b; mv c d", "r:a w:b w:c w:d"),
        ("cp a b lib/", "r:a w:lib/a r:b w:lib/b"),
        ("git mv a b", "w:a w:b"),
        ("cat > a <<'EOF'\ncat b > c\nEOF\ncat d", "w:a r:d"),
        ("cat *.py $F `x` \"$G\" '$H'", "r:$H"),
        ("X=1 cat a # cat b", "r:a"),
        ("echo 'cat a > b'", ""),
        ("[[ a > b ]]", ""),
        ("if true; then cat a; fi", "r:a"),
        ("cat a; echo > a", "w:a"),
    ],
)
def test_the_files_of_a_command(script, expected):
    found = (f"{'w' if wrote else 'r'}:{path.removeprefix('/p/')}" for path, wrote in files_of(script, "/p"))
    assert " ".join(found) == expected


@given(st.lists(st.text(min_size=1), min_size=1, max_size=5))
def test_quoted_words_come_back_as_they_were(words):
    (command,) = commands(shlex.join(words))
    assert [(word.text, word.literal) for word in command.words] == [(word, True) for word in words]


@given(
    st.lists(st.sampled_from([*"'\"\\`$()<>|&;#\n -~\0a/", "<<", "cat ", "cd ", "cp ", "sed -i "])).map(
        "".join
    )
)
def test_any_text_gives_only_absolute_paths(script):
    assert [path for path, _ in files_of(script, "/p") if not path.startswith("/") or "\0" in path] == []
