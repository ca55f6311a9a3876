"""Reads the status line's input. Any field may be missing, null or of another type."""

from ..config import paths
from ..state.codec import Json, number, string, table
from ..state.limits import SPANS_S
from ..state.statusline_state import StatuslineState
from ..text.clean import summary

_MAX_TOKENS = 1e9
_MAX_USD = 1e7
_FIGURES = {
    "cost": "total_cost_usd",
    "context_window": "total_input_tokens",
    "model": "",
    "workspace": "",
    "rate_limits": "",
}


_cleaned: dict[str, str] = {}  # The drawer gets the same few texts again and again.


def _words(value: object) -> str:
    if not isinstance(value, str) or not value:
        return ""
    if value not in _cleaned:
        if len(_cleaned) > 500:
            _cleaned.clear()
        _cleaned[value] = summary(value, 80)
    return _cleaned[value]


def _limits(reported: Json) -> dict[str, list[float] | None]:
    limits: dict[str, list[float] | None] = {}
    for name in SPANS_S:
        if name in reported:
            limit = table(reported[name])
            used = number(limit.get("used_percentage"), 200)  # Some clients put a timestamp here.
            limits[name] = None if used is None else [used, number(limit.get("resets_at"), 1e11) or 0]
    return limits


def _context_tokens(context: Json) -> float | None:
    total = number(context.get("total_input_tokens"), _MAX_TOKENS)
    usage = table(context.get("current_usage"))
    if total is None and usage:
        kinds = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
        return sum(number(usage.get(kind), _MAX_TOKENS) or 0 for kind in kinds)
    return total


def reported_state(payload: Json, pid: int) -> StatuslineState:
    model, cost, context, cache, workspace, pr = (
        table(payload.get(key))
        for key in ("model", "cost", "context_window", "prompt_cache", "workspace", "pr")
    )
    warm, url = cache.get("warm"), string(pr.get("url"))
    is_link = url.startswith(("https://", "http://")) and url.isascii() and summary(url, 300) == url
    state = StatuslineState(
        pid=pid,
        profile=paths.profile(),
        transcript=string(payload.get("transcript_path"))[:4096],
        cwd=(string(workspace.get("current_dir")) or string(payload.get("cwd")))[:4096],
        project=string(workspace.get("project_dir"))[:4096],
        prompt_id=string(payload.get("prompt_id"))[:120],
        name=_words(payload.get("session_name")),
        model_id=_words(model.get("id")),
        model=_words(model.get("display_name")),
        effort=_words(table(payload.get("effort")).get("level")),
        fast=payload.get("fast_mode") is True,
        cost_usd=number(cost.get("total_cost_usd"), _MAX_USD),
        lines_added=number(cost.get("total_lines_added")),
        lines_removed=number(cost.get("total_lines_removed")),
        context_tokens=_context_tokens(context),
        output_tokens=number(context.get("total_output_tokens"), _MAX_TOKENS),
        context_percent=number(context.get("used_percentage"), 1000),
        context_size=number(context.get("context_window_size"), _MAX_TOKENS),
        cache_read_tokens=number(
            table(context.get("current_usage")).get("cache_read_input_tokens"), _MAX_TOKENS
        ),
        cache_known=bool(cache),
        cache_expires_at=number(cache.get("expires_at"), 1e11),
        cache_warm=warm if isinstance(warm, bool) and cache.get("caching_observed") is not False else None,
        limits=_limits(table(payload.get("rate_limits"))),
        worktree=_words(table(payload.get("worktree")).get("name") or workspace.get("git_worktree")),
        vim_mode=_words(table(payload.get("vim")).get("mode")),
        pr_number=number(pr.get("number"), 1e9),
        pr_state=_words(pr.get("review_state")),
        pr_url=url if is_link else "",
    )
    if spend := table(table(payload.get("rate_limits")).get("spend_limit")):
        state.spend_percent, state.spend_resets_at = (
            number(spend.get("used_percentage"), 1e4),
            number(spend.get("resets_at"), 1e11),
        )
        state.spend_usd, state.spend_limit_usd = (
            number(spend.get(key), 1e9) for key in ("used_usd", "limit_usd")
        )
        if state.spend_percent is None and state.spend_usd is not None and state.spend_limit_usd:
            state.spend_percent = min(1e4, 100 * state.spend_usd / state.spend_limit_usd)
    return state


def mistyped(payload: Json) -> list[str]:
    """The fields that the main pills need, and that the input has with a wrong type."""
    wrong: list[str] = []
    for name, figure in _FIGURES.items():
        group = payload.get(name)
        if group is not None and type(group) is not dict:
            wrong.append(name)
        elif (given := table(group).get(figure)) is not None and number(given) is None:
            wrong.append(f"{name}.{figure}")
    return wrong


def duration_s(payload: Json) -> float | None:
    """Kept out of the stored state, since it changes on every render and nothing else needs it."""
    milliseconds = number(table(payload.get("cost")).get("total_duration_ms"))
    return None if milliseconds is None else milliseconds / 1000
