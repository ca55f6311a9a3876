import pytest

from agent_cockpit.config.features import DEFAULT_PILLS, PILL_TABLE
from agent_cockpit.state.keeper_state import Git
from agent_cockpit.statusline.catalog import PILLS, description_of
from support.scene import START, Scene


def test_the_catalog_has_the_pills_of_the_table_and_each_describes_itself():
    assert sorted(PILLS) == sorted(PILL_TABLE)
    assert [name for name in PILLS if not 0 < len(description_of(name)) <= 55] == []
    assert description_of("5h") == "The plan's 5-hour limit"
    assert not {"lines", "name", "profile", "duration", "pr", "vim"} & set(DEFAULT_PILLS)


def test_with_nothing_known_only_the_brand_and_the_profile_are_drawn():
    scene = Scene().report({"session_id": "s1"})
    assert [name for name in PILLS if scene.pill(name)] == ["brand", "profile"]


@pytest.mark.parametrize(
    ("name", "fields", "pill"),
    [
        ("model", {}, "Opus 5.6 high effort"),
        ("model", {"effort": None, "fast_mode": True}, "Opus 5.6 fast"),
        ("model", {"model": {"id": "arn:aws:bedrock:us:123456789012:profile/x1"}}, "x1 high effort"),
        ("cache", {}, "cache 90%"),
        ("cache", {"prompt_cache": {"warm": True, "expires_at": START + 1801}}, "cache 90% cold in 30m"),
        ("cache", {"prompt_cache": {"warm": False, "expires_at": None}}, "cache 90% cold"),
        ("lines", {"cost": {"total_lines_added": 12, "total_lines_removed": 0}}, "lines +12 −0"),
        ("duration", {"cost": {"total_duration_ms": 7_740_000}}, "session 2h09"),
        ("name", {"session_name": "Add\ncoupons"}, "Add coupons"),
        ("pr", {"pr": {"number": 7, "review_state": "changes_requested"}}, "PR #7 changes requested"),
        ("vim", {"vim": {"mode": "NORMAL"}}, "vim NORMAL"),
        ("git", {"cwd": "/w/notes"}, "notes"),
    ],
)
def test_a_pill_says(name, fields, pill):
    assert Scene().report(**fields).pill(name) == pill


def test_the_clients_own_time_for_the_cache_wins_over_the_transcripts():
    scene = Scene()
    scene.keeper.cache_expires_at = START + 600
    assert scene.report().pill("cache") == "cache 90% cold in 10m"
    assert scene.report(prompt_cache={"expires_at": START + 120}).pill("cache") == "cache 90% cold in 2m"


@pytest.mark.parametrize(
    ("found", "pill"),
    [
        ({"branch": "main", "changed": 0, "ahead": 0}, "shop │ main"),
        ({"branch": "main", "changed": 3, "ahead": 2, "behind": 1}, "shop │ main │ 3 changed ↑2 ↓1"),
        ({"branch": "1a2b3c4", "detached": True}, "shop │ @1a2b3c4"),
        ({"branch": "feat", "worktree": "try"}, "shop │ worktree try │ feat"),
        ({"branch": "worktree-try", "worktree": "try"}, "shop │ worktree worktree-try"),
    ],
)
def test_git(found, pill):
    scene = Scene()
    scene.keeper.git = Git(root="/w/shop", repository="shop", **found)
    assert scene.report(cwd="/w/shop/src").pill("git") == pill
    assert scene.report(cwd="/w/shopping").pill("git") == "shopping"


def test_the_profile_is_named_after_its_folder(monkeypatch):
    assert Scene().pill("profile") == "profile default"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "/h/.claude-work/")
    assert Scene().pill("profile") == "profile work"
